from collections.abc import Callable

import polars as pl

SQL = """SELECT array_to_string(list_sort(string_split(word, '')), '') AS letters, count(*) AS n, min(word) FROM (
  SELECT DISTINCT word FROM (SELECT unnest(string_split(line, ' ')) AS word FROM words)
  WHERE length(word) >= 5 AND length(word) = strlen(word))
GROUP BY letters ORDER BY n DESC, letters DESC LIMIT 10"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    word = pl.col("word")
    words = table("words").select(word=pl.col("line").str.split(" ")).explode("word")
    plain = words.filter(word.str.len_bytes() >= 5).unique().filter(word.str.len_bytes() == word.str.len_chars())
    families = plain.group_by(letters=word.str.split("").list.sort().list.join("")).agg(pl.len(), word.min())
    return families.sort(["len", "letters"], descending=True).head(10)
