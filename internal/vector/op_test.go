package vector

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/vector/vectortest"
)

const (
	pear     = grid.TagText | 1<<grid.SpellingBits
	pearCaps = pear | 1
	plum     = grid.TagText | 2<<grid.SpellingBits
)

func TestOpRules(t *testing.T) {
	n := grid.Number
	for _, tc := range []struct {
		rule          string
		op            *Op
		a, b, c, want cell
	}{
		{"blank is 0 and TRUE is 1", Add, grid.Blank, grid.True, 0, n(1)},
		{"the left error wins", Mul, errNA, errDiv0, 0, errNA},
		{"text is for the interpreter", Add, pear, errNA, 0, grid.Pending},
		{"empty text is no number", Sub, n(1), grid.EmptyText, 0, errValue},
		{"overflow", Mul, n(1e200), n(1e200), 0, errNum},
		{"no subnormals", Div, n(1e-300), n(1e10), 0, 0},
		{"no negative zero", Neg, 0, 0, 0, 0},
		{"division by a blank", Div, 0, grid.Blank, 0, errDiv0},
		{"the final subtraction snaps", SnapSub, n(0.30000000000000004), n(0.3), 0, 0},
		{"zero to the zero", Pow, 0, 0, 0, errNum},
		{"equal at 15 digits", Eq, n(0.30000000000000004), n(0.3), 0, grid.True},
		{"text equality ignores case", Eq, pear, pearCaps, 0, grid.True},
		{"blank equals empty text", Eq, grid.Blank, grid.EmptyText, 0, grid.True},
		{"blank equals FALSE", Ge, grid.Blank, grid.False, 0, grid.True},
		{"numbers come before text", Lt, n(1e99), pear, 0, grid.True},
		{"text comes before booleans", Lt, pear, grid.False, 0, grid.True},
		{"the order of texts is unknown", Lt, pear, plum, 0, grid.Pending},
		{"the branch not taken does not matter", If, n(2), n(5), grid.Pending, n(5)},
		{"Pending may be an error", IfError, grid.Pending, n(1), 0, grid.Pending},
		{"AND does not stop early", AndStep, grid.False, errDiv0, 0, errDiv0},
		{"OR skips text", OrStep, pear, 0, 0, grid.False},
		{"MAX skips a blank", MaxStep, grid.Blank, n(-3), 0, n(-3)},
		{"COUNT skips an error", CountStep, n(2), errNA, 0, n(2)},
	} {
		assert.Equal(t, tc.want, tc.op.Scalar(tc.a, tc.b, tc.c), tc.rule)
	}
}

func TestBatchAgreesWithScalar(t *testing.T) {
	lanes := 60001
	if testing.Short() {
		lanes = 6001
	}
	a, b, c := vectortest.Operands(rand.New(rand.NewPCG(5, 6)), lanes)
	for i := range len(a) / 2 { // some kernels have a loop for runs of ordinary numbers
		if i%23 != 0 {
			x := float64(i)
			a[i], b[i], c[i] = grid.Number(9*math.Tan(x)), grid.Number(math.Cos(x*x)), grid.Number(math.Sin(x))
		}
	}
	got := make([]cell, len(a))
	ops := slices.DeleteFunc(Ops(), func(op *Op) bool { return op.List != nil })
	for _, f := range fusions {
		ops = append(ops, f.fused)
	}
	for _, op := range ops {
		op.Batch(got, a, b, c)
		for i := range got {
			if want := op.Scalar(a[i], b[i], c[i]); got[i] != want {
				require.Failf(t, op.Name, "(%v, %v) = %v; bits (%x, %x, %x) = %x, want %x",
					a[i].Float(), b[i].Float(), got[i].Float(), a[i], b[i], c[i], got[i], want)
			}
		}
	}
}

func TestFusionsChangeNoResult(t *testing.T) {
	x, y, z := vectortest.Operands(rand.New(rand.NewPCG(3, 4)), 20000)
	for _, tc := range []struct {
		rule  string
		steps int // besides the loads
		emit  func(apply func(*Op, ...Reg) Reg, x, y, z Reg) Reg
	}{
		{"a square", 2, func(f func(*Op, ...Reg) Reg, x, y, z Reg) Reg { return f(Add, f(Mul, f(Sub, x, y), f(Sub, x, y)), z) }},
		{"no square", 3, func(f func(*Op, ...Reg) Reg, x, y, z Reg) Reg { return f(Mul, f(Div, x, y), f(Div, x, z)) }},
		{"a factor before", 1, func(f func(*Op, ...Reg) Reg, x, y, z Reg) Reg { return f(Mul, z, f(Exp, f(Mul, x, y))) }},
		{"a factor after", 1, func(f func(*Op, ...Reg) Reg, x, y, z Reg) Reg { return f(Mul, f(Exp, f(Mul, x, y)), z) }},
		{"a product used twice", 4, func(f func(*Op, ...Reg) Reg, x, y, z Reg) Reg {
			return f(Add, f(Exp, f(Mul, x, y)), f(Sub, f(Mul, x, y), z))
		}},
	} {
		var b Builder
		job := b.Job(len(x), tc.emit(b.Apply, b.Load(Source{Cells: x}), b.Load(Source{Cells: y}), b.Load(Source{Cells: z})))
		assert.Len(t, Compile(job).schedule.Steps, 3+tc.steps, tc.rule)
		for i, got := range run(t, job, 1) {
			values := []cell{x[i], y[i], z[i]}
			want := tc.emit(func(op *Op, args ...Reg) Reg {
				values = append(values, op.Scalar(values[args[0]], values[args[len(args)-1]], 0))
				return Reg(len(values) - 1)
			}, 0, 1, 2)
			if got != values[want] {
				require.Failf(t, tc.rule, "got %x after %x", got, values)
			}
		}
	}
}

func BenchmarkOps(b *testing.B) {
	x, y, dst := make([]cell, maxWidth), make([]cell, maxWidth), make([]cell, maxWidth)
	for i := range x {
		x[i], y[i] = grid.Number(2+math.Sin(float64(i))), grid.Number(3+math.Cos(float64(i)))
	}
	for _, op := range []*Op{Add, Div, Lt, Eq, If, Sqrt, Exp, Ln, Pow, NormCDF, Round, Factor} {
		b.Run(op.Name, func(b *testing.B) {
			for b.Loop() {
				op.Batch(dst, x, y, y)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*maxWidth), "ns/lane")
		})
	}
}
