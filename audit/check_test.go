package audit_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
)

// plan is a healthy model: assumptions, a forecast with an opening figure, and totals both ways.
var plan = typed{
	"A1": "Growth", "B1": "0.1", "A2": "Cost share", "B2": "0.6", "A3": "Rent", "B3": "7.5",
	"B5": "2024", "C5:F5": "=B5+1", "G5": "Total",
	"A6": "Sales", "B6": "100", "C6:F6": "=B6*(1+$B$1)",
	"A7": "Costs", "B7:F7": "=-B6*$B$2",
	"A8": "Rent", "B8:F8": "=-$B$3",
	"A9": "Profit", "B9:F9": "=SUM(B6:B8)", "G6:G9": "=SUM(B6:F6)",
}

// edited types each map of cells in turn.
func edited(t *testing.T, steps ...typed) *calc.Book {
	t.Helper()
	book := newBook(t, nil)
	for _, cells := range steps {
		for target, text := range cells {
			require.NoError(t, book.Enter(target, text))
		}
	}
	return book
}

func check(t *testing.T, book *calc.Book) []audit.Finding {
	t.Helper()
	found, err := audit.Check(t.Context(), book.Engine())
	require.NoError(t, err)
	return found
}

// summary gives each finding as its cells, its code and what was expected.
func summary(found []audit.Finding) string {
	var lines []string
	for _, f := range found {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(max(f.Cell, f.Range)[len("Sheet1!"):], " ", f.Code, " ", f.Expected)))
	}
	return strings.Join(lines, "; ")
}

