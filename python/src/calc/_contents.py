"""Lists, NumPy arrays and the frames of pandas, Polars and Arrow, on their way to calc.

None of those libraries is imported until the user has given one of its objects.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator, KeysView, Mapping, Sequence, ValuesView
from typing import Any

from calc._columns import add_column, is_a
from calc._table import Table
from calc._values import ErrorValue, to_json


def _is_collection(value: object) -> bool:
    is_text = isinstance(value, str | bytes | bytearray)
    return isinstance(value, Iterable) and not is_text and getattr(value, "ndim", None) != 0


def contents_to_json(contents: Any) -> Any:
    """Return what a cell or a range is set to: a value, a list of them, or rows."""
    if type(contents) is float and math.isfinite(contents):  # by far the commonest
        return contents
    if not _is_collection(contents):
        return to_json(contents[()] if is_a(contents, "numpy", "ndarray") else contents)
    if _is_flat(contents := _listed(contents)):
        return {"list": to_column(contents)}
    table = to_table(contents)
    if table.names is not None:  # which would be taken by position, whatever their names
        raise TypeError("data with named columns must be bound, and not set; or give its rows")
    return {"table": table}


def _listed(data: Any) -> Any:
    return list(data) if isinstance(data, Iterator | ValuesView | KeysView) else data


def _is_dataclass(item: Any) -> bool:
    return dataclasses.is_dataclass(item) and not isinstance(item, ErrorValue)


def _is_flat(data: Any) -> bool:
    if isinstance(data, Sequence):
        return not any(_is_collection(item) or _is_dataclass(item) for item in data)
    is_arrow = is_a(data, "pyarrow", "Array") or is_a(data, "pyarrow", "ChunkedArray")
    return is_arrow or (len(getattr(data, "shape", ())) == 1 and not _fields_of(data))


def _fields_of(data: Any) -> Sequence[str] | None:
    return data.dtype.names if is_a(data, "numpy", "ndarray") else None


def to_column(values: Any) -> Table:
    """Return a table of one column."""
    return _of_columns(None, [_sized(0, values)])


def to_table(data: Any, wanted: Sequence[str] | None = None) -> Table:
    """Return a table of a frame, a mapping of columns, an array, records or rows.

    If its columns have names, only those that are wanted are taken, in that order.
    """
    data = _listed(data)
    if is_a(data, "pandas", "Series") and wanted is None and any(data.index.names):
        data = data.to_frame("value" if data.name is None else data.name)
    if named := _named_columns(data):
        labels, columns = zip(*named, strict=True)
        names, rows = [str(label) for label in labels], len(columns[0])
        if wanted is not None:
            return _of_columns(list(wanted), [columns[_find(name, names)] for name in wanted], rows)
        table = _of_columns(names, list(columns))
        table.labels = labels
        return table
    if is_a(data, "pandas", "DataFrame"):  # with no columns
        data = []
    if _is_flat(data):
        return to_column(data) if len(data) else _of_columns(None, [[] for _ in wanted or ()])
    if is_a(data, "numpy", "ndarray") and data.ndim == 2:
        data = data.A if is_a(data, "numpy", "matrix") else data
        return _of_columns(None, list(data.T))
    if isinstance(data, Sequence):
        return Table.from_rows([_row_of(item) for item in data])
    raise TypeError(f"a {type(data).__name__} is no table; give a frame, columns by name, or rows")


def _row_of(item: Any) -> Sequence[Any]:
    if isinstance(item, set | frozenset) or _record_of(item) is not None:
        raise TypeError(f"a {type(item).__name__} cannot stand among rows that go by position")
    return list(item) if _is_collection(item) else [item]


def _find(name: str, names: list[str]) -> int:
    found = [i for i, other in enumerate(names) if other == name]
    found = found or [i for i, other in enumerate(names) if other.casefold() == name.casefold()]
    if len(found) != 1:
        raise ValueError(f"the data must have one column {name!r}, and its columns are {names}")
    return found[0]


def _named_columns(data: Any) -> list[tuple[Any, Any]]:
    if is_a(data, "pandas", "DataFrame"):
        if data.columns.nlevels > 1:
            raise TypeError("the frame's columns have several levels; flatten them")
        levels = map(data.index.get_level_values, range(data.index.nlevels))
        return [*((i.name, i) for i in levels if _is_own_column(i, data)), *data.items()]
    if isinstance(data, Mapping):
        indexes = [column.index for column in data.values() if is_a(column, "pandas", "Series")]
        if not all(index.equals(indexes[0]) for index in indexes):
            raise ValueError("the series have different indexes; align them in a DataFrame")
        return [(name, _sized(name, column)) for name, column in data.items()]
    if fields := _fields_of(data):
        return [(name, data[name]) for name in fields]
    if isinstance(data, Sequence):
        return _columns_of_records(data)
    if hasattr(data, "__arrow_c_stream__") and not _is_flat(data):
        import pyarrow as pa

        table = pa.table(data)
        return list(zip(table.column_names, table.columns, strict=True))
    return []


def _is_own_column(level: Any, frame: Any) -> bool:
    """Say whether a level of a pandas index has a name, and values that no column repeats."""
    is_repeated = level.name in frame and list(level) == list(frame[level.name])
    return level.name is not None and not is_repeated


def _sized(name: object, column: Any) -> Any:
    is_table = len(getattr(column, "shape", ())) > 1
    if not _is_collection(column) or is_table or isinstance(column, Mapping | set | frozenset):
        raise TypeError(f"column {name!r} is a {type(column).__name__}, and not a list of values")
    return _listed(column)


def _record_of(item: Any) -> Mapping[Any, Any] | None:
    """Return a row by the names of its fields, if it has any."""
    if isinstance(item, Mapping):
        return item
    if hasattr(type(item), "__array__") and len(getattr(item, "shape", ())) > 1:
        raise TypeError(f"a {type(item).__name__} is a table, and no row; join tables into one")
    if _is_dataclass(item):
        return {field.name: getattr(item, field.name) for field in dataclasses.fields(item)}
    if is_a(item, "pandas", "Series") and list(item.index) == list(range(len(item))):
        return None  # for those are mere positions
    names = None
    if isinstance(item, Sequence):  # named tuples and SQLAlchemy; Spark
        names = getattr(item, "_fields", None) or getattr(item, "__fields__", None)
    if names is None and hasattr(type(item), "keys"):  # pandas and sqlite3
        names = item.keys()
    if names is None:
        return None
    if len(record := dict(zip(names, item, strict=True))) < len(item):
        raise ValueError(f"a row has a name twice among {list(names)}")
    return record


def _columns_of_records(items: Sequence[Any]) -> list[tuple[Any, Any]]:
    records = []
    for item in items:
        if (record := _record_of(item)) is None:
            return []
        records.append(record)
    names = dict.fromkeys(name for record in records for name in record)
    return [(name, [record.get(name) for record in records]) for name in names]


def _of_columns(names: list[str] | None, columns: list[Any], rows: int = 0) -> Table:
    table = Table(len(columns[0]) if columns else rows, names)
    for column in columns:
        add_column(table, column)
    return table
