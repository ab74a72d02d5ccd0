"""What books and models share: each stands for something in the calc process.

A copy in another Python process, which pickling or a fork made, has the saved workbook
instead. On first use it makes its own in that process's child.
"""

from __future__ import annotations

import contextlib
import os
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from calc._errors import ClosedError, Error, ProcessError
from calc._functions import declaration_of
from calc._openpyxl import guard_forks
from calc._options import Settings
from calc._process import Process, Progress, with_process
from calc._records import Record, record_of
from calc._stream import Message

if TYPE_CHECKING:
    from typing_extensions import Self


class Handle:
    """The name of something in one process, which is closed once nothing refers to it."""

    def __init__(self, process: Process) -> None:
        self.process, self.id = process, next(process.ids)

    def __del__(self) -> None:
        self.process.abandoned.append(self.id)


class _Snapshot(NamedTuple):
    edits: int
    file: bytes
    outside: dict[str, Any]  # the state of the linked files and of the database


def open_handle(process: Process, source: Mapping[str, Any], settings: Settings) -> Handle:
    """Open the workbook at a path, in a blob or in neither."""
    handle, declared = Handle(process), []
    for name, function in settings.functions.items():
        process.functions[function_id := next(process.ids)] = function
        declared.append({"id": function_id, "name": name, **declaration_of(function)})
    process.call("open", {**source, **settings.args, "functions": declared}, call_id=handle.id)
    return handle


class Remote:
    """A book, or something compiled from one. A subclass says how to make it again."""

    def __init__(self, handle: Handle, settings: Settings) -> None:
        self._handle: Handle | None = handle
        self._settings = settings
        self._is_closed = False
        self._edits = 0
        self._snapshot: _Snapshot | None = None
        self._lost = "its calc process has ended; open the workbook again"
        self._begin()

    def _begin(self) -> None:
        """Set up what the original and each copy have of their own."""
        self._lock = threading.RLock()
        _all[id(self)] = self

    def _rebuild(self, book: Handle) -> Handle:
        """Return the handle of this, given that of its saved workbook."""
        return book

    def _attach(self) -> Handle:
        """Return the handle, in a process that is running."""
        if (handle := self._handle) and handle.process.is_running:
            return handle
        with self._lock:
            if self._is_closed:
                raise ClosedError(f"the {type(self).__name__.lower()} is closed")
            if not (self._handle and self._handle.process.is_running):
                self._handle = with_process(self._open_copy)
            return self._handle

    def _open_copy(self, process: Process) -> Handle:
        snapshot = self._saved()
        copy = self._rebuild(open_handle(process, {"blob": snapshot.file}, self._settings))
        if how := process.call("changed", snapshot.outside, handle=copy.id).result:
            self._doubt_copy(f"this copy differs from its original: {how}")
        return copy

    def _doubt_copy(self, message: str) -> None:
        """Refuse a copy that differs, for what is compiled must give the same results anywhere."""
        raise Error(message)

    def _saved(self) -> _Snapshot:
        if not self._snapshot or self._snapshot.edits != self._edits:
            raise ProcessError(f"the {type(self).__name__.lower()} is gone, because {self._lost}")
        return self._snapshot

    def _save(self) -> None:
        """Bring the snapshot up to date."""
        edits = self._edits  # now, for another thread may edit while this one saves
        if not self._snapshot or self._snapshot.edits != edits:
            reply = self._call("snapshot")
            self._snapshot = _Snapshot(edits, bytes(reply.blobs[0]), reply.result["outside"])

    def _call(
        self, op: str, args: Mapping[str, Any] | None = None, progress: Progress | None = None
    ) -> Message:
        handle = self._attach()
        return handle.process.call(op, args, handle=handle.id, progress=progress)

    def _derive(
        self, op: str, args: Mapping[str, Any] | None = None, source: Handle | None = None
    ) -> tuple[Handle, Message]:
        """Run an operation that makes something, of this or of another source."""
        source = source or self._attach()
        made = Handle(source.process)
        return made, source.process.call(op, args, handle=source.id, call_id=made.id)

    def close(self) -> None:
        """Free it now, and not when it is collected. This saves nothing."""
        with self._lock:
            handle, self._handle, self._snapshot, self._is_closed = self._handle, None, None, True
        if handle and handle.process.is_running:
            with contextlib.suppress(ProcessError):
                handle.process.call("close", {"handles": [handle.id]}, handle=handle.id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        self._save()
        return {**vars(self), "_handle": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin()


class Compiled(Remote):
    """What an operation has compiled from a book. A copy runs that again, at the same moment."""

    def _compile(self, book: Remote, op: str, args: Mapping[str, Any]) -> Any:
        """Set this up, in place of `Remote.__init__`, and return the operation's result."""
        handle, reply = book._derive(op, args)
        Remote.__init__(self, handle, book._settings)
        self._op = op
        self._args = {**args, "seed": reply.result["seed"], "now": reply.result["now"]}
        self.plan: Record = record_of(reply.result["plan"])
        return reply.result

    def _rebuild(self, book: Handle) -> Handle:
        return self._derive(self._op, self._args, book)[0]


_all: weakref.WeakValueDictionary[int, Remote] = weakref.WeakValueDictionary()


def _each(step: Callable[[Remote], None]) -> None:
    for ref in _all.valuerefs():
        if (remote := ref()) is not None:
            step(remote)


def _before_fork(remote: Remote) -> None:
    try:
        remote._save()
    except (ClosedError, ProcessError):
        pass
    except (Error, KeyboardInterrupt) as error:  # it matters only if the new process uses this one
        remote._lost = f"it could not be saved for a forked process: {error!r}"


if hasattr(os, "register_at_fork"):
    guard_forks()  # first, so that it runs last: a snapshot may wait for a thread that saves
    os.register_at_fork(
        before=lambda: _each(_before_fork), after_in_child=lambda: _each(lambda r: r._begin())
    )
