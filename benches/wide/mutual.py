SQL = """SELECT count(*) FROM (
  SELECT DISTINCT a.src, a.dst FROM edges AS a JOIN edges AS b ON a.src = b.dst AND a.dst = b.src WHERE a.src < a.dst
) AS pairs"""