func TestFindings(t *testing.T) {
	keys := typed{"J1": "10", "J2": "30", "J3": "20", "K1:K3": "=J1*2", "L1": "20"}
	prices := typed{"J1:J70": "3", "K1:K70": "=J1*2"}
	amounts := typed{"J1": "Amount", "J3": "10", "J4": "30", "J5:J6": "20", "J7": "=SUM(J3:J6)"}
	products := typed{"J1": "=B6*B1", "J2": "=C6*B2", "J3": "=F6*B3", "J4": "=SUM(J2:J3)"}
	for _, tc := range []struct {
		rule        string
		setup, edit typed
		want        string
	}{
		{"a healthy model", nil, nil, ""},

		{"a reference is off", nil, typed{"D7": "=-C6*$B$2"}, "D7 inconsistent_formula =-D6*$B$2"},
		{"a $ is lost", nil, typed{"E7": "=-E6*B2"}, "E7 inconsistent_formula =-E6*$B$2"},
		{"an operator at the end", nil, typed{"F6": "=E6*(1-$B$1)"}, "F6 inconsistent_formula =E6*(1+$B$1)"},
		{"a plug at the start", nil, typed{"B7": "=-B6*$B$2+5"}, "B7 inconsistent_formula =-B6*$B$2"},
		{"another function", nil, typed{"D9": "=AVERAGE(D6:D8)"}, "D9 inconsistent_formula =SUM(D6:D8)"},
		{
			"two rows are repointed alike", typed{"B11:F11": "=$C7", "B12:F12": "=$C6"}, typed{"B11": "=$E7", "B12": "=$E6"},
			"B12 inconsistent_formula =$C6; B11 inconsistent_formula =$C7",
		},
		{"spacing and the sheet's own name are nothing", nil, typed{"D7": "=+( -Sheet1!D6 * $B$2 )"}, ""},
		{"nor is another order", nil, typed{"D7": "=-$B$2*D6"}, ""},
		{"a corner may sum either way", nil, typed{"G9": "=SUM(G6:G8)"}, ""},
		{"a running total starts short", nil, typed{"B11": "=B9", "C11:F11": "=B11+C9"}, ""},
		{"an opening balance comes from elsewhere", nil, typed{"A11": "Opening", "B11": "=$B$3", "C11:F11": "=B9"}, ""},
		{"a first step may be short", typed{"B11": "2023", "D11:F11": "=C11+5"}, typed{"C11": "=B11+2"}, ""},
		{"a last period may add something", typed{"B11:E11": "=B9"}, typed{"F11": "=F9+B3"}, ""},
		{"formulas that are data set no pattern", typed{"J1:J5": "=2*12"}, typed{"J3": "=7*12"}, ""},
		{"a guard changes nothing", nil, typed{"D7": "=IFERROR(-D6*$B$2,0)"}, ""},
		{"a cap does", nil, typed{"D7": "=MAX(-D6*$B$2,-5)"}, "D7 inconsistent_formula"},
		{"and a lost floor may", typed{"B11:F11": "=MAX(B9,0)"}, typed{"D11": "=D9"}, "D11 inconsistent_formula =MAX(D9,0)"},
		{"history may be a typed sum", typed{"B11": "30", "D11:F11": "=D9"}, typed{"C11": "=35"}, ""},
		{"scenarios scale by steps", typed{"B20:C20": "=$B$3"}, typed{"D20": "=$B$3*1.04", "E20": "=$B$3*1.06"}, ""},
		{"links are picked one by one", typed{"J2:J4": "=B7"}, typed{"J1": "=B3"}, ""},
		{"but periods are not", typed{"B11:E11": "=B9"}, typed{"F11": "=E9"}, "F11 inconsistent_formula =F9"},
		{"a column has a second form", prices, typed{"K5": "=J5*2+1", "K35": "=J35*2+1", "K65": "=J65*2+1"}, ""},
		{
			"another block's form is no excuse", typed{"J1:J20": "3", "K1:K9": "=J1*$B$1", "K11:K20": "=J11*$B$2"},
			typed{"K15": "=J15*$B$1"}, "K15 inconsistent_formula =J15*$B$2",
		},
		{
			"nor beside it", typed{"J1:J9": "3", "K1:K9": "=$J1*$B$1", "M1:M9": "=$J1*$B$1", "O1:O9": "=$J1*$B$2"},
			typed{"O3": "=$J3*$B$1"}, "O3 inconsistent_formula =$J3*$B$2",
		},
		{
			"nor the next column's", typed{"J1:J9": "3", "K1:K9": "=J1*$B$1", "L1:L9": "=K1*$B$2"},
			typed{"L3": "=K3*$B$1"}, "L3 inconsistent_formula =K3*$B$2",
		},
		{
			"nor the next row's", typed{"J1:J2": "3", "K1:S1": "=J1*$B$1", "K2:S2": "=J2*$B$2"},
			typed{"O2": "=N2*$B$1"}, "O2 inconsistent_formula =N2*$B$2",
		},
		{
			"two plugs are no form", prices, typed{"K4": "=J4*2+1", "K35": "=J35*2+1"},
			"K4 inconsistent_formula =J4*2; K35 inconsistent_formula =J35*2",
		},
		{
			"a row has its own form in every other column", typed{"J1:J5": "3", "K1:K5": "=$J1*2", "M1:M5": "=$J1*2", "O1:O5": "=$J1*2"},
			typed{"K3": "=$J3*4", "M3": "=$J3*4", "O3": "=$J3*4"}, "",
		},

		{"a first period holds on to the opening figure", typed{"B11": "3", "D11:F11": "=C11"}, typed{"C11": "=$B11"}, ""},
		{
			"the same ratio in other units", typed{"J1:J5": "3", "K1:K5": "4", "L1:L5": "=J1/K1", "N1": "3000", "N3": "4000"},
			typed{"L3": "=N1/N3"}, "",
		},
		{"a tweak recurs", prices, typed{"K5": "=J5*2*10", "K35": "=J34*2*10", "K65": "=J66*2*10"}, ""},
		{"two rates are mixed", prices, typed{"K5:K6": "=J5*3", "K12": "=J12*3"}, ""},
		{"the usual one among the other", prices, typed{"K5:K6": "=J5*3", "K8:K9": "=J8*3"}, ""},
		{
			"a range ends with its own list", typed{"J1:N3": "3", "J7:N7": "=SUM(J1:J3)"},
			typed{"L4:L5": "3", "L7": "=SUM(L1:L5)"}, "",
		},
		{
			"not if they share one", typed{"J1:J5": "3", "L1:P1": "=SUM($J$1:$J$4)"}, typed{"J4": "=J3", "N1": "=SUM($J$1:$J$5)"},
			"N1 inconsistent_formula",
		},
		{"a shorter range has all its list", typed{"J1:N3": "3", "J7:N7": "=SUM(J1:J5)"}, typed{"L7": "=SUM(L1:L3)"}, ""},
		{"two links make no row", typed{"J1:M1": "3", "J3:K3": "=J1"}, typed{"L3": "=M1"}, ""},

		{"a pasted value", nil, typed{"D8": "-7.5"}, "D8 hardcoded =-$B$3"},
		{"a number at the end", nil, typed{"F7": "-80"}, "F7 hardcoded"},
		{"that the copies give", nil, typed{"F8": "-7.5"}, "F8 hardcoded =-$B$3"},
		{"the end of an interpolation", typed{"B11": "1", "C11:E11": "=B11+$H$11", "H11": "=(F11-B11)/4"}, typed{"F11": "9"}, ""},
		{"history comes before a forecast", nil, typed{"C6": "105", "B7:C7": "-60"}, ""},
		{"a forecast grows from its last figure", typed{"B11": "4", "D11:F11": "=C11*1.1", "B12:F12": "=B9"}, typed{"C11": "5"}, ""},
		{
			"unless the next row's has begun", typed{"B11:B12": "4", "C11:F11": "=B11*1.1", "C12:F12": "=B12*1.2"}, typed{"C11": "5"},
			"C11 hardcoded",
		},
		{
			"also past a blank row", typed{"B11": "4", "B13": "4", "C11:F11": "=B11*1.1", "C13:F13": "=B13*1.2"}, typed{"C11": "5"},
			"C11 hardcoded",
		},
		{
			"a number is under the headings", typed{"J1:K1": "Net", "J2": "n/a", "J3:J6": "=L3*2", "K3:K6": "=L3+1", "L2:L6": "3"},
			typed{"K2": "1"}, "K2 hardcoded",
		},
		{"a number is among headings", typed{"J1": "Net", "J2:J5": "=L2*2", "K2:K5": "=L2+1", "L1:L5": "3"}, typed{"K1": "1"}, ""},
		{"a row was added to a list of links", typed{"J1:J6": "3", "L1:L3": "=J1", "L5:L7": "=J4"}, typed{"L4": "9"}, ""},
		{"values were pasted", prices, typed{"K5:K8": "6"}, "K5:K8 hardcoded =J5*2"},
		{"some rows are typed throughout", typed{"J1:J9": "3", "K1:L9": "=J1*2"}, typed{"K4:L5": "7"}, ""},
		{
			"but not in a long list", typed{"J1:J20": "3", "K1:L20": "=J1*2"}, typed{"K12:L12": "7"},
			"K12 hardcoded =J12*2; L12 hardcoded =K12*2",
		},
		{"a counter is typed for a while", typed{"J1": "1", "J2:J9": "=J1+1"}, typed{"J4": "4", "J5": "5"}, ""},
		{"a figure is carried until it changes", typed{"B11": "4", "C11:F11": "=B11"}, typed{"D11": "5"}, ""},
		{"but this one has not", typed{"B11": "4", "C11:F11": "=B11"}, typed{"D11": "4"}, "D11 hardcoded =C11"},
		{"a code is typed in every other row", typed{"J1:M1": "3", "K3:M3": "=K1"}, typed{"J3": "3"}, ""},
		{"a column has no one formula", typed{"J1:J4": "3", "K1": "=SQRT(J1)", "K2:K3": "=J2*0.7"}, typed{"K4": "9"}, ""},
		{
			"a row and a column have like claims",
			typed{"J1:K2": "3", "M1:N2": "3", "K4:K5": "3", "L1:L5": "=$B$1*K1", "J3:N3": "=J2+$B$2"},
			typed{"L3": "9"}, "L3 hardcoded",
		},
		{"a link was typed over", typed{"J1:J6": "3", "L1:L6": "=J1"}, typed{"L4": "9"}, "L4 hardcoded =J4"},

		{"one total is short", nil, typed{"D9": "=SUM(D6:D7)"}, "D9 short_range =SUM(D6:D8)"},
		{"all miss the last row", nil, typed{"B9:F9": "=SUM(B6:B7)"}, "B9:F9 short_range"},
		{"a first row that is unlike the rest may stand apart", nil, typed{"B9:F9": "=SUM(B7:B8)"}, ""},
		{"data has grown", typed{"K1:K9": "3"}, typed{"M20": "=SUM(K1:K7)"}, "M20 short_range"},
		{
			"a subtotal was copied from a longer group", typed{"J11:J16": "=$B$3", "J17": "=SUM(J11:J16)", "J18:J21": "=$B$3"},
			typed{"J22": "=SUM(J16:J21)"}, "J22 short_range",
		},
		{
			"criteria are lengthened too", typed{"J1:J9": "a", "K1:K9": "3"}, typed{"K10": `=SUMIF(J1:J7,"a",K1:K7)`},
			`K10 short_range =SUMIF(J1:J9,"a",K1:K9)`,
		},
		{"both ends are short", typed{"J1:J9": "=$B$3"}, typed{"J10": "=SUM(J2:J8)"}, "J10 short_range =SUM(J1:J9)"},
		{
			"one total is right", typed{"J11:N15": "3", "J16:M16": "=SUM(J11:J14)"}, typed{"N16": "=SUM(N11:N15)"},
			"J16:M16 short_range =SUM(J11:J15)",
		},
		{
			"short totals are no model for a number", typed{"J11:N15": "3", "J16:N16": "=SUM(J11:J14)"}, typed{"N16": "12"},
			"J16:M16 short_range =SUM(J11:J15); N16 hardcoded",
		},
		{
			"one total has one more item", typed{"J1:N3": "3", "L4": "5", "J5:N5": "=J1+J2+J3"}, typed{"L5": "=L1+L2+L3+L4"},
			"L5 inconsistent_formula",
		},
		{
			"one share is of the whole list", typed{"J11:J17": "3", "K11:K16": "=J11/SUM($J$11:$J$16)"}, typed{"K17": "=J17/SUM($J$11:$J$17)"},
			"K17 inconsistent_formula",
		},
		{
			"one count has one more text", typed{"J11:N16": "y", "J17:N17": "=COUNTA(J11:J15)"}, typed{"L17": "=COUNTA(L11:L16)"},
			"L17 inconsistent_formula",
		},
		{"a typed count would be short too", typed{"J1:J7": "3"}, typed{"J8": "=SUM(J1:J6)/6"}, "J8 short_range"},
		{
			"last year is no month", typed{"J1": "Oct", "K1": "Nov", "L1": "Dec", "M1": "FY23", "J2:M2": "3"},
			typed{"N2": "=SUM(J2:L2)"}, "N2 short_range",
		},
		{"the last is added apart", typed{"J1:J9": "3"}, typed{"J10": "=SUM(J1:J7,J9)"}, "J10 short_range"},
		{"an outlay stays outside NPV", nil, typed{"H9": "=B9+NPV(B1,C9:F9)"}, ""},
		{"and another cell may add it", typed{"J1:O1": "=$B$3", "J3": "=NPV(B1,K1:O1)"}, typed{"J4": "=J3+J1"}, ""},
		{"revenue is no cost", typed{"J1:J5": "3", "K1:L5": "=J1*1.1"}, typed{"J6:L6": "=SUM(J2:J5)", "J7:L7": "=J1-J6"}, ""},
		{
			"nor is what leads to a profit in two steps", typed{"J1:J5": "=$B$3", "J6": "=SUM(J2:J5)"},
			typed{"L1": "=J1*0.4", "L2": "=L1-J6"}, "",
		},
		{"even if a cost has more readers", typed{"J1:J5": "=$B$3", "J6": "=SUM(J2:J5)"}, typed{"J7": "=J1-J6", "L1": "=J2*0.2"}, ""},
		{"a budget before the total", typed{"J1:J4": "7", "J6": "=J5-J4"}, typed{"J5": "=SUM(J1:J3)"}, ""},
		{"a last item with a share", typed{"J1:J4": "7", "K1:K4": "=J1/J$5"}, typed{"J5": "=SUM(J1:J3)"}, "J5 short_range =SUM(J1:J4)"},
		{"or a first", typed{"J1:J4": "7", "K1:K4": "=J1/J$5"}, typed{"J5": "=SUM(J2:J4)"}, "J5 short_range =SUM(J1:J4)"},
		{
			"January is left out", typed{"J1": "Jan", "K1": "Feb", "L1": "Mar", "M1": "Apr", "J2:M3": "3"}, typed{"N2:N3": "=SUM(K2:M2)"},
			"N2:N3 short_range =SUM(J2:M2)",
		},
		{"an opening balance is not January", typed{"J1": "Jan 1 balance", "K1": "Jan", "J2:M3": "3"}, typed{"N2:N3": "=SUM(K2:M2)"}, ""},
		{"another total has the whole list", typed{"J1:L9": "3", "J11:L11": "=MAX(J1:J9)"}, typed{"N20": "=MAX(L1:L8)"}, ""},
		{"a first item has no other use", typed{"J1:J6": "=$B$3"}, typed{"J7": "=SUM(J2:J6)"}, "J7 short_range =SUM(J1:J6)"},
		{"a row was inserted under the heading", amounts, typed{"J2": "25"}, "J7 short_range =SUM(J2:J6)"},
		{"a budget is larger than any item", amounts, typed{"J2": "70"}, ""},
		{"an opening balance has a use", amounts, typed{"J2": "25", "J8": "=J2+J7"}, ""},
		{"a first item is calculated like the rest", products, nil, "J4 short_range"},
		{"as revenue may be", products, typed{"J6": "=J1-J4"}, ""},
		{"a budget or a key comes before the months", typed{"J1:N3": "3"}, typed{"O1:O3": "=SUM(K1:N1)"}, ""},
		{"or after them", typed{"K1:O3": "3"}, typed{"J1:J3": "=SUM(K1:N1)"}, ""},
		{"a number heads a column", typed{"J1:L6": "3"}, typed{"J7:L7": "=SUM(J2:J6)", "P20": "=MAX(K2:K6)"}, ""},
		{"a list is summed in parts", typed{"J1:J6": "3"}, typed{"J7": "=SUM(J1:J4)", "L9": "=SUM(J5:J6)"}, ""},
		{"a window slides", typed{"J1:J6": "3"}, typed{"K3:K5": "=AVERAGE(J1:J3)"}, ""},

		{"an input is typed into its readers", nil, typed{"B8:F8": "=-7.5"}, "B3 unused_input"},
		{"also a negative one", typed{"J1": "b", "K1": "-1.25"}, typed{"M5": "=B9*-1.25"}, "K1 unused_input"},
		{"a new assumption", nil, typed{"J20": "Tax rate", "K20": "0.25"}, "K20 unused_input"},
		{
			"a row of inputs is passed over", typed{"J1:J3": "Price", "K1:M3": "4", "K5:M5": "=K1*K3"}, nil,
			"K2:M2 unused_input",
		},
		{
			"OFFSET picks a scenario", typed{"J1": "Assumptions", "J2": "Scenario", "K2": "2", "J5:J7": "Some case", "K5:K7": "0.3"},
			typed{"K4": "=OFFSET(K4,K2,0)"}, "",
		},
		{"INDIRECT picks a rate", typed{"J1": "K3", "J3:J4": "Tax rate", "K3:K4": "0.3"}, typed{"M9": "=INDIRECT(J1)"}, ""},
		{"neighbours are one finding", nil, typed{"J19": "Assumptions", "J20:J22": "Tax rate", "K20:K22": "0.25"}, "K20:K22 unused_input"},
		{
			"an input that a typed number has cut off is the same mistake", typed{"I1:I5": "Price", "J1:J5": "3", "L1:L5": "=J1*2"},
			typed{"L3": "9"}, "L3 hardcoded =J3*2",
		},
		{"a dated figure is a record", nil, typed{"A4": "Rent in 2019", "B4": "6.5"}, ""},
		{"unless it is a rate", nil, typed{"A4": "Inflation in 2019", "B4": "0.02"}, "B4 unused_input"},
		{"so is a number that names something", nil, typed{"A4": "Account no.", "B4": "4711"}, ""},
		{"a table of data", nil, typed{"J1:J5": "Oslo", "K1:K5": "17"}, ""},

		{"a sum skips a text", typed{"J1:J4": "3", "J5": "=SUM(J1:J4)"}, typed{"J2:J3": "'1,200"}, "J2:J3 number_as_text 1200"},
		{"a count takes texts", typed{"J1:J4": "'001"}, typed{"J5": "=SUBTOTAL(103,J1:J4)"}, ""},
		{"a heading is no number", typed{"J1": "'2024", "J2:J4": "3"}, typed{"L1": "=SUM(J:J)"}, ""},

		{"a factor is empty", nil, typed{"B11:F11": "=B9*(1-$B$4)"}, "B11:F11 empty_reference"},
		{"a form is not filled in", typed{"L3": "=SUM(L1:L2)", "J4": "VAT"}, typed{"L4": "=L3*K4"}, ""},
		{"or only its rate is not", typed{"L1": "5", "L3": "=SUM(L1:L2)", "J4": "VAT"}, typed{"L4": "=L3*K4"}, "L4 empty_reference"},
		{"a list has gaps", nil, typed{"B11:F11": "=B9*B10+$B$4"}, ""},

		{"keys are out of order", keys, typed{"M1": "=VLOOKUP(L1,J1:K3,2)"}, "M1 unsorted_lookup =VLOOKUP(L1,J1:K3,2,FALSE)"},
		{"or not descending", keys, typed{"M1": "=MATCH(L1,J1:J3,-1)"}, "M1 unsorted_lookup =MATCH(L1,J1:J3,0)"},
		{"an exact match would fail", keys, typed{"M1": "=VLOOKUP(L1+5,J1:K3,2)"}, "M1 unsorted_lookup"},
		{"an exact match needs no order", keys, typed{"M1": "=VLOOKUP(L1,J1:K3,2,)", "M3": "=MATCH(L1,J1:J3,0)"}, ""},
		{"nor does the search for the last", keys, typed{"M1": "=LOOKUP(9E+307,J1:J3)", "M3": "=LOOKUP(MAX(J1:J3)+1,J1:J3)"}, ""},
		{"bands are in order", keys, typed{"J2": "15", "M1": "=VLOOKUP(L1,J1:K3,2,TRUE)"}, ""},

		{"a broken reference is hidden", nil, typed{"B11": `=IFERROR(#REF!*2,"")`}, "B11 hidden_error"},
		{"a missing key counts as 0", keys, typed{"L2": "25", "L3": "10", "M1:M3": "=IFERROR(VLOOKUP(L1,$J$1:$K$3,2,0),0)"}, "M2 hidden_error"},
		{"a division by zero is foreseen", nil, typed{"B11": "=IFERROR(B9/0,0)"}, ""},
	} {
		assert.Equal(t, tc.want, summary(check(t, edited(t, plan, tc.setup, tc.edit))), tc.rule)
	}
}

