"""Results as the columns of a DataFrame, each of which has one type, known beforehand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
from pyspark.sql import types as sql

from calc._frames import _text_of, check_choice
from calc._table import BLANK, BOOL, DATE, ERROR, NUMBER, TEXT, Table

ColumnType: TypeAlias = Literal["double", "string", "boolean", "timestamp_ntz"]

#: The column that says what is wrong with a row.
ERROR_COLUMN = "calc_error"

_KINDS: Mapping[ColumnType, int] = {
    "double": NUMBER,
    "string": TEXT,
    "boolean": BOOL,
    "timestamp_ntz": DATE,
}
_IN_SPARK = {
    NUMBER: sql.DoubleType(),
    TEXT: sql.StringType(),
    BOOL: sql.BooleanType(),
    DATE: sql.TimestampNTZType(),
}
_IN_ARROW = {NUMBER: pa.float64(), TEXT: pa.string(), BOOL: pa.bool_(), DATE: pa.timestamp("us")}


class Columns:
    """The names and types of some results, and after them the column of errors."""

    def __init__(
        self, names: Sequence[str], examples: Table, types: Mapping[str, ColumnType], error: str
    ) -> None:
        for name, given in types.items():
            check_choice(f"the type of {name}", given, ColumnType)
            if name not in names:
                raise ValueError(f"{name!r} has a type, but is not among {list(names)}")
        self._names, self._error = names, error
        self._types = [types.get(name) or _type_of(examples, i) for i, name in enumerate(names)]

    def after(self, others: Sequence[sql.StructField]) -> sql.StructType:
        """Return the schema of some other columns and then these."""
        kinds = (_IN_SPARK[_KINDS[name]] for name in self._types)
        own = [*map(sql.StructField, self._names, kinds)]
        own.append(sql.StructField(self._error, sql.StringType()))
        taken = {field.name.casefold() for field in others}
        for field in own:
            if field.name.casefold() in taken:
                raise ValueError(
                    f"there would be two columns {field.name!r}; "
                    "rename one with error_column, or with a mapping for the outputs"
                )
            taken.add(field.name.casefold())
        return sql.StructType([*others, *own])

    def batch(self, others: pa.RecordBatch, results: Table) -> pa.RecordBatch:
        """Return some rows with their results. One that does not fit is null, and is told of."""
        faults: defaultdict[int, list[str]] = defaultdict(list)
        arrays = []
        for index, (name, wanted) in enumerate(zip(self._names, self._types, strict=True)):
            kinds = _kinds_of(results, index, keeps_empty_text=wanted == "string")
            fits = _fitting(kinds, _KINDS[wanted])
            numbers = np.frombuffer(results.numbers[index], "<f8")
            for row in np.flatnonzero(~fits & (kinds != BLANK)).tolist():
                text = _text_at(results, kinds[row], numbers[row])
                what = (
                    text if kinds[row] == ERROR else f"{text!r}, which is no {wanted} (see types)"
                )
                faults[row].append(f"{name} is {what}")
            arrays.append(_array(results, numbers, kinds, fits, _KINDS[wanted]))
        errors = np.full(results.rows, None, object)
        for row, messages in faults.items():
            errors[row] = "; ".join(messages)
        return self._beside(others, [*arrays, pa.array(errors, pa.string())])

    def failed(self, others: pa.RecordBatch, why: str) -> pa.RecordBatch:
        """Return some rows that have no results."""
        rows = others.num_rows
        nulls = [pa.nulls(rows, _IN_ARROW[_KINDS[name]]) for name in self._types]
        return self._beside(others, [*nulls, pa.array([why] * rows, pa.string())])

    def _beside(self, others: pa.RecordBatch, arrays: list[Any]) -> pa.RecordBatch:
        names = [*self._names, self._error]
        own = [pa.field(name, array.type) for name, array in zip(names, arrays, strict=True)]
        schema = pa.schema([*others.schema, *own])
        return pa.RecordBatch.from_arrays([*others.columns, *arrays], schema=schema)


def _kinds_of(table: Table, index: int, *, keeps_empty_text: bool = False) -> Any:
    """Return the kinds of a column, in which "" is a formula's way to show nothing."""
    kinds = np.frombuffer(table.kinds[index], "u1")
    if keeps_empty_text or "" not in table.texts:
        return kinds
    is_empty = np.frombuffer(table.numbers[index], "<f8") == table.texts.index("")
    return np.where((kinds == TEXT) & is_empty, BLANK, kinds)


def _type_of(examples: Table, index: int) -> ColumnType:
    kinds = set(_kinds_of(examples, index).tolist()) - {BLANK, ERROR} or {NUMBER}
    return next((name for name, kind in _KINDS.items() if kinds == {kind}), "string")


def _fitting(kinds: Any, wanted: int) -> Any:
    return (kinds != BLANK) & (kinds != ERROR) if wanted == TEXT else kinds == wanted


def _text_at(table: Table, kind: int, number: float) -> str | None:
    return _text_of(float(number) if kind == NUMBER else table._value(kind, number))


def _array(table: Table, numbers: Any, kinds: Any, fits: Any, wanted: int) -> Any:
    if wanted == NUMBER:
        return pa.array(numbers, mask=~fits)
    whole = np.where(kinds == wanted, numbers, 0).astype("i8")
    if wanted == BOOL:
        return pa.array(whole != 0, mask=~fits)
    if wanted == DATE:
        return pa.array(whole.astype("M8[ms]").astype("M8[us]"), mask=~fits)
    texts = np.array([*table.texts, None], object)[whole]
    for row in np.flatnonzero(fits & (kinds != TEXT)).tolist():
        texts[row] = _text_at(table, kinds[row], numbers[row])
    return pa.array(texts, pa.string(), mask=~fits)
