import datetime as dt
import sqlite3
from collections import namedtuple
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import calc
from calc import ErrorValue

DAY = dt.datetime(2024, 2, 29, 6)
FAR = dt.datetime(2050, 7, 1)
COLUMNS = {
    "number": [0.1, None, 3.0],
    "whole": [1, None, 2**53],
    "text": ["é", None, "=1"],
    "flag": [True, None, False],
    "day": [DAY, None, dt.datetime(1950, 1, 1)],
    "nothing": [None] * 3,
}
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values(), strict=True))]


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).astype("category"),
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame,
        lambda columns: pl.DataFrame(columns).cast({"text": pl.Categorical}),
        pa.table,
        lambda columns: pa.concat_tables([pa.table(columns)[:1], pa.table(columns)[1:]]),
        lambda columns: pl.DataFrame(columns).to_dicts(),
    ],
)
def test_every_kind_of_frame_gives_the_same_cells(book, make):
    book.bind("A1", make(COLUMNS))
    assert book["A1:F4"] == ROWS
    assert [type(value) for value in book["A2:E2"][0]] == [float, float, str, bool, dt.datetime]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        (np.array([0.1, np.nan], "f4"), [0.1, None]),
        (np.ma.array([1, 2], mask=[False, True]), [1, None]),
        (np.array([-1, 127], "i1"), [-1, 127]),
        (np.array(["2024-02-29T06", "NaT"], "M8[ns]"), [DAY, None]),
        (np.array([36, "NaT"], "m8[h]"), [1.5, None]),
        (np.array(["a", "bc"]), ["a", "bc"]),
        (np.arange(4.0)[::2], [0, 2]),
        (pd.Series([DAY, None]).dt.tz_localize("Asia/Tokyo"), [DAY, None]),
        (pd.Series([FAR, None]).dt.tz_localize("Europe/Berlin"), [FAR, None]),
        (pl.Series([FAR, None]).dt.replace_time_zone("Europe/Berlin"), [FAR, None]),
        (pd.Series([FAR, None]).dt.to_period("M"), [FAR, None]),
        (pd.Series([FAR, None]).dt.to_period("M").astype("category"), [FAR, None]),
        (pl.Series([0.1, None], dtype=pl.Float32), [0.1, None]),
        (pd.Series([1, "a"], dtype="category"), [1, "a"]),
        (pl.Series([DAY.date(), None]), [DAY.replace(hour=0), None]),
        (pl.Series([Decimal("0.30"), None]), [0.3, None]),
        (pl.Series([dt.time(6), None]), [0.25, None]),
        (pl.Series([DAY, None]).dt.replace_time_zone("Asia/Tokyo"), [DAY, None]),
    ],
)
def test_columns(book, column, cells):
    book["A1"] = column
    assert book["A1:A2"] == [[cell] for cell in cells]


@pytest.mark.parametrize("make", [np.array, pd.Series, pl.Series, pa.array])
def test_an_identifier_is_never_rounded(book, make):
    with pytest.raises(ValueError, match="column 'id', row 1: a cell would round"):
        book.bind("A1", {"id": make([1, 2**53 + 1])})


def test_a_named_index_is_a_column(book):
    frame = pd.DataFrame({"k": ["a", "a"], 2024: [1, 2]})
    for data in frame.groupby("k").sum(), frame.groupby("k")[2024].sum():
        book.bind("A1:C3", data)
        assert book["A1:C2"] == [["k", 2024, None], ["a", 3, None]]
    book.bind("A1:C3", frame.groupby("k").agg({"k": "count"}))
    assert book["A2:C2"] == [["a", 2, None]]
    book.bind("A1:C3", frame.set_index("k", drop=False))
    assert book["A2:C2"] == [["a", 1, None]]


def test_named_columns_are_never_taken_by_position(sales):
    frame = pd.DataFrame({"Price": [2], "Units": [3], "Item": ["ink"]})
    with pytest.raises(TypeError, match="bound"):
        sales["Sales"] = frame
    sales.bind("Sales", frame)
    assert sales.frame("Sales").to_dict("records") == [
        {"Item": "ink", "Units": 3, "Price": 2, "Amount": 6}
    ]


def test_an_empty_frame_empties_a_table(sales):
    sales.bind("Sales", sales.frame("Sales").drop(columns="Amount")[:0])
    assert sales["Total"] == 0


