from collections.abc import Callable

import polars as pl

SQL = """SELECT status, max_by(h, total), max(total) FROM (
  SELECT f[9] AS status, split_part(f[4], ':', 2)::INT AS h, sum(f[10]::BIGINT) AS total
  FROM (SELECT string_split(line, ' ') AS f FROM access) GROUP BY ALL)
GROUP BY status ORDER BY status"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    f, total = pl.col("f").list, pl.col("total")
    hour = f.get(3).str.split(":").list.get(1).cast(pl.Int32)
    fields = table("access").select(f=pl.col("line").str.split(" "))
    hits = fields.select(status=f.get(8), h=hour, total=f.get(9).cast(pl.Int64))
    totals = hits.group_by("status", "h").sum()
    return totals.group_by("status").agg(pl.col("h").get(total.arg_max()), total.max()).sort("status")
