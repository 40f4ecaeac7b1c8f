SQL = """SELECT sum(l_price) / 7 FROM (
  SELECT l_price, l_quantity, avg(l_quantity) OVER (PARTITION BY l_part) AS mean
  FROM lineitem JOIN part ON p_id = l_part WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX') AS sold
WHERE l_quantity < 0.2 * mean"""
