// Package rules finds the likely mistakes in a calculated workbook. Each kind has a file.
//
// Start with [Run]. A false alarm costs more than a miss, so each rule asks for evidence that the author meant something else,
// and keeps quiet where a known way of building models explains what it sees.
package rules

import (
	"cmp"
	"context"
	"strings"

	"github.com/calc/calc/audit/internal/pattern"
	"github.com/calc/calc/audit/internal/survey"
	"github.com/calc/calc/formula"
	"github.com/calc/calc/internal/budget"
	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// The kinds of fault. Package audit describes them.
const (
	InconsistentFormula = "inconsistent_formula"
	Hardcoded           = "hardcoded"
	ShortRange          = "short_range"
	UnusedInput         = "unused_input"
	NumberAsText        = "number_as_text"
	EmptyReference      = "empty_reference"
	UnsortedLookup      = "unsorted_lookup"
	HiddenError         = "hidden_error"
	StaleResult         = "stale_result"
)

// A Fault is a likely mistake in a cell, or the same one in some neighbours.
type Fault struct {
	Code string
	model.Area
	Message string
	// The cells were expected to have copies of Formula, or else Numbers. Both are nil if we cannot tell.
	Formula *model.Formula
	Numbers []grid.Cell
	// likely is the formula that gave rise to the fault, even if it is not sure enough to be offered.
	likely *model.Formula
	// copies is the pattern of the neighbours that Formula was taken from, if it was.
	copies pattern.Number
}

// Repair gives the cells what they were expected to have.
func (f *Fault) Repair(engine core.Engine) error {
	if f.Formula != nil {
		return engine.PlaceCopies(f.Area, f.Formula)
	}
	return engine.Write(f.Area, f.Numbers)
}

// A checker is one run of the rules.
type checker struct {
	ctx context.Context //nolint:containedctx // it lasts for one call
	*survey.Survey
	engine  core.Engine
	scratch core.Engine // see [checker.clone]
	meter   budget.Meter

	// What reading the formulas has found.
	patterns  pattern.Map
	tweaks    map[pattern.Number]tweak
	totals    []total
	totalsOf  map[*core.Line][]total
	empties   []emptyReference
	literals  map[float64]*core.Line // the first line that has each
	fallbacks []Fault                // reported unless another rule explains the cell better
	names     map[string]model.Area  // the cells of each name and table that was met
	searched  map[model.Area]bool    // the keys of lookups
	reached   []model.Area           // by OFFSET and the like, at present
	keysRead  int
	functions []map[string]bool // that each sheet calls

	faults  []Fault
	flagged map[model.Place]bool // the first cell of each
	missed  []model.Area         // see [checker.noteMissed]
}

// Run applies every rule to a workbook that is up to date, and wholly surveyed. It aborts past the limits of the call.
func Run(ctx context.Context, engine core.Engine, s *survey.Survey) ([]Fault, error) {
	c := &checker{
		ctx: ctx, Survey: s, engine: engine, meter: budget.NewMeter(ctx), patterns: pattern.NewMap(s.Book), tweaks: map[pattern.Number]tweak{},
		literals: map[float64]*core.Line{}, names: map[string]model.Area{}, searched: map[model.Area]bool{}, flagged: map[model.Place]bool{},
		totalsOf: map[*core.Line][]total{},
	}
	c.readFormulas()
	c.findOddFormulas()
	c.findHardcoded()
	c.findShortRanges()
	c.findNumbersAsText()
	for _, f := range c.fallbacks {
		c.report(f)
	}
	c.findEmptyReferences()
	c.distrustReported()
	c.findUnusedInputs()
	c.dropCatalogues()
	err := c.findStaleResults()
	return c.faults, cmp.Or(err, ctx.Err())
}

// readFormulas parses each line once.
func (c *checker) readFormulas() {
	var parser formula.Parser
	for range c.Book.Sheets {
		c.functions = append(c.functions, map[string]bool{})
	}
	for i := range c.Lines {
		c.meter.Check()
		line, number := &c.Lines[i], pattern.Opaque
		if root, err := parser.Parse(line.Formula.Text); err == nil && line.Formulas() == line.Size() {
			number = pattern.Of(root, c.Book.Sheets[line.Sheet].Name, line.Formula.Origin)
			c.noteTweak(number, root)
			c.visit(line, root, false)
		}
		c.patterns.Set(&c.meter, line.Area, number)
		for _, area := range line.Reads[len(line.Reads)-line.Reached:] {
			c.reached = budget.Append(&c.meter, c.reached, area)
		}
	}
}

// visit shows each part of a formula to the rules that are about such parts. One that is guarded is in an IF or the like.
func (c *checker) visit(line *core.Line, n *formula.Node, guarded bool) {
	switch n.Kind {
	case formula.Call:
		c.functions[line.Sheet][n.Text] = true
		c.noteTotals(line, n)
		c.checkLookup(line, n)
		c.checkIfError(line, n)
	case formula.Number:
		c.noteLiteral(line, n.Number)
	case formula.Binary:
		if !guarded {
			c.checkOperands(line, n)
		}
	}
	for _, arg := range n.Args {
		c.visit(line, arg, guarded || n.Kind == formula.Call && strings.HasPrefix(n.Text, "IF"))
	}
}

// report keeps the first fault that is found at a cell.
func (c *checker) report(f Fault) {
	if at := firstOf(f.Area); !c.flagged[at] {
		c.meter.Hold(len(f.Message))
		c.flagged[at], c.faults = true, budget.Append(&c.meter, c.faults, f)
	}
}
