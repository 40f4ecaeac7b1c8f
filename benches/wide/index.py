from collections.abc import Callable

import polars as pl

SQL = """SELECT word, count(DISTINCT number) AS n, min(number) FROM (
  SELECT number, unnest(string_split(line, ' ')) AS word FROM (SELECT line, row_number() OVER () - 1 AS number FROM words))
WHERE length(word) >= 8 GROUP BY word ORDER BY n DESC, word DESC LIMIT 10"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    postings = (
        table("words").with_row_index("number").select("number", word=pl.col("line").str.split(" ")).explode("word")
    )
    index = postings.filter(pl.col("word").str.len_chars() >= 8).group_by("word")
    counts = index.agg(n=pl.col("number").n_unique(), first=pl.col("number").min())
    return counts.sort(["n", "word"], descending=True).head(10)
