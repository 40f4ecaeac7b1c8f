import math
from collections.abc import Callable, Iterable

import duckdb
import polars as pl

ROTATED = "SELECT 0.6::DOUBLE * x - 0.8::DOUBLE * y AS a, 0.8::DOUBLE * x + 0.6::DOUBLE * y AS b, z AS c FROM points"


def iterate(pull: Callable[[tuple[float, ...]], tuple[float, ...]]) -> Iterable[tuple[object, ...]]:
    direction: tuple[float, ...] = (1.0, 1.0, 1.0)
    for _ in range(5):
        total = pull(direction)
        direction = tuple(part / math.hypot(*total) for part in total)
    return [direction]


def on_duckdb(db: duckdb.DuckDBPyConnection) -> Iterable[tuple[object, ...]]:
    db.sql(f"CREATE TABLE p AS {ROTATED}")
    query = "SELECT sum(a * t), sum(b * t), sum(c * t) FROM (SELECT *, ? * a + ? * b + ? * c AS t FROM p)"
    return iterate(lambda d: db.execute(query, d).fetchall()[0])


def on_polars(table: Callable[[str], pl.LazyFrame]) -> Iterable[tuple[object, ...]]:
    x, y, a, b, c, t = map(pl.col, "xyabct")
    rotated = table("points").select(a=0.6 * x - 0.8 * y, b=0.8 * x + 0.6 * y, c="z").collect().lazy()

    def pull(d: tuple[float, ...]) -> tuple[float, ...]:
        along = rotated.with_columns(t=d[0] * a + d[1] * b + d[2] * c)
        return along.select((a * t).sum(), (b * t).sum(), (c * t).sum()).collect().row(0)

    return iterate(pull)
