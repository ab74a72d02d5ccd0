"""The options with which a workbook is opened."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Mapping
from typing import IO, Any, NamedTuple, TypeAlias, TypedDict

from calc._functions import Function, Functions, by_name
from calc._values import normalize

StrPath: TypeAlias = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keyword arguments of `open`, `new` and `recalc`.

    Attributes:
        device: "auto", "cpu", "opencl", "gpu", or an index into `devices`.
        threads: The most cores to use.
        seed: Makes random numbers repeat, as ``--seed`` does.
        now: The time for NOW and TODAY.
        locale: How text becomes numbers and dates, and back, such as "de-DE".
        dynamic: Takes plain formulas as Excel 365 takes typed ones, so that arrays spill.
            It suits files that scripts write.
        iterate: Iterates circular references: True, or a ``count`` and a ``tolerance``.
        strict: Raises `StrictError` in place of a `DiagnosticWarning`.
        explain: Makes `Book.recalc` list how each block of formulas was calculated.
        password: Opens an encrypted file, which is then saved with it too.
        db: The SQLite file that SQL() and `Book.bind_query` read.
        grow: Makes a binding insert and delete rows to fit its data.
        links: The file of each linked workbook, by the name that links call it.
        link_dir: A folder in which to look for other linked workbooks.
        functions: Worksheet functions: callables, or a mapping from names to those or to
            a `Function`. They run in the thread that asks for a result.
        limits: What the workbook may ask for, such as ``{"memory_bytes": 2**30}``.
    """

    device: str | int
    threads: int
    seed: int | None
    now: dt.date | None
    locale: str | None
    dynamic: bool
    iterate: bool | Mapping[str, float]
    strict: bool
    explain: bool
    password: str | None
    db: StrPath | None
    grow: bool
    links: Mapping[str, StrPath]
    link_dir: StrPath | None
    functions: Functions
    limits: Mapping[str, int]


class Settings(NamedTuple):
    """Options as the protocol takes them, and the functions that it may call back."""

    args: dict[str, Any]
    functions: dict[str, Function]


def absolute(path: StrPath) -> str:
    """Return a path that the child can use, whose working directory is not ours."""
    if not os.fspath(path):
        raise ValueError("the path is empty")
    return os.path.join(os.getcwd(), os.fsdecode(path))


def locate(source: StrPath | bytes | IO[bytes]) -> dict[str, Any]:
    """Return where the protocol is to find a file."""
    if isinstance(source, str | os.PathLike):
        return {"path": absolute(source)}
    data = source.read() if hasattr(source, "read") else source
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"give a path, bytes or a binary file, and not {type(source).__name__}")
    return {"blob": bytes(data)}


def time_to_json(time: dt.date) -> str:
    """Return the time for NOW as the protocol has it."""
    if not isinstance(found := normalize(time), dt.datetime):
        raise TypeError(f"now must be a date or a datetime, and not {time!r}")
    return found.isoformat()


def settings_of(options: Options) -> Settings:
    """Check the names of some options, and convert them."""
    if unknown := options.keys() - Options.__annotations__:
        raise TypeError(f"there is no option {min(unknown)!r}; see help(calc.Options)")
    functions = by_name(options.get("functions") or {})
    converters: dict[str, Any] = {
        "device": str,
        "now": time_to_json,
        "iterate": lambda how: dict(how) if isinstance(how, Mapping) else {} if how else None,
        "db": absolute,
        "links": lambda links: {name: absolute(path) for name, path in links.items()},
        "link_dir": absolute,
    }
    given = {name: option for name, option in options.items() if option is not None}
    given.pop("functions", None)
    args = {name: converters[name](x) if name in converters else x for name, x in given.items()}
    return Settings(args, functions)
