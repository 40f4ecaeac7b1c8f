from collections.abc import Callable

import polars as pl

LINE = r'^\S+ \S+ \S+ \[[^\]]+\] "\w+ (\S+) [^"]*" (\d{3}) \S+$'
SQL = f"""SELECT m.page, count(*) FILTER (m.status >= '400'), count(DISTINCT m.status)
FROM (SELECT regexp_extract(line, '{LINE}', ['page', 'status']) AS m FROM access) GROUP BY 1 ORDER BY 2 DESC, 1 DESC LIMIT 10"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    hits = table("access").select(pl.col("line").str.extract_groups(LINE)).unnest("line")
    pages = hits.group_by("1").agg(failed=(pl.col("2") >= "400").sum(), kinds=pl.col("2").n_unique())
    return pages.sort("failed", "1", descending=True).head(10)
