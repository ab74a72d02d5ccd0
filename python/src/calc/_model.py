"""Compiled models."""

from __future__ import annotations

import datetime as dt
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from calc._columns import is_a
from calc._contents import to_column, to_table
from calc._errors import cell_error
from calc._frames import Errors, check_choice, to_arrays, to_frame
from calc._options import time_to_json
from calc._records import Rows, html_table
from calc._remote import Compiled, Remote
from calc._table import Table
from calc._values import ErrorValue

#: One target, a list of them, or a mapping from names of your own to them.
Targets: TypeAlias = str | Sequence[str] | Mapping[str, str]


def _split(targets: Targets) -> tuple[list[str], list[str]]:
    """Return the names, and what they stand for."""
    names = [targets] if isinstance(targets, str) else list(targets)
    return names, list(targets.values()) if isinstance(targets, Mapping) else names


class Model(Compiled):
    """The formulas between some inputs and outputs, which `Book.compile` makes.

    It gives what setting the inputs and reading the outputs would, but far sooner. Changes to
    the book do not affect it, nor does closing that. Any number of threads may use it at once,
    and it can be pickled.

    Attributes:
        inputs: The names of the inputs.
        outputs: The names of the outputs. A range has one for each cell.
        plan: Which formulas are not on the fast path, and why.
    """

    _scenarios: int  # the number of the next, which decides its random numbers

    def __init__(
        self, book: Remote, inputs: Targets, outputs: Targets, seed: int | None, now: dt.date | None
    ) -> None:
        self.inputs, input_cells = _split(inputs)
        names, output_cells = _split(outputs)
        moment = {"seed": seed, "now": now and time_to_json(now)}
        args = {"inputs": input_cells, "outputs": output_cells, **moment}
        self.outputs: list[str] = self._compile(book, "compile", args)["outputs"]
        self._gives_one = isinstance(outputs, str) and len(self.outputs) == 1
        if isinstance(outputs, Mapping):
            if len(names) != len(self.outputs):
                raise ValueError("an output with a name of your own must be one cell")
            self.outputs = names

    def _begin(self) -> None:
        super()._begin()
        # Copies that went on from one count would all draw the same random numbers.
        self._scenarios = secrets.randbelow(2**52) if hasattr(self, "_scenarios") else 0

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        """Return a tuple of the outputs for one scenario, whose inputs go in order or by name.

        A model that was compiled for one output, not in a list, returns just that. It then raises
        `CellError` for an error value.
        """
        if len(values) > len(self.inputs) or named.keys() != set(self.inputs[len(values) :]):
            raise TypeError(f"the model takes one value for each of {self.inputs}")
        row = [*values, *(named[name] for name in self.inputs[len(values) :])]
        [results] = self._run(Table.from_rows([row], self.inputs)).to_rows()
        if not self._gives_one:
            return tuple(results)
        if isinstance(results[0], ErrorValue):
            raise cell_error(results[0].code, self.outputs[0])
        return results[0]

    def batch(self, scenarios: Any, *, errors: Errors = "warn", numbers: Any = None) -> Any:
        """Return a column for each output, in the same kind of table as the scenarios are.

        Args:
            scenarios: A frame of pandas, Polars or Arrow, a mapping of columns, or records, in
                which each input is found by its name; or a matrix or rows, which have them in
                order. A missing value clears its cell.
            errors: What an error value becomes in a frame or an array; see `Book.frame`.
            numbers: A whole number for each row, which decides its random numbers.
                By default the model counts its rows from 0, and a copy from a random number.
        """
        check_choice("errors", errors, Errors)
        results = self._run(to_table(scenarios, self.inputs), numbers)
        if is_a(scenarios, "pandas", "DataFrame") or is_a(scenarios, "pandas", "Series"):
            frame = to_frame(results, "pandas", errors)
            frame.index = scenarios.index
            return frame
        if is_a(scenarios, "polars", "DataFrame") or is_a(scenarios, "polars", "Series"):
            return to_frame(results, "polars", errors)
        if is_a(scenarios, "numpy", "ndarray"):
            return to_frame(results, "numpy", errors)
        if hasattr(scenarios, "__arrow_c_stream__"):
            return to_frame(results, "arrow", errors)
        if isinstance(scenarios, Mapping) and any(hasattr(c, "dtype") for c in scenarios.values()):
            return to_arrays(results, errors)
        if errors == "raise":
            results.check_no_errors()
        if isinstance(scenarios, Mapping):
            return {name: results.column(i) for i, name in enumerate(self.outputs)}
        return Rows(results.to_rows())

    def _run(self, scenarios: Table, numbers: Any = None) -> Table:
        if len(scenarios.kinds) != len(self.inputs):
            raise ValueError(f"got {len(scenarios.kinds)} columns for the inputs {self.inputs}")
        with self._lock:
            first, self._scenarios = self._scenarios, self._scenarios + scenarios.rows
        numbering = {"first": first} if numbers is None else {"numbers": to_column(numbers)}
        reply = self._call("batch", {"table": scenarios, **numbering})
        results = reply.table(reply.result)
        results.names = self.outputs
        return results

    def __repr__(self) -> str:
        return f"<calc.Model {self.inputs} -> {self.outputs}>"

    def _repr_html_(self) -> str:
        return html_table(
            [["inputs", ", ".join(self.inputs)], ["outputs", ", ".join(self.outputs)]]
        )
