import datetime as dt
import pickle
import random
import sqlite3
import time
from contextlib import nullcontext

import openpyxl
import pytest
from openpyxl.packaging.relationship import Relationship
from openpyxl.workbook.external_link.external import ExternalBook, ExternalLink, ExternalSheetNames

import calc


def test_a_model_gives_what_the_book_does(solar_path):
    book, rng = calc.open(solar_path), random.Random(1)
    inputs, outputs = ["Price", "Gearing"], ["EquityValue", "LeastCover"]
    rows = [[rng.uniform(40, 80), rng.uniform(0.1, 0.8)] for _ in range(20)]
    for row, results in zip(rows, book.compile(inputs, outputs).batch(rows), strict=True):
        book["Price"], book["Gearing"] = row
        assert results == pytest.approx([book[name] for name in outputs], rel=1e-12)


def test_calls(book):
    book.set_formula("C1", "=A1/B1")
    one, several = (book.compile({"a": "A1", "b": "B1"}, outputs) for outputs in ("C1", ["C1"]))
    book.close()
    assert one(6, 3) == one(6, b=3) == one(b=3, a=6) == 2
    assert several(6, 0) == (calc.ErrorValue("#DIV/0!"),)
    with pytest.raises(calc.CellError):
        one(6, 0)
    with pytest.raises(TypeError):
        one(6, a=3)


def test_a_model_may_have_no_inputs(book):
    assert book.compile([], "=1+1")() == 2


def test_a_date_stays_one(book):
    book["A1"] = dt.date(2024, 1, 1)
    assert book.compile("A1", "A1")(dt.date(2025, 1, 1)) == dt.datetime(2025, 1, 1)


def test_doubts_about_a_batch_are_warnings(quote):
    model = quote.compile("TaxRate", "Total")
    with pytest.warns(calc.DiagnosticWarning, match="empty in 1 of the scenarios"):
        model.batch([0.1, None])


def test_a_pickle_has_the_same_contents_clock_and_random_numbers(book):
    book["B1"] = 100
    book.set_formula("C1:C2", "=RAND()+$A$1+$B$1")
    for _ in range(3):
        book.recalc()
    model = book.compile("A1", ["C1:C2", "=NOW()"])
    book["B1"] = 0
    copy = pickle.loads(pickle.dumps(model))
    first, second = model.batch([1, 1]), model.batch([1, 1])
    assert copy.batch([1] * 4, numbers=range(4)) == first + second
    assert first[0][0] > 100
    others = [pickle.loads(pickle.dumps(model)).batch([1])[0] for _ in range(2)]
    assert len({row[0] for row in first + second + others}) == 6


@pytest.mark.parametrize("journal", ["delete", "wal"])
@pytest.mark.parametrize(
    ("formula", "asks_again"),
    [("=VLOOKUP(A1,Rates,2,0)", False), ('=SQL("SELECT v FROM t WHERE k = ?",A1)', True)],
)
def test_a_model_has_one_version_of_the_database(tmp_path, journal, formula, asks_again):
    db = sqlite3.connect(tmp_path / "data.db", isolation_level=None)
    db.execute(f"PRAGMA journal_mode = {journal}")
    db.executescript("CREATE TABLE t(k, v); INSERT INTO t VALUES(1, 10), (2, 20), (3, 30)")
    book = calc.new(db=tmp_path / "data.db")
    book["A1"] = 1
    unrelated, asking = book.compile("A1", "=A1*2"), book.compile("A1", '=SQL("SELECT 1 FROM t")')
    book.define("Rates", '=SQL("SELECT k, v FROM t")')
    book.set_formula("B1", formula)
    model = book.compile("A1", "B1")
    assert pickle.loads(pickle.dumps(model))(2) == model(2) == 20
    time.sleep(0.02)  # for a file's time has a coarse clock
    db.execute("UPDATE t SET v = -v")
    for outdated in model, asking:
        with pytest.raises(calc.Error, match="database has changed"):
            pickle.loads(pickle.dumps(outdated))(2)
    for _ in range(2):
        with pytest.raises(calc.Error, match="compile it again") if asks_again else nullcontext():
            assert model(3) == 30
        book.recalc()
    assert pickle.loads(pickle.dumps(book))["B1"] == book["B1"] == -10
    assert pickle.loads(pickle.dumps(unrelated))(2) == 4
    assert book.compile("A1", "B1")(3) == -30
    db.close()


