package lower

import (
	"slices"
	"sync"

	"github.com/calc/calc/internal/excel/value"
	"github.com/calc/calc/internal/fn"
	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/vector"
	"github.com/calc/calc/interp/internal/expr"
)

// A term is what a node evaluates to in all the lanes together: one of the types below,
// an [interpreted], or in a scenario a [varying] or a [cases].
type term = fn.Term

type (
	// A known is the same value in every lane.
	known struct{ value.Value }

	// A moving is a reference that goes down a row with each lane, from Range.
	moving struct{ value.Range }

	// A lane is a scalar that differs between lanes.
	lane struct {
		b      *vector.Builder
		reg    vector.Reg
		origin origin
	}

	// A table is an array whose elements are instructions, emitted when asked for.
	table struct {
		extent
		element func(at site) vector.Reg
		// compute gives the array as a known, if it is the same in every lane.
		compute func() term
		// sparse says that it stands for a short array, with blanks put in between.
		sparse bool
		// failure, if not zero, counts to the required value that is pending where it stands for one error.
		failure int
	}

	// A closure is a LAMBDA.
	closure struct {
		*expr.Lambda
		vars *variable
	}
)

// An origin says whether a scalar is a reference to a cell, which SUM reads by other rules.
type origin uint8

const (
	direct origin = iota
	inCell
	either
)

// An extent is the size of a term.
type extent struct {
	rows, cols int
	used       int  // the rows from here on are all alike
	differs    bool // it has a range of several cells that differ between lanes
}

func extentOf(t term) extent {
	switch t := t.(type) {
	case known:
		rows, cols := t.Shape()
		return extent{rows: rows, cols: cols, used: t.used()}
	case moving:
		return extent{t.Rows(), t.Cols(), t.Rows(), t.Size() > 1}
	case varying:
		e := extentOf(address(t))
		e.differs = t.Size() > 1
		return e
	case table:
		return t.extent
	case cases:
		if len(t.terms) > 0 {
			e := extentOf(t.terms[0])
			for _, other := range t.terms[1:] {
				e.used = max(e.used, extentOf(other).used)
			}
			return e
		}
	}
	return extent{rows: 1, cols: 1}
}

// IsMostlyUnused reports whether so few rows are used that the interpreter is quicker than a program that goes through them all.
func IsMostlyUnused(rows, used int) bool { return rows > 8*used }

// used returns the row from which all are alike, as are the empty ones of A:A and those of A:A*B:B.
// An array that merely ends in equal rows is used to its end, for a fold whose tail counts is left to the interpreter.
func (k known) used() int {
	rows, cols := k.UsedShape()
	if k.Array() == nil || cols > 1 || rows <= 2*vector.ShortSum {
		return rows
	}
	cells, isPlain := k.Array().Plain()
	used := rows
	for isPlain && len(cells) == rows && used > 0 && cells[used-1] == cells[rows-1] {
		used--
	}
	if rows <= 2*used {
		return rows
	}
	return used
}

func shape(t term) (rows, cols int) {
	if k, ok := t.(known); ok {
		return k.Shape() // without a search for its tail
	}
	e := extentOf(t)
	return e.rows, e.cols
}

// hasElements reports whether t is an array, or a range of several cells.
func hasElements(t term) bool {
	switch t := t.(type) {
	case known:
		return t.Array() != nil || t.Range() != nil && t.Range().Size() > 1
	case moving:
		return t.Size() > 1
	case varying:
		return t.Size() > 1
	case table:
		return true
	case cases:
		return slices.ContainsFunc(t.terms, hasElements)
	}
	return false
}

// fixed reports whether the terms are all the same in every lane.
func fixed(terms ...term) bool {
	return !slices.ContainsFunc(terms, func(t term) bool {
		_, isKnown := t.(known)
		array, _ := t.(table)
		return !isKnown && array.compute == nil
	})
}

// A site is the element of an array that instructions compute: one position,
// or if rows is not zero, every position of that size, a lane each.
type site struct {
	grid.Pos
	rows, cols int
}

