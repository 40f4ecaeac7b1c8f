from collections.abc import Callable

import polars as pl

SQL = """WITH liked AS MATERIALIZED (SELECT usr, item FROM ratings WHERE stars >= 4)
SELECT a.item, b.item, count(*) FROM liked a JOIN liked b USING (usr) WHERE a.item < b.item GROUP BY 1, 2 ORDER BY 3 DESC, 1 DESC, 2 DESC LIMIT 10"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    liked = table("ratings").filter(pl.col("stars") >= 4).select("usr", "item").collect().lazy()
    pairs = liked.join(liked, on="usr").filter(pl.col("item") < pl.col("item_right"))
    return pairs.group_by("item", "item_right").len().sort("len", "item", "item_right", descending=True).head(10)
