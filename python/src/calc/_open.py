"""The package's functions."""

from __future__ import annotations

import contextlib
import os
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from calc._book import Book
from calc._columns import is_a
from calc._errors import cell_error
from calc._openpyxl import bytes_of
from calc._options import Options, StrPath, locate, settings_of
from calc._process import with_process
from calc._records import Record, Records, record_of
from calc._remote import open_handle

if TYPE_CHECKING:
    import openpyxl
    from typing_extensions import Unpack

Source: TypeAlias = "StrPath | bytes | IO[bytes] | openpyxl.Workbook"


def open(source: Source, **options: Unpack[Options]) -> Book:
    """Open a workbook: a path, bytes, a binary file, or a copy of an openpyxl workbook.

    See `Options` for the keywords.
    """
    file: Any = source
    if is_a(file, "openpyxl", "Workbook"):
        file = bytes_of(file)
    with contextlib.suppress(AttributeError, OSError):  # it is no file, or a stream
        file.seek(0)  # for it may just have been written
    title = os.fspath(file) if isinstance(file, str | os.PathLike) else "in memory"
    return _load(locate(file), options, title)


def new(**options: Unpack[Options]) -> Book:
    """Return a workbook with one empty sheet, Sheet1."""
    return _load({}, options, "new")


def _load(source: dict[str, Any], options: Options, title: str) -> Book:
    settings = settings_of(options)
    settings.args["path"] = source.get("path")  # so that no copy writes rows over it either
    handle = with_process(lambda process: open_handle(process, source, settings))
    return Book(handle, settings, title)


def recalc(
    source: Source,
    destination: StrPath | IO[bytes] | None,
    *,
    fail_on_error: bool = False,
    **options: Unpack[Options],
) -> Record:
    """Calculate a workbook, save it with its results, and return the report of `Book.recalc`.

    Args:
        source: Anything that `open` takes.
        destination: A path, which may be the source's, a binary file, or None to save nothing.
        fail_on_error: After saving, raises `CellError` for where the worst error value began.
        **options: Those of `open`.
    """
    with open(source, **options) as book:
        report = book.recalc()
        if destination is source and not isinstance(destination, str | os.PathLike | None):
            saved = book.to_bytes()  # first, so that a failure loses nothing
            destination.seek(0)
            destination.write(saved)
            destination.truncate()
        elif destination is not None:
            book.save(destination)
    if fail_on_error and report.error_roots:
        root = report.error_roots[0]
        raise cell_error(root.error, root.cell, f", of {report.errors:,} in all: {root.formula}")
    return report


def _list(op: str) -> Records:
    found: Records = record_of(with_process(lambda process: process.call(op)).result)
    return found


def devices() -> Records:
    """List and test the OpenCL devices, the best first. An index is for the option ``device``."""
    return _list("devices")


def functions() -> Records:
    """List the worksheet functions, with their help."""
    return _list("functions")
