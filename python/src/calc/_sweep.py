"""Sweeps: from Python's arguments to the protocol's."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from calc._contents import to_column, to_table
from calc._options import StrPath, absolute, locate, time_to_json
from calc._process import Progress
from calc._progress import watching
from calc._remote import Compiled, Remote
from calc._results import warn_of
from calc._stream import Message
from calc._summary import SweepResult
from calc._values import param_to_json

if TYPE_CHECKING:
    from calc._book import CSVFormat

#: One target or column, or several.
Names: TypeAlias = str | Iterable[str]
#: The values of an input, or their spelling on the command line, such as "40:80:5".
AxisValues: TypeAlias = str | Iterable[Any]


class Draws(TypedDict, total=False):
    """The options that say what to draw, which a sweep on Spark takes too."""

    draws: Mapping[str, str] | None
    n: int | None
    sampling: Literal["random", "lhs", "sobol"] | None
    correlations: Mapping[tuple[str, str], float] | None
    correlation_ranges: Names | None


class _Scenarios(Draws, total=False):
    seed: int | None
    now: dt.date | None
    grid: Mapping[str, AxisValues] | None
    scenarios: Any
    csv_format: CSVFormat | None
    query: str | None
    params: Sequence[Any] | None
    scenario_manager: bool
    keep: Names | None
    group_by: str | None


class _Results(TypedDict, total=False):
    if_empty: Literal["clear", "base"]
    percentiles: float | Iterable[float] | None
    tails: float | Iterable[float] | None
    counts_only: bool
    rows: bool | StrPath | None
    into: tuple[StrPath, str] | None
    if_exists: Literal["fail", "replace", "append"]
    totals: bool | StrPath | None
    report: StrPath | None
    save_scenarios: Mapping[int, StrPath] | None
    progress: Progress | bool | None


class SweepOptions(_Scenarios, _Results, total=False):
    """The keyword arguments of `Book.sweep`.

    Attributes:
        draws: Each input's distribution, such as ``{"Price": "normal(58,9)"}``.
        n: How many scenarios to draw: 10,000. Without draws, only RAND and Risk functions vary.
        sampling: How the draws are spread: "random", "lhs" or "sobol".
        correlations: Rank correlations, such as ``{("Price", "Volume"): -0.6}``.
        correlation_ranges: Ranges of them, whose first row and column name the inputs.
        seed: Repeats a sweep, as ``--seed`` does. The default is the book's, or else random.
        now: The time for NOW and TODAY.
        grid: Each input's values, or "FROM:TO:STEP". Every combination is tried.
        scenarios: A frame, a mapping of columns, records or a CSV file, with a column for
            each input and a row for each scenario.
        csv_format: How that file is written.
        query: A query on the option ``db``, whose rows are the scenarios.
        params: The values of its parameters.
        scenario_manager: Runs the scenarios that were saved with Excel's Scenario Manager.
        keep: The columns that are no inputs, and pass through as text.
        if_empty: Whether a missing value "clear"s its cell, or leaves it at its "base" value.
        percentiles: Further ones to find, as percentages.
        tails: The percentiles beyond which to find the mean.
        counts_only: Leaves out the statistics, which saves time on many outputs.
        rows: True keeps a row for each scenario, for `SweepResult.frame`. A path gets
            them as a CSV or .xlsx file.
        into: A SQLite file and a table for the rows instead.
        if_exists: What becomes of a table that is there: "fail", "replace" or "append".
        totals: True keeps the sum of each output, for `SweepResult.totals`. A path is as for rows.
        group_by: Gives the totals a row for each value of a column.
        report: A file for a page of HTML, with the assumptions, the results and their charts.
        save_scenarios: A file for the workbook as it is in some scenarios, counting from 1.
        progress: A function that is told how many scenarios are done, and of how many, or 0.
            True shows a bar, as is the default in a terminal or a notebook.
    """


def names_of(names: Names | None) -> list[str]:
    """Return one name, several or none as a list."""
    if isinstance(names, Mapping):
        raise TypeError("give a name or a list of names, and not a mapping")
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def axis_of(name: str, values: AxisValues) -> dict[str, Any]:
    """Return an input and its values as the protocol has them."""
    if isinstance(values, str):
        return {"input": name, "text": values}
    if not isinstance(values, Iterable) or isinstance(values, Mapping):
        raise TypeError(f"{name}: give a list of values, or text such as '40:80:5'")
    if not (column := to_column(values if hasattr(values, "shape") else list(values))).rows:
        raise ValueError(f"{name}: an axis needs a value")
    return {"input": name, "values": column}


def moment_of(seed: int | None, now: dt.date | None) -> dict[str, Any]:
    """Return a seed and a time as the protocol has them."""
    return {"seed": _whole(seed), "now": now and time_to_json(now)}


def _whole(number: float | None) -> int | None:
    """Take 1e6 and NumPy's integers too."""
    if number is not None and number != int(number):
        raise ValueError(f"{number!r} is no whole number")
    return None if number is None else int(number)


