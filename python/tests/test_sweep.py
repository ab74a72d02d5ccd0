import datetime as dt
import io
import pickle
import signal
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import calc
from calc import _progress, _sweep

ROOT = Path(__file__).parents[2]
POLICIES = {"id": ["007", "008", "009"], "Price": [1, 2, 3], "team": ["a", "b", "a"]}


@pytest.fixture
def shop():
    with calc.new(device="cpu") as book:
        book["A1:A2"] = [2, 10]
        book.set_formula("A3", "=A1*A2")
        for name, cell in ("Price", "$A$1"), ("Units", "$A$2"), ("Sales", "$A$3"):
            book.define(name, f"Sheet1!{cell}")
        yield book


def workbook(name):
    """Return one of the project's test workbooks, which are kept as text."""
    parts = (ROOT / "testdata" / "workbooks" / f"{name}.txtar").read_text().split("\n-- ")[1:]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for part in parts:
            archive.writestr(*part.split(" --\n", 1))
    return file.getvalue()


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"seed": 7, "percentiles": [0.5], "tails": 5}, "--seed 7 --percentiles 0.5 --tail 5"),
        ({"seed": 0, "sampling": "sobol"}, "--seed 0 --sampling sobol"),
        (
            {"seed": 3, "correlations": {("Price", "Sunshine"): -0.6}},
            "--seed 3 --correlate Price,Sunshine=-0.6",
        ),
        (
            {"seed": 3, "grid": {"Region": ["North", "South"], "Gearing": "50%:70%:10%"}},
            "--seed 3 --grid Region=North,South --grid Gearing=50%:70%:10%",
        ),
    ],
)
def test_it_gives_what_the_command_does(command, solar_path, options, flags):
    draws = {"Price": "normal(58,9)", "Sunshine": "pert(0.9,1,1.05)"}
    outputs = ["EquityValue", "=EquityValue<RAND()*5e6"]
    with calc.open(solar_path, device="cpu") as book:
        book.recalc()  # which must make no difference
        got = book.sweep(outputs, draws=draws, n=300, **options).json
    drawn = [f"--draw={name}={text}" for name, text in draws.items()]
    want = command(
        "sweep", solar_path, "--device=cpu", *drawn, "-n", 300, *flags.split(), "--get", *outputs
    )
    varying = {"seconds": None, "seed": got["seed"] or want["seed"]}
    assert got | varying == want | varying


def test_a_result_is_typed_and_its_seed_repeats_it(shop):
    options = {"draws": {"Price": "uniform(0,1)"}, "n": 1e5, "percentiles": 99.5, "tails": [5]}
    result = shop.sweep(["Sales", "=Sales>8"], **options)
    sales = result["sales"]
    assert (result.scenarios, sales.numbers, list(result)) == (1e5, 1e5, ["Sales", "=Sales>8"])
    assert sales.mean == pytest.approx(5, abs=6 * sales.std_error)
    assert sales.percentiles[99.5] == pytest.approx(9.95, abs=0.05)
    assert 0 < sales.percentiles[50].within < 0.05
    assert sales.tails[5] == pytest.approx(0.25, abs=0.02)
    assert sales.influences[0].input == "Price"
    assert result["=Sales>8"].probability == pytest.approx(0.2, abs=0.01)
    assert result["=Sales>8"].mean is None
    assert shop.sweep(["Sales", "=Sales>8"], **options, seed=result.seed) == result
    with pytest.raises(KeyError, match="Sales"):
        result["Sale"]
    with pytest.raises(calc.Error, match="rows=True"):
        result.frame()


def test_rows_are_frames_or_records_and_can_be_pickled(shop):
    result = shop.sweep("Sales", grid={"Price": range(1, 3), "Units": "5,7"}, rows=True)
    want = {"Price": [1, 1, 2, 2], "Units": [5, 7, 5, 7], "Sales": [5, 7, 10, 14]}
    assert result.frame().to_dict("list") == want
    assert pickle.loads(pickle.dumps(result)).frame("polars").to_dict(as_series=False) == want
    assert result.rows[3] == {"Price": 2, "Units": 7, "Sales": 14}
    assert shop["Sales"] == 20


def test_dates_go_in_and_come_out(shop):
    shop["B1"] = day = dt.datetime(2026, 3, 31)
    result = shop.sweep("=MONTH(B1)", grid={"B1": [day, dt.date(2026, 4, 1)]}, rows=True)
    assert result.rows[0] == {"B1": day, "=MONTH(B1)": 3}
    assert result["=MONTH(B1)"].max == 4


@pytest.mark.parametrize(
    "scenarios",
    [
        POLICIES,
        pd.DataFrame(POLICIES).set_index("id"),
        pl.DataFrame(POLICIES),
        b"id,Price,team\n007,1,a\n008,2,b\n009,3,a\n",
    ],
)
def test_a_portfolio_has_totals(shop, scenarios):
    result = shop.sweep("Sales", scenarios=scenarios, keep="id", group_by="team", rows=True)
    assert result.rows[0] == {"id": "007", "team": "a", "Price": 1, "Sales": 10}
    assert result.totals == [{"team": "a", "Sales": 40}, {"team": "b", "Sales": 20}]
    assert list(result.totals_frame().Sales) == [40, 20]


