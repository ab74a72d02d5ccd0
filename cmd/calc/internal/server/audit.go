package server

import (
	"context"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/cmd/calc/internal/job"
)

func inspect(ctx context.Context, _ call, b *book, args targetsArgs) (any, error) {
	return audit.Inspect(ctx, b.Engine(), args.Targets...)
}

func check(ctx context.Context, _ call, b *book, args job.Audit) (any, error) {
	if err := args.Check(b.guard().With(b.path)); err != nil {
		return nil, err
	}
	return args.Run(ctx, b.Book, b.path)
}

func verify(ctx context.Context, _ call, b *book, args job.Tolerance) (any, error) {
	return job.Verify(ctx, b.Book, args)
}

type diffArgs struct {
	Newer int64 `json:"newer"`
	job.Diff
}

func diff(ctx context.Context, c call, older *book, args diffArgs) (any, error) {
	newer, err := find[*book](c.server, args.Newer)
	if err != nil {
		return nil, err
	}
	var books [2]*calc.Book
	shared := older.moment(moment{}) // so that chance and the clock make no difference
	for i, b := range []*book{older, newer} {
		pinned, err := b.at(ctx, shared)
		if err != nil {
			return nil, err
		}
		defer pinned.Close() //nolint:errcheck // nothing is written
		books[i] = pinned.Book
	}
	return args.Run(ctx, books, [2]string{"older", "newer"})
}
