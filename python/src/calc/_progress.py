"""The progress bar of a long sweep."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Iterator

from calc._process import Progress

_PATIENCE = 0.5  # seconds, so that a quick sweep shows nothing
_WIDTH = 30


@contextlib.contextmanager
def watching(progress: Progress | bool | None) -> Iterator[Progress | None]:
    """Give the caller's callback, or else a bar if it is wanted or someone seems to be there."""
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if not isinstance(progress, bool):
        yield progress
        return
    start, line = time.monotonic(), ""

    def show(done: int, total: int) -> None:
        nonlocal line
        if time.monotonic() - start >= _PATIENCE:
            bar = (
                f"{done / total:4.0%} |{'#' * (_WIDTH * done // total):{_WIDTH}}| " if total else ""
            )
            line = f"{bar}{done:,} scenarios"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show if progress else None
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
