#!/usr/bin/env python3
"""Times every operator and family of built-ins in operators.rdd, at a small size and at ten times that, slowest first.

operators.py --rdd target/release/rdd            rdd alone
operators.py --rdd target/release/rdd --spark    beside warm Spark, which needs pyspark and Java 17
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
SCRIPT = Path(__file__).resolve().with_suffix(".rdd")
sys.path.append(str(SCRIPT.parent.parent / "tests" / "spark"))

import on_spark


def nanoseconds(output: str) -> dict[str, int]:
    return {name: int(time) for name, time in (line.split("\t") for line in output.splitlines())}


def on_rdd(rdd: str, rows: int) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as work:
        command = [rdd, "--no-hints", str(SCRIPT), str(rows), f"{work}/saved"]
        return nanoseconds(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rdd", required=True)
    parser.add_argument("--spark", action="store_true")
    parser.add_argument("--rows", type=int, default=2_000_000, help="the large size")
    options = parser.parse_args()
    small, large = on_rdd(options.rdd, options.rows // 10), on_rdd(options.rdd, options.rows)
    spark: dict[str, int] = {}
    if options.spark:
        [result] = on_spark.run([SCRIPT], [str(options.rows), "{scratch}"], "local[*]", 1, "8g")
        if result.error:
            sys.exit(result.error)
        spark = nanoseconds(result.output)
    print(f"{'':36}{'ns a row':>10}{'x at 10x':>10}" + (f"{'Spark':>10}{'lead':>8}" if spark else ""))
    for name in sorted(large, key=large.__getitem__, reverse=True):
        beside = f"{spark[name] / options.rows:10.1f}{spark[name] / large[name]:7.1f}x" if spark else ""
        print(f"{name:36}{large[name] / options.rows:10.1f}{large[name] / small[name]:10.1f}{beside}")


if __name__ == "__main__":
    main()
