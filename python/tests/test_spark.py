import datetime as dt
import decimal
import os
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import pytest

import calc

pytest.importorskip("pyspark")

import policies
from cluster import Cluster, wait_for

pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("ignore:PySpark does not yet")]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("spark")) as cluster:
        yield cluster


@pytest.fixture
def spark(cluster):
    return cluster.spark


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.xlsx"
    with policies.model() as book:
        book.save(path)
    return path


def rows_of(frame):
    return [tuple(row) for row in frame.collect()]


def assert_same_summary(got, want):
    rounded = "sum", "mean", "std_dev", "std_error"
    for g, w in zip(got.json["outputs"], want.json["outputs"], strict=True):
        for name in w.keys() - {*rounded, "influences", "unexplained"}:
            assert g[name] == w[name], name
        for name in rounded:
            assert g[name] == (w[name] and pytest.approx(w[name], rel=1e-12)), name
        for a, b in zip(g["influences"], w["influences"], strict=True):
            assert a == b | {n: pytest.approx(b[n], rel=1e-9) for n in ("share", "low", "high")}
    assert (got.scenarios, got.seed) == (want.scenarios, want.seed)
    assert got.diagnostics == want.diagnostics


def test_pyspark_is_imported_only_on_use():
    script = "import calc, sys; assert 'pyspark' not in sys.modules; calc.spark.apply"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_child_gets_the_gpu_of_its_task(monkeypatch):
    from calc.spark import _workers

    seen, start = [], subprocess.Popen

    def watched(*args, **options):
        seen.append(os.environ["CUDA_VISIBLE_DEVICES"])
        return start(*args, **options)

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    monkeypatch.setattr(subprocess, "Popen", watched)
    for gpu in "1", "1", "0", None:
        task = mock.Mock()
        task.resources.return_value = {"gpu": mock.Mock(addresses=[gpu])} if gpu else {}
        monkeypatch.setattr(_workers.TaskContext, "get", lambda task=task: task)
        assert _workers.claim_resources() is task.cpus()
        calc.new().close()
    assert seen == ["1", "0", "0,1"]


def test_other_columns_pass_through_and_outputs_have_types(spark):
    import openpyxl

    workbook = openpyxl.Workbook()
    workbook.active.append([1, dt.datetime(2024, 1, 1), "=B1+A1"])
    workbook.active["C1"].number_format = "yyyy-mm-dd"
    day, schema = dt.date(2025, 2, 27), "`p.id` string, tags array<int>, n decimal(4,1), day date"
    given = [("007", [1], decimal.Decimal("2.5"), day), (None, None, decimal.Decimal(-1), day)]
    outputs = {"due": "C1", "twice": "=A1*2", "big": "=A1>2", "word": '=IF(A1>0,"up",A1)'}
    outputs |= {"some": '=IF(A1>0,A1,"")', "as text": "=A1*2"}
    frame = spark.createDataFrame(given, schema)
    got = calc.spark.apply(
        frame, workbook, {"N": "A1", "day": "B1"}, outputs, types={"as text": "string"}
    )
    types = ["timestamp_ntz", "double", "boolean", "string", "double", "string", "string"]
    assert got.dtypes == [*frame.dtypes, *zip([*outputs, "calc_error"], types, strict=True)]
    assert rows_of(got) == [
        (*given[0], dt.datetime(2025, 3, 1, 12), 5, True, "up", 2.5, "5", None),
        (*given[1], dt.datetime(2025, 2, 26), -2, False, "-1", None, "-2", None),
    ]
    assert calc.spark.apply(frame.limit(0), workbook, {"n": "A1"}, "C1").count() == 0


def test_a_timestamp_is_as_the_session_shows_it(spark, book):
    spark.conf.set("spark.sql.session.timeZone", "GMT+9")  # which only Java knows
    try:
        frame = spark.sql("SELECT timestamp'2025-01-01 09:30' AS A1")
        [row] = calc.spark.apply(frame, book, "A1", {"hour": "=HOUR(A1)"}).collect()
        assert row.hour == 9
    finally:
        spark.conf.unset("spark.sql.session.timeZone")


def test_a_bad_row_is_reported_in_its_own_row(spark):
    def checked(x):
        if x == 13:
            raise ValueError("unlucky")
        return x

    given = [(4, "a"), (0, "a"), (7, "a"), (2**60, "a"), (13, "a"), (1, "x" * 40_000), (2, "b")]
    frame = spark.createDataFrame(given, "A1 long, A2 string").coalesce(1)
    with calc.new(functions=[checked]) as book:
        book["A1"], book["A2"] = 1, calc.ErrorValue("#N/A")
        outputs = {"y": '=IF(A1=7,"n/a",8/CHECKED(A1))', "size": "=LEN(A2)"}
        got = calc.spark.apply(frame, book, ["A1", "A2"], outputs, error_column="why").collect()
    assert [row[:2] for row in got] == given
    failed = (None, None)
    assert [row[2:4] for row in got] == [(2, 1), (None, 1), (None, 1), *[failed] * 3, (4, 1)]
    why = [row.why for row in got]
    assert why[:3] == [None, "y is #DIV/0!", "y is 'n/a', which is no double (see types)"]
    assert why[3].startswith("column 'A1': a cell would round")
    assert "unlucky" in why[4]
    assert why[5].startswith("input A2: ")
    assert why[6] is None


