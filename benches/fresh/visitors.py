from collections.abc import Callable

import polars as pl

SQL = """SELECT f[7] AS page, count(DISTINCT f[1]) AS n FROM (SELECT string_split(line, ' ') AS f FROM access)
GROUP BY page ORDER BY n DESC, page DESC LIMIT 10"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    f = pl.col("f").list
    visits = table("access").select(f=pl.col("line").str.split(" ")).select(page=f.get(6), host=f.get(0))
    return visits.group_by("page").n_unique().sort(["host", "page"], descending=True).head(10)
