"""Saves an openpyxl workbook without spoiling it for its owner.

openpyxl's own save closes each picture's stream, fixes the columns of new tables, and names
drawings that a macro workbook lacks. A second save may then fail, and destroy its file.
"""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Any


def bytes_of(workbook: Any) -> bytes:
    """Return the file that saving the workbook would write."""
    with contextlib.ExitStack() as changes:
        for sheet in () if workbook.write_only else workbook.worksheets:  # that saves only once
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
