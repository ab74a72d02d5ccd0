"""Saves an openpyxl workbook without spoiling it for its owner.

openpyxl's own save closes each picture's stream, fixes the columns of new tables, and names
drawings that a macro workbook lacks. A second save may then fail, and destroy its file.
"""

from __future__ import annotations

import contextlib
import io
import os
import threading
from collections.abc import Iterator
from typing import Any

_saving = threading.RLock()  # for threads may share a workbook, and each save changes it


def guard_forks() -> None:
    """Have each fork wait for a save, so that it finds no workbook half restored."""

    def renew() -> None:
        global _saving
        _saving = threading.RLock()

    os.register_at_fork(
        before=lambda: _saving.acquire(),
        after_in_parent=lambda: _saving.release(),
        after_in_child=renew,
    )


def bytes_of(workbook: Any) -> bytes:
    """Return the file that saving the workbook would write."""
    saves_again = not (workbook.write_only or workbook.read_only)
    with _saving, contextlib.ExitStack() as changes:
        for sheet in workbook.worksheets if saves_again else ():
            for part in sheet, *sheet.tables.values():
                changes.enter_context(_restored(part))
            for image in sheet._images:
                if not isinstance(image.ref, str | os.PathLike):
                    image.ref = io.BytesIO(data := image._data())
                    changes.callback(setattr, image, "ref", io.BytesIO(data))
        workbook.save(file := io.BytesIO())
    return file.getvalue()


@contextlib.contextmanager
def _restored(part: object) -> Iterator[None]:
    """Undo any change to an object's attributes, or to the lists among them."""
    own = vars(part)
    part.__dict__ = {name: x.copy() if type(x) is list else x for name, x in own.items()}
    try:
        yield
    finally:
        part.__dict__ = own
