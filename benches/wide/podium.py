from collections.abc import Callable

import polars as pl

SQL = "SELECT sum(list_sum(users)) FROM (SELECT max_by(usr, (stars, ts), 3) AS users FROM ratings GROUP BY item)"


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    best = table("ratings").group_by("item").agg(pl.col("usr").top_k_by(["stars", "ts"], 3))
    return best.select(pl.col("usr").explode().cast(pl.Int64).sum())
