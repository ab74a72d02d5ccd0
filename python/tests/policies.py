"""A model that values one term assurance, year by year, and policies to run through it."""

import calc

INPUTS = ["age", "sex", "term", "cover"]
DRAWS = {"age": "uniform(20,60)", "sex": "choice(F,M)", "rate": "normal(0.03,0.01)"}


def model(periods=40):
    """Return a book with 4 formulas for each period. PVNet is #N/A for an unknown sex."""
    book, last = calc.new(), periods + 1
    given = {"age": 40, "sex": "F", "term": 20, "cover": 100_000, "rate": 0.03}
    for row, (name, value) in enumerate(given.items(), 1):
        book[f"A{row}"] = value
        book.define(name, f"=Sheet1!$A${row}")
    book["C1:F1"] = [[0, 0, 1, 0]]
    results = {
        "Loading": '=INDEX({1,1.4},MATCH(sex,{"F","M"},0))',
        "PVNet": f"=SUM(F2:F{last})",
        "Band": '=IF(PVNet<0,"loss","profit")',
    }
    for row, (name, formula) in enumerate(results.items(), 7):
        book.define(name, f"=Sheet1!$A${row}")
        book.set_formula(f"A{row}", formula)
    step = 40 / periods
    columns = {
        "C": f"=C1+{step}",
        "D": f"=MIN(1,Loading*0.00005*EXP(0.09*(age+C1))*{step})",  # the chance of dying
        "E": f"=E1*(1-D2)*0.95^{step}",  # the part that is still in force
        "F": f"=IF(C1<term,E1*cover*(0.006*{step}-D2)/(1+rate)^C2,0)",
    }
    for column, formula in columns.items():
        book.set_formula(f"{column}2:{column}{last}", formula)
    return book


def policies(spark, count, partitions):
    return spark.range(count, numPartitions=partitions).selectExpr(
        "id",
        "20 + id % 41 AS age",
        "CASE WHEN id % 9973 = 5 THEN 'X' WHEN id % 2 = 0 THEN 'F' ELSE 'M' END AS sex",
        "5 + id % 31 AS term",
        "CAST(1000 * (10 + id % 491) AS double) AS cover",
    )
