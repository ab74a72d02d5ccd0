"""Exceptions, and the warning that stands for a diagnostic."""

from __future__ import annotations

import inspect
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

_WARNINGS_OF_A_CODE = 10


class Diagnostic(NamedTuple):
    """A reason to doubt a result. The cell may be a range, a name or empty."""

    code: str
    cell: str
    message: str

    def __str__(self) -> str:
        return f"{self.cell}: {self.message}" if self.cell else self.message


class DiagnosticWarning(UserWarning):
    """A diagnostic, given when results that it may bear on are first read."""

    def __init__(self, diagnostic: Diagnostic | str) -> None:
        super().__init__(diagnostic)
        self.code, self.cell, self.message = (
            Diagnostic("", "", diagnostic) if isinstance(diagnostic, str) else diagnostic
        )


class Error(Exception):
    """The job was not done. The book stays usable, unless this is a `ProcessError`."""

    #: Where it arose, such as ``Sheet1!B2``, if that is known.
    cell: str | None = None

    def __str__(self) -> str:  # for KeyError's would add quotes
        return Exception.__str__(self)


class NotFoundError(Error, KeyError):
    """The workbook has no such sheet, name, table or column."""

    #: What may have been meant.
    nearest: Sequence[str] = ()


class CellError(Error):
    """A result is an error value such as #DIV/0!, where a plain one was wanted."""

    #: The error value as Excel shows it.
    code: str = ""


class FormulaSyntaxError(Error, ValueError):
    """A formula or a target is not one that Excel would accept."""


class FunctionError(Error):
    """A worksheet function written in Python raised the exception that is this one's cause."""


class BadFileError(Error):
    """A file is no xlsx workbook, or is damaged."""


class PasswordError(Error):
    """A workbook is encrypted, and its password is missing or wrong."""


class LimitError(Error):
    """A workbook asks for more than the limits allow."""


class StrictError(Error):
    """The book was opened with ``strict=True``, and a result is in doubt."""

    diagnostics: Sequence[Diagnostic] = ()


class NoSolutionError(Error):
    """`Book.solve` found no solution, and has changed nothing."""

    #: "infeasible" or "unbounded", which are proven; or "not_found" or "diverged".
    status: str = ""
    #: The state of each, where the search came nearest.
    constraints: Sequence[Mapping[str, Any]] = ()


class ClosedError(Error, ValueError):
    """The book or the model has been closed."""


class ProcessError(Error):
    """The calc process has ended, and its books with it. Opening a book starts another."""


class _NoFileError(Error, FileNotFoundError):
    pass


class _PermissionError(Error, PermissionError):
    pass


_KINDS: Mapping[str, type[Error]] = {
    "bad_file": BadFileError,
    "closed": ClosedError,
    "limit": LimitError,
    "no_file": _NoFileError,
    "not_found": NotFoundError,
    "password": PasswordError,
    "permission": _PermissionError,
    "strict": StrictError,
    "syntax": FormulaSyntaxError,
}


def error_of(failure: Mapping[str, Any], cause: Exception | None = None) -> Error:
    """Return the exception for a failure in the protocol, which a function's may have caused."""
    error = (FunctionError if cause else _KINDS.get(failure["kind"], Error))(failure["message"])
    error.cell, error.__cause__ = failure.get("cell") or None, cause
    if isinstance(error, NotFoundError):
        error.nearest = failure.get("nearest", [])
    if isinstance(error, StrictError):
        error.diagnostics = diagnostics_of(failure["diagnostics"])
    return error


def cell_error(code: str, cell: str, detail: str = "") -> CellError:
    """Return the exception for an error value."""
    error = CellError(f"{cell} is {code}{detail}")
    error.code, error.cell = code, cell
    return error


def diagnostics_of(records: Iterable[Mapping[str, str]]) -> list[Diagnostic]:
    """Read diagnostics from the protocol."""
    return [Diagnostic(d["code"], d["cell"], d["message"]) for d in records]


def warn(diagnostics: Sequence[Diagnostic]) -> None:
    """Warn of the first few diagnostics of each code, at the user's line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    counts: Counter[str] = Counter()
    for diagnostic in diagnostics:
        counts[diagnostic.code] += 1
        if counts[diagnostic.code] <= _WARNINGS_OF_A_CODE:
            warnings.warn(DiagnosticWarning(diagnostic), stacklevel=level)
    for code, count in counts.items():
        if count > _WARNINGS_OF_A_CODE:
            rest = Diagnostic(code, "", f"and {count - _WARNINGS_OF_A_CODE} more of code {code}")
            warnings.warn(DiagnosticWarning(rest), stacklevel=level)
