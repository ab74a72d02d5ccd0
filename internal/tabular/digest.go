package tabular

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"

	"github.com/calc/calc/internal/grid"
)

// Kept returns the results that are kept now, by their queries and parameters.
func (q *Queries) Kept(ctx context.Context) (map[string]*Table, error) {
	if err := q.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer q.turn.Release(1)
	return maps.Clone(q.results), nil
}

// Digest stands for the table's cells, and is the same in any process.
func (t *Table) Digest() string {
	digest := sha256.New()
	var bytes []byte
	for col := range t.Columns {
		for row := range t.Rows {
			if c := t.Cells.At(row, col); c.IsText() {
				text := t.Cells.Strings.Text(c)
				bytes = append(binary.LittleEndian.AppendUint64(bytes[:0], uint64(grid.TagText)|uint64(len(text))), text...)
			} else {
				bytes = binary.LittleEndian.AppendUint64(bytes[:0], uint64(c))
			}
			digest.Write(bytes)
		}
	}
	return hex.EncodeToString(digest.Sum(nil))
}
