// The race detector empties pools at random, so allocations mean nothing under it.

//go:build !race

package interp_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/sheettest"
)

// Guessing wrong that an index will help must cost little. Each stored copy of a column, of which a
// plan, a list of rows or an operator could make several for each formula, shows as 8 bytes a row.
func TestSmallReportsAreInterpretedWithoutCopyingColumns(t *testing.T) {
	const rows, reportRows, reportCols = 30_000, 20, 12
	const mostBytes = 8.0 // it takes under 3
	for _, text := range sheettest.Sample([]string{
		"SUMPRODUCT(([C]>$E$#+F$1)*([C]-$E$#-F$1))",
		`SUMPRODUCT(([A]<>"c")*[C]*(1+$E$#/100)*F$1)`,
		"SUM(IF([C]>$E$#,ROUND([C]/F$1,2)))",
		"MAX(IF([C]>$E$#,MONTH([B]+F$1)))",
		"SUMPRODUCT(([B]<=45000+F$1*200)*[C]*(1+$E$#/100))",
		"SUMPRODUCT(--([C]*$E$#>F$1*20),[B])",
		`AVERAGE(IF([C]>$E$#+F$1,[C]-$E$#-F$1,""))`,
		`SUM(IFERROR(([C]>F$1)*([C]-$E$#)*[D],""))`,
	}) {
		cells := sales(rows)
		cells["F1:Q1"], cells["D2:D30001"] = "=COLUMN()", `=IF(MOD(ROW(),700),1,"n/a")`
		for row := 2; row < 2+reportRows; row++ {
			n := strconv.Itoa(row)
			spell := strings.NewReplacer("[A]", "$A$2:$A$30001", "[B]", "$B$2:$B$30001", "[C]", "$C$2:$C$30001", "[D]", "$D$2:$D$30001", "#", n)
			cells["E"+n], cells["F"+n+":Q"+n] = row, "="+spell.Replace(text)
		}
		engine := sheettest.New(t, cells, core.Options{Explain: true, Threads: 1})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		report, err := engine.Recalc(t.Context())
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		assert.Contains(t, report.Blocks[len(report.Blocks)-1].Reason, "index", text)
		assert.Less(t, float64(after.TotalAlloc-before.TotalAlloc)/(rows*reportRows*reportCols), mostBytes, text)
	}
}
