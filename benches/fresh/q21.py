SQL = """WITH items AS (SELECT l_order, l_supplier, l_received > l_promised AS is_late FROM lineitem),
  waiting AS (
    SELECT l_order AS id FROM items GROUP BY l_order
    HAVING min(l_supplier) < max(l_supplier)
      AND min(CASE WHEN is_late THEN l_supplier END) = max(CASE WHEN is_late THEN l_supplier END))
SELECT s_name, count(*) AS n
FROM items JOIN waiting ON l_order = id JOIN orders ON l_order = o_id JOIN supplier ON l_supplier = s_id
  JOIN nation ON s_nation = n_id
WHERE is_late AND o_status = 'F' AND n_name = 'SAUDI ARABIA' GROUP BY s_name ORDER BY n DESC, s_name LIMIT 20"""