def _percentages(numbers: float | Iterable[float] | None) -> list[float]:
    if isinstance(numbers, Iterable) and not isinstance(numbers, str):
        return [float(number) for number in numbers]
    return [] if numbers is None else [float(numbers)]


def _draw_of(name: str, distribution: str) -> dict[str, str]:
    if not isinstance(distribution, str):
        raise TypeError(f"{name}: spell the distribution as text, such as 'normal(58,9)'")
    return {"input": name, "distribution": distribution}


def _correlation_of(pair: tuple[str, str], coefficient: float) -> dict[str, Any]:
    if isinstance(pair, str) or len(pair) != 2:
        raise TypeError(f"{pair!r}: a correlation is of two inputs, as in {{('A', 'B'): 0.6}}")
    return {"a": pair[0], "b": pair[1], "coefficient": float(coefficient)}


def _points_of(scenarios: Any, csv_format: CSVFormat | None) -> dict[str, Any]:
    if isinstance(scenarios, str | bytes | os.PathLike) or callable(getattr(scenarios, "read", 0)):
        return {"csv": {**locate(scenarios), **(csv_format or {})}}
    if csv_format:
        raise TypeError("csv_format is for scenarios that are a CSV file")
    if scenarios is None:
        return {}
    if not (table := to_table(scenarios)).names:
        raise ValueError("the scenarios need columns with names, which are those of the inputs")
    return {"table": table}


def compile_args(outputs: Names | None, options: SweepOptions) -> dict[str, Any]:
    """Return the arguments of the operation compile_sweep."""
    if unknown := options.keys() - SweepOptions.__annotations__:
        raise TypeError(f"there is no option {min(unknown)!r}; see help(calc.SweepOptions)")
    if isinstance(options.get("params"), str | Mapping):
        raise TypeError("params is a list of the query's parameters, in order")
    pairs = options.get("correlations") or {}
    return {
        "outputs": names_of(outputs),
        "draws": [_draw_of(*draw) for draw in (options.get("draws") or {}).items()],
        "n": _whole(options.get("n")),
        "sampling": options.get("sampling"),
        "correlations": [_correlation_of(*pair) for pair in pairs.items()],
        "correlation_ranges": names_of(options.get("correlation_ranges")),
        "grid": [axis_of(*axis) for axis in (options.get("grid") or {}).items()],
        "query": options.get("query"),
        "params": [param_to_json(param) for param in options.get("params") or ()],
        "scenario_manager": options.get("scenario_manager"),
        "keep": names_of(options.get("keep")),
        "group_by": options.get("group_by"),
        **_points_of(options.get("scenarios"), options.get("csv_format")),
        **moment_of(options.get("seed"), options.get("now")),
    }


def _destination(where: bool | StrPath | None) -> dict[str, Any] | None:
    if where is None or where is False:
        return None
    return {} if where is True else {"path": absolute(where)}


def run_args(options: SweepOptions) -> dict[str, Any]:
    """Return the arguments of the operation sweep."""
    rows, report = _destination(options.get("rows")), options.get("report")
    if (into := options.get("into")) is not None:
        if rows is not None or not isinstance(into, tuple | list) or not into[1]:
            raise TypeError("into is a file and the name of a table, in place of rows")
        rows = {"path": absolute(into[0]), "table": into[1], "if_exists": options.get("if_exists")}
    elif options.get("if_exists"):
        raise TypeError("if_exists is for into; a file of rows is always written anew")
    saves = options.get("save_scenarios") or {}
    return {
        "if_empty": options.get("if_empty"),
        "percentiles": _percentages(options.get("percentiles")),
        "tails": _percentages(options.get("tails")),
        "counts_only": options.get("counts_only"),
        "rows": rows,
        "totals": _destination(options.get("totals") or bool(options.get("group_by"))),
        "report": None if report is None else absolute(report),
        "save_scenarios": [{"number": _whole(n), "path": absolute(p)} for n, p in saves.items()],
    }


def result_of(reply: Message) -> SweepResult:
    """Return the result of a sweep, and give its warnings."""
    warn_of(reply.result)
    return SweepResult(reply)


class CompiledSweep(Compiled):
    """Scenarios, and the formulas compiled for them. That of draws can be pickled."""

    def __init__(self, book: Remote, args: Mapping[str, Any]) -> None:
        result = self._compile(book, "compile_sweep", args)
        self.count: int = result["count"]
        self.columns: list[str] = result["columns"]
        self.outputs: list[str] = result["outputs"]


def sweep(book: Remote, outputs: Names | None, options: SweepOptions) -> SweepResult:
    """Do what `Book.sweep` says."""
    compiling, running = compile_args(outputs, options), run_args(options)
    with CompiledSweep(book, compiling) as compiled, watching(options.get("progress")) as progress:
        reply = compiled._call("sweep", running, progress)
    return result_of(reply)
