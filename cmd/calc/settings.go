package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"

	"github.com/calc/calc/internal/locale"
)

// settings are the flags of every command that calculates a workbook.
type settings struct {
	cmd     *cobra.Command
	options calc.Options
	now     string
	iterate iterationFlags
	timeout time.Duration
	json    bool
	edits   []edit
	sets    []string
	links   []string
	inputs  inputs
	label   string // names the file in hand, if there are several

	strict  bool
	doubted bool // there has been a diagnostic
	// postponed, if not nil, picks the diagnostics of a recalculation that the command will report itself, if they still hold.
	postponed func(calc.Diagnostic) bool
	warned    map[string]bool // those that were printed
}

func newSettings(cmd *cobra.Command) *settings {
	s := newReadingSettings(cmd)
	cmd.Flags().StringArrayVar(&s.sets, "set", nil, "type into a cell or name first: `TARGET=VALUE`")
	s.inputs.addFlags(cmd, &s.options)
	return s
}

// newReadingSettings leaves out the flags that change cells.
func newReadingSettings(cmd *cobra.Command) *settings {
	s, flags := &settings{cmd: cmd, warned: map[string]bool{}}, cmd.Flags()
	flags.StringVar(&s.options.Device, "device", cmp.Or(os.Getenv("CALC_DEVICE"), "auto"),
		"auto, cpu, opencl, gpu, or an index from \"calc devices\"")
	flags.IntVar(&s.options.Threads, "threads", 0, "the most cores to use (default all)")
	flags.Uint64Var(&s.options.Seed, "seed", 0, "make random numbers repeat")
	flags.StringVar(&s.now, "now", "", "the `time` for NOW and TODAY, such as 2026-03-31 or 2026-03-31T17:00")
	flags.StringVar(&s.options.Locale, "locale", "", "read and write text as Excel does in a `locale`, such as en-GB or de-DE")
	flags.DurationVar(&s.timeout, "timeout", 0, "give up after this long, such as 30s")
	flags.BoolVar(&s.json, "json", false, "print JSON")
	flags.BoolVar(&s.strict, "strict", false, "exit with 1 if there is any reason to doubt a result")
	flags.BoolVar(&s.options.Dynamic, "dynamic", false, "take plain formulas as Excel 365 takes typed ones, so that arrays spill")
	flags.StringVar(&s.options.Password, "password", "", "the `password` of an encrypted file (default $CALC_PASSWORD)")
	s.addLinkFlags(flags)
	s.iterate.add(flags)
	addLimitFlags(flags, &s.options.Limits)
	return s
}

// run makes a command's RunE of work that needs the flags checked.
func (s *settings) run(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) (err error) {
		ctx, stop := context.WithCancelCause(s.cmd.Context())
		defer stop(nil)
		if err = s.applyFlags(); err != nil {
			return err
		}
		if s.timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, s.timeout)
			defer cancel()
		}
		watchHeap(ctx, stop, s.options.Limits.MemoryBytes, liveHeap())
		if err = await(ctx, func() error { return work(ctx, args) }); err == nil && s.strict && s.doubted {
			return errFindings
		}
		return err
	}
}

// await runs work, and gives up on it soon after ctx ends. Most work stops by itself,
// and tidies up, but not a wait for a pipe, nor a call that takes no context.
func await(ctx context.Context, work func() error) (err error) {
	const grace = time.Second
	done := make(chan error, 2)
	go func() { done <- work() }()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { done <- ctx.Err() }) })()
	if err = <-done; errors.Is(err, context.Canceled) && errors.As(context.Cause(ctx), new(*calc.LimitError)) {
		return context.Cause(ctx)
	}
	return err
}

