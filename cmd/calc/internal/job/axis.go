package job

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/base/digits"
)

// ParseAxis reads the values of an axis: FROM:TO:STEP, or A,B,...
func ParseAxis(text string) ([]any, error) {
	if strings.Contains(text, ":") && !strings.ContainsAny(text, `,"`) {
		return parseSteps(text)
	}
	return parseList(text)
}

// parseList reads values between commas, which may be quoted as in CSV.
func parseList(text string) (values []any, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	fields, err := reader.Read()
	if err != nil {
		return nil, errors.New("give values between commas, and close any quote")
	}
	for _, field := range fields {
		values = append(values, calc.ParseInput(strings.TrimSpace(field)))
	}
	return values, nil
}

// parseSteps reads FROM:TO:STEP, where a step between dates is in days.
func parseSteps(text string) (values []any, err error) {
	const most, dayMillis = 10_000_000, 24 * 60 * 60 * 1000
	var x [3]float64
	parts, days := strings.Split(text, ":"), 0
	for i, part := range parts {
		switch v := calc.ParseInput(strings.TrimSpace(part)).(type) {
		case float64:
			x[i%3] = v
		case time.Time:
			x[i%3], days = float64(v.UnixMilli())/dayMillis, days|1<<i
		default:
			parts = nil
		}
	}
	from, to, step := x[0], x[1], x[2]
	steps := math.Floor((to-from)/step + 1e-9)
	switch {
	case len(parts) != 3 || days != 0 && days != 0b011:
		return nil, errors.New("write FROM:TO:STEP, or values between commas")
	case step == 0 || steps < 0:
		return nil, fmt.Errorf("steps of %s never get from %s to %s", parts[2], parts[0], parts[1])
	case steps >= most:
		return nil, fmt.Errorf("that is more than %s values", digits.Grouped(most))
	}
	// Rounding to the digits of the ends makes 0.1+0.2 into 0.3, and -0.3+3×0.1 into 0.
	decimals := max(0, 14-int(math.Floor(math.Log10(max(math.Abs(from), math.Abs(to), math.Abs(step))))))
	for i := range int(steps) + 1 {
		if x := from + float64(float64(i)*step); days != 0 {
			values = append(values, time.UnixMilli(int64(math.Round(x*dayMillis))).UTC())
		} else {
			x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', decimals, 64), 64)
			values = append(values, x)
		}
	}
	return values, nil
}
