import datetime as dt
import io
import pickle
import sqlite3
from decimal import Decimal

import openpyxl
import PIL.Image
import pytest

import calc
from calc import ErrorValue


def test_set_and_get(quote):
    quote["TaxRate"] = 0.08
    assert quote["Total"] == 5318.780000000001
    assert quote["Quote!A1:B2"] == [["Customer", "Acme"], ["TaxRate", 0.08]]


@pytest.mark.parametrize(
    ("given", "held"),
    [
        (3, 3.0),
        (0.1 + 0.2, 0.1 + 0.2),
        (1e300, 1e300),
        (Decimal("1.25"), 1.25),
        (True, True),
        (None, None),
        (float("nan"), None),
        (float("inf"), ErrorValue("#NUM!")),
        ("=1+1", "=1+1"),
        ("007", "007"),
        ('naïve 😀\n"\\', 'naïve 😀\n"\\'),
        (dt.date(2024, 2, 29), dt.datetime(2024, 2, 29)),
        (dt.datetime(1950, 1, 2, 3, 4, 5, 250000), dt.datetime(1950, 1, 2, 3, 4, 5, 250000)),
        (dt.datetime(2024, 1, 2, 3, tzinfo=dt.timezone.max), dt.datetime(2024, 1, 2, 3)),
        (dt.time(6), 0.25),
        (dt.timedelta(hours=36), 1.5),
        (ErrorValue("#N/A"), ErrorValue("#N/A")),
    ],
)
def test_a_value_is_the_same_alone_and_in_a_table(book, given, held):
    book["A1"] = given
    book["B1"] = [[given, given]]
    found = [book.get("A1"), *book["A1:C1"][0]]
    assert found == [held] * 4
    assert {type(value) for value in found} == {type(held)}


@pytest.mark.parametrize(
    "contents",
    [2**53 + 1, [2**53 + 1], b"x", object(), {"a": 1}, {1, 2}, [[[1]]], ErrorValue("#WHAT")],
)
def test_what_a_cell_cannot_hold_changes_nothing(book, contents):
    book["A1"] = 7
    with pytest.raises((TypeError, ValueError, calc.Error)):
        book["A1"] = contents
    assert book["A1"] == 7


def test_a_list_runs_along_its_target(book):
    book["A1:C1"] = [1, 2, ErrorValue("#N/A")]
    book["A2"] = (x for x in "ab")
    book["B2"] = [[4, 5], [6]]
    assert book["A1:C3"] == [[1, 2, ErrorValue("#N/A")], ["a", 4, 5], ["b", 6, None]]


def test_a_range_of_one_cell_is_still_rows(sales):
    assert sales["Sales[Units]"] == sales["B2:B2"] == sales.rows("B2") == [[2]]
    assert sales["Sales"] == [["pen", 2, 1.5, 3]]


def test_formulas_and_formats(book):
    book.enter("A1", "2026-03-31")
    book.set_formula("B1:B2", "=A1+1")
    assert book.formula("B2") == "=A2+1"
    assert book.formula("A1") is None
    assert book.formulas("A1:B1") == [[46112, "=A1+1"]]
    assert book.formatted("A1") == "2026-03-31"
    assert book.get("A1", dates=False) == 46112
    assert book.precedents("B1") == ["Sheet1!A1"]
    assert book.dependents("A1") == ["Sheet1!B1"]
    assert book.eval("=SEQUENCE(2)*2") == [[2], [4]]
    assert book.eval("=SUM(x*y)", x=[1, 2], y=range(3, 5)) == 11


def test_an_error_value_never_passes_for_a_result(book):
    book.set_formula("A1", "=1/0")
    with pytest.raises(calc.CellError) as raised:
        book["A1"]
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.cell, error.code, str(error)) == ("A1", "#DIV/0!", "A1 is #DIV/0!")
    with pytest.raises(TypeError):
        bool(book.get("A1"))


