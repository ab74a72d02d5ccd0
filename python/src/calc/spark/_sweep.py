"""A sweep's draws over a cluster. Each task runs a range of the scenarios' numbers."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as sql

from calc._frames import _distinct
from calc._options import Options, StrPath, absolute
from calc._process import with_process
from calc._summary import SweepResult
from calc._sweep import CompiledSweep, Draws, Names, SweepOptions, compile_args, result_of, run_args
from calc._table import Table
from calc.spark._columns import ERROR_COLUMN, Columns, ColumnType
from calc.spark._workers import Shipment, Workbook, opened

if TYPE_CHECKING:
    from typing_extensions import Unpack

_JOINED_AT_ONCE = 16  # parts, of up to some megabytes each
_CELLS_AT_ONCE = 1 << 21
_EXAMPLES = 16  # scenarios, that decide the columns' types


class DrawOptions(Options, Draws, total=False):
    """The keyword arguments of `scenarios`: those of `calc.open`, and some of `calc.Book.sweep`."""


class SummaryOptions(DrawOptions, total=False):
    """The keyword arguments of `sweep`, which has these of `calc.Book.sweep` too."""

    percentiles: float | Iterable[float] | None
    tails: float | Iterable[float] | None
    counts_only: bool
    report: StrPath | None
    save_scenarios: Mapping[int, StrPath] | None


def sweep(
    workbook: Workbook,
    outputs: Names | None = None,
    *,
    spark: SparkSession | None = None,
    partitions: int | None = None,
    **options: Unpack[SummaryOptions],
) -> SweepResult:
    """Return what `calc.Book.sweep` would for some draws, which the cluster runs.

    Args:
        workbook: Anything that `calc.open` takes, or a `calc.Book` as it is now.
        outputs: As for `calc.Book.sweep`.
        spark: The session, if not the active one.
        partitions: How many tasks to make: two for each of the cluster's cores.
        **options: Those of `calc.open`, and `calc.Book.sweep`'s draws, n, sampling, correlations,
            correlation_ranges, percentiles, tails, counts_only, report and save_scenarios.
    """
    spark, started = spark or SparkSession.active(), time.perf_counter()
    opening, sweeping = _split(options, SummaryOptions)
    args, running = compile_args(outputs, sweeping), run_args(sweeping)
    with opened(workbook, opening) as book, CompiledSweep(book, args) as compiled:
        _check(compiled, running)
        job = _Job(Shipment(spark, compiled, opening), compiled.count, bool(running["counts_only"]))
    count = _count_tasks(spark, partitions, job.count)
    parts = spark.sparkContext.parallelize(list(enumerate(_ranges(job.count, count))), count)
    done = parts.mapValues(job.part)
    while count > _JOINED_AT_ONCE:
        count = -(-count // _JOINED_AT_ONCE)
        grouped = done.map(lambda part: (part[0] // _JOINED_AT_ONCE, part[1])).groupByKey(count)
        done = grouped.mapValues(_join)
    # The driver merges with a copy that is just like the workers'.
    path = absolute(workbook) if isinstance(workbook, str | os.PathLike) else None  # for the report
    with job.compiled.unpack(device="cpu", threads=None, path=path) as compiled:
        reply = compiled._call("sweep", {**running, "parts": done.values().collect()})
    reply.result["seconds"]["sweep"] = time.perf_counter() - started
    return result_of(reply)


def scenarios(
    workbook: Workbook,
    outputs: Names | None = None,
    *,
    spark: SparkSession | None = None,
    partitions: int | None = None,
    types: Mapping[str, ColumnType] | None = None,
    **options: Unpack[DrawOptions],
) -> DataFrame:
    """Return a row for each scenario of the `sweep` with the same arguments and seed.

    The columns are ``scenario``, which counts from 1, the inputs, the outputs and ``calc_error``,
    as `apply` has it. Unless `types` has a column, its type is that of a few scenarios' values.
    """
    spark = spark or SparkSession.active()
    opening, sweeping = _split(options, DrawOptions)
    args = compile_args(outputs, sweeping)
    with opened(workbook, opening) as book, CompiledSweep(book, args) as compiled:
        # A small sweep shows the types, and gives the warnings that any sweep would.
        with CompiledSweep(book, {**compiled._args, "n": min(compiled.count, _EXAMPLES)}) as few:
            reply = few._call("sweep", {"rows": {}, "counts_only": True})
        examples = result_of(reply)._table("rows")
        names = _distinct(["scenario", *compiled.columns])[1:]
        columns = Columns(names, examples, types or {}, ERROR_COLUMN)
        schema = columns.after([sql.StructField("scenario", sql.LongType())])
        shipped, total = Shipment(spark, compiled, opening), compiled.count
    ranges = _ranges(total, _count_tasks(spark, partitions, total))
    step = max(1, _CELLS_AT_ONCE // len(names))

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for whole in (ranges[i] for batch in batches for i in batch.column(0).to_pylist()):
            for some in (whole[start : start + step] for start in range(0, len(whole), step)):
                with shipped.use() as compiled:
                    results = _rows(compiled, some)
                numbers = np.arange(some.start + 1, some.stop + 1, dtype="i8")
                yield columns.batch(pa.record_batch({"scenario": numbers}), results)

    return spark.range(len(ranges), numPartitions=len(ranges)).mapInArrow(run, schema)


def _split(options: Mapping[str, Any], known: type) -> tuple[Options, SweepOptions]:
    """Return the options for opening the workbook, and those for the sweep."""
    if unknown := options.keys() - known.__annotations__:
        raise TypeError(
            f"a sweep on Spark has no option {min(unknown)!r}; it runs only draws. "
            "calc.spark.scenarios gives their rows, and calc.spark.apply runs a grid or a table"
        )
    opening = {name: x for name, x in options.items() if name in Options.__annotations__}
    sweeping = {name: x for name, x in options.items() if name in SweepOptions.__annotations__}
    return cast(Options, opening), cast(SweepOptions, sweeping)


def _check(compiled: CompiledSweep, running: Mapping[str, Any]) -> None:
    """Find now what would otherwise fail the merging, and waste the cluster's work."""
    shared = {name: arg for name, arg in running.items() if name != "totals"}
    compiled._call("sweep_part", {**shared, "first": 0, "end": 0})
    if running["report"]:
        os.stat(os.path.dirname(running["report"]))


def _count_tasks(spark: SparkSession, partitions: int | None, total: int) -> int:
    if partitions is not None and partitions < 1:
        raise ValueError(f"partitions must be at least 1, and not {partitions}")
    return min(total, partitions or 2 * spark.sparkContext.defaultParallelism)


def _ranges(total: int, count: int) -> list[range]:
    return [range(total * i // count, total * (i + 1) // count) for i in range(count)]


def _rows(compiled: CompiledSweep, numbers: range) -> Table:
    args = {"first": numbers.start, "end": numbers.stop, "rows": {}, "counts_only": True}
    reply = compiled._call("sweep_part", args)
    return reply.table(reply.result["rows"])


@dataclass
class _Job:
    compiled: Shipment[CompiledSweep]
    count: int
    counts_only: bool

    def part(self, numbers: range) -> bytes:
        args = {"first": numbers.start, "end": numbers.stop, "counts_only": self.counts_only}
        with self.compiled.use() as compiled:
            reply = compiled._call("sweep_part", args)
        return bytes(reply.blobs[reply.result["blob"]])


def _join(parts: Iterable[bytes]) -> bytes:
    reply = with_process(lambda process: process.call("join_parts", {"parts": list(parts)}))
    return bytes(reply.blobs[reply.result["blob"]])
