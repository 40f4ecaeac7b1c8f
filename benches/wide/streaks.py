from collections.abc import Callable

import polars as pl

SQL = """SELECT count(*) FROM (
  SELECT stars AS c, lag(stars) OVER w AS b, lag(stars, 2) OVER w AS a, lag(stars, 3) OVER w AS z
  FROM ratings WINDOW w AS (PARTITION BY usr ORDER BY ts))
WHERE a < b AND b < c AND (z IS NULL OR z >= a)"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    rises = (pl.col("stars") > pl.col("stars").shift()) & (pl.col("usr") == pl.col("usr").shift())
    third = rises & rises.shift() & ~rises.shift(2).fill_null(False)
    return table("ratings").sort("usr", "ts").select(third.sum())
