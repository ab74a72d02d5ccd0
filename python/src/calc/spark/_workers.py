"""Getting something that is compiled to Spark's workers, and their warnings back."""

from __future__ import annotations

import contextlib
import logging
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeAlias, TypeVar, cast

from pyspark import AccumulatorParam, TaskContext, cloudpickle
from pyspark.sql import SparkSession

import calc
from calc import _process
from calc._errors import Diagnostic, DiagnosticWarning
from calc._open import Source
from calc._options import Options
from calc._remote import Remote

_R = TypeVar("_R", bound=Remote)

Workbook: TypeAlias = "Source | calc.Book"

_GPU_VARIABLE = "CUDA_VISIBLE_DEVICES"
_MOST_LOGGED = 10  # of each code


@contextlib.contextmanager
def opened(workbook: Workbook, options: Mapping[str, Any]) -> Iterator[calc.Book]:
    """Give the workbook on the driver, which may lack the workers' device."""
    own = {name: x for name, x in options.items() if name not in {"device", "threads"}}
    if not isinstance(workbook, calc.Book):
        with calc.open(workbook, **cast(Options, {**own, "device": "cpu"})) as book:
            yield book
    elif late := own.keys() - {"seed", "now"}:
        raise TypeError(f"give the option {min(late)!r} when the book is opened")
    else:
        yield workbook


class Shipment(Generic[_R]):
    """A model or a sweep for the tasks of a job.

    It is broadcast as its saved workbook. A Python worker keeps a broadcast's value from one task
    to the next, and so compiles it once.
    """

    def __init__(self, spark: SparkSession, compiled: _R, options: Mapping[str, Any]) -> None:
        self._broadcast = spark.sparkContext.broadcast(_Packed(compiled))
        self._log = spark.sparkContext.accumulator({}, _Log())
        self._device = None if options.get("device") is None else str(options["device"])
        self._threads: int | None = options.get("threads")

    @contextlib.contextmanager
    def use(self) -> Iterator[_R]:
        """Give it within a task, and send the warnings that it gives to the driver."""
        cores = claim_resources()
        compiled = self.unpack(device=self._device, threads=self._threads or cores)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DiagnosticWarning)
            yield compiled
        found = (w.message for w in caught if isinstance(w.message, DiagnosticWarning))
        self._log.add({_gist(w): Diagnostic(w.code, w.cell, w.message) for w in found})

    def unpack(self, **args: str | int | None) -> _R:
        """Return this process's copy, which is opened with some other arguments on first use."""
        compiled: _R = self._broadcast.value.copy()
        compiled._settings.args.update(args)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DiagnosticWarning)  # the driver has given these
            compiled._attach()
        return compiled


class _Packed:
    """A broadcast uses plain pickling, which cannot carry a notebook's worksheet functions."""

    def __init__(self, compiled: Remote) -> None:
        self._pickled: bytes = cloudpickle.dumps(compiled)  # type: ignore[no-untyped-call]
        self._copy: Any = None

    def copy(self) -> Any:
        if self._copy is None:
            self._copy = cloudpickle.loads(self._pickled)
        return self._copy


def _gist(warning: DiagnosticWarning) -> tuple[str, ...]:
    """Return what is left of a diagnostic without the counts, which are those of one batch."""
    return warning.code, warning.cell, re.sub(r"\b\d+ of the\b", "", warning.message)


_Diagnostics: TypeAlias = dict[tuple[str, ...], Diagnostic]


class _Log(AccumulatorParam[_Diagnostics]):
    """Logs the first of each diagnostic on the driver. No call of the user's is there to warn."""

    def zero(self, value: _Diagnostics) -> _Diagnostics:
        return {}

    def addInPlace(self, value1: _Diagnostics, value2: _Diagnostics) -> _Diagnostics:  # noqa: N802
        for gist, diagnostic in value2.items():
            alike = sum(known.code == diagnostic.code for known in value1.values())
            if gist not in value1 and alike < _MOST_LOGGED:
                value1[gist] = diagnostic
                if TaskContext.get() is None:
                    logging.getLogger("calc.spark").warning("in a batch of rows: %s", diagnostic)
        return value1


_gpus: list[str] = []  # those that this process's child was started for


def claim_resources() -> int:
    """Keep the child to the GPUs that Spark gave this task, if any, and return the task's cores."""
    global _gpus
    task = TaskContext.get()
    assert task
    gpus = task.resources().get("gpu")
    _gpus, earlier = list(gpus.addresses) if gpus else [], _gpus
    if _gpus != earlier and _process._current:
        _process._current.stop()  # what it held is compiled again when it is next used
    if _gpus:
        _start_child_on(_gpus)
    return task.cpus()


def _start_child_on(gpus: list[str]) -> None:
    visible = os.environ.get(_GPU_VARIABLE)
    os.environ[_GPU_VARIABLE] = ",".join(gpus)
    try:
        _process.current()
    finally:  # other jobs use this Python worker too
        del os.environ[_GPU_VARIABLE]
        os.environ.update({} if visible is None else {_GPU_VARIABLE: visible})
