"""What one cell holds, in Python and in the protocol's JSON."""

from __future__ import annotations

import datetime as dt
import math
import numbers
import sys
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn, TypeAlias

#: A cell holds every whole number up to this one exactly.
EXACT = 2**53


@dataclass(frozen=True)
class ErrorValue:
    """An error value, such as ``ErrorValue("#N/A")``. It is no number, nor true or false."""

    code: str

    def __str__(self) -> str:
        return self.code

    def __repr__(self) -> str:
        return f"ErrorValue({self.code!r})"

    def __bool__(self) -> NoReturn:
        raise TypeError(f"{self.code} is neither true nor false")


Value: TypeAlias = float | str | bool | dt.datetime | ErrorValue | None


def normalize(value: Any) -> Value | dt.timedelta:
    """Return what a cell will hold for a Python value. Any kind of missing value is None."""
    kind = type(value)
    if kind is float:
        return None if math.isnan(value) else value
    if kind is str or kind is bool or value is None or kind is ErrorValue:
        return value  # type: ignore[no-any-return]
    if kind is int:
        return _whole(value)
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if pandas and isinstance(value, pandas.Period):
        value = value.start_time
    if numpy and isinstance(value, numpy.generic):
        return normalize(_from_numpy(value))
    return _from_standard(value)


def _whole(number: int) -> float:
    if abs(number) > EXACT:  # it is likely an identifier
        raise ValueError(f"a cell would round {number}; give it as a str or a float")
    return float(number)


def _from_numpy(value: Any) -> Any:
    if value.dtype.kind in "mM":  # whose item() may be a count of nanoseconds
        return value.astype(f"{value.dtype.kind}8[us]").item()
    if value.dtype.kind == "f":  # by a float32's 0.1, 0.10000000149 is not meant
        return float(str(value))
    return value.item()


def _from_standard(value: Any) -> Value | dt.timedelta:
    match value:
        case str():
            return str.__str__(value)
        case dt.datetime():
            return dt.datetime.combine(value.date(), value.time())  # as its own clock shows it
        case dt.date():
            return dt.datetime.combine(value, dt.time())
        case dt.time():
            return dt.datetime.combine(dt.date.min, value, None) - dt.datetime.min
        case dt.timedelta():
            return value
        case numbers.Integral():
            return _whole(int(value))
        case Decimal() if value.as_tuple().exponent == 0:
            return _whole(int(value))
        case numbers.Real() | Decimal():
            return normalize(float(value))
    raise TypeError(f"a cell cannot hold a {type(value).__name__}")


def to_json(value: Any) -> Any:
    """Return one cell's contents as the protocol has them."""
    match cell := normalize(value):
        case float() if math.isinf(cell):
            return {"error": "#NUM!"}
        case ErrorValue():
            return {"error": cell.code}
        case dt.datetime():
            return {"date": cell.isoformat()}
        case dt.timedelta():
            return {"seconds": cell.total_seconds()}
    return cell


def label_to_json(label: Any) -> Any:
    """Return a column's label as a cell's contents, or as text if no cell can hold it."""
    try:
        return to_json(label)
    except (TypeError, ValueError):
        return str(label)


def param_to_json(param: Any) -> Any:
    """Return a query's parameter. As for sqlite3, an int stays one, and a date is its ISO text."""
    if isinstance(param, numbers.Integral):
        return int(param)
    if isinstance(param, dt.date | dt.time):
        return str(param)
    if isinstance(found := to_json(param), dict):
        raise TypeError(f"{param!r} cannot be the parameter of a query")
    return found


def from_json(value: Any) -> Value:
    """Return one cell's contents from the protocol."""
    match value:
        case bool() | str() | None:
            return value
        case {"error": code}:
            return ErrorValue(code)
        case {"date": text}:
            whole, _, fraction = text.partition(".")  # which Python 3.10 cannot parse
            return dt.datetime.fromisoformat(whole) + dt.timedelta(seconds=float(f"0.{fraction}"))
    return float(value)
