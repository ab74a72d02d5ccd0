package audit_test

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc"
)

// everyday are healthy models, each with the habits of its trade, and some slips to make in it one at a time.
// An entry is a target and what is typed there. A ~ steps down a row, and a ; on to the next column.
var everyday = []struct {
	name, cells string
	slips       map[string]string
}{
	{"budget", `A1 Budget | B2 Jan;Feb;Mar;Apr;May;Jun;Total;Share | A3 Salary~Interest~Income | B3 3100 | C3:G3 =B3 | E3 3250
		B4 4;4;5;5;5;6 | B5:G5 =SUM(B3:B4) | A7 Rent~Food~Travel~Power~Spending | B7:G7 900 | B8 410;380;395;420;405;390
		B9 80;95;0;240;85;90 | B10 120;110;95;70;60;55 | B11:G11 =SUM(B7:B10) | H3:H5 =SUM(B3:G3) | H7:H11 =SUM(B7:G7) | I7:I10 =H7/H$11
		A13 Saved~Balance | B13:H13 =B5-B11 | B14 =B16+B13 | C14:G14 =B14+C13 | A16 Opening balance;1500`,
		map[string]string{"B11:G11 =SUM(B7:B9)": "B11:G11 short_range", "D13 1700": "D13 hardcoded", "I9 =H9/H$5": "I9 inconsistent_formula"}},
	{"loan", `A1 Amount~Annual rate~Months~Payment | B1 20000~0.065~24~=-PMT(B2/12,B3,B1) | A6 No;Opening;Interest;Principal;Extra;Closing
		A7 1 | A8:A30 =A7+1 | B7 =B1 | B8:B30 =F7 | C7:C30 =B7*$B$2/12 | D7:D29 =MIN($B$4-C7,B7) | D30 =B30 | E12 500 | F7:F30 =B7-D7-E7
		A31 Total | C31:E31 =SUM(C7:C30) | D1 Quoted in 2023;19500`,
		map[string]string{
			"C15 =B15*$B$2/10": "C15 inconsistent_formula", "C15:C17 60": "C15:C17 hardcoded",
			"C7:C30 =B7*0.065/12 | B4 =-PMT(0.065/12,B3,B1)": "B2 unused_input",
		}},
	{"invoice", `A1 Invoice number~Customer number~Terms in days | B1 10482~771~30 | D1 Date~Due | E1 46000~=E1+B3 | A5 Item;Qty;Price;Net;VAT
		A6 Desk~Book~Map~Lamp~Rug~Atlas~Pen~Ink~Guide~Manual~Chair~Shelf | B6:B17 2 | C6 420~12~8~39~95~30~2~6~15~22~130~75
		D6:D17 =B6*C6 | E6:E17 =D6*0.2 | E7:E8 =D7*0.05 | E11 =D11*0.05 | E14:E15 =D14*0.05
		C19 Subtotal~VAT~Carriage~Total | D19 =SUM(D6:D17)~=SUM(E6:E17)~25~=SUM(D19:D21)`,
		map[string]string{"D19 =SUM(D6:D16)": "D19 short_range", "D12 =B12+C12": "D12 inconsistent_formula", "D9 80": "D9 hardcoded"}},
	{"payroll", `A1 Tax rate~Pension rate~Overtime factor | B1 0.22~0.05~1.5 | A5 Name;Staff no;Hours;Overtime;Rate;Gross;Tax;Pension;Net
		A6 Ana~Ben~Cy~Di~Ed~Flo~Total | B6 101~102~105~107~110~111 | C6 160~160~120~160~80~160 | D6 4~0~0~12~0~2 | E6 21~18.5~25~19~30~22
		F6:F11 =(C6+D6*$B$3)*E6 | G6:G11 =ROUND((F6-H6)*$B$1,2) | H6:H11 =ROUND(F6*$B$2,2) | I6:I11 =F6-G6-H6
		C12:D12 =SUM(C6:C11) | E12 =AVERAGE(E6:E11) | F12:I12 =SUM(F6:F11)`,
		map[string]string{"I9 =F9-G9": "I9 inconsistent_formula", "H6:H11 =ROUND(F6*$B$1,2)": "B2 unused_input", "G11 700": "G11 hardcoded"}},
	{"DCF", `A1 Assumptions | A2 Growth~Margin~Tax rate~WACC~Terminal growth~Net debt~Shares | B2 0.06~0.18~0.25~0.09~0.02~340~50
		B10 2023 | C10:I10 =B10+1 | A11 Revenue~EBIT~Tax~Capex~Free cash flow~Terminal value~Flow~Period~Present value
		B11 900;960;1010 | E11:I11 =D11*(1+$B$2) | B12 150;170;181 | E12:I12 =E11*$B$3 | B13:I13 =-B12*$B$4 | B14 -40;-42;-45;-50;-50;-55;-55;-60
		B15:I15 =SUM(B12:B14) | I16 =I15*(1+B6)/(B5-B6) | E17:H17 =E15 | I17 =I15+I16 | E18 0.5 | F18:I18 =E18+1 | E19:I19 =E17/(1+$B$5)^E18
		A21 Enterprise value~Equity~Per share | B21 =SUM(E19:I19)~=B21-B7~=B22/B8`,
		map[string]string{
			"G11 =F11*(1+$B$6)": "G11 inconsistent_formula", "B21 =SUM(E19:H19)": "B21 short_range", "B22 =B21": "B7 unused_input",
		}},
	{"bill of quantities", `A1 Item;Qty;Price;Amount | A2 Sand~Lime~Brick~Subtotal~Pipe~Tap~Sink~Subtotal~Total | B2 4~2~9 | C2 30~12~55
		B6 6~2~1 | C6 8~25~90 | D2:D4 =B2*C2 | D5 =SUM(D2:D4) | D6:D8 =B6*C6 | D9 =SUM(D6:D8)~=D5+D9`,
		map[string]string{"D5 =SUM(D2:D3)": "D5 short_range", "D5 600": "D5 hardcoded"}},
	{"stock", `A1 Code;Opening;In;Out;Closing;Cost;Value;Reorder at;Order | A2 Nut~Bolt~Pin~Clip~Cap | B2 40~12~90~7~55 | C2 10~30~0~20~0
		D2 22~18~35~9~50 | E2:E6 =B2+C2-D2 | F2 0.1~0.25~0.05~0.4~0.3 | G2:G6 =E2*F2 | H2 20~20~50~10~10 | I2:I6 =IF(E2<H2,"yes","")
		A7 Total | G7 =SUM(G2:G6) | A9 Counted in 2024;31`,
		map[string]string{"E4 =B4-C4+D4": "E4 inconsistent_formula", "G7 =SUM(G3:G6)": "G7 short_range"}},
	{"depreciation", `A1 Cost~Salvage~Life | B1 50000~5000~6 | A5 Year~Opening~Charge~Closing~Accumulated | B5 1 | C5:G5 =B5+1
		B6 =$B$1 | C6:G6 =B8 | B7 =($B$1-$B$2)/$B$3/2 | C7:F7 =($B$1-$B$2)/$B$3 | G7 =G6-B2 | B8:G8 =B6-B7 | B9:G9 =SUM($B7:B7)`,
		map[string]string{"E6 =C8": "E6 inconsistent_formula", "D8 30000": "D8 hardcoded"}},
	{"grades", `A1 Weight | B1 0.2;0.3;0.5 | A2 Student;Quiz;Essay;Exam;Mark;Grade;Rank | A3 Al~Bo~Cat~Dev~Eve | B3 70~55~90~62~81
		C3 65~60~88~71~79 | D3 72~48~93~66~85 | E3:E7 =SUMPRODUCT($B$1:$D$1,B3:D3) | F3:F7 =VLOOKUP(E3,$J$2:$K$5,2) | G3:G7 =RANK(E3,$E$3:$E$7)
		J2 0~50~65~80 | K2 F~C~B~A | A8 Mean~Best | B8:E8 =AVERAGE(B3:B7) | B9:E9 =MAX(B3:B7)`,
		map[string]string{"C8 =AVERAGE(C3:C6)": "C8 short_range", "G5 =RANK(E5,E5:E9)": "G5 inconsistent_formula"}},
	{"sales by quarter", `B1 Jan;Feb;Mar;Q1;Apr;May;Jun;Q2;Half | A2 Oslo~Bergen~Bodo~North~Rome~Bari~Pisa~South~All
		B2:D4 30 | F2:H4 35 | B6:D8 20 | F6:H8 25 | B5:H5 =SUM(B2:B4) | B9:H9 =SUM(B6:B8) | B10:H10 =B5+B9
		E2:E10 =SUM(B2:D2) | I2:I10 =SUM(F2:H2) | J2:J10 =E2+I2 | A12 Growth | C12:D12 =C10/B10-1 | F12 =F10/D10-1 | G12:H12 =G10/F10-1`,
		map[string]string{"I7 =SUM(F7:G7)": "I7 short_range", "J4 =E4+H4": "J4 inconsistent_formula"}},
	{"cash book", `A1 Date;Item;In;Out;Balance | A2 46000~46002~46003~46007~46010~46011~46015
		B2 Brought forward~Sale~Rent~Sale~Wages~Sale~Fuel
		C3 800 | C5 450 | C7 1200 | D4 600 | D6 900 | D8 70 | E2 2500 | E3:E8 =E2+C3-D3 | B9 Total | C9:D9 =SUM(C3:C8) | E9 =E2+C9-D9
		B11 Bank statement~Difference | E11 3380~=E8-E11`,
		map[string]string{"E6 =E4+C6-D6": "E6 inconsistent_formula", "E5 3000": "E5 hardcoded"}},
	{"income tax", `A1 Income;72000 | A3 From;To;Rate;Taxed;Tax | A4 0 | A5:A7 =B4 | B4 12000~50000~125000 | C4 0~0.2~0.4~0.45
		D4:D6 =MAX(0,MIN($B$1,B4)-A4) | D7 =MAX(0,$B$1-A7) | E4:E7 =D4*C4 | A8 Total | D8:E8 =SUM(D4:D7) | A10 Average rate;=E8/B1`,
		map[string]string{"E6 =D6*C5": "E6 inconsistent_formula", "D8:E8 =SUM(D4:D6)": "D8:E8 short_range"}},
	{"staff plan", `A1 Pay rise;0.03 | B3 2025 | C3:H3 =B3+1 | A4 Engineers~Sales~Support~Heads | B4 4~2~1 | C4:H6 =B4 | D4 6 | F4 9 | E5 3
		B7:H7 =SUM(B4:B6) | A9 Salary~Cost~Change | B9 60000 | C9:H9 =B9*(1+$B$1) | B10:H10 =B7*B9 | B11 0 | C11:H11 =C10/B10-1`,
		map[string]string{"F9 70000": "F9 hardcoded", "H10 =H7*G9": "H10 inconsistent_formula"}},
	{"variance", `A1 Line;Budget;Actual;Variance;Percent | A2 Goods~Services~Licences~Revenue~Wages~Rent~Travel~Costs~Profit~Margin
		B2 500~300~120 | C2 520~280~150 | B5:C5 =SUM(B2:B4) | B6 400~90~30 | C6 410~90~42 | B9:C9 =SUM(B6:B8) | B10:C10 =B5-B9 | B11:C11 =B10/B5
		D2:D5 =C2-B2 | D6:D9 =B6-C6 | D10:D11 =C10-B10 | E2:E10 =D2/B2`,
		map[string]string{"E7 =D7/C7": "E7 inconsistent_formula", "B9:C9 =SUM(B6:B7)": "B9:C9 short_range"}},
}

