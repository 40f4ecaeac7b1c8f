#!/usr/bin/env python3
"""Times jobs on a Spark cluster: as `rdd --master`, and as the same text compiled as Scala.

Needs `pip install numpy polars pyspark`, and Java 17.

    .ci/with-spark benches/cluster.py --rdd target/release/rdd

Each side starts one application for a job, runs a small job so that its executors are up, and then runs the job
--runs times. The script times itself, so start-up is left out. Each figure is the median.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests" / "spark"))

import on_spark
from compare import same

TIMED = """sc.parallelize(1 to 400, 40).count()
for (run <- 1 to {runs}) {{
  val started = System.nanoTime
  {job}
  println("seconds " + (System.nanoTime - started) / 1e9)
}}
"""


def parted(output: str) -> tuple[str, list[float]]:
    """What the job printed, and the time of each run."""
    lines = output.splitlines()
    seconds = [float(line.split()[1]) for line in lines if line.startswith("seconds ")]
    return "\n".join(line for line in lines if not line.startswith("seconds ")), seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", default=["wordcount", "join", "pagerank"])
    parser.add_argument("--rdd", required=True, help="the binary")
    parser.add_argument("--master", default=os.environ.get("RDD_TEST_MASTER"), help="a cluster on this machine")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if not options.master:
        parser.error("give --master, or run this through .ci/with-spark")
    data = Path(tempfile.gettempdir(), f"rdd-bench-{options.scale:g}-1")
    subprocess.run([sys.executable, HERE / "generate.py", data, str(options.scale), "1"], check=True)

    for job in options.jobs:
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, f"{job}.rdd")
            text = (HERE / "jobs" / script.name).read_text("utf-8")
            script.write_text(TIMED.format(runs=options.runs, job=text), "utf-8")
            command = [options.rdd, "--master", options.master, str(script), str(data)]
            ours, our_runs = parted(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)
            [scala] = on_spark.run([script], [str(data)], options.master)
        theirs, their_runs = parted(scala.output)
        if scala.error or not same(ours, theirs):
            sys.exit(f"{job}: {scala.error or 'the answers differ'}")
        own, other = statistics.median(our_runs), statistics.median(their_runs)
        print(f"{job:10} rdd {own:5.2f} s | Scala {other:5.2f} s | {other / own:.1f}x", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
