"""Workbooks."""

from __future__ import annotations

import datetime as dt
import io
import os
import zipfile
from collections.abc import Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, Literal, TypedDict

from calc._contents import contents_to_json, to_column, to_table
from calc._errors import Diagnostic, Error, cell_error, diagnostics_of, warn
from calc._frames import Errors, Library, to_frame
from calc._model import Model, Targets
from calc._options import Settings, StrPath, absolute, locate
from calc._records import Record, Records, Rows, html_table, record_of
from calc._remote import Handle, Remote
from calc._solve import (
    SensitivityResult,
    Solution,
    TwoWayAxis,
    bounds_of,
    solution_of,
    two_way_axis,
)
from calc._stream import Message
from calc._summary import SweepResult
from calc._sweep import Names, SweepOptions, moment_of, names_of, sweep
from calc._values import ErrorValue, label_to_json, param_to_json

if TYPE_CHECKING:
    import openpyxl
    from typing_extensions import Unpack


class CSVFormat(TypedDict, total=False):
    """How a CSV file is written. What is left out is found from the file; the encoding is UTF-8.

    Attributes:
        separator: The character between fields.
        decimal: "." or ",".
        date_order: "mdy" or "dmy".
        encoding: A name that web browsers know, such as "windows-1252".
        text_columns: The headers of the columns that stay text, or ``["*"]`` for all.
    """

    separator: str
    decimal: str
    date_order: str
    encoding: str
    text_columns: Sequence[str]


