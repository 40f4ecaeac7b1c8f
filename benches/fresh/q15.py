SQL = """SELECT s_id, s_name, total FROM supplier JOIN (
  SELECT l_supplier, sum(l_price * (1 - l_discount)) AS total FROM lineitem
  WHERE l_shipped >= DATE '1996-01-01' AND l_shipped < DATE '1996-04-01' GROUP BY l_supplier
) AS revenue ON s_id = l_supplier ORDER BY total DESC LIMIT 1"""