def test_failures_have_their_own_exceptions(quote, tmp_path):
    with pytest.raises(KeyError, match="did you mean Total") as missing:
        quote["Totl"]
    assert missing.value.nearest == ["Total"]
    with pytest.raises(calc.FormulaSyntaxError) as syntax:
        quote.set_formula("B9", "=1+")
    assert syntax.value.cell == "Quote!B9"
    with pytest.raises(FileNotFoundError, match=r"absent\.xlsx"):
        calc.open(tmp_path / "absent.xlsx")
    with pytest.raises(calc.BadFileError):
        calc.open(b"no workbook")
    with pytest.raises(calc.BadFileError):
        calc.open(b"")
    with pytest.raises(calc.LimitError):
        calc.new(limits={"array_cells": 10}).eval("=SEQUENCE(11)")
    with pytest.raises(TypeError, match="no option 'sead'"):
        calc.new(sead=1)
    with pytest.raises(calc.Error, match=r"not \.csv"):
        quote.save(tmp_path / "quote.csv")
    quote.close()
    with pytest.raises(calc.ClosedError):
        quote["Total"]


def test_a_diagnostic_is_one_warning_at_the_users_line(book):
    book.set_formula("A1", "=A1+1")
    with pytest.warns(calc.DiagnosticWarning) as caught:
        for _ in range(2):
            book["B1"] = book["B1"]
    [warning] = caught
    assert (warning.message.code, warning.message.cell) == ("cycle", "Sheet1!A1")
    assert warning.filename == __file__
    assert [d.code for d in book.diagnostics("A1")] == ["cycle"]
    assert book.diagnostics("B1") == []


def test_a_formulas_own_doubt_is_a_warning(book):
    with pytest.warns(calc.DiagnosticWarning) as caught:
        book.eval('=DATEVALUE("2/3/2023")')
    assert len(caught) == 1


def test_strict_raises_instead():
    book = calc.new(strict=True)
    book.set_formula("A1", "=A1+1")
    with pytest.raises(calc.StrictError) as raised:
        book["A1"]
    assert raised.value.diagnostics[0].code == "cycle"
    book["A1:A2"] = 1
    book.set_formula("B1", "=SUM(A1:A2)")
    book["A1"] = "5"
    with pytest.raises(calc.StrictError, match="text"):
        book["B1"]


def test_options_reach_the_engine(command):
    book = calc.new(seed=0, now=dt.date(2026, 3, 31), locale="de-DE", iterate=True, device="cpu")
    assert book.eval("=RAND()") == command("eval", "=RAND()", "--seed", 0)
    assert book.eval('=TODAY()&"/"&1.5') == "46112/1,5"
    book.set_formula("A1", "=A1/2+1")
    assert book["A1"] == pytest.approx(2, abs=0.01)


def test_edits_of_shape(book):
    book["A1:A2"] = [1, 2]
    book.define("Both", "=SUM(A1:A2)")
    book.insert("2:3")
    book.delete("2:2")
    book.rename_sheet("Sheet1", "Q1 data")
    book.copy_sheet("Q1 data", "Copy")
    book.add_sheet("Gone")
    book.move_sheet("Copy", 0)
    book.delete_sheet("Gone")
    assert book.sheets == ["Copy", "Q1 data"]
    assert book.names["Both"] == "=SUM('Q1 data'!$A$1:$A$3)"
    book.undefine("Both")
    assert "Both" not in book.names


def test_a_clone_is_independent(quote):
    with quote.clone() as clone:
        clone["TaxRate"] = 0.08
        clone.freeze(all=True)
        assert (clone["Total"], clone.formula("Total")) == (5318.780000000001, None)
    assert quote["Total"] != 5318.780000000001