func (l *lowerer) across(rows, cols int) site {
	if rows > l.world.Limits.ArrayCells/cols {
		l.refuse("too large for a vector program")
	}
	l.widest = max(l.widest, rows*cols)
	return site{rows: rows, cols: cols}
}

func (l *lowerer) lane(reg vector.Reg) term { return lane{l.b, reg, direct} }

// element returns a scalar, or an element of an array stretched to reach the site.
func (l *lowerer) element(t term, at site) vector.Reg {
	if !l.step() {
		return l.b.Pending()
	}
	switch t := t.(type) {
	case known:
		return l.knownElement(t.Value, at)
	case moving:
		if at.rows > 0 && t.Size() > 1 {
			break
		}
		row, col := t.Top+min(at.Row, t.Rows()-1), t.Left+min(at.Col, t.Cols()-1)
		return l.element(lane{b: l.main, reg: l.main.Load(vector.Source{Column: t.Cells.Column(col), Top: row})}, at)
	case lane:
		if t.b != l.b && t.b != l.main {
			l.crossed = true
			return l.b.Pending()
		}
		if t.b != l.b {
			return l.b.Outer(t.reg)
		}
		return t.reg
	case varying:
		if at.rows == 0 || t.Size() == 1 {
			return l.element(l.varyingElement(t.Range, at), at)
		}
	case *interpreted:
		return l.element(l.settled(t), at)
	case table:
		return t.element(at)
	case cases:
		return l.caseElement(t, at)
	}
	l.refuse("uses a LAMBDA or a long moving range as a value")
	return l.b.Pending()
}

func (l *lowerer) knownElement(v value.Value, at site) vector.Reg {
	l.await(v.Range())
	strings := l.world.Book.Strings
	if rows, cols := v.Shape(); at.rows == 0 || rows*cols == 1 {
		isUnion := v.Kind() == value.KindAreas
		if v = v.Stretched(at.Row, at.Col); isUnion || !v.IsScalar() || v.IsOmitted() {
			l.refuse("has an operand that is no value")
		}
		return l.b.Const(v.Cell(strings))
	}
	if r := v.Range(); r != nil && at.cols == 1 && r.Cells.Strings == strings {
		return l.b.Load(vector.Source{Column: r.Cells.Column(r.Left), Top: r.Top})
	}
	if a := v.Array(); a != nil && a.Cols() == at.cols && a.Rows() >= at.rows {
		if cells, ok := a.Plain(); ok {
			return l.b.Load(vector.Source{Cells: cells})
		}
	}
	if !l.afford(at.rows * at.cols) {
		return l.b.Pending()
	}
	cells := make([]grid.Cell, at.rows*at.cols)
	for i := range cells {
		cells[i] = v.Stretched(i/at.cols, i%at.cols).Cell(strings)
	}
	return l.b.Load(vector.Source{Cells: cells})
}

// broadcast returns the extent of an operation on each element of terms.
func (l *lowerer) broadcast(terms []term) extent {
	all := extent{rows: 1, cols: 1}
	for _, t := range terms {
		e := extentOf(t)
		if min(e.rows, all.rows) > 1 && e.rows != all.rows || min(e.cols, all.cols) > 1 && e.cols != all.cols {
			l.refuse("combines arrays of unequal sizes")
		}
		all = extent{max(all.rows, e.rows), max(all.cols, e.cols), max(all.used, e.used), all.differs || e.differs}
	}
	return all
}

// elementwise returns the term whose elements emit makes from those of operands.
// A block's lanes share what is fixed, so the interpreter computes that; a lone
// formula's arrays stay instructions for as long as they can.
func (l *lowerer) elementwise(node rebuild, arrays bool, operands []term, emit func(args []vector.Reg) vector.Reg) term {
	isArray := slices.ContainsFunc(operands, hasElements)
	if fixed(operands...) && (l.repeated() || !isArray) {
		return l.compute(node, arrays, operands)
	}
	t := table{extent: l.broadcast(operands), element: func(at site) vector.Reg { return emit(l.elements(operands, at)) }}
	if !isArray {
		return l.lane(t.element(site{}))
	}
	if fixed(operands...) {
		t.compute = sync.OnceValue(func() term { return l.compute(node, arrays, operands) })
	}
	return t
}