def test_a_missing_value_clears_its_cell_or_leaves_it(shop):
    options = {"scenarios": {"Price": [1, None]}, "totals": True}
    with pytest.warns(calc.DiagnosticWarning, match="clears its cell"):
        assert shop.sweep("Sales", **options).totals == [{"Sales": 10}]
    assert shop.sweep("Sales", **options, if_empty="base").totals == [{"Sales": 30}]


def test_each_point_gets_the_same_draws(shop):
    result = shop.sweep("Sales", grid={"Units": [1, 2]}, draws={"Price": "normal(9,1)"}, n=50)
    one, two = result.points
    assert (one.inputs, result.scenarios) == ({"Units": 1}, 100)
    assert two["Sales"].mean == 2 * one["Sales"].mean


def test_scenarios_come_from_a_query_and_go_into_a_table(shop, tmp_path):
    with closing(sqlite3.connect(db := tmp_path / "shop.db")) as connection:
        connection.executescript("CREATE TABLE t (Price); INSERT INTO t VALUES (1), (2), (3)")
        options = {"query": "SELECT * FROM t WHERE Price > ?", "params": [1]}
        with calc.open(shop.to_bytes(), db=db) as book:
            assert book.sweep("Sales", **options)["Sales"].sum == 50
            with pytest.raises(calc.Error, match="would be overwritten"):
                book.sweep("Sales", **options, rows=db)
        for choice in "fail", "append":
            shop.sweep("Sales", grid={"Price": [4]}, into=(db, "out"), if_exists=choice)
        assert connection.execute("SELECT * FROM out").fetchall() == [(4, 40), (4, 40)]


def test_files_are_written_where_python_is(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("Price\n1,5\n2\n")
    shop.sweep(
        "Sales",
        scenarios="in.csv",
        csv_format={"separator": ";", "decimal": ","},
        rows="rows.csv",
        totals="totals.xlsx",
        report="report.html",
        save_scenarios={1: "first.xlsx"},
    )
    assert Path("rows.csv").read_text().split() == ["Price,Sales", "1.5,15", "2,20"]
    assert calc.open("totals.xlsx")["A1:A2"] == [["Sales"], [35]]
    assert calc.open("first.xlsx")["Sales"] == 15
    assert "2 scenarios" in Path("report.html").read_text()


def test_nothing_that_is_read_is_overwritten(shop, tmp_path):
    shop.save(model := tmp_path / "model.xlsx")
    (cases := tmp_path / "cases.csv").write_text("Price\n1\n")
    (data := tmp_path / "data.csv").write_text("x\n1\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with calc.open(model) as book:
        book.bind_csv("Z1", data)
        for output in {"rows": model}, {"totals": cases}, {"save_scenarios": {1: model}}:
            with pytest.raises(calc.Error, match="would be overwritten"):
                book.sweep("Sales", scenarios=cases, **output)
        with pytest.raises(calc.Error, match="would be overwritten"):
            book.clone().sweep("Sales", scenarios=cases, rows=data)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("strict", [False, True])
def test_risk_functions_draw_as_on_the_command_line(command, tmp_path, strict):
    (path := tmp_path / "risk.xlsx").write_bytes(workbook("risk"))
    result = calc.open(path, seed=5, device="cpu", strict=strict).sweep(n=200)
    assert (
        result.json["outputs"]
        == command("sweep", path, "--device=cpu", "-n", 200, "--seed", 5)["outputs"]
    )
    assert result["NPV"].std_dev > 100


def test_the_scenario_manager():
    result = calc.open(workbook("cases")).sweep("Sales", scenario_manager=True, rows=True)
    assert [(row.Scenario, row.Sales) for row in result.rows[1:]] == [
        ("Cheap & slow", 2),
        ("007", 17.5),
    ]


def test_doubts_are_warnings_at_the_callers_line(shop):
    with pytest.warns(calc.DiagnosticWarning, match="no output depends on Z9") as caught:
        result = shop.sweep("Sales", grid={"Z9": [1, 2]})
    assert [(w.message.code, w.filename) for w in caught] == [("unused_input", __file__)]
    assert result.diagnostics[0].cell == "Sheet1!Z9"
    with pytest.warns(calc.DiagnosticWarning, match="Units is kept"):
        shop.sweep("Sales", scenarios={"Price": [1], "Units": [2]}, keep="Units")


def test_error_values_are_counted_and_traced(shop):
    shop.set_formula("B1", "=1/Price")
    result = shop.sweep("B1", grid={"Price": [0, 1]}, rows=True)
    [kind] = result["B1"].error_kinds
    assert (kind.error, kind.count, kind.origins[0].cell) == ("#DIV/0!", 1, "Sheet1!B1")
    with pytest.raises(calc.CellError):
        result.frame(errors="raise")


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({}, calc.Error, "say where the scenarios come from: scenarios, query, grid"),
        ({"draw": {}}, TypeError, "no option 'draw'"),
        ({"n": 0}, calc.Error, "must be from 1"),
        ({"n": 1.5}, ValueError, "whole"),
        ({"draws": {"Price": "normal(1)"}}, calc.Error, r"^draws Price=normal\(1\): write"),
        ({"draws": {"Price": [1, 2]}}, TypeError, "spell the distribution"),
        ({"draws": {"Prise": "normal(1,1)"}}, calc.NotFoundError, "did you mean Price"),
        ({"grid": {"Price": "1:0:1"}}, calc.Error, "^Price: steps of 1 never"),
        ({"grid": {"Price": []}}, ValueError, "needs a value"),
        ({"grid": {"Price": [1]}, "sampling": "lhs"}, calc.Error, "need draws or n"),
        ({"grid": {"Price": [1]}, "scenarios": POLICIES}, calc.Error, "only one of"),
        ({"scenarios": POLICIES}, calc.Error, 'pass it through with keep "id"'),
        ({"scenarios": [[1]]}, ValueError, "columns with names"),
        ({"scenarios": "absent.csv"}, FileNotFoundError, "absent.csv"),
        ({"n": 5, "rows": "rows.parquet"}, calc.Error, "not .parquet"),
        ({"n": 5, "into": "a.db:t"}, TypeError, "a file and the name of a table"),
        ({"n": 10**12, "rows": True}, calc.LimitError, "too many to return"),
    ],
)
def test_a_mistake_is_told_in_pythons_words(shop, options, kind, message):
    with pytest.raises(kind, match=message):
        shop.sweep("Sales", **options)


