SQL = """SELECT seller, buyer, y, sum(volume) FROM (
  SELECT seller, buyer, extract(year FROM l_shipped) AS y, l_price * (1 - l_discount) AS volume
  FROM lineitem JOIN (
    SELECT s_id, n_name AS seller FROM supplier JOIN nation ON s_nation = n_id WHERE n_name IN ('FRANCE', 'GERMANY')
  ) AS sellers ON l_supplier = s_id JOIN (
    SELECT o_id, n_name AS buyer FROM orders JOIN customer ON o_customer = c_id JOIN nation ON c_nation = n_id
    WHERE n_name IN ('FRANCE', 'GERMANY')
  ) AS buyers ON l_order = o_id
  WHERE l_shipped >= DATE '1995-01-01' AND l_shipped <= DATE '1996-12-31' AND seller <> buyer) AS trade
GROUP BY seller, buyer, y ORDER BY seller, buyer, y"""
