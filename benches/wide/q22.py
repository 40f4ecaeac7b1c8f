from collections.abc import Callable

import polars as pl

CODES = ("13", "31", "23", "29", "30", "18", "17")
SQL = f"""WITH chosen AS (SELECT c_id, c_phone[1:2] AS code, c_balance FROM customer WHERE code IN {CODES})
SELECT code, count(*), sum(c_balance) FROM chosen ANTI JOIN orders ON c_id = o_customer
WHERE c_balance > (SELECT avg(c_balance) FROM chosen WHERE c_balance > 0) GROUP BY code ORDER BY code"""


def frame(table: Callable[[str], pl.LazyFrame]) -> pl.LazyFrame:
    balance = pl.col("c_balance")
    chosen = table("customer").with_columns(code=pl.col("c_phone").str.head(2)).filter(pl.col("code").is_in(CODES))
    rich = chosen.filter(balance > balance.filter(balance > 0).mean())
    idle = rich.join(table("orders"), left_on="c_id", right_on="o_customer", how="anti")
    return idle.group_by("code").agg(pl.len(), balance.sum()).sort("code")
