import pickle

import pytest

import calc

LIMITS = ["B2<=6", "B3<=45"]


@pytest.fixture
def plan():
    with calc.new(device="cpu") as book:
        book["A1:A2"] = [1, 1]
        for row, formula in enumerate(["=8*A1+5*A2", "=A1+A2", "=9*A1+5*A2"], 1):
            book.set_formula(f"B{row}", formula)
        yield book


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"by": ["Price", "Region"], "step": 0.05}, "--by Price --by Region --step 5%"),
        (
            {"rows": {"Price": range(40, 81, 20)}, "columns": "Gearing"},
            "--rows Price=40:80:20 --columns Gearing",
        ),
    ],
)
def test_a_sensitivity_is_the_commands(command, solar_path, options, flags):
    got = calc.open(solar_path, device="cpu").sensitivity("=EquityValue*RAND()", seed=7, **options)
    assert got.json == command(
        "sensitivity", solar_path, "--get==EquityValue*RAND()", "--seed=7", *flags.split()
    )


def test_a_sensitivity_is_found_by_name_and_shown(plan):
    found = plan.sensitivity("B1", step=0.5)
    assert found["b1"].base == 13
    assert [(s.input, s.width) for s in found["B1"].swings] == [("Sheet1!A1", 8), ("Sheet1!A2", 5)]
    table = plan.sensitivity("B1", rows={"A1": [0, 1]}, columns={"A2": "10,20"})
    assert table["B1"].table.results == [[50, 100], [58, 108]]
    assert repr(table) == "B1 is 13\nA1 \\ A2  10   20\n0        50  100\n1        58  108"
    assert "<td>108</td>" in table._repr_html_()
    with pytest.raises(calc.Error, match="two-way table"):
        plan.sensitivity("B1", rows="A1")
    with pytest.raises(calc.Error, match="step"):
        plan.sensitivity("B1", step=0)


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"goals": {"EquityValue": 0}, "by": "Price"}, "--goal EquityValue=0 --by Price"),
        (
            {
                "maximize": "EquityReturn",
                "by": "Gearing",
                "between": (0, 0.9),
                "subject_to": "LeastCover>=1.3",
            },
            "--maximize EquityReturn --by Gearing --between 0:90% --subject-to LeastCover>=1.3",
        ),
    ],
)
def test_a_solution_is_the_commands(command, solar_path, options, flags):
    got, want = (
        calc.open(solar_path, device="cpu").solve(**options),
        command("solve", solar_path, *flags.split()),
    )
    assert (got.status, dict(got)) == (want["status"], want["values"])
    assert got.constraints == want["constraints"]


def test_a_solution_is_stored_in_the_book(plan):
    pickle.dumps(plan)  # which must not be what a later copy has
    found = plan.solve(
        maximize="B1", by="A1:A2", between=(0, None), subject_to=LIMITS, integer="A1:A2"
    )
    assert (found.status, found.gap, found.objectives) == ("proven", 0, {"B1": 40})
    assert found.inputs == {"Sheet1!A1": 5, "Sheet1!A2": 0}
    assert [c.binding for c in found.constraints[:2]] == [False, True]
    assert plan["B1"] == pickle.loads(pickle.dumps(plan))["B1"] == found["b1"]
    assert repr(found).splitlines()[::4] == ["A proven solution", "B1            40"]


@pytest.mark.filterwarnings("error")
def test_all_the_inputs_serve_one_goal(plan):
    found = plan.solve(goals={"B1": 39}, by=["A1", "A2"])
    assert (list(found.inputs), plan["B1"]) == (["A1", "A2"], pytest.approx(39))


def test_without_inputs_it_solves_what_solver_saved(plan):
    for name, text in {"adj": "A1:A2", "opt": "B1", "typ": "1", "neg": "1"}.items():
        plan.define(f"Sheet1!solver_{name}", text)
    assert plan.solve(subject_to=LIMITS)["Sheet1!B1"] == pytest.approx(41.25)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"goals": {"B1": 100}, "by": "A1", "between": (0, 1)}, "not_found"),
        ({"maximize": "B1", "by": "A1:A2", "subject_to": ["B2<=1", "B2>=2"]}, "infeasible"),
        ({"maximize": "B1", "by": "A1:A2"}, "unbounded"),
    ],
)
def test_no_solution_raises_and_changes_nothing(plan, options, status):
    with pytest.raises(calc.NoSolutionError) as caught:
        plan.solve(**options)
    assert pickle.loads(pickle.dumps(caught.value)).status == status
    assert plan["A1:A2"] == [[1], [1]]


def test_mistakes_are_told_in_pythons_words(plan):
    with pytest.raises(calc.Error, match=r"with goals, minimize or maximize, and .* with by"):
        plan.solve(by="A1")
    with pytest.raises(ValueError, match="between"):
        plan.solve(goals={"B1": 0}, by="A1", between=(0, 0))
    with pytest.warns(calc.DiagnosticWarning, match="the last holds"):
        plan.solve(goals={"B1": 0, "Sheet1!B1": 21}, by="A1")
    assert plan["A1"] == pytest.approx(2)
