SQL = """SELECT 100 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN l_price * (1 - l_discount) ELSE 0 END)
  / sum(l_price * (1 - l_discount))
FROM lineitem JOIN part ON l_part = p_id WHERE l_shipped >= DATE '1995-09-01' AND l_shipped < DATE '1995-10-01'"""