// enter types a list of entries in order.
func enter(t *testing.T, book *calc.Book, entries string) {
	t.Helper()
	for entry := range strings.FieldsFuncSeq(entries, func(r rune) bool { return r == '|' || r == '\n' }) {
		target, text, _ := strings.Cut(strings.TrimSpace(entry), " ")
		if strings.Contains(target, ":") {
			require.NoError(t, book.Enter(target, text), entry)
			continue
		}
		row, err := strconv.Atoi(target[1:])
		require.NoError(t, err, entry)
		for i, line := range strings.Split(text, "~") {
			for j, cell := range strings.Split(line, ";") {
				require.NoError(t, book.Enter(fmt.Sprintf("%c%d", int(target[0])+j, row+i), cell), entry)
			}
		}
	}
}

func TestEverydayModels(t *testing.T) {
	for _, m := range everyday {
		findings := func(slip string) (found []string) {
			book := newBook(t, nil)
			enter(t, book, m.cells+"|"+slip)
			for _, f := range check(t, book) {
				found = append(found, strings.TrimPrefix(cmp.Or(f.Range, f.Cell), "Sheet1!")+" "+f.Code)
			}
			return found
		}
		assert.Empty(t, findings(""), m.name)
		for slip, want := range m.slips {
			assert.Equal(t, []string{want}, findings(slip), "%s: %s", m.name, slip)
		}
	}
}
