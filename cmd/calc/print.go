package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/calc/calc"
)

// A printer keeps the first error of its writer, so that a report reads as a list of lines.
type printer struct {
	w     io.Writer
	label string // begins each line
	err   error
}

func (p *printer) line(format string, args ...any) {
	if p.err == nil {
		_, p.err = fmt.Fprintln(p.w, p.label+strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n"+p.label))
	}
}

// value prints an array a cell at a time, as its text may be far larger than it is.
func (p *printer) value(ctx context.Context, v calc.Value) {
	out := bufio.NewWriter(p.w)
	write := func(text string) {
		if p.err == nil {
			_, p.err = out.WriteString(text)
		}
	}
	rows, cols := v.Size()
	for row := 0; row < rows && p.err == nil; row++ {
		p.err = ctx.Err()
		before := p.label
		for col := range cols {
			write(before)
			write(strings.ReplaceAll(v.At(row, col).String(), "\n", "\n"+p.label))
			before = "\t"
		}
		write("\n")
	}
	if p.err == nil {
		p.err = out.Flush()
	}
}

func printJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// oneLine makes a space of each run of control characters, which in a workbook's
// text could break a report's lines or drive the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, isControl), " ")
}

// isControl counts those that turn the direction of the text after them.
func isControl(r rune) bool {
	return unicode.IsControl(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// A screen is a writer that people read. It shows tabs and line breaks, and a mark for any other control character.
type screen struct{ io.Writer }

func newScreen(w io.Writer) screen {
	return screen{transform.NewWriter(w, runes.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return ' '
		case isControl(r) && r != '\t' && r != '\n':
			return unicode.ReplacementChar
		}
		return r
	}))}
}

// counted returns "1 cell" or "2 cells".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
