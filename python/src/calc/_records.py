"""Plain lists and dicts that a notebook shows as tables."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from typing import Any

from calc._values import ErrorValue, Value

_SHOWN = 60


def html_table(rows: Sequence[Iterable[Any]], header: Iterable[str] = ()) -> str:
    """Return the first rows as HTML, in which all text stays text."""
    head = "".join(f"<th>{html.escape(name)}</th>" for name in header)
    lines = ("".join(f"<td>{_html_cell(cell)}</td>" for cell in row) for row in rows[:_SHOWN])
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    rest = f"<p>and {len(rows) - _SHOWN:,} more</p>" if len(rows) > _SHOWN else ""
    # Jupyter would take the text between two dollar signs for mathematics.
    opening = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}"


def _html_cell(value: Any) -> str:
    if isinstance(value, Record | Records):
        return value._repr_html_()
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else html.escape(str(value))


class Rows(list[list[Value]]):
    """The cells of a range, as a list of rows."""

    def _repr_html_(self) -> str:
        return html_table(self)


class Record(dict[str, Any]):
    """What the command prints with ``--json``. Its keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no {name!r} among {', '.join(self)}") from None

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]

    def _repr_html_(self) -> str:
        return html_table(list(self.items()))


class Records(list[Record]):
    """A list of `Record`, which ``pandas.DataFrame`` and ``polars.DataFrame`` take."""

    def _repr_html_(self) -> str:
        names = list(dict.fromkeys(name for record in self for name in record))
        return html_table([[record.get(name) for name in names] for record in self], names)


def record_of(value: Any) -> Any:
    """Return JSON with each object as a `Record`, or as an `ErrorValue`."""
    match value:
        case {"error": str(code)} if len(value) == 1 and code.startswith("#"):
            return ErrorValue(code)
        case dict():
            return Record({name: record_of(item) for name, item in value.items()})
        case list():
            items = [record_of(item) for item in value]
            return Records(items) if all(isinstance(item, Record) for item in items) else items
    return value
