SQL = """SELECT octant, (max(x) - min(x)) * (max(y) - min(y)) * (max(z) - min(z)) AS volume
FROM (SELECT 4 * (x >= 0)::INT + 2 * (y >= 0)::INT + (z >= 0)::INT AS octant, x, y, z FROM points) AS p
GROUP BY octant ORDER BY octant"""
