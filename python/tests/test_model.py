import datetime as dt
import pickle
import random

import pytest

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
    assert [copy.batch([1, 1]), copy.batch([1, 1])] == [first, second]
    assert len({row[0] for row in first + second}) == 4
    assert first[0][0] > 100
    assert model.batch([1, 1], numbers=[3, 0]) == [second[1], first[0]]