def test_results_show_as_tables_in_which_text_stays_text(shop):
    result = shop.sweep(["Sales", '=Sales&"<b>"'], grid={"Price": [1, 3]}, seed=4)
    assert repr(result).splitlines() == [
        "2 scenarios on cpu, with seed 4",
        "output        mean  std dev  min  5%  50%  95%  max  text or blank",
        "Sales           20  14.1421   10  11   20   29   30",
        '=Sales&"<b>"' + " " * 53 + "2",
    ]
    assert repr(shop.sweep("Sales", n=2000, counts_only=True)).endswith("numbers\nSales     2,000")
    assert "<td>14.1421</td>" in result["Sales"]._repr_html_()
    for shown in result, result['=Sales&"<b>"']:
        assert "&lt;b&gt;" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()


def test_progress_goes_to_a_callback_or_a_bar(shop, capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_PATIENCE", 0)
    seen = []
    shop.sweep("Sales", n=10**5, progress=lambda *at: seen.append((*at, shop["Sales"])))
    assert seen == sorted(seen)
    assert seen[-1] == (10**5, 10**5, 20)
    shop.sweep("Sales", n=10)
    assert capsys.readouterr().err == ""
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    shop.sweep("Sales", n=10)
    assert f"\r100% |{'#' * 30}| 10 scenarios\r  " in capsys.readouterr().err


def test_ctrl_c_cancels_and_leaves_the_book_and_the_files(shop, tmp_path):
    (out := tmp_path / "rows.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        shop.sweep(
            "Sales",
            draws={"Price": "normal(0,1)"},
            n=10**12,
            rows=out,
            progress=lambda *_: signal.raise_signal(signal.SIGINT),
        )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    assert shop.sweep("Sales", grid={"Price": [3]})["Sales"].mean == 30


def test_a_compiled_sweep_repeats_even_when_pickled(shop):
    args = _sweep.compile_args("=Sales+RAND()", {"draws": {"Price": "normal(0,1)"}, "n": 99})
    compiled = _sweep.CompiledSweep(shop, args)
    shop.close()
    copy = pickle.loads(pickle.dumps(compiled))
    first, *others = (_sweep.result_of(c._call("sweep")) for c in (compiled, compiled, copy))
    assert others == [first, first]


def test_kept_columns_are_spelt_in_full(quote):
    ids, days = [1234567890123451, 1234567890123452], [dt.date(2024, 1, 1)] * 2
    rows = {"id": ids, "day": days, "TaxRate": [0, 0]}
    result = quote.sweep("Total", scenarios=rows, keep="day", group_by="id", rows=True)
    assert [total["id"] for total in result.totals] == [str(number) for number in ids]
    assert list(result.frame()["day"]) == ["2024-01-01"] * 2


def test_a_file_is_never_replaced_in_place_of_appending(quote, tmp_path):
    with pytest.raises(TypeError, match="if_exists is for into"):
        quote.sweep("Total", grid={"TaxRate": [0]}, rows=tmp_path / "a.csv", if_exists="append")
