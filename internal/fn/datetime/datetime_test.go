package datetime_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/internal/sheettest"
)

func TestCalendar(t *testing.T) {
	sheettest.Run(t, nil, []sheettest.Case{
		{"the day that never was", `DATE(1900,2,29)&"/"&DAY(60)`, `"60/29"`},
		{"a blank is day zero", `YEAR(A1)&"-"&MONTH(A1)&"-"&DAY(A1)&"/"&EOMONTH(A1,0)`, `"1900-1-0/31"`},
		{"small years count from 1900", `DATE(24,1,1)`, `8767`},
		{"before the calendar", `DATE(1900,1,-1)`, `#NUM!`},
		{"after the calendar", `EDATE(2958465,1)`, `#NUM!`},
		{"December 1899 is not day zero", `EOMONTH(1,-1)`, `#NUM!`},
		{"huge parts", `DATE(2000,1E+300,-1E+300)`, `#NUM!`},
		{"months truncate", `EOMONTH(44987,-4.7)`, `44895`},
		{"ToolPak functions refuse booleans", `EDATE(1,TRUE)`, `#VALUE!`},
		{"parts round to the second", `DAY(1.999999)&" "&HOUR(1.999999)`, `"2 0"`},
		{"a date without a year", `DATEVALUE("1-Mar")`, `45352`},
		{"DATEVALUE needs text", `DATEVALUE(45352)`, `#VALUE!`},
		{"TIMEVALUE drops days", `TIMEVALUE("30:00")`, `0.25`},
		{"the injected clock", `NOW()&" "&TODAY()`, `"45366.5 45366"`},
	})
	sheettest.Run(t, nil, []sheettest.Case{
		{"1904 serials", `DATE(1904,1,2)&" "&YEAR(0)&" "&TODAY()`, `"1 1904 43904"`},
		{"1904 weeks", `WEEKDAY(0)&" "&ISOWEEKNUM(0)&" "&WORKDAY(0,1)`, `"6 53 3"`},
		{"before 1904", `DATE(1903,12,31)`, `#NUM!`},
	}, func(book *model.Book) { book.Date1904 = true })
}

func TestWeeks(t *testing.T) {
	sheettest.Run(t, nil, []sheettest.Case{
		{"every numbering", `WEEKDAY(45352,{1,2,3,11,12,13,14,15,16,17})`, `{6,5,4,5,4,3,2,1,7,6}`},
		{"no such numbering", `WEEKDAY(45352,4)`, `#NUM!`},
		{"a year can have 54 weeks", `WEEKNUM("2000-12-31")`, `54`},
		{"day zero", `WEEKNUM(0)&" "&ISOWEEKNUM(0)`, `"0 52"`},
		{"ISO weeks cross years", `ISOWEEKNUM(DATE(2021,1,{3,4}))`, `{53,1}`},
	})
}

func TestSpans(t *testing.T) {
	sheettest.Run(t, nil, []sheettest.Case{
		{"DAYS drops times", `DAYS(2.1,1.9)`, `1`},
		{"DAYS360 from the end of February", `DAYS360("2023-02-28","2023-03-31")`, `30`},
		{"DAYS360 to the end of February", `DAYS360("2023-02-28","2024-02-29")`, `359`},
		{"no such basis", `YEARFRAC(1,2,5)`, `#NUM!`},
		{"DATEDIF backwards", `DATEDIF(2,1,"D")`, `#NUM!`},
		{"an incomplete month", `DATEDIF("2023-01-31","2023-02-28","m")`, `0`},
		{"MD borrows the month before the end", `DATEDIF("2017-07-31","2018-07-13","MD")`, `12`},
		{"MD can be negative", `DATEDIF("2023-01-31","2023-03-01","MD")`, `-2`},
		{"YD counts in the start's year", `DATEDIF({"1999-02-15","2000-02-15"},"2003-03-15","YD")`, `{28,29}`},
		{"YD from a leap day", `DATEDIF("2000-02-29",{"2000-03-08","2002-03-08"},"YD")`, `{8,7}`},
	})
}

func TestWorkdayArguments(t *testing.T) {
	sheettest.Run(t, sheettest.Cells{"A1": []any{45355, 45355.5, 45353}, "B1": "pear"}, []sheettest.Case{
		{"repeated and weekend holidays count once", `NETWORKDAYS(45352,45356,A:A)`, `2`},
		{"the same holidays with another weekend", `NETWORKDAYS.INTL(45352,45356,"0000000",A:A)`, `3`},
		{"backwards", `NETWORKDAYS(45356,45352)`, `-3`},
		{"a word among the holidays", `WORKDAY(45352,1,A1:B1)`, `#VALUE!`},
		{"no days stays on a weekend", `WORKDAY(45353,0)`, `45353`},
		{"an empty weekend is the usual one", `WORKDAY.INTL(45352,1,,A:A)`, `45356`},
		{"weekend numbers", `WORKDAY.INTL(45351,1,{1,6,7,16})`, `{45352,45353,45354,45353}`},
		{"no such weekend", `WORKDAY.INTL(45352,1,8)`, `#NUM!`},
		{"a bad pattern", `WORKDAY.INTL(45352,1,"0000012")`, `#VALUE!`},
		{"nothing to count", `NETWORKDAYS.INTL(1,99,"1111111")`, `0`},
		{"nothing to reach", `WORKDAY.INTL(1,1,"1111111")`, `#VALUE!`},
		{"outside the calendar", `WORKDAY(45352,{1E+300,-1E+300})`, `{#NUM!,#NUM!}`},
	})
}

func TestWorkdaysAgreeWithWalking(t *testing.T) {
	const monday = 45355
	random := rand.New(rand.NewPCG(1, 2))
	var cases []sheettest.Case
	for range sheettest.Fewer(300) {
		weekend, start, n := fmt.Sprintf("%07b", random.IntN(127)), monday+random.IntN(14), 1+random.IntN(20)
		holidays, direction := []int{start + random.IntN(9), start - random.IntN(9)}, 1-2*random.IntN(2)
		end := start
		for left := n; left > 0; {
			if end += direction; weekend[(end-monday+700)%7] == '0' && !slices.Contains(holidays, end) {
				left--
			}
		}
		rest := fmt.Sprintf(`"%s",{%d,%d})`, weekend, holidays[0], holidays[1])
		cases = append(cases,
			sheettest.Case{"add", fmt.Sprintf("WORKDAY.INTL(%d,%d,%s", start, n*direction, rest), strconv.Itoa(end)},
			sheettest.Case{"count", fmt.Sprintf("ABS(NETWORKDAYS.INTL(%d,%d,%s)", start+direction, end, rest), strconv.Itoa(n)})
	}
	sheettest.Run(t, nil, cases)
}