// applyFlags checks the flags, and completes the options from them.
func (s *settings) applyFlags() error {
	s.options.Password = cmp.Or(s.options.Password, os.Getenv("CALC_PASSWORD"))
	if s.cmd.Flags().Changed("seed") {
		s.options.Seed = job.Seed(s.options.Seed)
	}
	if s.options.Threads < 0 {
		return fmt.Errorf("--threads %d: give a positive number", s.options.Threads)
	}
	if s.options.Threads > 0 {
		runtime.GOMAXPROCS(s.options.Threads)
	}
	if _, err := locale.Parse(s.options.Locale); err != nil {
		return fmt.Errorf("--locale: %w", err)
	}
	if s.now != "" {
		now, isTime := calc.ParseInput(s.now).(time.Time)
		if !isTime {
			return fmt.Errorf("--now %s: write a time such as 2026-03-31T17:00", s.now)
		}
		s.options.Now = func() time.Time { return now }
	}
	if s.timeout < 0 {
		return fmt.Errorf("--timeout %s: give a positive time", s.timeout)
	}
	if err := s.iterate.apply(s.cmd.Flags(), &s.options); err != nil {
		return err
	}
	return s.applyLinks()
}

// open opens a workbook, standard input for "-" or a new one for "", and applies
// the edits of its shape, --bind, --csv and --set.
func (s *settings) open(ctx context.Context, path string) (book *calc.Book, err error) {
	if err := s.inputs.connect(ctx, &s.options); err != nil {
		return nil, err
	}
	switch path {
	case "":
		book, err = calc.New(&s.options)
	case "-":
		book, err = calc.OpenReader(ctx, interruptible(ctx, s.cmd.InOrStdin()), &s.options)
	default:
		stop := busy(s.cmd.ErrOrStderr(), "reading "+path)
		book, err = calc.OpenContext(ctx, path, &s.options)
		stop()
	}
	if err != nil {
		return nil, err
	}
	if err := s.checkLinks(book); err != nil {
		return nil, errors.Join(err, book.Close())
	}
	if err := applyEdits(book, s.edits); err != nil {
		return nil, errors.Join(err, book.Close())
	}
	if err := s.inputs.fill(ctx, book, s.cmd.InOrStdin()); err != nil {
		return nil, errors.Join(err, book.Close())
	}
	s.warnOf(book, nil)
	for _, set := range s.sets {
		target, typed, err := cutAssignment("--set", set)
		if err == nil {
			err = book.Enter(target, typed)
		}
		if err != nil {
			return nil, errors.Join(err, book.Close())
		}
	}
	return book, nil
}

// recalc calculates a book, and warns of what it could not do.
func (s *settings) recalc(ctx context.Context, book *calc.Book) (report *calc.Report, err error) {
	stop := busy(s.cmd.ErrOrStderr(), s.label+"calculating")
	report, err = book.Recalc(ctx)
	if stop(); err == nil {
		if report.DeviceFailure != nil {
			s.warn(report.DeviceFailure.Error())
		}
		if s.postponed != nil {
			report.Diagnostics = slices.DeleteFunc(report.Diagnostics, s.postponed)
		}
		s.warnOf(book, report.Diagnostics)
	}
	return report, err
}

// calculated is open and then recalc.
func (s *settings) calculated(ctx context.Context, path string) (*calc.Book, *calc.Report, error) {
	book, err := s.open(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	report, err := s.recalc(ctx, book)
	if err != nil {
		return nil, nil, errors.Join(err, book.Close())
	}
	return book, report, nil
}

// cutAssignment splits TARGET=VALUE at the first "=" outside quotes and brackets.
func cutAssignment(flag, text string) (target, value string, err error) {
	quoted, depth := false, 0
	for i, c := range text {
		switch {
		case c == '\'' && depth == 0:
			quoted = !quoted
		case quoted:
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == '=' && depth == 0 && i > 0:
			return text[:i], text[i+1:], nil
		}
	}
	what := map[string]string{"--bind": "QUERY", "--csv": "FILE", "--draw": "DISTRIBUTION"}[flag]
	return "", "", fmt.Errorf("%s %s: write TARGET=%s", flag, text, cmp.Or(what, "VALUE"))
}
