#!/usr/bin/env python3
"""Times the Python package against a bare pipe, against Go, and against Formualizer's package.

Run it in a clone, with Go on the path, and with the package, pandas and formualizer installed.
"""

import argparse
import multiprocessing
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import calc

ROOT = Path(__file__).parents[1]
LIMIT = 30  # seconds for one workbook
MODELS = {"quote": ("TaxRate", "Total", 0, 0.25), "solar": ("Price", "EquityValue", 40, 80)}

Sheets = dict[str, list[list[Any]]]


def seconds(work: Callable[[], object], times: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


def round_trips() -> None:
    book = calc.open(ROOT / "examples/quote.xlsx")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as echo:
        assert echo.stdin
        assert echo.stdout
        to_echo, from_echo = echo.stdin.fileno(), echo.stdout.fileno()

        def bare() -> object:
            os.write(to_echo, b"ping\n")
            return os.read(from_echo, 64)

        def set_and_get() -> object:
            book["TaxRate"] = 0.08
            return book["Total"]

        turns = [(seconds(bare, 2000), seconds(set_and_get, 2000)) for _ in range(15)]
    pipe, ours = (statistics.median(column) * 1e6 for column in zip(*turns, strict=True))
    print(f"set and get {ours:.0f} µs, bare round trip {pipe:.0f} µs, ratio {ours / pipe:.1f}")


def batches() -> None:
    command = ["go", "test", "-run", "^$", "-bench", "MillionRows", "-benchtime", "5x", "."]
    printed = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    for name, nanoseconds in re.findall(r"MillionRows/(\w+)\S*\s+\d+\s+(\d+) ns", printed):
        given, wanted, low, high = MODELS[name]
        model = calc.open(ROOT / f"examples/{name}.xlsx", device="cpu").compile(given, [wanted])
        frame = pd.DataFrame({given: np.linspace(low, high, 1_000_000)})
        ours, go = seconds(partial(model.batch, frame), 5), int(nanoseconds) / 1e9
        print(f"a million rows of {name}: {ours:.3f} s, in Go {go:.3f} s, ratio {ours / go:.2f}")


def read_with_calc(path: Path) -> Sheets:
    with calc.open(path, device="cpu") as book:
        return {name: book.rows(f"'{name}'!A:XFD") for name in book.sheets}


def read_with_formualizer(path: Path, sizes: dict[str, tuple[int, int]]) -> Sheets:
    import formualizer

    book = formualizer.load_workbook(str(path))
    book.evaluate_all()
    return {
        name: book.sheet(name).get_values(formualizer.RangeAddress(name, 1, 1, *size))
        for name, size in sizes.items()
    }


def measure(read: Callable[[], Sheets]) -> tuple[float, int]:
    """Return the time, and how many numbers were read. Quick work is repeated, past start-up."""
    start = time.perf_counter()
    sheets = read()
    first = time.perf_counter() - start
    count = sum(type(x) in (int, float) for rows in sheets.values() for row in rows for x in row)
    del sheets
    return first if first > 3 else min(seconds(read) for _ in range(3)), count


def race(path: Path) -> None:
    sizes = {name: (len(rows), len(rows[0])) for name, rows in read_with_calc(path).items()}
    ours, numbers = measure(partial(read_with_calc, path))
    with multiprocessing.get_context("spawn").Pool(1) as pool:  # so that it can be stopped
        running = pool.apply_async(measure, [partial(read_with_formualizer, path, sizes)])
        try:
            theirs, found = running.get(LIMIT)
            outcome = f"{theirs:.4f} s, ratio {theirs / ours:.1f}"
            if found != numbers:
                outcome += f", but it gave {found:,} numbers of {numbers:,}"
        except multiprocessing.TimeoutError:
            outcome = f"over {LIMIT} s"
    print(f"{path.stem}: calc {ours:.4f} s, Formualizer {outcome}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbooks", nargs="*", type=Path, help="to open, recalculate and read")
    workbooks = parser.parse_args().workbooks
    round_trips()
    batches()
    for path in workbooks:
        race(path)


if __name__ == "__main__":
    main()
