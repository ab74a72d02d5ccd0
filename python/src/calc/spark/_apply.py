"""A model over the rows of a DataFrame."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as sql

from calc._contents import _find, to_table
from calc._errors import DiagnosticWarning, Error, ProcessError
from calc._model import Model, Targets, _split
from calc._options import Options
from calc._table import Table
from calc.spark._columns import ERROR_COLUMN, Columns, ColumnType
from calc.spark._workers import Shipment, Workbook, opened

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PLACE_IN_BATCH = re.compile(r"^(scenario 1|row 0)[,:] |, row 0(?=:)")


def apply(
    frame: DataFrame,
    workbook: Workbook,
    inputs: Targets,
    outputs: Targets,
    *,
    types: Mapping[str, ColumnType] | None = None,
    numbers: str | None = None,
    error_column: str = ERROR_COLUMN,
    **options: Unpack[Options],
) -> DataFrame:
    """Return a DataFrame's columns, then one for each output, and then one for errors.

    The workbook is checked now, and the rows are calculated when Spark needs them. A row that
    fails has nulls, and a message in the last column, which is otherwise null.

    Args:
        frame: A row for each scenario. A null clears its cell.
        workbook: Anything that `calc.open` takes, or a `calc.Book` as it is now.
        inputs: Columns that are named after their cells, or a mapping from columns to cells.
        outputs: As for `calc.Book.compile`. A mapping names their columns.
        types: Each output's "double", "string", "boolean" or "timestamp_ntz". By default it has
            the type of its value in the workbook.
        numbers: A column of whole numbers, each of which decides its row's random numbers.
            A model that draws any needs it.
        error_column: The name of the last column.
        **options: Those of `calc.open`. The device and the threads are those of each task.
    """
    with opened(workbook, options) as book:
        model = book.compile(inputs, outputs, seed=options.get("seed"), now=options.get("now"))
        own = [book.get(cell) for cell in _split(inputs)[1]]
    with model:
        if model.plan.get("random") and numbers is None:
            raise ValueError(
                "an output may depend on random numbers; name a column that numbers the rows, "
                "as in numbers='policy_id', so that results do not depend on partitions"
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DiagnosticWarning)  # these are none of the user's rows
            examples = model._run(Table.from_rows([own]))
        columns = Columns(model.outputs, examples, types or {}, error_column)
        schema = columns.after(frame.schema.fields)
        task = _Task(
            [_position(frame, name, _CELL_TYPES) for name in model.inputs],
            None if numbers is None else _position(frame, numbers, (sql.IntegralType,)),
            columns,
            Shipment(frame.sparkSession, model, options),
        )
    # mapInArrow would take a dot in a column's name for the way into a struct.
    plain = frame.toDF(*(f"calc_{i}" for i in range(len(frame.columns))))
    # Only the JVM knows every name of a zone, so it adds a column with the clock's time.
    for i, position in enumerate(task.inputs):
        if isinstance(plain.schema[position].dataType, sql.TimestampType):
            task.inputs[i] = len(plain.columns)
            plain = plain.withColumn(f"clock_{i}", plain[position].cast("timestamp_ntz"))
    added = schema.fields[len(frame.columns) :]
    added = [sql.StructField(f"out_{i}", field.dataType) for i, field in enumerate(added)]
    valued = plain.mapInArrow(task.run, sql.StructType([*plain.schema, *added]))
    return valued.drop(*plain.columns[len(frame.columns) :]).toDF(*schema.names)


_CELL_TYPES = (
    sql.NumericType,
    sql.StringType,
    sql.BooleanType,
    sql.DatetimeType,
    sql.DayTimeIntervalType,
    sql.NullType,
)


def _position(frame: DataFrame, name: str, allowed: tuple[type[sql.DataType], ...]) -> int:
    field = frame.schema[position := _find(name, frame.columns)]
    if not isinstance(field.dataType, allowed):
        wanted = "what a cell can hold" if allowed is _CELL_TYPES else "whole numbers"
        raise TypeError(f"column {name!r} must have {wanted}, not {field.dataType.simpleString()}")
    return position


@dataclass
class _Task:
    inputs: list[int]
    numbers: int | None
    columns: Columns
    model: Shipment[Model]

    def run(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for rows in batches:
            with self.model.use() as model:
                pieces = list(self._calculate(model, rows))
            yield from pa.Table.from_batches(pieces).combine_chunks().to_batches()

    def _calculate(self, model: Model, rows: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        """Halve a batch that fails, until the rows that are to blame stand alone."""
        try:
            results = self._results(model, rows)
        except ProcessError:  # which is no row's fault, so Spark is to try again
            raise
        except (Error, ValueError, OverflowError) as error:
            if rows.num_rows <= 1:
                yield self.columns.failed(rows, _PLACE_IN_BATCH.sub("", str(error)))
            else:
                yield from self._calculate(model, rows.slice(0, rows.num_rows // 2))
                yield from self._calculate(model, rows.slice(rows.num_rows // 2))
        else:
            yield self.columns.batch(rows, results)

    def _results(self, model: Model, rows: pa.RecordBatch) -> Table:
        given = {name: rows.column(i) for name, i in zip(model.inputs, self.inputs, strict=True)}
        numbers = None if self.numbers is None else rows.column(self.numbers)
        return model._run(to_table(given) if given else Table(rows.num_rows), numbers)
