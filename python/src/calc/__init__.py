"""Recalculate xlsx workbooks, with Excel's results.

Start with `open`, or with `recalc` to go from file to file::

    with calc.open("quote.xlsx") as book:
        book["TaxRate"] = 0.08
        total = book["Total"]

The engine is a child process, which starts when it is first needed and ends with this one.
"""

from typing import TYPE_CHECKING

from calc._book import Book, CSVFormat
from calc._errors import (
    BadFileError,
    CellError,
    ClosedError,
    Diagnostic,
    DiagnosticWarning,
    Error,
    FormulaSyntaxError,
    FunctionError,
    LimitError,
    NoSolutionError,
    NotFoundError,
    PasswordError,
    ProcessError,
    StrictError,
)
from calc._functions import Function
from calc._model import Model
from calc._open import devices, functions, new, open, recalc
from calc._options import Options
from calc._records import Record, Records, Rows
from calc._solve import OutputSensitivity, SensitivityResult, Solution
from calc._summary import Estimate, OutputSummary, Point, SweepResult
from calc._sweep import SweepOptions
from calc._values import ErrorValue

__all__ = [
    "BadFileError",
    "Book",
    "CSVFormat",
    "CellError",
    "ClosedError",
    "Diagnostic",
    "DiagnosticWarning",
    "Error",
    "ErrorValue",
    "Estimate",
    "FormulaSyntaxError",
    "Function",
    "FunctionError",
    "LimitError",
    "Model",
    "NoSolutionError",
    "NotFoundError",
    "Options",
    "OutputSensitivity",
    "OutputSummary",
    "PasswordError",
    "Point",
    "ProcessError",
    "Record",
    "Records",
    "Rows",
    "SensitivityResult",
    "Solution",
    "StrictError",
    "SweepOptions",
    "SweepResult",
    "devices",
    "functions",
    "new",
    "open",
    "recalc",
]

if TYPE_CHECKING:
    from calc import spark as spark

    __version__: str
else:

    def __getattr__(name):
        """Import PySpark, and find the version, only when they are asked for."""
        if name == "__version__":
            from importlib.metadata import distributions

            return next((found.version for found in distributions(name="calc-engine")), "0+unknown")
        if name != "spark":
            raise AttributeError(f"module 'calc' has no attribute {name!r}")
        import calc.spark

        return calc.spark