def test_paths_follow_the_working_directory(quote, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quote.save("out.xlsx")
    assert calc.open((tmp_path / "out.xlsx").read_bytes()).verify().mismatches == []


def test_recalc_takes_an_openpyxl_workbook(tmp_path):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append([2, "=A1*3", "=1/0"])
    assert calc.recalc(workbook, file).error_roots[0].cell == "Sheet!C1"
    assert openpyxl.load_workbook(file, data_only=True).active["B1"].value == 6
    assert calc.open(workbook).to_openpyxl().active["B1"].value == 6
    with pytest.raises(calc.CellError, match="Sheet!C1"):
        calc.recalc(workbook, tmp_path / "out.xlsx", fail_on_error=True)
    assert (tmp_path / "out.xlsx").exists()


def test_an_openpyxl_workbook_keeps_its_pictures():
    PIL.Image.new("RGB", (2, 2)).save(logo := io.BytesIO(), "png")
    workbook = openpyxl.Workbook()
    workbook.active.add_image(openpyxl.drawing.image.Image(logo), "B2")
    for _ in range(2):
        assert len(calc.open(workbook).to_openpyxl().active._images) == 1
    workbook.save(file := io.BytesIO())
    assert len(openpyxl.load_workbook(file).active._images) == 1


def test_an_openpyxl_workbook_can_be_edited_and_saved_afterwards(quote_path):
    workbook = openpyxl.load_workbook(quote_path, keep_vba=True)
    sheet = workbook.create_sheet("New")
    sheet.append(["a", "b"])
    sheet.append([1, 7])
    sheet["A1"].comment = openpyxl.comments.Comment("checked", "me")
    sheet.add_table(table := openpyxl.worksheet.table.Table(displayName="Wide", ref="A1:A2"))
    assert calc.open(workbook)["Wide"] == [[1]]
    table.ref = "A1:B2"
    workbook.save(file := io.BytesIO())
    assert calc.open(file)["Wide[b]"] == [[7]]


def test_a_write_only_workbook_opens():
    workbook = openpyxl.Workbook(write_only=True)
    workbook.create_sheet().append([2, "=A1*3"])
    assert calc.open(workbook)["B1"] == 6


def test_a_buffer_is_read_and_replaced_whole(quote):
    quote.save(file := io.BytesIO())
    size = file.tell()
    calc.recalc(file, file)
    assert len(file.getvalue()) == pytest.approx(size, rel=0.1)
    assert calc.open(file)["Total"] == quote["Total"]


def test_bindings(sales, tmp_path):
    sales.bind("Sales", [{"Price": 2, "Item": "ink", "Units": 5}] * 3)
    assert sales["Total"] == 30
    sales.bind_csv("Sales", b"Item;Units;Price\n007;1;2,5\n", text_columns=["Item"])
    assert sales["Sales"] == [["007", 1, 2.5, 2.5]]
    sales.bind("F1", {"x": [1, 2]})
    sales.bind("G1", {"x": [1, 2]}, skip_header=True)
    assert sales["F1:G3"] == [["x", 1], [1, 2], [2, None]]


def test_sql(tmp_path):
    path = tmp_path / "data"
    db = sqlite3.connect(path)
    db.executescript("CREATE TABLE t(id TEXT, day, x); INSERT INTO t VALUES(5, '2024-01-02', 9)")
    db.close()
    with calc.new(db=path) as book:
        clone = book.clone()
        with pytest.raises(calc.Error, match="would be overwritten"):
            book.save(path)
    clone.bind_query("A1", "SELECT x FROM t WHERE id = ? AND day = ?", 5, dt.date(2024, 1, 2))
    assert clone["A1"] == clone.eval('=SQL("SELECT x FROM t")') == 9


def test_results_are_those_of_the_command(quote, quote_path, command, tmp_path):
    assert quote.inspect("Total") == command("inspect", quote_path, "--for", "Total")
    newer = quote.clone()
    newer.insert("Quote!1:1")
    newer["TaxRate"] = 0.08
    newer.save(path := tmp_path / "newer.xlsx")
    assert quote.diff(newer) == command("diff", quote_path, path)
    assert quote.diff(newer, why="Total") == command("diff", quote_path, path, "--why", "Total")
    assert calc.devices() == command("devices")
    assert "SUM" in [function.name for function in calc.functions()]


def test_audit(book, tmp_path):
    book["A1"] = range(1, 11)
    book.set_formula("B1:B10", "=A1*2")
    book["B5"] = 3
    findings = book.audit(report=tmp_path / "audit.html")
    assert (findings[0].code, findings[0].cell) == ("hardcoded", "Sheet1!B5")
    assert "Sheet1!B5" in (tmp_path / "audit.html").read_text()


def test_text_stays_text_in_a_notebook(book):
    book["A1:A2"] = "<script>"
    book.set_formula("B1", "=A1")
    book.define("Tag", '="<script>"')
    for shown in book, book["A1:A2"], book.inspect():
        assert "&lt;script&gt;" in shown._repr_html_()
        assert "<script>" not in shown._repr_html_()
