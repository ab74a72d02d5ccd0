"""What the results of sweeps, sensitivities and solutions share."""

from __future__ import annotations

import difflib
import html
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from calc._errors import Diagnostic, NotFoundError, warn
from calc._records import html_table

_T = TypeVar("_T")
_SHOWN = 20


class Tabular:
    """It shows itself as a line and a table, in a terminal and in a notebook."""

    def _shown(self) -> tuple[str, list[str], Sequence[Sequence[Any]]]:
        """Return the line, the table's header and its rows."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title, header, rows = self._shown()
        cells = [header, *([figure(cell) for cell in row] for row in rows[:_SHOWN])]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in cells
        ]
        rest = [f"and {len(rows) - _SHOWN:,} more"] if len(rows) > _SHOWN else []
        return "\n".join([title, *(lines if rows else []), *rest])

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        title, header, rows = self._shown()
        table = html_table([[figure(cell) for cell in row] for row in rows], header)
        return f'<p class="tex2jax_ignore mathjax_ignore">{html.escape(title)}</p>{table}'


def figure(value: Any) -> str:
    """Return a cell of a table for people: six digits, on one line, with no control character."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:,.6g}"
    return "" if value is None else "".join(c if c.isprintable() else " " for c in str(value))


class ByName(Tabular, Mapping[str, _T]):
    """A mapping in which case does not matter, as it does not in a workbook's names."""

    def __init__(self, items: Mapping[str, _T]) -> None:
        self._items = items

    def __getitem__(self, name: str) -> _T:
        if name in self._items:
            return self._items[name]
        for other, item in self._items.items():
            if other.casefold() == str(name).casefold():
                return item
        nearest = difflib.get_close_matches(str(name), self._items) or list(self._items)[:3]
        error = NotFoundError(f"there is no {name!r} among the results, such as {nearest}")
        error.nearest = nearest
        raise error

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


def warn_of(result: Mapping[str, Any]) -> None:
    """Give those of a result's warnings that are not among its diagnostics too."""
    told = {diagnostic["message"] for diagnostic in result["diagnostics"]}
    warn([Diagnostic("", "", message) for message in result["warnings"] if message not in told])
