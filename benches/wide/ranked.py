SQL = """SELECT usr, sum(stars) AS total, count(*) AS n FROM ratings GROUP BY usr HAVING count(*) >= 5
ORDER BY total DESC, usr DESC LIMIT 10"""
