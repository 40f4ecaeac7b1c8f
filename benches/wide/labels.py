from collections.abc import Callable, Iterable

import duckdb
import polars as pl


def on_duckdb(db: duckdb.DuckDBPyConnection) -> Iterable[tuple[object, ...]]:
    db.sql("CREATE TABLE e AS FROM edges")
    db.sql("CREATE TABLE l AS SELECT DISTINCT src AS page, src AS label FROM e")
    for _ in range(4):
        offered = "SELECT dst AS page, label FROM e JOIN l ON src = page UNION ALL FROM l"
        db.sql(f"CREATE OR REPLACE TABLE l AS SELECT page, min(label) AS label FROM ({offered}) GROUP BY page")
    return db.sql("SELECT sum(label) FROM l").fetchall()


def on_polars(table: Callable[[str], pl.LazyFrame]) -> Iterable[tuple[object, ...]]:
    edges = table("edges").collect().lazy()
    labels = edges.select(page="src").unique().with_columns(label="page").collect().lazy()
    for _ in range(4):
        offered = edges.join(labels, left_on="src", right_on="page").select(page="dst", label="label")
        labels = pl.concat([offered, labels]).group_by("page").min().collect().lazy()
    return labels.select(pl.col("label").cast(pl.Int64).sum()).collect().rows()
