package value

import (
	"slices"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// An Opaque is the inside of a workbook.Value. Only packages that can import this one can convert between the two.
type Opaque struct {
	v        Value
	date1904 bool
}

// Hide wraps a value that is no range, with the calendar of its dates.
func Hide(v Value, date1904 bool) Opaque {
	if v.ptr != nil { // a sweep hides millions of numbers
		v = v.Shown()
	}
	return Opaque{v, date1904}
}

// Reveal is the reverse of [Hide].
func (o Opaque) Reveal() Value { return o.v }

// Date1904 reports whether o counts days from 1904.
func (o Opaque) Date1904() bool { return o.date1904 }

// Snapshot is [Hide] for any value. It copies what a range holds now.
func Snapshot(v Value, date1904 bool) Opaque {
	rows, cols := CopiedShape(v)
	switch {
	case v.Lambda() != nil:
		v = ErrCalc
	case v.IsOmitted():
		v = Blank
	case rows*cols == 1:
		v = v.At(0, 0)
	case v.Range() != nil:
		v = v.Copy(rows, cols)
	}
	return Hide(v, date1904)
}

// Shown returns a scalar or an array with the text that each [model.Entity] shows in its place.
func (v Value) Shown() Value {
	if shown, isEntity := model.CutEntity(v.Text()); isEntity {
		return Text(shown)
	}
	isEntity := func(element Value) bool { _, is := model.CutEntity(element.Text()); return is }
	a := v.Array()
	if a == nil || !slices.ContainsFunc(a.values, isEntity) {
		return v
	}
	shown := NewArray(a.rows, a.cols)
	for i, element := range a.values {
		shown.SetIndex(i, element.Shown())
	}
	return shown.Value()
}

// CopiedShape is the shape of a [Snapshot] of v. It ends whole columns and rows with their last used cell.
func CopiedShape(v Value) (rows, cols int) {
	rows, cols = v.Shape()
	if v.Range() != nil && (rows == grid.MaxRows || cols == grid.MaxCols) {
		usedRows, usedCols := v.UsedShape()
		if rows == grid.MaxRows {
			rows = max(usedRows, 1)
		}
		if cols == grid.MaxCols {
			cols = max(usedCols, 1)
		}
	}
	return rows, cols
}

// Native returns a number, text or boolean as Go's own, and otherwise nil.
func (o Opaque) Native() any {
	switch {
	case o.v.IsNumber():
		return o.v.Float()
	case o.v.IsText():
		return o.v.Text()
	case o.v.IsBool():
		return o.v.Bool()
	}
	return nil
}
