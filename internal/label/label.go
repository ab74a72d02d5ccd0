// Package label finds the words and headings by which people know a workbook's cells.
package label

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/calc/calc/internal/grid"
	"github.com/calc/calc/internal/model"
)

// Of returns the text by which a reader would know some cells, or "". That of a
// cell or a row is to its left, and that of a column above it. Failing that, the other serves.
func Of(book *model.Book, area model.Area) string {
	const reachUp = 64
	cells, first := book.Sheets[area.Sheet].Cells, area.First()
	left, above := Left(book, area), nearestText(cells, first, grid.Pos{Row: -1}, reachUp)
	switch {
	case left == "" || area.Rows() > 1 && above != "":
		return above
	case area.Size() == 1 && above != "" && cells.At(first.Row, first.Col-1).IsNumber() && first.Row > 0 &&
		cells.At(first.Row-1, first.Col).IsText(): // a row under headings
		return left + ", " + above
	}
	return left
}

// Left returns the text to the left of some cells, or "".
func Left(book *model.Book, area model.Area) string {
	const reach = 256
	return nearestText(book.Sheets[area.Sheet].Cells, area.First(), grid.Pos{Col: -1}, reach)
}

// nearestText passes over a short text, such as a unit, if a longer one stands just beyond it.
func nearestText(cells *grid.Sheet, at, step grid.Pos, reach int) (found string) {
	const short, beyond = 4, 3
	for ; reach > 0 && at.Row+step.Row >= 0 && at.Col+step.Col >= 0; reach-- {
		at.Row, at.Col = at.Row+step.Row, at.Col+step.Col
		c := cells.At(at.Row, at.Col)
		if !c.IsText() {
			if found != "" && c != grid.Blank {
				break
			}
			continue
		}
		text := tidy(cells.Strings.Text(c))
		switch letters := utf8.RuneCountInString(strings.TrimFunc(text, isNotLetter)); {
		case letters > short || letters > 0 && (step.Row != 0 || isIdeographic(text)):
			return text
		case found == "" && text != "":
			found, reach = text, min(reach, beyond+1)
		}
	}
	return found
}

func tidy(text string) string {
	shown, _ := model.CutEntity(text)
	return strings.TrimRight(strings.Join(strings.Fields(shown), " "), ": ")
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

// isIdeographic reports a script in which two characters make a word.
func isIdeographic(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hangul) })
}
