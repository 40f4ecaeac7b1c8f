SQL = """SELECT c_name, sum(l_price * (1 - l_discount)) AS revenue, c_phone
FROM customer JOIN orders ON c_id = o_customer JOIN lineitem ON o_id = l_order
WHERE o_date >= DATE '1993-10-01' AND o_date < DATE '1994-01-01' AND l_flag = 'R'
GROUP BY c_name, c_phone ORDER BY revenue DESC LIMIT 20"""
