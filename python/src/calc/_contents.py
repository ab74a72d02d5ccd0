"""Lists, NumPy arrays and the frames of pandas, Polars and Arrow, on their way to calc.

None of those libraries is imported until the user has given one of its objects.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from calc._table import BLANK, BOOL, DATE, DURATION, NUMBER, TEXT, Table
from calc._values import EXACT, to_json


def is_a(value: object, module: str, name: str) -> bool:
    """Say whether a value is of a library's class, without importing the library."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_collection(value: object) -> bool:
    is_text = isinstance(value, str | bytes | bytearray)
    return isinstance(value, Iterable) and not is_text and getattr(value, "ndim", None) != 0


def contents_to_json(contents: Any) -> Any:
    """Return what a cell or a range is set to: a value, a list of them, or rows."""
    if not _is_collection(contents):
        return to_json(contents[()] if is_a(contents, "numpy", "ndarray") else contents)
    if isinstance(contents, Iterator):
        contents = list(contents)
    if _is_flat(contents):
        return {"list": to_column(contents)}
    table = to_table(contents)
    if table.names is not None:  # which would be taken by position, whatever their names
        raise TypeError("data with named columns must be bound, and not set; or give its rows")
    return {"table": table}


def _is_flat(data: Any) -> bool:
    if isinstance(data, Sequence):
        return not any(_is_collection(item) or dataclasses.is_dataclass(item) for item in data)
    is_arrow = is_a(data, "pyarrow", "Array") or is_a(data, "pyarrow", "ChunkedArray")
    return is_arrow or (len(getattr(data, "shape", ())) == 1 and not _fields_of(data))


def _fields_of(data: Any) -> Sequence[str] | None:
    return data.dtype.names if is_a(data, "numpy", "ndarray") else None


def to_column(values: Any) -> Table:
    """Return a table of one column."""
    return _of_columns(None, [values])


def to_table(data: Any, wanted: Sequence[str] | None = None) -> Table:
    """Return a table of a frame, a mapping of columns, an array, records or rows.

    If its columns have names, only those that are wanted are taken, in that order.
    """
    if isinstance(data, Iterator):
        data = list(data)
    if named := _named_columns(data):
        names, columns = [str(name) for name, _ in named], [column for _, column in named]
        if wanted is not None:
            names, columns = list(wanted), [columns[_find(name, names)] for name in wanted]
        return _of_columns(names, columns, rows=len(named[0][1]))
    if _is_flat(data):
        return to_column(data) if len(data) else _of_columns(None, [[] for _ in wanted or ()])
    if is_a(data, "numpy", "ndarray") and data.ndim == 2:
        return _of_columns(None, list(sys.modules["numpy"].ma.asarray(data.T, order="C")))
    if isinstance(data, Sequence):
        return Table.from_rows([_row_of(item) for item in data])
    raise TypeError(f"a {type(data).__name__} is no table; give a frame, columns by name, or rows")


def _row_of(item: Any) -> Sequence[Any]:
    if isinstance(item, Mapping | set | frozenset):
        raise TypeError(f"a {type(item).__name__} cannot stand among rows")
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
        levels = [name for name in data.index.names if name is not None and name not in data]
        return [*((name, data.index.get_level_values(name)) for name in levels), *data.items()]
    if isinstance(data, Mapping):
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


def _sized(name: object, column: Any) -> Any:
    if not _is_collection(column) or isinstance(column, Mapping | set | frozenset):
        raise TypeError(f"column {name!r} is a {type(column).__name__}, and not a list of values")
    return list(column) if isinstance(column, Iterator) else column


def _columns_of_records(items: Sequence[Any]) -> list[tuple[Any, Any]]:
    records = []
    for item in items:
        if dataclasses.is_dataclass(item):
            records.append({f.name: getattr(item, f.name) for f in dataclasses.fields(item)})
        elif isinstance(item, tuple) and hasattr(item, "_asdict"):
            records.append(item._asdict())
        elif isinstance(item, Mapping):
            records.append(dict(item))
        else:
            return []
    names = dict.fromkeys(name for record in records for name in record)
    return [(name, [record.get(name) for record in records]) for name in names]


def _of_columns(names: list[str] | None, columns: list[Any], rows: int = 0) -> Table:
    table = Table(len(columns[0]) if columns else rows, names)
    for column in columns:
        _add(table, column)
    return table


def _add(table: Table, column: Any) -> None:
    if is_a(getattr(column, "dtype", None), "numpy", "dtype"):
        _add_numpy(table, column if is_a(column, "numpy", "ndarray") else column.to_numpy())
    elif is_a(column, "pyarrow", "ChunkedArray") or is_a(column, "pyarrow", "Array"):
        _add_arrow(table, column)
    elif hasattr(column, "__arrow_c_stream__") and "pyarrow" in sys.modules:
        pa = sys.modules["pyarrow"]
        try:
            column = pa.chunked_array(column)
        except (pa.ArrowException, TypeError):  # mixed values, such as categories may be
            table.add_values(column)
        else:
            _add_arrow(table, column)
    else:
        table.add_values(column)


def _add_numpy(table: Table, column: Any) -> None:
    import numpy as np

    values, missing, kind = np.ma.getdata(column), np.ma.getmaskarray(column), column.dtype.kind
    is_vast = kind in "iu" and ((values > EXACT) | (values < -EXACT)).any()
    if kind not in "fiubMm" or values.ndim != 1 or is_vast:
        table.add_values(None if absent else x for x, absent in zip(values, missing, strict=True))
        return
    if kind == "M":
        values = values.astype("M8[us]")
        values = (values - np.datetime64(0, "us")) / np.timedelta64(1, "ms")
    elif kind == "m":
        values = values / np.timedelta64(1, "s")
    elif kind == "f" and values.dtype != np.float64:  # 0.1 is meant, and not 0.10000000149
        values = values.astype(str)
    numbers = np.ascontiguousarray(values, "<f8")
    kinds = np.full(len(numbers), {"b": BOOL, "M": DATE, "m": DURATION}.get(kind, NUMBER), "u1")
    kinds[missing | np.isnan(numbers)] = BLANK
    table.add(numbers, kinds)


def _add_arrow(table: Table, column: Any) -> None:
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    types = pa.types
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if types.is_dictionary(column.type):
        _add_arrow(table, _without_views(column.dictionary).take(column.indices))
        return
    column = _without_views(column)
    if types.is_timestamp(column.type) and column.type.tz:
        column = pc.local_timestamp(column)
    missing = column.is_null().to_numpy(zero_copy_only=False)
    if types.is_string(column.type) or types.is_large_string(column.type):
        encoded = column.dictionary_encode()
        indexes = encoded.indices.fill_null(0).to_numpy().astype("<f8")
        table.add(indexes + len(table.texts), np.where(missing, BLANK, TEXT).astype("u1"))
        table.texts.extend(encoded.dictionary.to_pylist())
    elif types.is_primitive(column.type) and not types.is_time(column.type):
        if types.is_integer(column.type) or types.is_boolean(column.type):  # which have no NaN
            column = column.fill_null(pa.scalar(0).cast(column.type))
        _add_numpy(table, np.ma.array(column.to_numpy(zero_copy_only=False), mask=missing))
    else:
        table.add_values(column.to_pylist())


def _without_views(column: Any) -> Any:
    """Polars has its text as views, for which Arrow has few functions."""
    import pyarrow as pa

    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column
