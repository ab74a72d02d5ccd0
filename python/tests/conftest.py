import json
import subprocess
from pathlib import Path

import pytest

import calc
from calc import _binary

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def quote_path():
    return EXAMPLES / "quote.xlsx"


@pytest.fixture
def solar_path():
    return EXAMPLES / "solar.xlsx"


@pytest.fixture
def quote(quote_path):
    with calc.open(quote_path) as book:
        yield book


@pytest.fixture
def book():
    with calc.new() as book:
        yield book


@pytest.fixture
def command():
    """Runs the command line, and returns its JSON."""

    def run(*args):
        done = subprocess.run([_binary.path(), *map(str, args), "--json"], capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def sales():
    """A book with the table Sales, whose last column is calculated, and its sum in Total."""
    import openpyxl
    from openpyxl.worksheet.table import Table, TableFormula

    workbook = openpyxl.Workbook()
    sheet = workbook.active
    formula = "Sales[[#This Row],[Units]]*Sales[[#This Row],[Price]]"
    sheet.append(["Item", "Units", "Price", "Amount"])
    sheet.append(["pen", 2, 1.5, "=" + formula])
    table = Table(displayName="Sales", ref="A1:D2")
    table._initialise_columns()
    for column, cell in zip(table.tableColumns, sheet[1], strict=True):
        column.name = cell.value
    table.tableColumns[3].calculatedColumnFormula = TableFormula(attr_text=formula)
    sheet.add_table(table)
    with calc.open(workbook) as book:
        book.define("Total", "=SUM(Sales[Amount])")
        yield book
