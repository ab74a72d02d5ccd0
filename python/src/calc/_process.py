"""The calc child process, and calls to it from any number of threads.

There is no thread of our own, which would slow each call and make forking unsafe. One of the
threads that are waiting reads for them all.
"""

from __future__ import annotations

import atexit
import contextlib
import itertools
import os
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias, TypeVar

from calc import _binary
from calc._errors import Error, ProcessError, diagnostics_of, error_of, warn
from calc._functions import Function, answer_of
from calc._stream import WAKE_SECONDS, Message, Stream, encode

_T = TypeVar("_T")

_PROTOCOL = 1
_GREETING = 0  # the id under which the first line is delivered

#: It is told how many scenarios are done, and of how many, or 0 if that is not known.
Progress: TypeAlias = Callable[[int, int], object]
#: Where a call's messages arrive. None says that the reading thread has stopped.
_Mailbox: TypeAlias = "SimpleQueue[Message | None]"


class Process:
    """A running ``calc serve``. It ends when its standard input does, so never outlives us."""

    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [_binary.path(), "serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            # Ctrl-C at a terminal is for Python, which then cancels just the one call.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._child.stdin
        assert self._child.stdout
        self._pipes = self._child.stdin, self._child.stdout
        self._stream = Stream(*self._pipes)
        self._mailboxes: dict[int, _Mailbox] = {_GREETING: SimpleQueue()}
        # A lock that knows its holder, so that it can be let go wherever Ctrl-C has struck.
        self._reader: dict[None, _Mailbox] = {}
        self._calling_back: set[tuple[int, int]] = set()  # by thread and handle
        self.is_running = True
        self.ids = itertools.count(_GREETING + 1)
        #: The worksheet functions of every open book, by the ids that they were declared with.
        self.functions = weakref.WeakValueDictionary[int, Function]()
        #: Handles that nothing refers to. A finalizer may run anywhere, so it only adds to this.
        self.abandoned: deque[int] = deque()
        try:
            self._check_greeting()
        except BaseException:
            self.stop()
            raise

    def _check_greeting(self) -> None:
        found = self._wait(self._mailboxes[_GREETING]).fields["protocol"]
        del self._mailboxes[_GREETING]
        if found != _PROTOCOL:
            raise ProcessError(f"{_binary.path()} speaks protocol {found}, and not {_PROTOCOL}")

    def call(
        self,
        op: str,
        args: Mapping[str, Any] | None = None,
        *,
        handle: int = 0,
        call_id: int = 0,
        progress: Progress | None = None,
    ) -> Message:
        """Run an operation, warn of its diagnostics and return its last message."""
        if self._calling_back and (threading.get_ident(), handle) in self._calling_back:
            raise Error("a worksheet function cannot use the book that calls it")
        call_id = call_id or next(self.ids)
        request = encode({"id": call_id, "op": op, "handle": handle, "args": args})
        mailbox: _Mailbox = SimpleQueue()
        causes: list[Exception] = []
        try:
            self._mailboxes[call_id] = mailbox
            self._send(request)
            while True:
                message = self._wait(mailbox)
                if "callback" in message.fields:
                    self._call_back(message, handle, causes)
                elif "progress" not in message.fields:
                    break
                elif progress:
                    progress(
                        message.fields["progress"]["done"], message.fields["progress"]["total"]
                    )
        except BaseException:
            self._stop_reading(mailbox)
            if self.is_running and op != "cancel":  # a second Ctrl-C does not wait
                with contextlib.suppress(ProcessError):
                    self.call("cancel", handle=call_id)
            raise
        finally:
            self._mailboxes.pop(call_id, None)
        if failure := message.fields.get("failure"):
            raise error_of(failure, causes[0] if causes else None)
        if diagnostics := message.fields.get("diagnostics"):
            warn(diagnostics_of(diagnostics))
        return message

    def _call_back(self, message: Message, handle: int, causes: list[Exception]) -> None:
        asked, busy = message.fields["callback"], (threading.get_ident(), handle)
        try:
            self._calling_back.add(busy)
            function = self.functions[asked["function"]]
            value = answer_of(function, [message.value(arg) for arg in asked["args"]])
            answer = encode({"id": asked["id"], "op": "return", "args": {"value": value}})
        except Exception as error:
            causes.append(error)
            answer = encode({"id": asked["id"], "op": "return", "args": {"failure": repr(error)}})
        finally:
            self._calling_back.discard(busy)
        self._send(answer)

    def _send(self, request: bytes) -> None:
        if self.abandoned:
            handles = []
            with contextlib.suppress(IndexError):
                while True:
                    handles.append(self.abandoned.pop())
            closing = {"id": next(self.ids), "op": "close", "args": {"handles": handles}}
            request = encode(closing) + request
        self._transfer(self._stream.send, request)

    def _wait(self, mailbox: _Mailbox) -> Message:
        while True:
            try:
                if mailbox.empty() and self._reader.setdefault(None, mailbox) is mailbox:
                    while mailbox.empty():
                        self._transfer(self._deliver)
            finally:
                self._stop_reading(mailbox)
            try:
                if message := mailbox.get(timeout=WAKE_SECONDS):
                    return message
            except Empty:
                continue

    def _deliver(self) -> None:
        message, size = self._stream.peek()
        if mailbox := self._mailboxes.get(message.fields.get("id", _GREETING)):
            mailbox.put(message)
        self._stream.drop(size)  # last, for an interrupt had better repeat a message than lose one

    def _stop_reading(self, mailbox: _Mailbox) -> None:
        if self._reader.get(None) is mailbox:
            del self._reader[None]
            for other in self._mailboxes.copy().values():
                if other is not mailbox:
                    other.put(None)

    def _transfer(self, step: Callable[..., None], *args: bytes) -> None:
        try:
            step(*args)
        except (BrokenPipeError, ValueError):  # the second is a closed pipe, or no JSON
            raise ProcessError(f"the calc process has ended, with status {self.stop()}") from None

    def stop(self) -> int:
        """End the child, and return its status."""
        self.is_running = False
        for pipe in self._pipes:
            pipe.close()
        try:
            return self._child.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self._child.kill()
            return self._child.wait()

    def disown(self) -> None:
        """After a fork, leave the child to the process that started it."""
        self._child.returncode = 0
        self.stop()


_starting = threading.Lock()
_current: Process | None = None


def current() -> Process:
    """Return this process's child, which is started if need be."""
    global _current
    with _starting:
        if _current is None or not _current.is_running:
            _current = Process()
        return _current


def with_process(work: Callable[[Process], _T]) -> _T:
    """Run work that needs no handle, again if it finds that the child has died while idle."""
    earlier = _current
    try:
        return work(current())
    except ProcessError:
        if earlier is None or earlier is not _current:
            raise
    return work(current())


@atexit.register
def _stop() -> None:
    if _current:
        _current.stop()


def _after_fork() -> None:
    global _starting
    _starting = threading.Lock()
    if _current:
        _current.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