class Book(Remote):
    """A workbook in memory, which `open` and `new` make.

    A target is a cell, range, name or table as a formula would spell it: "B2" (on the first
    sheet), "'Q1 data'!A1:C9", "TaxRate" or "Sales[Amount]". Reading and saving first calculate
    whatever edits have put out of date. To follow a database or the clock, call `recalc`.

    Threads take turns at a book. For work in parallel, give each a `clone`.
    """

    def __init__(self, handle: Handle, settings: Settings, title: str) -> None:
        super().__init__(handle, settings)
        self._title = title

    def _doubt_copy(self, message: str) -> None:
        warn([Diagnostic("copy_differs", "", message)])

    def _edit(self, op: str, **args: Any) -> Message:
        self._attach()  # while the snapshot is still good
        try:
            return self._call(op, args)
        finally:
            self._edits += 1

    def _ask(self, op: str, **args: Any) -> Any:
        return record_of(self._call(op, args).result)

    def _value(self, op: str, args: dict[str, Any]) -> Any:
        reply = self._call(op, args)
        return reply.value(reply.result)

    # Reading

    def __getitem__(self, target: str) -> Any:
        """Return a cell as a float, str, bool, datetime or None, or a range as a list of rows.

        A lone cell's error value raises `CellError`. In a range it is an `ErrorValue`.
        """
        value = self._value("get", {"target": target})
        if isinstance(value, ErrorValue):
            raise cell_error(value.code, target)
        return value

    __iter__ = None  # or Python would ask for the items 0, 1, 2 and so on

    def get(self, target: str, *, dates: bool = True) -> Any:
        """Return what ``book[target]`` does, but any error value as an `ErrorValue`.

        Without dates, each is Excel's serial number.
        """
        return self._value("get", {"target": target, "as": "" if dates else "serials"})

    def rows(self, target: str) -> Rows:
        """Return a list of rows, even if a name has only one cell."""
        rows: Rows = self._value("get", {"target": target, "rows": True})
        return rows

    def formatted(self, target: str) -> Any:
        """Return each cell as the text that its number format shows, such as "$1,250.00"."""
        return self._value("get", {"target": target, "as": "formatted"})

    def formula(self, target: str) -> str | None:
        """Return the formula in a cell, or None."""
        return self._ask("formula", target=target) or None

    def formulas(self, target: str) -> Any:
        """Return what `get` does, but the formula of each cell that has one."""
        return self._value("get", {"target": target, "as": "formulas"})

    def frame(
        self,
        target: str,
        library: Library = "pandas",
        *,
        header: Literal["first", "above", "none"] | None = None,
        errors: Errors = "warn",
    ) -> Any:
        """Return a table or a range as a frame, or for "numpy" as a matrix.

        Args:
            target: The table or the range.
            library: "pandas", "polars", "arrow" or "numpy".
            header: The row that names a range's columns. By default it is its first row or the
                one above, whichever is all text; for "numpy" there is none.
            errors: An error value becomes a missing one under "warn" and "ignore", a `CellError`
                under "raise", and an `ErrorValue` under "keep".
        """
        header = header or ("none" if library == "numpy" else None)
        reply = self._call("frame", {"target": target, "header": header})
        return to_frame(reply.table(reply.result), library, errors)

    def eval(self, formula: str, /, **columns: Any) -> Any:
        """Return a formula's result, as if it were typed in A1 of the first sheet.

        Each keyword names a column of numbers for the formula, which may be longer than a sheet.
        An error value is as for ``book[target]``, and a date is its serial number.
        """
        tables = {name: to_column(column) for name, column in columns.items()}
        value = self._value("eval", {"formula": formula, "columns": tables or None})
        if isinstance(value, ErrorValue):
            raise cell_error(value.code, formula)
        return value

    @property
    def sheets(self) -> list[str]:
        """The names of the sheets, in tab order."""
        return list(self._call("contents").result["sheets"])

    @property
    def names(self) -> dict[str, str]:
        """The defined names, with their formulas. A sheet's own is spelt "Sheet1!Name"."""
        return dict(self._call("contents").result["names"] or {})

    @property
    def links(self) -> dict[str, str]:
        """The workbooks that this one links to, each with the file that was given for it, or ""."""
        return dict(self._call("contents").result["links"] or {})

    # Changing cells

    def __setitem__(self, target: str, contents: Any) -> None:
        """Store constants: a value, which fills the target, or a list of values or of rows.

        A str is always text, and None clears. For a formula, see `set_formula` or `enter`.
        """
        self._edit("set", target=target, value=contents_to_json(contents))

    def set_formula(self, target: str, formula: str) -> None:
        """Enter a formula in the target's first cell, and fill the rest with copies."""
        self._edit("set_formula", target=target, text=formula)

    def enter(self, target: str, typed: str) -> None:
        """Store what typing some text into Excel would: "8%", "2026-03-31" or "=A1*2"."""
        self._edit("enter", target=target, text=typed)

    def bind(self, target: str, data: Any, *, skip_header: bool = False) -> None:
        """Fill a target with a frame, a mapping of columns, records, a matrix or rows.

        A table takes the columns by their names, grows or shrinks, and fills its calculated
        columns. So does a named range under such headers. Anywhere else the names are
        written as a first row, unless they are skipped. If the data does not fit, or would
        overwrite formulas, nothing changes.
        """
        table = to_table(data)
        header = [] if skip_header else [label_to_json(label) for label in table.labels]
        self._edit("bind", target=target, table=table, header=header)

    def bind_csv(
        self,
        target: str,
        source: StrPath | bytes | IO[bytes],
        *,
        skip_header: bool = False,
        **csv_format: Unpack[CSVFormat],
    ) -> None:
        """`bind` a CSV file, in which each field is read as Excel would."""
        csv = {**locate(source), **csv_format}
        self._edit("bind", target=target, csv=csv, skip_header=skip_header)

    def bind_query(self, target: str, query: str, *params: Any) -> None:
        """`bind` the rows of a query on the option ``db``, without their header."""
        self._edit("bind", target=target, query=query, params=[param_to_json(p) for p in params])

    def link(self, name: str, source: Book) -> None:
        """Give the links that have some name the results that another book has now."""
        self._edit("link", name=name, source=source._attach().id)

    def freeze(self, *, all: bool = False) -> None:
        """Replace with their values the formulas that Excel cannot compute, or all formulas."""
        self._edit("freeze", all=all)

    # Changing its shape

    def insert(self, target: str) -> None:
        """Insert rows or columns, such as "Invoice!6:7" or "C:D". All references follow."""
        self._edit("insert", target=target)

    def delete(self, target: str) -> None:
        """Delete rows or columns. A reference that loses all its cells becomes #REF!."""
        self._edit("delete", target=target)

    def add_sheet(self, name: str) -> None:
        """Add an empty sheet at the end."""
        self._edit("add_sheet", target=name)

    def copy_sheet(self, name: str, new_name: str) -> None:
        """Add a copy of a sheet at the end, with its own tables, charts and names."""
        self._edit("copy_sheet", target=name, text=new_name)

    def rename_sheet(self, name: str, new_name: str) -> None:
        """Rename a sheet, also in all that refers to it."""
        self._edit("rename_sheet", target=name, text=new_name)

    def move_sheet(self, name: str, index: int) -> None:
        """Give a sheet another index in `sheets`."""
        self._edit("move_sheet", target=name, index=index)

    def delete_sheet(self, name: str) -> None:
        """Delete a sheet. References to it become #REF!."""
        self._edit("delete_sheet", target=name)

    def define(self, name: str, refers_to: str) -> None:
        """Add or change a name for a range, a constant, a formula or a LAMBDA."""
        self._edit("define", target=name, text=refers_to)

    def undefine(self, name: str) -> None:
        """Remove a name."""
        self._edit("undefine", target=name)

    # Calculating and saving

    def recalc(self) -> Record:
        """Calculate the volatile formulas and queries again, and report on the whole workbook.

        The report has ``formulas``, ``errors``, ``error_roots`` and the rest of ``recalc --json``.
        """
        report: Record = record_of(self._edit("recalc").result)
        return report

    def save(self, destination: StrPath | IO[bytes]) -> None:
        """Write the workbook with its results. A failure leaves any file at a path as it was.

        An open file is written from where it stands, so rewind and truncate one that was read.
        """
        if isinstance(destination, str | os.PathLike):
            self._call("save", {"path": absolute(destination)})
        else:
            destination.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        """Return the file that `save` would write."""
        return bytes(self._call("write").blobs[0])

    def to_openpyxl(self, *, data_only: bool = True) -> openpyxl.Workbook:
        """Return a copy with each formula's result, or else with the formulas and no results."""
        import openpyxl

        if not zipfile.is_zipfile(file := io.BytesIO(self.to_bytes())):
            raise Error("the workbook is encrypted, and openpyxl cannot read it")
        return openpyxl.load_workbook(file, data_only=data_only)

    def clone(self) -> Book:
        """Return an independent copy, which shares memory with this one until either changes.

        Read a result first, or each clone will have all the calculating to do.
        """
        return Book(self._derive("clone")[0], self._settings, self._title)

    __copy__ = clone

    def compile(
        self,
        inputs: Targets,
        outputs: Targets,
        *,
        seed: int | None = None,
        now: dt.date | None = None,
    ) -> Model:
        """Return the function from some cells to others.

        An output may be a range, or a formula such as "=NPV<0". A mapping gives the targets
        names of your own, such as those of a frame's columns. The seed and the time are
        those of the book unless they are given; for the model, the clock stands still.
        """
        return Model(self, inputs, outputs, seed, now)

    # What if

    def sweep(self, outputs: Names | None = None, **options: Unpack[SweepOptions]) -> SweepResult:
        """Run many scenarios, and summarise each output. The book stays as it is.

        The scenarios are ``draws``; or a ``grid``, a frame or a CSV file of ``scenarios``, or a
        ``query``; or both, and then each of those points gets the same draws. `SweepOptions` has
        all the options. Without outputs, they are the cells that RiskOutput marks::

            result = book.sweep("NPV", draws={"Price": "normal(58,9)"}, n=100_000, seed=7)
            result["NPV"].percentiles[5]
        """
        return sweep(self, outputs, options)

    def sensitivity(
        self,
        outputs: Names,
        *,
        by: Names | None = None,
        step: float = 0.1,
        rows: TwoWayAxis | None = None,
        columns: TwoWayAxis | None = None,
        seed: int | None = None,
        now: dt.date | None = None,
    ) -> SensitivityResult:
        """Move one input at a time, down and up, and rank them by how far the outputs go.

        Args:
            outputs: Cells, ranges, names or formulas.
            by: The inputs. By default they are the constants on which the outputs depend.
            step: The share of itself by which a number moves.
            rows: With columns, asks for a two-way table instead: an input, which gets two steps
                each way, or an input and its values, such as ``{"Price": [40, 60, 80]}``.
            columns: The input across that table.
            seed: As for `compile`,
            now: and so is this.
        """
        axes = {"rows": two_way_axis(rows), "columns": two_way_axis(columns)}
        args = {"outputs": names_of(outputs), "by": names_of(by), "step": float(step), **axes}
        return SensitivityResult(self._call("sensitivity", args | moment_of(seed, now)).result)

    def solve(
        self,
        *,
        goals: Mapping[str, float] | None = None,
        minimize: str | None = None,
        maximize: str | None = None,
        by: Names | None = None,
        between: tuple[float | None, float | None] = (None, None),
        subject_to: Names | None = None,
        integer: Names | None = None,
        binary: Names | None = None,
        tolerance: float = 0,
        sheet: str | None = None,
    ) -> Solution:
        """Find and store the values of some cells, as Excel's Goal Seek and Solver do.

        If there are none to be found, it changes nothing and raises `NoSolutionError`.

        Args:
            goals: The value that each of some cells should take.
            minimize: A cell or a formula to make least,
            maximize: or greatest.
            by: The cells to change. Without them, it solves the model that Solver has saved.
            between: The bounds of those cells, of which either may be None.
            subject_to: Constraints, such as "Used<=Stock".
            integer: The cells that must be whole numbers,
            binary: and those that must be 0 or 1.
            tolerance: How far from a goal is near enough. 0 is as near as the formulas allow.
            sheet: That of the saved model, if several have one.
        """
        lists = {"by": by, "subject_to": subject_to, "integer": integer, "binary": binary}
        reply = self._edit(
            "solve",
            goals=[{"output": cell, "value": float(x)} for cell, x in (goals or {}).items()],
            minimize=minimize,
            maximize=maximize,
            tolerance=float(tolerance),
            sheet=sheet,
            **bounds_of(*between),
            **{key: names_of(names) for key, names in lists.items()},
        )
        return solution_of(reply.result)

    # Understanding it

    def diagnostics(self, *targets: str) -> list[Diagnostic]:
        """Return the reasons to doubt the results, or just those that may bear on some targets."""
        return diagnostics_of(self._ask("diagnostics", targets=targets))

    def precedents(self, target: str) -> list[str]:
        """Return the cells and ranges that a target's formulas refer to directly."""
        return list(self._ask("trace", target=target))

    def dependents(self, target: str) -> list[str]:
        """Return the cells whose formulas refer directly to any part of a target."""
        return list(self._ask("trace", target=target, dependents=True))

    def inspect(self, *targets: str) -> Record:
        """Return the sheets, names, tables, inputs and outputs, or those that matter to targets."""
        found: Record = self._ask("inspect", targets=targets)
        return found

    def audit(self, *, report: StrPath | None = None) -> Records:
        """Return the likely mistakes, the most costly first. The report is a page of HTML."""
        findings: Records = self._ask("audit", report=report and absolute(report)).findings
        return findings

    def verify(self, *, tolerance: float = 1e-9, abs_tolerance: float = 1e-12) -> Record:
        """Compare each result with the one that was stored in the file."""
        found: Record = self._ask("verify", tolerance=tolerance, abs_tolerance=abs_tolerance)
        return found

    def diff(
        self,
        newer: Book,
        *,
        align: bool = False,
        why: str | None = None,
        tolerance: float = 1e-9,
        abs_tolerance: float = 1e-12,
    ) -> Record:
        """Return the ``differences`` from this workbook to a newer one.

        Args:
            newer: The other workbook.
            align: Matches rows, columns and sheets that have moved, and lists only the edits.
            why: A cell of the newer workbook, whose change is shared out among the edits.
            tolerance: Numbers agree if they differ by no more than this fraction,
            abs_tolerance: or by no more than this amount.
        """
        args = {"newer": newer._attach().id, "align": align, "why": why}
        found: Record = self._ask("diff", **args, tolerance=tolerance, abs_tolerance=abs_tolerance)
        return found

    def __repr__(self) -> str:
        return f"<calc.Book {self._title!r}{', closed' if self._is_closed else ''}>"

    def _repr_html_(self) -> str | None:
        try:
            contents = self._call("contents").result
        except Error:
            return None
        names = sorted((contents["names"] or {}).items())
        return html_table([["sheets", ", ".join(contents["sheets"])], *names], [self._title, ""])
