package job

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/calc/calc"
	"github.com/calc/calc/sweep"
)

// A Draw is an input, and its distribution as [DistributionHelp] spells them.
type Draw struct {
	Input        string `json:"input"`
	Distribution string `json:"distribution"`
}

// A Correlation is the rank correlation of two inputs that are drawn.
type Correlation struct {
	A           string  `json:"a"`
	B           string  `json:"b"`
	Coefficient float64 `json:"coefficient"`
}

// ParseCorrelation reads A,B=0.6.
func ParseCorrelation(text string) (Correlation, error) {
	pair, number, _ := cutLast(text, "=")
	names, rank := splitArguments(pair, `'`), parseNumbers(number)
	if len(names) != 2 || len(rank) != 1 {
		return Correlation{}, errors.New("write two inputs and a number, as in Price,Volume=-0.6")
	}
	return Correlation{names[0], names[1], rank[0]}, nil
}

func cutLast(text, separator string) (before, after string, found bool) {
	if i := strings.LastIndex(text, separator); i >= 0 {
		return text[:i], text[i+len(separator):], true
	}
	return text, "", false
}

// splitArguments cuts at the commas that are outside brackets and quotes.
func splitArguments(text, quote string) (args []string) {
	depth, quoted, from := 0, false, 0
	for i, c := range text {
		switch {
		case string(c) == quote:
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == ',' && depth == 0:
			args, from = append(args, text[from:i]), i+1
		}
	}
	return append(args, text[from:])
}

// parseNumbers reads a list of nothing but numbers, or returns nil.
func parseNumbers(list string) (numbers []float64) {
	values, _ := parseList(list)
	for _, v := range values {
		x, ok := v.(float64)
		if !ok {
			return nil
		}
		numbers = append(numbers, x)
	}
	return numbers
}

// DistributionHelp lists the ways to spell a distribution.
const DistributionHelp = `uniform(low,high), normal(mean,sd), lognormal(mean of log,sd of log), triangular(low,mode,high),
pert(low,mode,high), beta(alpha,beta[,low,high]), gamma(shape,scale), weibull(shape,scale),
student(freedom[,centre,scale]), poisson(mean), choice(a,b,...), discrete(a:weight,b:weight,...),
empirical(RANGE) or truncate(DISTRIBUTION,low,high)`

var errDistribution = errors.New("write " + strings.ReplaceAll(DistributionHelp, "\n", " "))

func parseDistribution(target, text string) (calc.Draw, error) {
	name, list, _ := strings.Cut(strings.TrimSpace(text), "(")
	list, closed := strings.CutSuffix(list, ")")
	name, x := strings.ToLower(strings.TrimSpace(name)), parseNumbers(list)
	is := func(distribution string, numbers int) bool { return name == distribution && len(x) == numbers }
	switch {
	case !closed || strings.TrimSpace(list) == "":
	case is("uniform", 2):
		return sweep.Uniform(target, x[0], x[1]), nil
	case is("normal", 2):
		return sweep.Normal(target, x[0], x[1]), nil
	case is("lognormal", 2):
		return sweep.LogNormal(target, x[0], x[1]), nil
	case is("triangular", 3):
		return sweep.Triangular(target, x[0], x[1], x[2]), nil
	case is("pert", 3):
		return sweep.PERT(target, x[0], x[1], x[2]), nil
	case is("beta", 2) || is("beta", 4):
		x = append(x, 0, 1)
		return sweep.Beta(target, x[0], x[1], x[2], x[3]), nil
	case is("gamma", 2):
		return sweep.Gamma(target, x[0], x[1]), nil
	case is("weibull", 2):
		return sweep.Weibull(target, x[0], x[1]), nil
	case is("student", 1) || is("student", 3):
		x = append(x, 0, 1)
		return sweep.StudentT(target, x[0], x[1], x[2]), nil
	case is("poisson", 1):
		return sweep.Poisson(target, x[0]), nil
	case name == "choice":
		values, err := parseList(list)
		return sweep.Choice(target, values...), err
	case name == "discrete":
		return parseDiscrete(target, list)
	case name == "empirical":
		return sweep.Empirical(target, strings.TrimSpace(list)), nil
	case name == "truncate":
		return parseTruncated(target, list)
	}
	return calc.Draw{}, errDistribution
}

func parseDiscrete(target, list string) (calc.Draw, error) {
	var values []any
	var weights []float64
	for _, pair := range splitArguments(list, `"`) {
		text, weight, _ := cutLast(pair, ":")
		value, _ := parseList(text)
		x := parseNumbers(weight)
		if len(value) != 1 || len(x) != 1 {
			return calc.Draw{}, errors.New("give each value a weight, as in discrete(50:0.2,60:0.8)")
		}
		values, weights = append(values, value[0]), append(weights, x[0])
	}
	return sweep.Discrete(target, values, weights), nil
}

func parseTruncated(target, list string) (calc.Draw, error) {
	limits := [2]float64{math.Inf(-1), math.Inf(1)}
	for i := range slices.Backward(limits[:]) {
		rest, text, found := cutLast(list, ",")
		if x := parseNumbers(text); len(x) == 1 {
			limits[i] = x[0]
		} else if !found || strings.TrimSpace(text) != "" {
			return calc.Draw{}, errors.New("write truncate(DISTRIBUTION,low,high), and leave a limit empty for none")
		}
		list = rest
	}
	draw, err := parseDistribution(target, list)
	return draw.Truncate(limits[0], limits[1]), err
}