func TestASheetOfExamplesIsLeftAlone(t *testing.T) {
	book := edited(t, typed{"A1": "0.5", "C1": "=A1/B1"})
	require.Equal(t, "C1 empty_reference", summary(check(t, book)))
	const names = "ABS ACOS ASIN ASINH ATAN ATANH COS COSH COT CSC DEGREES EVEN EXP FACT INT LN LOG ODD RADIANS SEC SIGN SIN SINH SQRT TAN"
	for i, name := range strings.Fields(names) {
		require.NoError(t, book.Enter(fmt.Sprint("E", i+1), "="+name+"(A1)"))
	}
	assert.Empty(t, check(t, book))
}

func TestASheetNamedForItsFunctionIsLeftAlone(t *testing.T) {
	for sheet, want := range map[string]int{"ROUND": 0, "Round": 1} {
		book := newBook(t, nil)
		require.NoError(t, book.AddSheet(sheet))
		for _, cell := range [][2]string{{"!A1:A5", "1.25"}, {"!B1:B5", "=ROUND(A1,1)"}, {"!B3", "=ROUND(A3,0)"}} {
			require.NoError(t, book.Enter(sheet+cell[0], cell[1]))
		}
		assert.Len(t, check(t, book), want, sheet)
	}
}

func TestTheMostCostlyComesFirst(t *testing.T) {
	book := edited(t, plan, typed{"B11:F11": "=B6*$B$2"}, typed{"C11": "=C6*B2", "D8": "-9.5", "E7": "0", "J20": "Tax rate", "K20": "0.25"})
	found := check(t, book)
	require.Equal(t, "E7 hardcoded =-E6*$B$2; D8 hardcoded =-$B$3; K20 unused_input; C11 inconsistent_formula =C6*$B$2", summary(found))
	require.Equal(t, 2, found[1].Impact.Outputs)
	move := found[1].Impact.Moves[0]
	assert.Equal(t, "Sheet1!G8 -39.5 -37.5 2", fmt.Sprint(move.Cell, " ", move.Value, " ", move.Repaired, " ", move.Change))
	assert.Nil(t, found[2].Impact)
	assert.Zero(t, found[3].Impact.Outputs)

	untouched, err := book.Get("D8")
	require.NoError(t, err)
	assert.Equal(t, "-9.5", untouched.String())
}

