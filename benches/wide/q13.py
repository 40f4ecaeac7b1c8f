SQL = """SELECT n, count(*) AS customers FROM (
  SELECT c_id, count(o_id) AS n
  FROM customer LEFT JOIN (SELECT * FROM orders WHERE o_comment NOT LIKE '%special%requests%') AS o ON c_id = o_customer
  GROUP BY c_id) AS counts
GROUP BY n ORDER BY customers DESC, n DESC"""