def test_frames_have_types(book):
    book["A1"] = ROWS
    expected = pa.table(COLUMNS).to_pydict()
    assert book.frame("A1:F4", "arrow").to_pydict() == expected
    assert book.frame("A1:F4", "polars").to_dict(as_series=False) == expected
    frame = book.frame("A1:F4")
    assert [dtype.kind for dtype in frame.dtypes] == ["f", "f", "O", "b", "M", "f"]
    assert frame.iloc[1].isna().all()
    frame.iloc[0, 0] = 1  # it is the user's to change
    assert book.frame("A1:F1").shape == (0, 6)


def test_a_matrix_goes_in_and_out(book):
    book["A1"] = matrix = np.arange(6.0).reshape(2, 3)
    assert np.array_equal(book.frame("A1:C2", "numpy"), matrix)


def test_the_header_is_never_guessed(book):
    book["A1"] = [["name", "x", "x"], ["a", 1, 2], ["b", 3, 4]]
    assert book.frame("A1:C3").equals(book.frame("A2:C3"))
    assert list(book.frame("A2:C3")) == ["name", "x", "x.1"]
    for target in "A2:A3", "B3:C3":
        with pytest.raises(calc.Error, match="header"):
            book.frame(target)
    assert book.frame("A2:A3", header="above").to_dict("list") == {"name": ["a", "b"]}


def test_errors_in_frames(book):
    book["A1"] = ["x", 1, ErrorValue("#N/A")]
    with pytest.warns(calc.DiagnosticWarning, match="#N/A in row 1"):
        assert book.frame("A1:A3", "polars")["x"].to_list() == [1, None]
    assert book.frame("A1:A3", errors="ignore").x.isna().tolist() == [False, True]
    assert book.frame("A1:A3", errors="keep").x.tolist() == [1, ErrorValue("#N/A")]
    with pytest.raises(calc.CellError):
        book.frame("A1:A3", errors="raise")


def test_mixed_columns(book):
    book["A1"] = [["mixed", "sparse"], [1, 1], ["a", ""], [True, 2]]
    frame = book.frame("A1:B4")
    assert frame.mixed.tolist() == [1, "a", True]
    assert frame["sparse"].isna().tolist() == [False, True, False]
    with pytest.warns(calc.DiagnosticWarning, match="mixed: .* become text"):
        assert book.frame("A1:B4", "polars")["mixed"].to_list() == ["1", "a", "TRUE"]


@dataclass
class Case:
    rate: float
    note: str


def test_batch_answers_in_kind(quote):
    model = quote.compile({"rate": "TaxRate"}, ["Total"])
    columns, totals = {"note": ["a", "b"], "Rate": [0.08, 0]}, [5318.780000000001, 4924.8]
    frame = model.batch(pd.DataFrame(columns, index=[7, 3]))
    assert frame.Total.to_dict() == {7: totals[0], 3: totals[1]}
    assert model.batch(pl.DataFrame(columns))["Total"].to_list() == totals
    assert model.batch(pa.table(columns)).to_pydict() == model.batch(columns) == {"Total": totals}
    assert model.batch({"rate": np.array([0.08, 0])})["Total"].tolist() == totals
    rows = [[total] for total in totals]
    assert model.batch(np.array([[0.08], [0]])).tolist() == model.batch([[0.08], [0]]) == rows
    assert model.batch([Case(0.08, "a"), Case(0, "b")]) == rows
    assert model.batch(pd.DataFrame(columns)[:0]).shape == (0, 1)
    assert model.batch([]) == []
    with pytest.raises(ValueError, match="one column 'rate'"):
        model.batch({"other": [1]})


def test_rows_with_names_are_matched_by_them(book):
    model, frame = (
        book.compile({"a": "A1", "b": "B1"}, "=A1-B1"),
        pd.DataFrame({"b": [1], "a": [5]}),
    )
    db = sqlite3.connect(":memory:")
    db.row_factory = sqlite3.Row
    for rows in [frame.iloc[0]], [*frame.itertuples()], [*db.execute("SELECT 1 b, 5 a")]:
        assert model.batch(rows) == [[4]]
        with pytest.raises(TypeError, match="among rows"):
            model.batch([*rows, (1, 2)])
    db.close()
    assert model.batch([pd.Series([5, 1])]) == [[4]]
    assert model.batch([namedtuple("Part", "shape keys b a")("round", 2, 1, 5)]) == [[4]]
    with pytest.raises(TypeError, match="no row"):
        book.bind("A1", [frame, frame])
    with pytest.raises(ValueError, match="different indexes"):
        model.batch({"a": pd.Series([1, 2], ["x", "y"]), "b": pd.Series([1, 2], ["y", "x"])})
