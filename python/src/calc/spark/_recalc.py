"""A folder of workbooks, one to a task."""

from __future__ import annotations

import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyspark.sql import DataFrame, SparkSession

import calc
from calc._options import Options, StrPath, absolute, settings_of
from calc.spark._columns import ERROR_COLUMN
from calc.spark._workers import claim_resources

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SCHEMA = f"""
    path string, saved_as string, formulas long, errors long,
    error_roots array<struct<cell: string, formula: string, error: string>>,
    diagnostics array<struct<code: string, cell: string, message: string>>,
    {ERROR_COLUMN} string
"""


def recalc(
    source: StrPath,
    destination: StrPath | None,
    *,
    pattern: str = "*",
    spark: SparkSession | None = None,
    partitions: int | None = None,
    **options: Unpack[Options],
) -> DataFrame:
    """Recalculate and save the workbooks of a folder now, and return a row for each.

    The columns are ``path``, ``saved_as``, the report's ``formulas``, ``errors``, ``error_roots``
    and ``diagnostics``, and ``calc_error``. That says why a workbook failed, in which case any file
    at its destination stays as it was.

    Args:
        source: A folder that every worker has at the same path.
        destination: Another such folder, or the same one, or None to save nothing.
        pattern: Which workbooks to take, as for `pathlib.Path.glob`: "**/*" includes subfolders.
        spark: The session, if not the active one.
        partitions: How many tasks to make: eight for each of the cluster's cores.
        **options: Those of `calc.open`, for every workbook.
    """
    if urls := [str(folder) for folder in (source, destination) if "://" in str(folder)]:
        raise ValueError(f"{urls[0]} is a URL; give a folder that every worker has mounted")
    spark = spark or SparkSession.active()
    settings = settings_of(options)
    # A worker has another working directory.
    paths = {name: settings.args[name] for name in settings.args.keys() & _PATH_OPTIONS}
    jobs = _jobs(Path(absolute(source)), pattern, destination)
    count = min(len(jobs), partitions or 8 * spark.sparkContext.defaultParallelism)
    work = partial(_recalc_one, options={**options, **paths})
    return spark.createDataFrame(
        spark.sparkContext.parallelize(jobs, count).map(work).collect(), _SCHEMA
    )


_PATH_OPTIONS = {"db", "links", "link_dir"}


def _is_workbook(path: Path) -> bool:
    """Old formats count, so that each is told of. Excel's lock files and hidden ones do not."""
    is_named_so = path.suffix.lower().startswith((".xl", ".ods")) and not path.name.startswith(
        ("~$", ".")
    )
    return is_named_so and not path.is_dir()


def _jobs(source: Path, pattern: str, destination: StrPath | None) -> list[tuple[str, str | None]]:
    """Return each workbook's path and where to save it, in a folder that now exists."""
    if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
        raise ValueError(f"the pattern {pattern!r} must stay within {source}")
    found = sorted(filter(_is_workbook, source.glob(pattern)))
    if not found:
        raise FileNotFoundError(f"{source} is no folder with workbooks that match {pattern!r}")
    if destination is None:
        return [(str(path), None) for path in found]
    targets = {path: Path(absolute(destination), path.relative_to(source)) for path in found}
    read = {path.resolve() for path in found}
    for path, target in targets.items():
        if target.resolve() in read and target.resolve() != path.resolve():
            raise ValueError(f"{path} would be saved over {target}, which is to be read too")
    # The workers make none, so that one without the shared folder cannot save to its own disk.
    for folder in {target.parent for target in targets.values()}:
        folder.mkdir(parents=True, exist_ok=True)
    return [(str(path), str(target)) for path, target in targets.items()]


def _recalc_one(job: tuple[str, str | None], options: Any) -> tuple[Any, ...]:
    path, target = job
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", calc.DiagnosticWarning)  # the row has them
            report = calc.recalc(path, target, **{"threads": claim_resources(), **options})
    except UnicodeEncodeError:
        shown = path.encode(errors="backslashreplace").decode()
        return shown, None, None, None, None, None, "its path is not UTF-8; rename it"
    except calc.Error as error:
        return path, None, None, None, None, None, str(error)
    roots = [(root.cell, root.formula, root.error) for root in report.error_roots]
    doubts = [(d.code, d.cell, d.message) for d in report.diagnostics]
    return path, target, report.formulas, report.errors, roots, doubts, None
