from collections.abc import Callable, Iterable

import duckdb
import polars as pl


def on_duckdb(db: duckdb.DuckDBPyConnection) -> Iterable[tuple[object, ...]]:
    db.sql("CREATE TABLE e AS FROM edges")
    strong = "WITH strong AS (SELECT dst FROM e GROUP BY dst HAVING count(*) >= 8)"
    for _ in range(3):
        db.sql(f"CREATE OR REPLACE TABLE e AS {strong} FROM e WHERE src IN (FROM strong) AND dst IN (FROM strong)")
        yield from db.sql("SELECT count(*) FROM e").fetchall()


def on_polars(table: Callable[[str], pl.LazyFrame]) -> Iterable[tuple[object, ...]]:
    edges = table("edges").collect()
    for _ in range(3):
        strong = edges.group_by("dst").len().filter(pl.col("len") >= 8)["dst"].implode()
        edges = edges.filter(pl.col("src").is_in(strong), pl.col("dst").is_in(strong))
        yield (len(edges),)
