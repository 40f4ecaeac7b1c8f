from collections.abc import Callable

import polars as pl

SQL = """WITH gaps AS (SELECT usr, ts, coalesce(ts - lag(ts) OVER (PARTITION BY usr ORDER BY ts) > 20 * 86400, true) AS starts FROM ratings),
    numbered AS (SELECT usr, sum(starts::INTEGER) OVER (PARTITION BY usr ORDER BY ts ROWS UNBOUNDED PRECEDING) AS session FROM gaps),
    sizes AS (SELECT usr, count(*) AS size FROM numbered GROUP BY usr, session)
SELECT sum(n), sum(longest) FROM (SELECT count(*) AS n, max(size) AS longest FROM sizes GROUP BY usr)"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    starts = ((pl.col("ts").diff() > 20 * 86400) | (pl.col("usr").diff() != 0)).fill_null(True)
    sizes = (
        table("ratings")
        .select("usr", "ts")
        .sort("usr", "ts")
        .group_by(session=starts.cum_sum())
        .agg(pl.col("usr").first(), pl.len())
    )
    return sizes.group_by("usr").agg(n=pl.len(), longest=pl.col("len").max()).select(pl.col("n", "longest").sum())
