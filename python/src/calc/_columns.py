"""The columns of NumPy, pandas, Polars and Arrow as those of a table, with no loop in Python."""

from __future__ import annotations

import sys
from typing import Any
from zoneinfo import ZoneInfo

from calc._table import BLANK, BOOL, DATE, DURATION, NUMBER, TEXT, Table
from calc._values import EXACT

_FAR_YEAR = 2038  # from which Arrow knows no summer time


def is_a(value: object, module: str, name: str) -> bool:
    """Say whether a value is of a library's class, without importing the library."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def add_column(table: Table, column: Any) -> None:
    """Add a column of any library, or any other values, to a table."""
    if is_a(getattr(column, "dtype", None), "numpy", "dtype"):
        _add_numpy(table, column if is_a(column, "numpy", "ndarray") else column.to_numpy())
    elif is_a(column, "pyarrow", "ChunkedArray") or is_a(column, "pyarrow", "Array"):
        _add_arrow(table, column)
    elif is_a(column, "polars", "Series"):
        _add_arrow(table, column.to_arrow())
    elif (converted := _from_pandas(column)) is not None:
        _add_arrow(table, converted)
    else:
        table.add_values(column)


def _from_pandas(column: Any) -> Any:
    """Return a column of one of pandas' own types in Arrow, if its values keep their meaning."""
    pa = sys.modules.get("pyarrow")
    if not pa or not (is_a(column, "pandas", "Series") or is_a(column, "pandas", "Index")):
        return None
    try:
        converted = pa.array(column)
    except (pa.ArrowException, TypeError):  # mixed values, such as categories may be
        return None
    kind = converted.type.value_type if pa.types.is_dictionary(converted.type) else converted.type
    return None if isinstance(kind, pa.BaseExtensionType) else converted


def _add_numpy(table: Table, column: Any) -> None:
    import numpy as np

    values, missing, kind = np.ma.getdata(column), np.ma.getmaskarray(column), column.dtype.kind
    is_vast = kind in "iu" and ((values > EXACT) | (values < -EXACT)).any()
    if kind not in "fiubMm" or values.ndim != 1 or is_vast:
        table.add_values(np.nan if absent else x for x, absent in zip(values, missing, strict=True))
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
    if missing.any():
        numbers = np.where(missing, np.nan, numbers)  # see Table.keep_nans
    kinds[np.isnan(numbers)] = BLANK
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
    if isinstance(column.type, pa.BaseExtensionType):  # whose storage is not what it means
        raise TypeError(f"a cell cannot hold Arrow's {column.type}")
    column = _without_views(column)
    if types.is_timestamp(column.type) and column.type.tz:
        if column.type.tz[0] not in "+-" and (pc.max(pc.year(column)).as_py() or 0) >= _FAR_YEAR:
            zone, times = ZoneInfo(column.type.tz), column.cast(pa.timestamp("us", "UTC"), False)
            table.add_values(time and time.astimezone(zone) for time in times.to_pylist())
            return
        column = pc.local_timestamp(column)
    missing = column.is_null().to_numpy(zero_copy_only=False)
    if types.is_string(column.type) or types.is_large_string(column.type):
        encoded = column.dictionary_encode()
        indexes = encoded.indices.to_numpy(zero_copy_only=False).astype("<f8")  # null is NaN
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
