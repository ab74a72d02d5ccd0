package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
	"github.com/calc/calc/cmd/calc/internal/wire"
	"github.com/calc/calc/dbsrc"
)

// openArgs are where a workbook is, and [calc.Options].
type openArgs struct {
	Path string `json:"path"`
	Blob *int   `json:"blob"`
	moment
	Device    string            `json:"device"`
	Threads   int               `json:"threads"`
	Locale    string            `json:"locale"`
	Dynamic   bool              `json:"dynamic"`
	Iterate   *iteration        `json:"iterate"`
	Strict    bool              `json:"strict"`
	Explain   bool              `json:"explain"`
	Password  string            `json:"password"`
	DB        string            `json:"db"`
	Grow      bool              `json:"grow"`
	Links     map[string]string `json:"links"`
	LinkDir   string            `json:"link_dir"`
	Functions []function        `json:"functions"`
	Limits    limits            `json:"limits"`
}

type iteration struct {
	Count     int     `json:"count"`
	Tolerance float64 `json:"tolerance"`
}

type limits struct {
	UnpackedBytes     int64 `json:"unpacked_bytes"`
	MemoryBytes       int64 `json:"memory_bytes"`
	ArrayCells        int   `json:"array_cells"`
	FormulaNesting    int   `json:"formula_nesting"`
	LambdaDepth       int   `json:"lambda_depth"`
	TextLength        int   `json:"text_length"`
	IntegrationPanels int64 `json:"integration_panels"`
	QueryRows         int   `json:"query_rows"`
}

// A function is a worksheet function that the client computes.
type function struct {
	ID       int64  `json:"id"` // by which it is called back
	Name     string `json:"name"`
	MinArgs  int    `json:"min_args"`
	MaxArgs  int    `json:"max_args"`
	Volatile bool   `json:"volatile"`
	Spills   bool   `json:"spills"`
}

func (a *openArgs) options() calc.Options {
	o := calc.Options{
		Device: cmp.Or(a.Device, os.Getenv("CALC_DEVICE")), Threads: a.Threads, Now: time.Now, Locale: a.Locale, Dynamic: a.Dynamic,
		Iterate: (*calc.Iteration)(a.Iterate), Strict: a.Strict, Explain: a.Explain, Grow: a.Grow,
		Password: cmp.Or(a.Password, os.Getenv("CALC_PASSWORD")), Links: a.Links, LinkDir: a.LinkDir, Limits: calc.Limits(a.Limits),
	}
	if a.Seed != nil {
		o.Seed = job.Seed(*a.Seed)
	}
	if now := a.Now.Time; !now.IsZero() {
		o.Now = func() time.Time { return now }
	}
	for _, f := range a.Functions {
		o.Funcs = append(o.Funcs, calc.Func{
			Name: f.Name, MinArgs: f.MinArgs, MaxArgs: f.MaxArgs, Volatile: f.Volatile, Spills: f.Spills,
			Call: func(ctx context.Context, args []calc.Value) (any, error) { return wire.CallBack(ctx, f.ID, args) },
		})
	}
	return o
}

func open(ctx context.Context, c call, args openArgs) (_ any, err error) {
	o := &origin{path: args.Path, db: args.DB, options: args.options()}
	if args.DB != "" {
		if o.source, err = dbsrc.Open(args.DB); err != nil {
			return nil, err
		}
		o.options.Source = o.source
	}
	opened, err := load(ctx, c, &args, &o.options)
	if err != nil {
		if o.source != nil {
			err = errors.Join(err, o.source.Close())
		}
		return nil, err
	}
	b := o.adopt(opened)
	if o.linksDigest, err = digestOfLinks(opened); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return nil, c.hold(b)
}

func load(ctx context.Context, c call, args *openArgs, options *calc.Options) (*calc.Book, error) {
	switch {
	case args.Blob != nil:
		data, err := c.Blob(*args.Blob)
		if err != nil {
			return nil, err
		}
		return calc.OpenReader(ctx, bytes.NewReader(data), options)
	case args.Path != "":
		return calc.OpenContext(ctx, args.Path, options)
	}
	return calc.New(options)
}

type pathArgs struct {
	Path string `json:"path"`
}

func save(ctx context.Context, _ call, b *book, args pathArgs) (any, error) {
	if err := cmp.Or(b.guard().Check("workbook", args.Path), job.CheckExtension("path", args.Path, ".xlsx", ".xlsm")); err != nil {
		return nil, err
	}
	return nil, b.SaveContext(ctx, args.Path)
}

func write(ctx context.Context, c call, b *book, _ none) (any, error) {
	var file bytes.Buffer
	if err := b.Write(ctx, &file); err != nil {
		return nil, err
	}
	return map[string]int{"blob": c.Attach(file.Bytes())}, nil
}
