import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import calc
from calc import ErrorValue, Function

NUM = ErrorValue("#NUM!")


def margin(price, cost=1):
    return price - cost


def test_a_function_runs_for_each_cell():
    book = calc.new(functions=[margin])
    book["A1"] = range(5000)
    book.set_formula("B1:B5000", "=MARGIN(A1)+margin(A1,A1)")
    assert book["B1:B5000"] == [[i - 1] for i in range(5000)]
    assert book.compile("A3", "B3").batch([10, 20]) == [[9], [19]]


def test_ranges_and_spills():
    book = calc.new(functions={"FLIP": Function(lambda rows: rows[::-1], spills=True)})
    book["A1"] = [[1, "a"], [True, None]]
    book.set_formula("D1", "=FLIP(A1:B2)")
    assert book["D1#"] == [[True, None], [1, "a"]]


def test_a_column_of_one_row_can_stay_rows(sales):
    book = calc.open(sales.to_bytes(), functions={"N_ROWS": Function(len, rows=[0])})
    assert book.eval("=N_ROWS(Sales[Item])") == 1


def test_error_values():
    functions = {
        "PLAIN": margin,
        "SEES": Function(str, takes_errors=True),
        "GIVES": lambda: ErrorValue("#N/A"),
    }
    book = calc.new(functions=functions)
    book["A1"] = ErrorValue("#DIV/0!")
    for cell, formula in {"B1": "=PLAIN(A1)", "C1": "=SEES(A1)", "D1": "=GIVES()"}.items():
        book.set_formula(cell, formula)
    assert book["B1:D1"] == [[ErrorValue("#DIV/0!"), "#DIV/0!", ErrorValue("#N/A")]]


@pytest.mark.parametrize(
    ("result", "cells"),
    [
        (math.nan, NUM),
        (pd.NA, NUM),
        (np.float32("nan"), NUM),
        ([1, math.nan], [[1], [NUM]]),
        (np.array([[0.1, np.nan]], "f4"), [[0.1, NUM]]),
        (pd.Series([0.1, None], dtype="f4"), [[0.1], [NUM]]),
        (pa.array([1, math.nan]), [[1], [NUM]]),
        ({"a": 1, "b": math.nan}.values(), [[1], [NUM]]),
        (np.ma.array([1, 2], mask=[False, True]), [[1], [NUM]]),
        (pd.Series([1, None], dtype="Int64"), [[1], [NUM]]),
        (pa.array(["a", None]), [["a"], [NUM]]),
        ([(1, None), ("a", math.nan)], [[1, None], ["a", NUM]]),
    ],
)
def test_a_nan_is_an_error_and_not_zero(result, cells):
    book = calc.new(functions={"F": Function(lambda: result, spills=True)})
    book.set_formula("A1", "=F()")
    assert book.get("A1#" if isinstance(cells, list) else "A1") == cells


def test_an_exception_names_its_cell_and_leaves_the_book_usable():
    book = calc.new(functions={"ROOT": lambda x: math.sqrt(x)})
    book["A1"] = -1
    book.set_formula("B1", "=ROOT(A1)")
    with pytest.raises(calc.FunctionError) as raised:
        book["B1"]
    assert raised.value.cell == "Sheet1!B1"
    assert isinstance(raised.value.__cause__, ValueError)
    book["A1"] = 4
    assert book["B1"] == 2


def test_a_function_may_use_another_book_but_not_its_own(quote):
    book = calc.new(functions={"OTHER": lambda: quote["TaxRate"], "OWN": lambda: book["A1"]})
    assert book.eval("=OTHER()") == quote["TaxRate"]
    with pytest.raises(calc.FunctionError, match="cannot use the book"):
        book.eval("=OWN()")


def test_each_book_keeps_its_own_functions():
    older, newer = (calc.new(functions={"F": lambda n=n: n}) for n in (1, 2))
    for book in older, newer:
        book.set_formula("A1", "=F()")
    [difference] = older.diff(newer).differences
    assert (difference.old, difference.new) == (1, 2)
