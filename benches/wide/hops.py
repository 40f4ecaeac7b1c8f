from collections.abc import Callable, Iterable

import duckdb
import polars as pl


def on_duckdb(db: duckdb.DuckDBPyConnection) -> Iterable[tuple[object, ...]]:
    db.sql("CREATE TABLE e AS FROM edges; CREATE TABLE seen AS SELECT 1 AS page; CREATE TABLE front AS FROM seen")
    for _ in range(7):
        db.sql("CREATE OR REPLACE TABLE front AS SELECT dst AS page FROM e JOIN front ON src = page EXCEPT FROM seen")
        db.sql("INSERT INTO seen FROM front")
        yield from db.sql("SELECT count(*) FROM front").fetchall()


def on_polars(table: Callable[[str], pl.LazyFrame]) -> Iterable[tuple[object, ...]]:
    edges = table("edges").collect()
    seen = frontier = pl.DataFrame({"src": [1]}, schema={"src": edges.schema["src"]})
    for _ in range(7):
        frontier = edges.join(frontier, on="src").select(src="dst").unique().join(seen, on="src", how="anti")
        seen = pl.concat([seen, frontier])
        yield (len(frontier),)
