"""Checks that rdd reads the Parquet of DuckDB, Polars and Spark, and that they read rdd's: `parquet_peers.py RDD`."""

import datetime
import json
import pathlib
import subprocess
import sys
import tempfile
from decimal import Decimal

import duckdb
import polars as pl
from pyspark.sql import SparkSession

SCHEMA = (
    "id BIGINT, small INT, name STRING, ratio DOUBLE, ok BOOLEAN, price DECIMAL(9,2), huge DECIMAL(38,10), day DATE, "
    "at TIMESTAMP_NTZ, tags ARRAY<STRING>, home STRUCT<city: STRING, zips: ARRAY<INT>>"
)
NAMES = ["id", "small", "name", "ratio", "ok", "price", "huge", "day", "at", "tags", "home"]
ROWS = [
    dict(zip(NAMES, row))
    for row in [
        (
            *(1, -7, "Ann, 中", 0.1, True, Decimal("-12.50"), Decimal("1234567890123456789012345678.0123456789")),
            *(datetime.date(2024, 2, 29), datetime.datetime.fromisoformat("1957-11-07T12:33:54.123456")),
            *(["a", None], {"city": "Oslo", "zips": [150, 151]}),
        ),
        (2**62, *[None] * 10),
        (
            *(3, 0, "", -1e300, False, Decimal("0.00"), Decimal("0.0000000001")),
            *(datetime.date(1900, 1, 1), datetime.datetime.fromisoformat("2400-01-01T00:00:00")),
            *([], {"city": None, "zips": None}),
        ),
    ]
]


def rdd(script, *options):
    return subprocess.run([sys.argv[1], *options, "-e", script], check=True, stdout=subprocess.PIPE, text=True).stdout


def read_by_rdd(path):
    for line in rdd(f'tableFile("{path}")', "--format", "json").splitlines():
        row = json.loads(line, parse_float=Decimal)
        readers = {"ratio": float, "day": datetime.date.fromisoformat, "at": datetime.datetime.fromisoformat}
        yield row | {name: read(row[name]) for name, read in readers.items() if row[name] is not None}


def check(what, rows):
    check_equal(what, list(rows), ROWS)


def check_equal(what, actual, expected):
    assert actual == expected, f"{what}:\n{actual}\nand not\n{expected}"
    print("ok:", what)


def check_decimal_scales(directory):
    for name, price in [("a", "20"), ("b", "19.99"), ("c", "0.49")]:
        rdd(f'List((price = BigDecimal("{price}"))).saveAsTable("{directory}/{name}.parquet")')
    prices = duckdb.sql(f"FROM '{directory}/*.parquet' ORDER BY price").fetchall()
    check_equal("several saves in DuckDB", prices, [(Decimal(price),) for price in ["0.49", "19.99", "20"]])


def check_zones_and_durations(path):
    frame = pl.DataFrame({"at": ["2024-03-01 01:00:00"], "length": [datetime.timedelta(hours=2)]})
    frame.with_columns(pl.col("at").str.to_datetime(time_zone="Asia/Shanghai")).write_parquet(path)
    check_equal("Polars' zone and duration", rdd(f'tableFile("{path}")'), "(2024-03-01T01:00,7200.000000)\n")


def check_variants(spark, path):
    texts = ['{"a":1,"b":[1.5,"x",null,true]}', '{"a":"text","c":{"d":-7}}', "[]", "12345678901"]
    frame = spark.createDataFrame([(text,) for text in texts], "text STRING").coalesce(1)
    frame.selectExpr("named_struct('v', parse_json(text)) s").write.parquet(path)
    check_equal("Spark's Variants", rdd(f'tableFile("{path}") | map s.v').splitlines(), texts)


