"""Sensitivities and solutions."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from calc._errors import Diagnostic, NoSolutionError, diagnostics_of
from calc._records import Record, Records, record_of
from calc._results import ByName, Tabular, figure, warn_of
from calc._sweep import AxisValues, axis_of
from calc._values import Value, from_json

#: An input, or a mapping from one input to its values.
TwoWayAxis: TypeAlias = str | Mapping[str, AxisValues]


def two_way_axis(axis: TwoWayAxis | None) -> dict[str, Any] | None:
    """Return one side of a two-way table as the protocol has it."""
    if axis is None or isinstance(axis, str):
        return None if axis is None else {"input": axis}
    if not isinstance(axis, Mapping) or len(axis) != 1:
        raise TypeError("each side of a two-way table is one input: 'Price' or {'Price': [40, 60]}")
    [(name, values)] = axis.items()
    return axis_of(name, values)


@dataclass(frozen=True, repr=False)
class OutputSensitivity(Tabular):
    """How one output goes with the inputs.

    Attributes:
        base: Its present value.
        swings: For each ``input``, the widest first: the output is ``low`` and ``high`` when
            that is ``low_at`` and ``high_at``, and they span a ``width``.
        table: Or else the ``results`` of a two-way table, with its ``rows`` and ``columns``.
    """

    name: str
    base: Value
    swings: Records
    table: Record | None

    def _shown(self) -> tuple[str, list[str], Sequence[Sequence[Any]]]:
        title = f"{figure(self.name)} is {figure(self.base)}"
        if self.table is None:
            header = ["input", "label", "base", "low_at", "high_at", "low", "high", "width"]
            return title, header, [[swing[name] for name in header] for swing in self.swings]
        down, across = self.table["rows"], self.table["columns"]
        header = [f"{down['input']} \\ {across['input']}", *across["values"]]
        rows = [[x, *row] for x, row in zip(down["values"], self.table["results"], strict=True)]
        return title, [figure(name) for name in header], rows


class SensitivityResult(ByName[OutputSensitivity]):
    """Each `OutputSensitivity`, by name.

    Attributes:
        skipped: The inputs that were not moved, and why.
        diagnostics: The reasons to doubt the results.
        json: All that ``calc sensitivity --json`` prints.
    """

    def __init__(self, result: dict[str, Any]) -> None:
        outputs = [
            OutputSensitivity(
                o["name"], from_json(o["base"]), record_of(o["swings"]), record_of(o.get("table"))
            )
            for o in result["outputs"]
        ]
        super().__init__({output.name: output for output in outputs})
        self.skipped: list[str] = result["skipped"]
        self.diagnostics: list[Diagnostic] = diagnostics_of(result["diagnostics"])
        self.json = result

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.values()))

    def _repr_html_(self) -> str:
        return "".join(output._repr_html_() for output in self.values())


class Solution(ByName[float]):
    """The value of each cell that was changed, and of each objective and goal, by name.

    Attributes:
        status: "proven" for the optimum of a linear problem, "local" for the best that a search
            found, and "feasible" if the goals and constraints are met, and no more is known.
        gap: Unless it is 0, the most by which another solution could be better.
        inputs: The cells that were changed.
        objectives: The objective, if any, and then the goals.
        constraints: For each, its ``left`` and ``right``, and whether it is ``binding``.
        diagnostics: The reasons to doubt the solved workbook.
    """

    def __init__(self, result: Mapping[str, Any]) -> None:
        self.status: Literal["proven", "local", "feasible"] = result["status"]
        self.gap = float(result.get("gap", 0))
        self.inputs = {name: float(result["values"][name]) for name in result["inputs"]}
        self.objectives = {name: float(result["values"][name]) for name in result["objectives"]}
        self.constraints: Records = record_of(result["constraints"])
        self.diagnostics: list[Diagnostic] = diagnostics_of(result["diagnostics"])
        super().__init__(self.inputs | self.objectives)

    def _shown(self) -> tuple[str, list[str], Sequence[Sequence[Any]]]:
        return f"A {self.status} solution", ["cell", "value"], list(self.items())


def bounds_of(low: float | None, high: float | None) -> dict[str, float]:
    """Return the bounds of the cells to change as the protocol has them."""
    bounds = {"low": -math.inf if low is None else low, "high": math.inf if high is None else high}
    if not bounds["low"] < bounds["high"]:
        raise ValueError(f"between is a low bound and a higher one, and not {(low, high)}")
    return {side: float(x) for side, x in bounds.items() if math.isfinite(x)}


def solution_of(result: Mapping[str, Any]) -> Solution:
    """Return the result of the operation solve, or raise why it has none."""
    warn_of(result)
    if "unsolved" in result:
        error = NoSolutionError(result["unsolved"])
        error.status, error.constraints = result["status"], record_of(result["constraints"])
        raise error
    return Solution(result)