def test_doubts_about_rows_reach_the_driver(spark, book, model_path, caplog):
    frame = spark.createDataFrame([("7",), ("n/a",)], "term string")
    calc.spark.apply(frame, model_path, "term", "PVNet").collect()
    wait_for(lambda: "Sheet1!A3" in caplog.text, "the log", seconds=10)
    strict = calc.spark.apply(frame, model_path, "term", "PVNet", strict=True).collect()
    assert "n/a" in strict[1].calc_error


def test_mistakes_are_found_before_the_job(spark, book, model_path):
    frame = spark.sql("SELECT 1 AS age, array(1) AS term, 'x' AS band, 0.5 AS half")
    apply, sweep = calc.spark.apply, partial(calc.spark.sweep, model_path, "PVNet", n=5)
    for error, message, call in [
        (calc.NotFoundError, "PVNett", lambda: apply(frame, model_path, "age", "PVNett")),
        (ValueError, "column 'sex'", lambda: apply(frame, model_path, "sex", "PVNet")),
        (TypeError, "not array<int>", lambda: apply(frame, model_path, "term", "PVNet")),
        (ValueError, "two columns 'Band'", lambda: apply(frame, model_path, "age", "Band")),
        (ValueError, "numbers the rows", lambda: apply(frame, model_path, "age", "=RAND()")),
        (TypeError, "whole", lambda: apply(frame, model_path, "age", "=RAND()", numbers="half")),
        (ValueError, "one of", lambda: apply(frame, model_path, "age", "A8", types={"A8": "int"})),
        (TypeError, "is opened", lambda: apply(frame, book, {"age": "A1"}, "A2", strict=True)),
        (calc.Error, "model.xlsx", lambda: sweep(save_scenarios={1: model_path})),
        (calc.Error, "from 0 to 100", lambda: sweep(percentiles=101)),
        (FileNotFoundError, "none", lambda: sweep(report=model_path.parent / "none" / "a.html")),
        (TypeError, "only draws", lambda: sweep(grid={"age": [1]})),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_random_numbers_go_by_the_rows_numbers(spark, book):
    frame = spark.range(50).selectExpr("IF(id = 9, NULL, id * 7) AS id", "1 AS A1")
    numbers = [7 * i for i in range(50) if i != 9]
    want = book.compile("A1", "=A1+RAND()", seed=4).batch([1] * 49, numbers=numbers)
    for given in frame.coalesce(1), frame.repartition(5):
        got = calc.spark.apply(given, book, "A1", {"y": "=A1+RAND()"}, numbers="id", seed=4)
        unnumbered, *rest = got.orderBy("id").collect()
        assert [[row.y] for row in rest] == want
        assert "its number" in unnumbered.calc_error


def test_a_worker_compiles_once(spark):
    functions = {"TOKEN": lambda: f"{os.getpid()} {uuid.uuid4()}"}
    with calc.new(functions=functions) as book:
        book.set_formula("B1", "=TOKEN()")
        frame = spark.range(10, numPartitions=10)
        got = calc.spark.apply(frame, book, {"id": "A1"}, {"token": "B1", "same": "=A1"}).collect()
    tokens = {row.token for row in got}
    assert len(tokens) == len({token.split()[0] for token in tokens}) < len(got)


def test_a_sweep_and_its_rows_are_those_of_one_machine(spark, model_path, tmp_path):
    draws = {**policies.DRAWS, "sex": "discrete(F:50,M:49,X:1)"}
    options = {"draws": draws, "n": 3000, "seed": 3, "sampling": "lhs"}
    options["correlations"] = {("age", "rate"): 0.3}
    outputs = ["PVNet", "Band"]
    with calc.open(model_path) as book:
        want = book.sweep(outputs, rows=True, tails=5, **options)
    files = {"report": tmp_path / "report.html", "save_scenarios": {7: tmp_path / "7.xlsx"}}
    got = calc.spark.sweep(model_path, outputs, tails=5, partitions=17, **files, **options)
    assert_same_summary(got, want)
    assert got["PVNet"].error_kinds[0].origins[0].cell == "Sheet1!A7"
    assert "Sweep of model.xlsx" in files["report"].read_text()
    with calc.open(tmp_path / "7.xlsx") as book:
        assert book["PVNet"] == want.rows[6]["PVNet"]

    rows = calc.spark.scenarios(model_path, outputs, partitions=3, **options)
    assert rows.columns == ["scenario", *draws, *outputs, "calc_error"]
    failed = None, None, "PVNet is #N/A; Band is #N/A"
    assert rows_of(rows) == [
        (n, r.age, r.sex, r.rate, *(failed if r.sex == "X" else (r.PVNet, r.Band, None)))
        for n, r in enumerate(want.rows, 1)
    ]


def test_the_rows_of_a_sweep_come_with_the_workbooks_doubts(spark, book):
    book.set_formula("B1", "=RiskNormal(0,1)")
    with pytest.warns(calc.DiagnosticWarning, match="no output depends on A1"):
        frame = calc.spark.scenarios(book, "=B1>0", draws={"A1": "uniform(0,1)"}, n=1)
    assert [kind for _, kind in frame.dtypes] == ["bigint", "double", "double", "boolean", "string"]


def test_a_name_that_is_not_utf8_fails_alone(spark, quote_path, tmp_path):
    for name in "ok.xlsx", "caf\udce9.xlsx":
        (tmp_path / name).write_bytes(quote_path.read_bytes())
    bad, good = calc.spark.recalc(tmp_path, None).collect()
    assert "not UTF-8" in bad.calc_error
    assert good.calc_error is None


def test_a_folder_is_recalculated(spark, tmp_path):
    import openpyxl

    source, out = tmp_path / "in", tmp_path / "out"
    (source / "sub").mkdir(parents=True)
    for name, formula in {"a.xlsx": "=6*7", "sub/b.XLSX": "=1/0"}.items():
        workbook = openpyxl.Workbook()
        workbook.active["A1"] = formula
        workbook.save(source / name)
    out.mkdir()
    for path in source / "bad.xlsx", source / "~$a.xlsx", source / "notes.txt", out / "bad.xlsx":
        path.write_text("no workbook")

    a, bad, b = calc.spark.recalc(source, out, pattern="**/*").collect()
    assert a == (str(source / "a.xlsx"), str(out / "a.xlsx"), 1, 0, [], [], None)
    assert (b.errors, b.error_roots) == (1, [("Sheet!A1", "=1/0", "#DIV/0!")])
    assert bad.saved_as is None
    assert "bad.xlsx" in bad.calc_error
    assert (out / "bad.xlsx").read_text() == "no workbook"
    assert sorted(p.name for p in out.rglob("*")) == ["a.xlsx", "b.XLSX", "bad.xlsx", "sub"]

    assert calc.spark.recalc(source, source).count() == 2
    for folder in out, source:
        assert openpyxl.load_workbook(folder / "a.xlsx", data_only=True).active["A1"].value == 42
    (source / "sub" / "a.xlsx").write_text("another")
    with pytest.raises(ValueError, match="would be saved over"):
        calc.spark.recalc(source, source / "sub", pattern="**/*")
    with pytest.raises(FileNotFoundError):
        calc.spark.recalc(tmp_path / "none", out)


def despite_a_death(cluster, job):
    """Return the result of a job, in the midst of which one of the two workers is killed."""
    cluster.fill()
    status = cluster.spark.sparkContext.statusTracker()

    def midway():
        stages = map(status.getStageInfo, status.getActiveStageIds())
        return [s for s in stages if s and 3 <= s.numCompletedTasks < s.numTasks - 3]

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job)
        stages = wait_for(lambda: midway() or running.done(), "the job's first tasks")
        assert not running.done(), running.result()
        cluster.kill_a_worker()
        result = running.result()
    stage = status.getStageInfo(stages[0].stageId)
    assert stage.numFailedTasks or stage.currentAttemptId, "no work was lost"
    return result


