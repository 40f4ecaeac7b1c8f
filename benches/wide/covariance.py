from collections.abc import Callable

import polars as pl

PAIRS = [(a, b) for a in "xyz" for b in "xyz"]
SQL = f"SELECT {', '.join(f'covar_pop({a}, {b})' for a, b in PAIRS)} FROM points"


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    return table("points").select(pl.cov(a, b, ddof=0).alias(a + b) for a, b in PAIRS)
