SQL = """SELECT o_priority, count(*) AS n
FROM orders JOIN (SELECT DISTINCT l_order FROM lineitem WHERE l_promised < l_received) AS late ON o_id = l_order
WHERE o_date >= DATE '1993-07-01' AND o_date < DATE '1993-10-01' GROUP BY o_priority ORDER BY o_priority"""