func (l *lowerer) elements(operands []term, at site) []vector.Reg {
	regs := make([]vector.Reg, len(operands))
	for i, operand := range operands {
		regs[i] = l.element(operand, at)
	}
	return regs
}

// applying is the emit of an operation on all the operands.
func (l *lowerer) applying(op *vector.Op) func([]vector.Reg) vector.Reg {
	return func(args []vector.Reg) vector.Reg {
		for i := 0; i < len(args) && op.Class == vector.Arithmetic; i++ {
			args[i] = l.spelled(args[i])
		}
		if op.Series {
			return l.merged(l.b.Apply(op, args...))
		}
		return l.b.Apply(op, args...)
	}
}

func (l *lowerer) operator(op expr.Op, arrays bool, operands ...term) term {
	again := func(each []term) term { return l.operator(op, arrays, each...) }
	if t := l.distribute(operands, again); t != nil {
		return t
	}
	node := func(operands []expr.Node) expr.Node {
		if len(operands) == 1 {
			return &expr.Unary{Op: op, X: operands[0]}
		}
		return &expr.Binary{Op: op, X: operands[0], Y: operands[1]}
	}
	shape, inlined := scalar, op == expr.Concat && !fixed(operands...)
	for _, t := range operands {
		part, _ := t.(*interpreted)
		if hasElements(t) || part != nil && part.shape != scalar {
			shape = array
		}
		inlined = inlined || part != nil && (part.shape != scalar || !op.IsArithmetic())
	}
	switch {
	case inlined && op == expr.Concat && shape == scalar:
		return l.join(node, arrays, operands, again)
	case inlined:
		return l.interpret(node, arrays, operands, shape, joinsText)
	case op == expr.Concat:
		return l.compute(node, arrays, operands)
	case op == expr.Plus:
		return l.elementwise(node, arrays, operands, func(args []vector.Reg) vector.Reg { return args[0] })
	}
	for i := 0; i < len(operands) && len(operands) == 2 && l.scenarios != nil; i++ {
		// An operand that is one error is stretched over the other.
		own, other := extentOf(operands[i]), extentOf(operands[1-i])
		if t, _ := operands[1-i].(table); t.failure == 0 && hasElements(operands[1-i]) && own.rows == other.rows && own.cols == other.cols {
			l.PassesOn(operands[i])
		}
	}
	return l.elementwise(node, arrays, operands, l.applying(op.Vector()))
}

const joinsText = "joins text"

// join is & of scalars that differ between lanes.
func (l *lowerer) join(node rebuild, arrays bool, operands []term, again func([]term) term) term {
	comparison := l.comparisonOf(operands[0], operands[1])
	if comparison == nil {
		if t := l.tabulate(joining, operands, mode{}, again); t != nil {
			return t
		}
	}
	t := l.interpret(node, arrays, operands, scalar, joinsText)
	if part, ok := t.(*interpreted); ok {
		part.comparison = comparison
	}
	return t
}

// comparisonOf returns the criterion that joining two terms spells in a scenario, as ">="&A1 does, or nil.
func (l *lowerer) comparisonOf(prefix, number term) *fn.Comparison {
	ops := map[string]*vector.Op{"=": vector.Eq, "<>": vector.Ne, "<": vector.Lt, "<=": vector.Le, ">": vector.Gt, ">=": vector.Ge}
	k, _ := prefix.(known)
	x, ok := number.(lane)
	if !ok || l.scenarios == nil || x.b != l.b || ops[k.Text()] == nil || !areNumbers(l.probe(x.reg)) {
		return nil
	}
	// Beyond these sizes, text may have fewer than the 15 digits at which numbers are compared.
	b, with := l.b, l.b.NumberOrPending(x.reg)
	isPlain := b.If(with, b.Apply(vector.Between, b.Apply(vector.Abs, with), b.Number(1e-90), b.Number(1e90)), b.Number(1))
	return &fn.Comparison{Op: ops[k.Text()], With: b.If(isPlain, with, b.Pending())}
}

func areNumbers(values []grid.Cell) bool {
	return !slices.ContainsFunc(values, func(c grid.Cell) bool { return !c.IsNumber() && c != grid.Pending })
}