def test_a_database_that_changes_during_compiling_is_refused(tmp_path):
    db = sqlite3.connect(tmp_path / "data.db", isolation_level=None)
    db.executescript("CREATE TABLE t(v); INSERT INTO t VALUES(1)")
    write = calc.Function(lambda _: db.execute("UPDATE t SET v = v + 1").lastrowid, volatile=True)
    book = calc.new(db=tmp_path / "data.db", functions={"WRITE": write})
    book.set_formula("B1", '=SQL("SELECT v FROM t")')
    book.set_formula("B2", '=SQL("SELECT v + 0 * ? FROM t",WRITE(B1))/B1')
    with pytest.raises(calc.Error, match="compile it again"):
        book.compile("A1", "B2")
    with pytest.raises(calc.Error, match="compile it again"):
        book.sensitivity("B2", by="A1")
    db.close()


@pytest.mark.filterwarnings("ignore::calc.DiagnosticWarning")
def test_a_strict_book_with_a_doubt_elsewhere_has_copies():
    book = calc.new(strict=True)
    book.set_formula("A1", "=A1")
    assert pickle.loads(pickle.dumps(book.compile("B1", "=B1*2")))(2) == 4


@pytest.mark.parametrize("fee", ["=IF(B1>1000,50,0)", "=SUM(IF(B1:B1>{1000},50,0))"])
@pytest.mark.parametrize("saved_at", [None, 500, 2000])
def test_a_copys_cycles_start_where_the_originals_do(fee, saved_at):
    book = calc.new(iterate=True)
    book.set_formula("B1", "=A1+B2")
    book.set_formula("B2", fee)
    if saved_at:
        book["A1"] = saved_at
        book = calc.open(book.to_bytes())
    book["A1"] = 2500 - (saved_at or 0)
    model, wanted = book.compile("A1", "B1"), 1030 if saved_at == 2000 else 980
    assert pickle.loads(pickle.dumps(model))(980) == model(980) == wanted


def test_a_copy_has_the_same_linked_workbooks_or_none(tmp_path):
    rates, workbook = calc.new(), openpyxl.Workbook()
    rates["A1"] = [10, 20]
    rates.set_formula("A3", "=RAND()+TODAY()")
    rates.save(path := tmp_path / "rates.xlsx")
    link = ExternalLink(externalBook=ExternalBook(ExternalSheetNames(["Sheet1"]), id="rId1"))
    link.file_link = Relationship(type="externalLinkPath", Target=path.name, TargetMode="External")
    workbook._external_links.append(link)
    workbook.active.append([0, "=OFFSET([1]Sheet1!A1,A1,0)"])
    book = calc.open(workbook, links={"rates.xlsx": path})
    pickled = pickle.dumps(book.compile("A1", "B1"))
    assert pickle.loads(pickled)(1) == 20
    model = book.compile("A1", "B1", now=dt.date(2020, 1, 1))
    assert pickle.loads(pickle.dumps(model))(2) == model(2) == pytest.approx(43831.5, abs=0.5)
    book["[rates.xlsx]Sheet1!A2"] = rates["A2"] = 99
    with pytest.raises(calc.Error, match="edited in memory"):
        pickle.dumps(book.compile("A1", "B1"))
    rates.save(path)
    with pytest.raises(calc.Error, match="a linked file has changed"):
        pickle.loads(pickled)(1)