func TestMendingAnErrorComesFirst(t *testing.T) {
	lists := typed{"A1:A6": "3", "B1:B6": "=A1*2", "B7": "=SUM(B1:B6)", "J1:J6": "3", "K1:K6": "=J1*2", "K7": "=SUM(K1:K6)", "I3": "n/a"}
	found := check(t, edited(t, lists, typed{"B3": "7", "K3": "=I3*2"}))
	assert.Equal(t, "K3 inconsistent_formula =J3*2; B3 hardcoded =A3*2", summary(found))
}

func TestACheckOnATotalHidesNoImpact(t *testing.T) {
	lists := typed{"A1:A6": "3", "B1:B6": "=A1*2", "B7": "=SUM(B1:B6)", "B9": `=IF(B7>0,"OK","ERROR")`, "J1:J6": "3", "K1:K6": "=J1*2"}
	found := check(t, edited(t, lists, typed{"B3": "1006", "K3": "7", "K7": "=SUM(K1:K6)"}))
	require.Equal(t, "B3 hardcoded =A3*2; K3 hardcoded =J3*2", summary(found))
	assert.Zero(t, found[0].Impact.Outputs)
	assert.Equal(t, "Sheet1!B7 -1000", fmt.Sprint(found[0].Impact.Moves[0].Cell, " ", found[0].Impact.Moves[0].Change))
}

