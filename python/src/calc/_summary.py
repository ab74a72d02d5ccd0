"""The results of a sweep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from calc._errors import Diagnostic, Error, diagnostics_of
from calc._frames import Errors, Library, to_frame
from calc._records import Record, Records, record_of
from calc._results import ByName, Tabular, figure
from calc._stream import Message
from calc._table import Table
from calc._values import Value, from_json

_USUAL = (1, 5, 25, 50, 75, 95, 99)
_BRIEF = (5, 50, 95)


class Estimate(float):
    """A percentile or a tail's mean, which is exact give or take `within`."""

    within: float = 0.0


def _estimates(records: Sequence[Mapping[str, float]], key: str) -> dict[float, Estimate]:
    found = {}
    for record in sorted(records, key=lambda record: record["percent"]):
        found[record["percent"]] = estimate = Estimate(record[key])
        estimate.within = float(record["within"])
    return found


@dataclass(frozen=True, repr=False)
class OutputSummary(Tabular):
    """One output over all the scenarios. A statistic that there are no numbers for is None.

    Attributes:
        numbers: How many results were numbers; and so `errors`, and `others`, which counts
            text, blanks and the booleans that `true` and `false` count.
        probability: The part of the booleans that were TRUE.
        std_error: That of the mean, or else of the probability, if the draws are independent.
        percentiles: By percentage: 1, 5, 25, 50, 75, 95, 99 and those that were asked for.
        tails: The mean below each percentile that was asked for, or above it from 50 up.
        error_kinds: Each error value, its count, and the cells in which it began.
        influences: The share of the variance that each input explains, the greatest first.
        unranked: The inputs whose share is not to be trusted.
        unexplained: The share that no input explains alone.
    """

    name: str
    label: str
    numbers: int
    errors: int
    others: int
    true: int
    false: int
    probability: float | None
    sum: float | None
    mean: float | None
    std_error: float | None
    std_dev: float | None
    min: float | None
    max: float | None
    percentiles: dict[float, Estimate]
    tails: dict[float, Estimate]
    histogram: Record | None
    error_kinds: Records
    influences: Records
    unranked: list[str]
    unexplained: float | None

    def _figures(self, percents: Sequence[float]) -> dict[str, Any]:
        """Return the statistics that it has, with some of the usual percentiles."""
        found: dict[str, Any] = {"mean": self.mean, "std dev": self.std_dev, "min": self.min}
        for percent, value in self.percentiles.items():
            if percent in percents or percent not in _USUAL:
                found[f"{percent:g}%"] = value
        found["max"] = self.max
        found["numbers"] = self.numbers if self.numbers and self.mean is None else None
        for percent, mean in self.tails.items():
            found[f"mean {'below' if percent < 50 else 'above'} {percent:g}%"] = mean
        found |= {"probability": self.probability, "errors": self.errors or None}
        found["text or blank"] = self.others - self.true - self.false or None
        return {name: value for name, value in found.items() if value is not None}

    def _shown(self) -> tuple[str, list[str], Sequence[Sequence[Any]]]:
        title = f"{figure(self.name)}, in {self.numbers + self.errors + self.others:,} scenarios"
        return title, ["statistic", "value"], list(self._figures(_USUAL).items())


def _summary_of(output: Mapping[str, Any]) -> OutputSummary:
    found = {field.name: record_of(output[field.name]) for field in fields(OutputSummary)}
    for name in "probability", "sum", "mean", "std_error", "std_dev", "min", "max", "unexplained":
        found[name] = from_json(output[name])
    found["percentiles"] = _estimates(output["percentiles"] + output["quantiles"], "value")
    found["tails"], found["unranked"] = _estimates(output["tails"], "mean"), output["unranked"]
    return OutputSummary(**found)


class _Outputs(ByName[OutputSummary]):
    def __init__(self, title: str, outputs: Sequence[Mapping[str, Any]]) -> None:
        super().__init__({output["name"]: _summary_of(output) for output in outputs})
        self._title = title

    def _shown(self) -> tuple[str, list[str], Sequence[Sequence[Any]]]:
        figures = {name: output._figures(_BRIEF) for name, output in self.items()}
        header = list(dict.fromkeys(name for row in figures.values() for name in row))
        rows = [[name, *map(row.get, header)] for name, row in figures.items()]
        return self._title, ["output", *header], rows


class Point(_Outputs):
    """Each `OutputSummary`, by name, of the draws at one point of a grid or a table.

    Attributes:
        inputs: The point's own values, and its kept columns.
    """

    def __init__(self, point: Mapping[str, Any]) -> None:
        self.inputs: dict[str, Value] = {name: from_json(x) for name, x in point["values"].items()}
        title = ", ".join(f"{figure(name)}={figure(x)}" for name, x in self.inputs.items())
        super().__init__(title, point["outputs"])


class SweepResult(_Outputs):
    """Each `OutputSummary` of a sweep, by name: ``result["NPV"].percentiles[95]``.

    Attributes:
        scenarios: How many ran.
        not_converged: In how many a circular reference did not converge.
        seed: What repeats the sweep.
        device: What it ran on.
        points: A `Point` for each that got the draws, if there were both.
        plan: Which formulas were not on the fast path, and why.
        diagnostics: The reasons to doubt the results.
        json: All that ``calc sweep --json`` prints.
    """

    def __init__(self, reply: Message) -> None:
        result = dict(reply.result)
        tables = {name: result.pop(name) for name in ("rows", "totals") if name in result}
        self._tables = Message(tables, reply.blobs)  # which can be pickled, as a Table cannot
        self.scenarios: int = result["scenarios"]
        self.not_converged: int = result["not_converged"]
        self.seed: int = result["seed"]
        self.device: str = result["device"]
        self.points = [Point(point) for point in result.get("points", ())]
        self.plan: Record = record_of(result["plan"])
        self.diagnostics: list[Diagnostic] = diagnostics_of(result["diagnostics"])
        self.json: dict[str, Any] = result
        noun = "scenario" if self.scenarios == 1 else "scenarios"
        title = f"{self.scenarios:,} {noun} on {self.device}, with seed {self.seed}"
        if self.not_converged:
            title += f"; {self.not_converged:,} did not converge"
        super().__init__(title, result["outputs"])

    def frame(self, library: Library = "pandas", *, errors: Errors = "warn") -> Any:
        """Return the rows that ``rows=True`` kept: the kept columns, the inputs and the outputs.

        The arguments are those of `Book.frame`.
        """
        return to_frame(self._table("rows"), library, errors)

    def totals_frame(self, library: Library = "pandas", *, errors: Errors = "warn") -> Any:
        """Return a row for each group, with the sum of each output."""
        return to_frame(self._table("totals"), library, errors)

    @cached_property
    def rows(self) -> Records:
        """What `frame` has, as plain records."""
        return self._records("rows")

    @cached_property
    def totals(self) -> Records:
        """What `totals_frame` has, as plain records."""
        return self._records("totals")

    def _table(self, name: str) -> Table:
        if name not in self._tables.fields:
            raise Error(f"this sweep did not keep its {name}; run it with {name}=True")
        return self._tables.table(self._tables.fields[name])

    def _records(self, name: str) -> Records:
        table = self._table(name)
        return Records(Record(zip(table.names or (), row, strict=True)) for row in table.to_rows())
