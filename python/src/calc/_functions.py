"""Worksheet functions written in Python."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import chain
from typing import Any, TypeAlias

from calc._contents import contents_to_json
from calc._records import Rows
from calc._values import ErrorValue, Value, to_json

_MOST_ARGUMENTS = 255


@dataclass(frozen=True)
class Function:
    """A worksheet function, for when a plain callable does not say enough.

    Attributes:
        call: It gets a value for each cell and a list of rows for each range; dates are numbers.
            It returns anything that a cell or a range can be set to, but a NaN is #NUM!.
        rows: The positions, from 0, of the arguments that are rows even if they have only one
            cell, as a table's column may. Otherwise such a range is that cell's value.
        volatile: It runs in every recalculation, and not only when its arguments change.
        spills: It may return a list, or rows.
        takes_errors: It gets each `ErrorValue`. Otherwise, the first one is its result.
    """

    call: Callable[..., Any]
    _: KW_ONLY
    rows: Collection[int] = ()
    volatile: bool = False
    spills: bool = False
    takes_errors: bool = False


def declaration_of(function: Function) -> dict[str, Any]:
    """Return what the protocol needs to know of a function."""
    try:
        params = inspect.signature(function.call).parameters.values()
        positional = [p for p in params if p.kind <= p.POSITIONAL_OR_KEYWORD]
        least = sum(p.default is p.empty for p in positional)
        has_more = any(p.kind == p.VAR_POSITIONAL for p in params)
        most = _MOST_ARGUMENTS if has_more else len(positional)
    except ValueError:  # some built-ins have no signature
        least, most = 0, _MOST_ARGUMENTS
    traits = {"volatile": function.volatile, "spills": function.spills}
    return {"min_args": least, "max_args": most, **traits}


def answer_of(function: Function, args: list[Value | Rows]) -> Any:
    """Return a function's result, as the protocol has it."""
    args = [
        Rows([[arg]]) if i in function.rows and not isinstance(arg, list) else arg
        for i, arg in enumerate(args)
    ]
    if not function.takes_errors:
        rows = (row for arg in args for row in (arg if isinstance(arg, list) else [[arg]]))
        for cell in chain.from_iterable(rows):
            if isinstance(cell, ErrorValue):
                return to_json(cell)
    result = function.call(*args)
    # A NaN that is set clears its cell, but as a result that would count as 0.
    match answer := contents_to_json(result):
        case None if result is not None:
            return to_json(ErrorValue("#NUM!"))
        case {"list": table} | {"table": table}:
            table.keep_nans()
    return answer


_Given: TypeAlias = Callable[..., Any] | Function
Functions: TypeAlias = Mapping[str, _Given] | Iterable[_Given]


def by_name(functions: Functions) -> dict[str, Function]:
    """Return the functions of the option, by the names that formulas call."""
    named = functions if isinstance(functions, Mapping) else {_name_of(f): f for f in functions}
    return {name: f if isinstance(f, Function) else Function(f) for name, f in named.items()}


def _name_of(function: _Given) -> str:
    name = getattr(function.call if isinstance(function, Function) else function, "__name__", "")
    if not name.isidentifier():
        raise TypeError(f"{function!r} has no name; give functions as a mapping from their names")
    return name
