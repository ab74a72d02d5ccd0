"""Tables as the protocol carries them: columns of bytes. This needs only the standard library."""

from __future__ import annotations

import datetime as dt
import math
import re
import struct
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from calc._errors import cell_error
from calc._values import ErrorValue, Value, normalize

NUMBER, BLANK, BOOL, ERROR, TEXT, DATE, DURATION = range(7)

_NUMBER_BYTES = 8
_END_OF_TEXT = b"\xff"
_RUN_OF_OTHERS = re.compile(rb"\x01+|\x02+|\x03+|\x04+|\x05+")  # than numbers, of one kind
_EPOCH = dt.datetime(1970, 1, 1)
_MILLISECOND = dt.timedelta(milliseconds=1)


@dataclass
class Table:
    """Columns, each a buffer of float64 numbers and one of kinds. Text is an index into `texts`.

    A blank that is to be sent has the number 0 if it was None, and NaN if it was otherwise missing.
    """

    rows: int
    names: list[str] | None = None
    numbers: list[memoryview] = field(default_factory=list)
    kinds: list[memoryview] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    #: What the names were made from, which may be years or dates.
    labels: Sequence[Any] = ()

    @classmethod
    def decode(cls, ref: dict[str, Any], blob: bytearray) -> Table:
        """Read a table from its JSON and its blob, which it does not copy."""
        rows, columns, view = ref["rows"], ref["columns"], memoryview(blob)
        cells = rows * columns
        numbers, kinds = view[: cells * _NUMBER_BYTES], view[cells * _NUMBER_BYTES :]
        size = rows * _NUMBER_BYTES
        return cls(
            rows,
            ref.get("names"),
            [numbers[i * size : (i + 1) * size] for i in range(columns)],
            [kinds[i * rows : (i + 1) * rows] for i in range(columns)],
            list(map(bytes.decode, bytes(kinds[cells:]).split(_END_OF_TEXT)[:-1])),
        )

    def encode(self, blob: int) -> tuple[dict[str, Any], list[bytes | memoryview]]:
        """Return the table's JSON, given the index of its blob, and the pieces of that."""
        ref = {"rows": self.rows, "columns": len(self.kinds), "names": self.names, "blob": blob}
        texts = _END_OF_TEXT.join([*map(str.encode, self.texts), b""])
        return ref, [*self.numbers, *self.kinds, texts]

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[Any]], names: list[str] | None = None) -> Table:
        """Return a table of Python values, in which a short row ends in blanks."""
        table = cls(len(rows), names)
        for i in range(max(map(len, rows), default=len(names or ()))):
            table.add_values(row[i] if i < len(row) else None for row in rows)
        return table

    def add(self, numbers: Any, kinds: Any) -> None:
        """Add a column, from two contiguous buffers."""
        if len(kinds) != self.rows:
            raise ValueError(f"{self._next_column()} has {len(kinds)} rows, not {self.rows}")
        self.numbers.append(memoryview(numbers).cast("B") if self.rows else memoryview(b""))
        self.kinds.append(memoryview(kinds))

    def add_values(self, values: Iterable[Any]) -> None:
        """Add a column of Python values."""
        numbers, kinds = array("d"), bytearray()
        indexes: dict[str, int] = {}
        first = len(self.texts)
        for value in values:
            try:
                cell = normalize(value)
            except (TypeError, ValueError) as error:
                raise type(error)(f"{self._next_column()}, row {len(kinds)}: {error}") from None
            number: float
            match cell:
                case float():
                    kind, number = NUMBER, cell
                case str():
                    kind, number = TEXT, indexes.setdefault(cell, first + len(indexes))
                case None:
                    kind, number = BLANK, 0 if value is None else math.nan
                case bool():
                    kind, number = BOOL, cell
                case dt.datetime():
                    kind, number = DATE, (cell - _EPOCH) / _MILLISECOND
                case dt.timedelta():
                    kind, number = DURATION, cell.total_seconds()
                case _:
                    kind, number = ERROR, indexes.setdefault(cell.code, first + len(indexes))
            numbers.append(number)
            kinds.append(kind)
        self.texts.extend(indexes)
        self.add(numbers, kinds)

    def _next_column(self) -> str:
        index = len(self.kinds)
        return f"column {self.names[index]!r}" if self.names else f"column {index}"

    def keep_nans(self) -> None:
        """Make each blank that has a NaN a number, which calc takes for #NUM!."""
        for index, found in enumerate(self.kinds):
            kinds, numbers = bytearray(found), self.numbers[index]
            for blank in re.finditer(bytes([BLANK]), found):
                if math.isnan(struct.unpack_from("<d", numbers, blank.start() * _NUMBER_BYTES)[0]):
                    kinds[blank.start()] = NUMBER
            self.kinds[index] = memoryview(kinds)

    def check_no_errors(self) -> None:
        """Raise `CellError` for the first error value, in a table that has names."""
        for index, name in enumerate(self.names or ()):
            if (row := bytes(self.kinds[index]).find(ERROR)) >= 0:
                raise cell_error(str(self.column(index)[row]), name, f" in row {row}")

    def column(self, index: int) -> list[Value]:
        """Return a column as Python values."""
        cells: list[Any] = self.numbers[index].cast("d").tolist() if self.rows else []
        for run in _RUN_OF_OTHERS.finditer(self.kinds[index]):
            (start, end), kind = run.span(), run[0][0]
            if kind == BLANK:
                cells[start:end] = [None] * (end - start)
            elif kind == TEXT:
                cells[start:end] = map(self.texts.__getitem__, map(int, cells[start:end]))
            else:
                cells[start:end] = [self._value(kind, number) for number in cells[start:end]]
        return cells

    def _value(self, kind: int, number: float) -> Value:
        if kind == TEXT:
            return self.texts[int(number)]
        if kind == BOOL:
            return number != 0
        if kind == DATE:
            return _EPOCH + int(number) * _MILLISECOND
        return ErrorValue(self.texts[int(number)]) if kind == ERROR else None

    def to_rows(self) -> list[list[Value]]:
        """Return the cells as Python values, row by row."""
        return list(map(list, zip(*map(self.column, range(len(self.kinds))), strict=True)))
