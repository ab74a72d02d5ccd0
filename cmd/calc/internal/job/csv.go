package job

import (
	"strings"

	"github.com/calc/calc"
)

// A CSVFormat is [calc.CSVFormat] as users spell it.
type CSVFormat struct {
	Separator   string   `json:"separator"`
	Decimal     string   `json:"decimal"`
	DateOrder   string   `json:"date_order"`
	Encoding    string   `json:"encoding"`
	TextColumns []string `json:"text_columns"`
}

// Parse returns the format as package calc takes it.
func (f *CSVFormat) Parse() (format calc.CSVFormat, err error) {
	character := func(field Field, text string) rune {
		if text == "tab" || text == `\t` {
			return '\t'
		}
		runes := append([]rune(text), 0)
		if len(runes) > 2 {
			err = fieldErrorf("%s %s: give one character", field, text)
		}
		return runes[0]
	}
	var names []string
	for _, name := range f.TextColumns {
		names = append(names, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
	}
	format = calc.CSVFormat{
		Separator: character("separator", f.Separator), Decimal: character("decimal", f.Decimal),
		DateOrder: f.DateOrder, Encoding: f.Encoding, TextColumns: strings.Join(names, ","),
	}
	return format, err
}
