"""Tables from calc, as the frames of pandas, Polars and Arrow and as NumPy arrays."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias, get_args

from calc._errors import Diagnostic, cell_error, warn
from calc._table import BLANK, BOOL, DATE, ERROR, NUMBER, TEXT, Table
from calc._values import Value

Library: TypeAlias = Literal["pandas", "polars", "arrow", "numpy"]
#: What an error value becomes in a frame: missing with a warning, or without one; a
#: `CellError`; or itself, which makes its column a mixed one.
Errors: TypeAlias = Literal["warn", "ignore", "raise", "keep"]

_DTYPES = {NUMBER: "f8", BOOL: "?", DATE: "M8[ms]"}


def check_choice(name: str, given: str, choices: Any) -> None:
    """Refuse an argument that is none of a Literal's values."""
    if given not in get_args(choices):
        raise ValueError(f"{name} must be one of {get_args(choices)}, and not {given!r}")


def to_frame(table: Table, library: Library = "pandas", errors: Errors = "warn") -> Any:
    """Return a table as one of a library's own, by the rules in docs/frames.md."""
    check_choice("library", library, Library)
    names = _distinct(table.names or [str(i) for i in range(len(table.kinds))])
    columns = {name: _Column(table, i, name, errors) for i, name in enumerate(names)}
    if library == "numpy":
        import numpy as np

        arrays = [column.to_numpy() for column in columns.values()]
        is_mixed = len({array.dtype for array in arrays}) > 1
        return np.column_stack([array.astype(object) if is_mixed else array for array in arrays])
    if library == "pandas":
        import pandas as pd

        return pd.DataFrame({name: c.to_pandas() for name, c in columns.items()}, copy=False)
    import pyarrow as pa

    frame = pa.table({name: column.to_arrow() for name, column in columns.items()})
    if library == "arrow":
        return frame
    import polars as pl

    return pl.DataFrame(frame)


def to_arrays(table: Table, errors: Errors = "warn") -> dict[str, Any]:
    """Return a NumPy array for each column of a table that has names."""
    names = _distinct(table.names or [])
    return {name: _Column(table, i, name, errors).to_numpy() for i, name in enumerate(names)}


def _distinct(names: list[str]) -> list[str]:
    """Number the repeats of a name as pandas does, for no column may be lost."""
    taken, found = set(names), dict[str, None]()
    for name in names:
        unique, repeat = name, 0
        while unique in found or (repeat and unique in taken):
            repeat += 1
            unique = f"{name}.{repeat}"
        found[unique] = None
    return list(found)


class _Column:
    """One column, with the kind that all its cells have, or None if it is mixed."""

    def __init__(self, table: Table, index: int, name: str, errors: Errors) -> None:
        import numpy as np

        check_choice("errors", errors, Errors)
        self.table, self.index, self.name = table, index, name
        self.numbers = np.frombuffer(table.numbers[index], "<f8")
        kinds = np.frombuffer(table.kinds[index], "u1")
        self.kind: int | None = NUMBER
        self.missing = kinds == BLANK
        if not kinds.any():
            return
        if errors != "keep" and (failed := kinds == ERROR).any():
            self._report(int(failed.argmax()), int(failed.sum()), errors)
            self.missing |= failed
        present = set(np.flatnonzero(np.bincount(kinds[~self.missing])).tolist())
        if TEXT in present and len(present - {TEXT, ERROR}) == 1 and "" in table.texts:
            empty = (kinds == TEXT) & (self.numbers == table.texts.index(""))
            if empty.sum() == (kinds == TEXT).sum():  # a formula's way to show nothing
                self.missing |= empty
                present.remove(TEXT)
        self.kind = None if len(present) > 1 or ERROR in present else max(present, default=NUMBER)

    def _report(self, row: int, count: int, errors: Errors) -> None:
        code = self.table.texts[int(self.numbers[row])]
        if errors == "raise":
            raise cell_error(code, self.name, f" in row {row}")
        if errors == "warn":
            message = (
                f"{count:,} of its values are missing for being errors, as {code} in row {row}"
            )
            warn([Diagnostic("error_value", self.name, message)])

    def _objects(self) -> list[Value]:
        cells = zip(self.table.column(self.index), self.missing.tolist(), strict=True)
        return [None if absent else value for value, absent in cells]

    def _typed(self) -> Any:
        """Return the values of a column of one kind, with anything for those that are missing."""
        import numpy as np

        if self.kind == NUMBER:
            return self.numbers
        whole = np.where(self.missing, 0, self.numbers).astype("i8")
        if self.kind == TEXT:
            return np.array(self.table.texts, object)[whole]
        return whole.astype(_DTYPES[self.kind or NUMBER])

    def to_numpy(self) -> Any:
        import numpy as np

        has_missing = self.missing.any()
        if self.kind is None or (self.kind == BOOL and has_missing):
            return np.array(self._objects(), object)
        values = self._typed()
        if has_missing:
            values = values.copy()
            values[self.missing] = None  # which is NaN among numbers, and NaT among dates
        return values

    def to_pandas(self) -> Any:
        import pandas as pd

        if self.kind == BOOL and self.missing.any():
            return pd.arrays.BooleanArray(self._typed(), self.missing)
        return pd.Series(self.to_numpy(), dtype=object if self.kind is None else None, copy=False)

    def to_arrow(self) -> Any:
        import pyarrow as pa

        if self.kind is None:
            message = "it has values of several kinds, which all become text"
            warn([Diagnostic("mixed_column", self.name, message)])
            return pa.array(map(_text_of, self._objects()), pa.large_string())
        mask = self.missing if self.missing.any() else None
        return pa.array(self._typed(), pa.large_string() if self.kind == TEXT else None, mask=mask)


def _text_of(value: Value) -> str | None:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return None if value is None else str(value)
