from collections.abc import Callable, Iterable

import duckdb
import polars as pl


def descend(gradient: Callable[[tuple[float, ...]], tuple[float, ...]]) -> Iterable[tuple[object, ...]]:
    w: tuple[float, ...] = (0.0, 0.0, 0.0)
    for _ in range(10):
        w = tuple(a - b for a, b in zip(w, gradient(w)))
    return [w]


def on_duckdb(db: duckdb.DuckDBPyConnection) -> Iterable[tuple[object, ...]]:
    db.sql("CREATE TABLE scaled AS SELECT x / 50 AS a, y / 50 AS b, (z > 0)::DOUBLE AS label FROM points")
    query = "SELECT avg(e), avg(e * a), avg(e * b) FROM (SELECT a, b, 1 / (1 + exp(-(? + ? * a + ? * b))) - label AS e FROM scaled)"
    return descend(lambda w: db.execute(query, w).fetchall()[0])


def on_polars(table: Callable[[str], pl.LazyFrame]) -> Iterable[tuple[object, ...]]:
    a, b, e = pl.col("a"), pl.col("b"), pl.col("e")
    scaled = (
        table("points")
        .select(a=pl.col("x") / 50, b=pl.col("y") / 50, label=(pl.col("z") > 0).cast(pl.Float64))
        .collect()
        .lazy()
    )

    def gradient(w: tuple[float, ...]) -> tuple[float, ...]:
        errors = scaled.with_columns(e=1 / (1 + (-(w[0] + w[1] * a + w[2] * b)).exp()) - pl.col("label"))
        return errors.select(e.mean(), (a * e).mean(), (b * e).mean()).collect().row(0)

    return descend(gradient)
