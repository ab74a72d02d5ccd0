package rules

import (
	"slices"
	"strings"
)

// dropCatalogues forgets the faults on sheets that show functions at work, one example to a cell. Such a sheet is odd on purpose.
// Nearly all its formulas call the function that it is named for, or else it has many functions, whose results lead nowhere.
func (c *checker) dropCatalogues() {
	const manyFunctions, examplesForEachOther = 25, 3
	balance := make([]int, len(c.Book.Sheets))
	for _, line := range c.Lines {
		function, _, isCall := strings.Cut(strings.TrimPrefix(line.Formula.Text, "_xlfn."), "(")
		isNamesake := isCall && slices.Contains(strings.Fields(c.Book.Sheets[line.Sheet].Name), function)
		if isNamesake || len(c.functions[line.Sheet]) >= manyFunctions && !c.IsRead(line.Area) {
			balance[line.Sheet]++
		} else {
			balance[line.Sheet] -= examplesForEachOther
		}
	}
	c.faults = slices.DeleteFunc(c.faults, func(f Fault) bool { return balance[f.Sheet] > 0 })
}