def test_a_portfolio_is_that_of_one_machine_even_if_a_worker_dies(cluster, model_path):
    frame, outputs = policies.policies(cluster.spark, 200_000, 24), ["PVNet", "Band"]
    with calc.open(model_path) as book:
        want = book.compile(policies.INPUTS, outputs).batch(frame.toArrow(), errors="ignore")
    valued = calc.spark.apply(frame, model_path, inputs=policies.INPUTS, outputs=outputs)
    for got in valued.toArrow(), despite_a_death(cluster, valued.toArrow):
        assert got["id"].to_pylist() == list(range(200_000))
        assert got.select(outputs).to_pydict() == want.to_pydict()
        assert len(got["calc_error"].drop_null()) == got["PVNet"].null_count == 21


def test_a_million_draws_are_those_of_one_machine_even_if_a_worker_dies(cluster, model_path):
    options = {"draws": policies.DRAWS, "n": 1_000_000, "seed": 18, "percentiles": 99.5, "tails": 1}
    outputs = ["PVNet", "=PVNet<0"]
    with calc.open(model_path) as book:
        want = book.sweep(outputs, **options)
    assert want["PVNet"].percentiles[99.5].within > 0

    def sweep(partitions=None):
        spark = cluster.spark
        return calc.spark.sweep(model_path, outputs, spark=spark, partitions=partitions, **options)

    assert_same_summary(despite_a_death(cluster, lambda: sweep(32)), want)
    assert_same_summary(sweep(), want)
