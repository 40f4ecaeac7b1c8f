from collections.abc import Callable

import polars as pl

SQL = """WITH long AS (SELECT list_filter(string_split(line, ' '), lambda w: length(w) > 4) AS w FROM words),
    pairs AS (SELECT unnest(w[:-2]) || ' ' || unnest(w[2:]) AS pair FROM long WHERE len(w) > 1)
SELECT pair, count(*) FROM pairs GROUP BY 1 ORDER BY 2 DESC, 1 DESC LIMIT 10"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    words = table("words").with_row_index().select("index", w=pl.col("line").str.split(" ")).explode("w")
    long = words.filter(pl.col("w").str.len_chars() > 4).with_columns(
        after=pl.col("w").shift(-1), row=pl.col("index").shift(-1)
    )
    pairs = long.filter(pl.col("index") == pl.col("row")).select(pair=pl.col("w") + " " + pl.col("after"))
    return pairs.group_by("pair").len().sort("len", "pair", descending=True).head(10)
