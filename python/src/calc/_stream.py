"""Messages over a child's pipes, kept whole whenever Ctrl-C comes.

Python may raise KeyboardInterrupt between any two steps of Python code, such as after a read and
before its bytes are stored. So each transfer is a chain of built-in iterators, which moves the
bytes and updates the buffer in one step.
"""

from __future__ import annotations

import json
import numbers
import select
import threading
from functools import partial
from itertools import repeat
from typing import IO, Any, NamedTuple

from calc._records import Rows
from calc._table import Table
from calc._values import Value, from_json

_PIPE_BYTES = 1 << 16
#: No wait is longer, for a signal does not end one once a library such as Polars has set a handler.
WAKE_SECONDS = 0.2

_to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode


class Message(NamedTuple):
    """A line of JSON from the child, and the blobs that followed it."""

    fields: dict[str, Any]
    blobs: list[bytearray]

    @property
    def result(self) -> Any:
        """The JSON of a call's result."""
        return self.fields.get("result")

    def table(self, value: dict[str, Any]) -> Table:
        """Return the table that some of the message's JSON stands for."""
        return Table.decode(value["table"], self.blobs[value["table"]["blob"]])

    def value(self, value: Any) -> Value | Rows:
        """Return the cell or the rows that some of the message's JSON stands for."""
        if isinstance(value, dict) and "table" in value:
            return Rows(self.table(value).to_rows())
        return from_json(value)


def encode(fields: dict[str, Any]) -> bytes:
    """Return a request, in which each Table and bytes has become a blob."""
    try:
        return f"{_to_json(fields)}\n".encode()
    except TypeError:  # which few requests have cause for
        return _encode_with_blobs(fields)


def _encode_with_blobs(fields: dict[str, Any]) -> bytes:
    pieces: list[bytes | memoryview] = []
    sizes: list[int] = []

    def attach(item: object) -> Any:
        ref: Any
        if isinstance(item, Table):
            ref, blob = item.encode(len(sizes))
        elif isinstance(item, bytes):
            ref, blob = len(sizes), [item]
        elif isinstance(item, numbers.Integral):  # NumPy's
            return int(item)
        else:
            raise TypeError(f"{item!r} is not of a type that this argument takes")
        pieces.extend(blob)
        sizes.append(sum(map(len, blob)))
        return ref

    # The sizes come last, and so are complete by the time that they are encoded.
    line = json.dumps(
        {**fields, "blobs": sizes}, ensure_ascii=False, allow_nan=False, default=attach
    )
    return b"".join([line.encode(), b"\n", *pieces])


class Stream:
    """Unbuffered pipes to and from a child. Any thread may send, but only one at a time receive."""

    def __init__(self, to_child: IO[bytes], from_child: IO[bytes]) -> None:
        self._sending = threading.Lock()
        self._unsent = unsent = bytearray()
        self._unread = unread = bytearray()
        self._writes = map(unsent.__delitem__, map(slice, map(to_child.write, repeat(unsent))))
        self._reads = map(unread.extend, iter(partial(from_child.read, _PIPE_BYTES), b""))
        self._readable = select.poll() if hasattr(select, "poll") else None  # Windows has none
        if self._readable:
            self._readable.register(from_child, select.POLLIN)

    def send(self, message: bytes) -> None:
        """Write a message, after whatever an interrupted one has left."""
        with self._sending:
            self._unsent += message
            while self._unsent:
                next(self._writes)

    def peek(self) -> tuple[Message, int]:
        """Wait for the next message, and return it with its size. It stays until `drop`."""
        unread, searched = self._unread, 0
        while not (size := unread.find(b"\n", searched) + 1):
            searched = len(unread)
            self._read()
        message = Message(_from_json(unread[:size].decode())[0], [])
        for length in message.fields.get("blobs", ()):
            while len(unread) < size + length:
                self._read()
            message.blobs.append(unread[size : size + length])
            size += length
        return message, size

    def drop(self, size: int) -> None:
        """Move on from the message that `peek` gave."""
        del self._unread[:size]

    def _read(self) -> None:
        while self._readable and not self._readable.poll(WAKE_SECONDS * 1000):
            pass
        for _ in self._reads:
            return
        raise BrokenPipeError
