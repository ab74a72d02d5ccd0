package rules

import (
	"github.com/calc/calc/internal/model"
)

// A list is the other numbers above and below a cell, up to a gap.
type list struct {
	// read and unread count those that are typed.
	read, unread int
	// gaps are the cells in and above it that have no number, where a heading may be.
	gaps []model.Place
}

func (c *checker) listAround(at model.Place) (l list) {
	const gap = 3
	for _, side := range sides {
		for i, empty := 1, 0; i <= sight && empty < gap; i++ {
			p := down.from(at, side*i)
			if side > 0 && c.cell(p).IsText() { // the heading of another table
				break
			}
			if empty++; c.cell(p).IsNumber() {
				empty = 0
			} else if side < 0 {
				l.gaps = append(l.gaps, p)
			}
			if c.isTyped(p) && c.isRead(p) {
				l.read++
			} else if c.isTyped(p) {
				l.unread++
			}
		}
	}
	return l
}

// isHeaded reports whether a short text above a list, or a little left of that, calls it inputs.
func (c *checker) isHeaded(l list) bool {
	const reach, short = 4, 40
	for _, at := range l.gaps {
		for i := range reach + 1 {
			if v := c.value(across.from(at, -i)); v.IsText() && len(v.Text()) <= short && headsInputs.MatchString(v.Text()) {
				return true
			}
		}
	}
	return false
}
