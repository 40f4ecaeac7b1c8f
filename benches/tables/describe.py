from collections.abc import Callable, Iterable

import duckdb
import polars as pl


def on_duckdb(db: duckdb.DuckDBPyConnection) -> Iterable[tuple[object, ...]]:
    return [(facts[0], round(facts[-2] * facts[-1] / 100)) for facts in db.sql("SUMMARIZE lineitem").fetchall()]


def on_polars(table: Callable[[str], pl.LazyFrame]) -> Iterable[tuple[object, ...]]:
    facts = table("lineitem").describe().drop("statistic")
    return [(column.name, int(float(column[1]))) for column in facts]
