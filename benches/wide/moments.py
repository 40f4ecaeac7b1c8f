from collections.abc import Callable

import polars as pl

SQL = "SELECT avg(v) FROM (SELECT var_pop(stars) AS v FROM ratings GROUP BY item HAVING count(*) >= 50)"


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    items = table("ratings").group_by("item").agg(pl.len(), v=pl.col("stars").var(0))
    return items.filter(pl.col("len") >= 50).select(pl.col("v").mean())