func TestARepairMovesNothingByChanceOrTheClock(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	book, err := calc.New(&calc.Options{Now: func() time.Time { now = now.Add(time.Hour); return now }})
	require.NoError(t, err)
	for _, cell := range [][2]string{{"A1:A2000", "=RAND()+NOW()"}, {"B1:B5", "3"}, {"C1:C5", "=B1*2"}, {"C3", "7"}, {"F1", "=SUM(C:C,A1)"}} {
		require.NoError(t, book.Enter(cell[0], cell[1]))
	}
	for _, isWide := range []bool{false, true} {
		impact := check(t, book)[0].Impact
		assert.Equal(t, 1, impact.Outputs, isWide)
		assert.InDelta(t, -1, impact.Moves[0].Change, 1e-9, isWide)
		for row := 2; row < 1500; row++ { // so many different formulas are calculated without being traced
			require.NoError(t, book.Enter(fmt.Sprint("F", row), fmt.Sprintf("=F%d+%d-%d", row-1, row, row)))
		}
	}
}

func TestOnlySoManyRepairsAreTried(t *testing.T) {
	book := edited(t, typed{"A1:A50000": "1", "B1:B50000": "=A1*2", "C2:C50000": "=C1+B2", "C1": "=B1"})
	for row := 10; row <= 400; row += 10 {
		require.NoError(t, book.Set(fmt.Sprint("B", row), 3))
	}
	found := slices.DeleteFunc(check(t, book), func(f audit.Finding) bool { return f.Code != "hardcoded" })
	require.Len(t, found, 40)
	assert.NotNil(t, found[0].Impact)
	assert.Nil(t, found[39].Impact)
}

func TestTheExamplesAreHealthy(t *testing.T) {
	paths, err := filepath.Glob("../examples/*.xlsx")
	require.NoError(t, err)
	for _, path := range append(paths, "../examples/invoice/template.xlsx") {
		book, err := calc.Open(path, nil)
		require.NoError(t, err)
		assert.Empty(t, check(t, book), path)
	}
}

func ExampleCheck() {
	book, err := calc.Open("../examples/quote.xlsx", nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := book.Set("Items!D3", 1000); err != nil {
		log.Fatal(err)
	}
	found, err := audit.Check(context.Background(), book.Engine())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found[0].Cell, found[0].Code, found[0].Expected)
	// Output: Items!D3 hardcoded =B3*C3
}
