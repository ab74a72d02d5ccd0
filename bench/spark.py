#!/usr/bin/env python3
"""Measures what Spark adds to calc's own time, on two one-core workers of this machine.

It needs calc, PySpark and Java, and takes a few minutes. docs/spark.md has its figures.
"""

import argparse
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "python" / "tests"))

import policies
from cluster import Cluster

import calc

CORES = 2
MACHINE, CLUSTER = 16, 128  # the cores of the two that are compared
OUTPUT = "PVNet"


def seconds(work, repeats=1):
    """Return the median time that some work takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def show(name, figure, unit):
    print(f"| {name} | {figure:.3g} {unit} |", flush=True)


def measure_apply(spark, path, rows, repeats):
    """Return the seconds that some policies take on Spark, and on as many cores without it."""
    frame = policies.policies(spark, rows, CORES).where("sex != 'X'")

    def on_spark():
        valued = calc.spark.apply(frame, path, policies.INPUTS, [OUTPUT])
        valued.agg({OUTPUT: "sum"}).collect()

    def alone():
        with calc.open(path, threads=CORES, device="cpu") as book:
            book.compile(policies.INPUTS, [OUTPUT]).batch(table)

    table = frame.toArrow()
    return seconds(on_spark, repeats), seconds(alone, repeats)


def measure_sweep(spark, path, n, repeats, partitions=CORES):
    options = {"draws": policies.DRAWS, "n": n, "seed": 1, "device": "cpu"}

    def on_spark():
        calc.spark.sweep(path, OUTPUT, spark=spark, partitions=partitions, **options)

    def alone():
        with calc.open(path, threads=CORES, device=options["device"]) as book:
            book.sweep(OUTPUT, draws=policies.DRAWS, n=n, seed=1, progress=False)

    return seconds(on_spark, repeats), seconds(alone, repeats)


def measure(spark, path, rows, draws, repeats):
    few, tasks = 1000, 16
    show("The first job, which starts Python workers", measure_apply(spark, path, few, 1)[0], "s")
    measure_apply(spark, path, rows // 10, 1)  # for the JVM to compile its loops
    measure_sweep(spark, path, few, 1)
    fixed = {}
    for name, run, count, noun in [
        ("apply", measure_apply, rows, "row"),
        ("sweep", measure_sweep, draws, "draw"),
    ]:
        fixed[name], fixed_alone = run(spark, path, few, repeats)
        whole, alone = run(spark, path, count, repeats)
        own, shared = (
            (t - f) * CORES / count for t, f in [(alone, fixed_alone), (whole, fixed[name])]
        )
        show(f"`{name}`: a job of {few:,} {noun}s", fixed[name], "s")
        show(f"`{name}`: {count:,} {noun}s on Spark", whole, "s")
        show(f"`{name}`: the same without Spark", alone, "s")
        show(f"`{name}`: a {noun} without Spark", own * 1e6, "µs of a core")
        show(f"`{name}`: what Spark adds to a {noun}", (shared - own) * 1e6, "µs of a core")
        saved = own / MACHINE - max(own, shared) / CLUSTER
        even = f"{float(f'{fixed[name] / saved:.2g}'):,.0f} {noun}s" if saved > 0 else "never"
        print(f"| `{name}`: {CLUSTER} cores overtake one machine of {MACHINE} at | {even} |")
    more = measure_sweep(spark, path, few, repeats, tasks)[0] - fixed["sweep"]
    show("A further task", more * CORES / (tasks - CORES), "s of a core")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000)
    parser.add_argument("--draws", type=int, default=10_000_000)
    parser.add_argument(
        "--periods", type=int, default=40, help="of the model, with 4 formulas each"
    )
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "PySpark does not yet")
    with tempfile.TemporaryDirectory() as folder:
        with policies.model(args.periods) as book:
            book.save(path := Path(folder, "model.xlsx"))
        start = time.perf_counter()
        with Cluster(folder, java_options="") as cluster:
            print("| What | Figure |\n|---|---:|")
            show("Starting the cluster and a session", time.perf_counter() - start, "s")
            measure(cluster.spark, path, args.rows, args.draws, args.repeats)


if __name__ == "__main__":
    main()
