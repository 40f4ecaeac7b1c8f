SQL = """SELECT decade, avg(abs(stars - mean)) AS gap
FROM (SELECT usr, stars, avg(stars) OVER (PARTITION BY item) AS mean FROM ratings) AS r
  JOIN (SELECT usr, floor(age / 10)::INT AS decade FROM users) AS u USING (usr)
GROUP BY decade ORDER BY decade"""
