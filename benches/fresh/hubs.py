from collections.abc import Callable, Iterable

import duckdb
import polars as pl


def on_duckdb(db: duckdb.DuckDBPyConnection) -> Iterable[tuple[object, ...]]:
    db.sql("CREATE TABLE e AS FROM edges; CREATE TABLE h AS SELECT DISTINCT src, 1::DOUBLE AS score FROM e")
    authorities = "SELECT dst, sum(score) AS score FROM e JOIN h USING (src) GROUP BY dst"
    hubs = f"SELECT src, sum(score) / 1000 AS score FROM e JOIN ({authorities}) USING (dst) GROUP BY src"
    for _ in range(3):
        db.sql(f"CREATE OR REPLACE TABLE h AS {hubs}")
    return db.sql("FROM h ORDER BY score DESC LIMIT 5").fetchall()


def on_polars(table: Callable[[str], pl.LazyFrame]) -> Iterable[tuple[object, ...]]:
    edges, total = table("edges").collect().lazy(), pl.col("score").sum()
    hubs = edges.select("src").unique().with_columns(score=1.0)
    for _ in range(3):
        authorities = edges.join(hubs, on="src").group_by("dst").agg(total)
        hubs = edges.join(authorities, on="dst").group_by("src").agg(total / 1000).collect().lazy()
    return hubs.sort("score", descending=True).head(5).collect().rows()
