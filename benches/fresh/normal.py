TERMS = ["one", "x", "y", "z"]
SUMS = ", ".join(f"sum({a} * {b}) AS {a}_{b}" for a in TERMS for b in TERMS)
NAMES = ", ".join(f"{a}_{b}" for a in TERMS for b in TERMS)
SQL = f"""SELECT {NAMES} FROM (
  SELECT side, {SUMS} FROM (SELECT x >= 0 AS side, 1::DOUBLE AS one, x, y, z FROM points) AS p GROUP BY side
) AS grams ORDER BY side"""