def check_legacy_calendar(spark, directory):
    texts = ["0001-01-01 00:00:00", "1000-03-01 00:00:00", "1582-10-15 12:00:00", "1899-12-31 23:00:00"]
    frame = spark.createDataFrame([(text,) for text in texts], "text STRING").coalesce(1)
    for zone in ["UTC", "America/Los_Angeles", "Asia/Shanghai"]:
        for storage in ["INT96", "TIMESTAMP_MICROS"]:
            path = f"{directory}/{zone}/{storage}"
            spark.conf.set("spark.sql.session.timeZone", zone)
            spark.conf.set("spark.sql.parquet.outputTimestampType", storage)
            spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
            spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
            frame.selectExpr("date(text) day", "timestamp(text) at").write.parquet(path)
            rows = rdd(f'tableFile("{path}", zone = "{zone}")', "--format", "csv").splitlines()[1:]
            check_equal(f"legacy {storage}, {zone}", rows, [f"{text[:10]},{text.replace(' ', 'T')}" for text in texts])


def check_partition_types(spark, directory):
    types = {"int": "Int", "bigint": "Int", "double": "Double", "string": "String", "date": "LocalDate"}
    types |= {"timestamp": "LocalDateTime", "decimal(20,0)": "BigDecimal"}
    columns = [["01", "2"], ["1", "NULL"], ["true"], ["1", "1.5"], ["9999999999"], ["9999999999", "1.5"], ["9" * 20]]
    columns += [["2024-01-02"], ["2024-1-2"], ["2024-01-02", "2024-01-02 03%3A04%3A05"]]
    for index, values in enumerate(columns):
        for value in values:
            partition = pathlib.Path(f"{directory}/{index}/_k={value}")
            partition.mkdir(parents=True)
            (partition / "a.csv").write_text("n\n1\n")
        expected = types[dict(spark.read.text(f"{directory}/{index}").dtypes)["_k"]]
        actual = rdd(f'tableFile("{directory}/{index}").describe.last.`type`').strip()
        check_equal(f"partition values {values}", actual, expected)


def main(folder):
    builder = SparkSession.builder.master("local[1]").config("spark.driver.host", "127.0.0.1")
    spark = builder.config("spark.driver.bindAddress", "127.0.0.1").config("spark.ui.enabled", "false").getOrCreate()
    frame = spark.createDataFrame([tuple(row.values()) for row in ROWS], SCHEMA)
    for codec in ["uncompressed", "snappy", "gzip", "zstd", "lz4", "lz4_raw"]:
        frame.write.parquet(f"{folder}/spark-{codec}", compression=codec)
        check(f"Spark's {codec}", read_by_rdd(f"{folder}/spark-{codec}"))

    first = f"{folder}/spark-snappy/*.parquet"
    for codec in ["uncompressed", "snappy", "gzip", "zstd", "lz4", "brotli"]:
        for version in ["v1", "v2"]:
            path = f"{folder}/duckdb-{codec}-{version}.parquet"
            duckdb.sql(f"COPY (FROM '{first}') TO '{path}' (COMPRESSION {codec}, PARQUET_VERSION {version})")
            check(f"DuckDB's {codec}, {version}", read_by_rdd(path))
        pl.read_parquet(first).write_parquet(f"{folder}/polars-{codec}.parquet", compression=codec)
        check(f"Polars' {codec}", read_by_rdd(f"{folder}/polars-{codec}.parquet"))

    saves = {
        f"{codec}": f'saveAsParquet("{{}}", compression = "{codec}")' for codec in ["none", "snappy", "gzip", "zstd"]
    }
    for name, save in (saves | {"one.parquet": 'saveAsTable("{}")'}).items():
        path = f"{folder}/rdd-{name}"
        rdd(f'tableFile("{first}").{save.format(path)}')
        files = path if name.endswith(".parquet") else f"{path}/*.parquet"
        check(f"rdd's {name} in Spark", (row.asDict(recursive=True) for row in spark.read.parquet(path).collect()))
        check(f"rdd's {name} in DuckDB", (dict(zip(NAMES, row)) for row in duckdb.sql(f"FROM '{files}'").fetchall()))
        check(f"rdd's {name} in Polars", pl.read_parquet(files).to_dicts())

    check_decimal_scales(f"{folder}/prices")
    check_zones_and_durations(f"{folder}/zones.parquet")
    check_variants(spark, f"{folder}/variants")
    check_partition_types(spark, f"{folder}/partitions")
    check_legacy_calendar(spark, f"{folder}/legacy")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
