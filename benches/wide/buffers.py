from collections.abc import Callable

import polars as pl

SQL = "SELECT split_part(line, ' ', 1) AS host, count(*) AS n FROM access GROUP BY host ORDER BY n DESC, host DESC LIMIT 10"


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    hosts = table("access").select(host=pl.col("line").str.splitn(" ", 2).struct.field("field_0"))
    return hosts.group_by("host").len().sort(["len", "host"], descending=True).head(10)
