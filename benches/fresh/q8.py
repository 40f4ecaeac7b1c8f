SQL = """SELECT y, sum(CASE WHEN n_name = 'BRAZIL' THEN volume ELSE 0 END) / sum(volume) FROM (
  SELECT y, n_name, l_price * (1 - l_discount) AS volume
  FROM lineitem JOIN part ON l_part = p_id JOIN supplier ON l_supplier = s_id JOIN nation ON s_nation = n_id JOIN (
    SELECT o_id, extract(year FROM o_date) AS y
    FROM orders JOIN customer ON o_customer = c_id JOIN nation ON c_nation = n_id JOIN region ON n_region = r_id
    WHERE r_name = 'AMERICA' AND o_date >= DATE '1995-01-01' AND o_date < DATE '1997-01-01'
  ) AS years ON l_order = o_id
  WHERE p_type = 'ECONOMY ANODIZED STEEL') AS sales
GROUP BY y ORDER BY y"""
