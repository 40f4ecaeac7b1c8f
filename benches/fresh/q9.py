SQL = """SELECT n_name, y, sum(amount) FROM (
  SELECT n_name, extract(year FROM o_date) AS y, l_price * (1 - l_discount) AS amount
  FROM lineitem JOIN part ON l_part = p_id JOIN supplier ON l_supplier = s_id JOIN nation ON s_nation = n_id
    JOIN orders ON l_order = o_id
  WHERE p_name LIKE '%green%') AS sales
GROUP BY n_name, y ORDER BY n_name, y DESC"""
