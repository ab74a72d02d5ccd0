// Calc recalculates xlsx workbooks. Run "calc help" for its commands.
//
// The exit status is 0 when the job is done, 1 when the workbook has findings
// that were asked about, and 2 when the job could not be done.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/calc/calc"
	"github.com/calc/calc/internal/base/nearest"
	"github.com/calc/calc/oclcalc"
)

// errFindings ends a command that has already printed what it found.
var errFindings = errors.New("the workbook has findings")

// findings returns how a command ends, after printing so many findings or failing to.
func findings(printing error, count int) error {
	if printing == nil && count > 0 {
		return errFindings
	}
	return printing
}

func main() {
	oclcalc.ProbeDrivers()
	deferFirstCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	var stdout io.Writer = os.Stdout
	if isTerminal(stdout) { // a pipe gets a workbook's text as it is
		stdout = newScreen(stdout)
	}
	status := run(ctx, os.Args[1:], os.Stdin, stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "calc",
		Short: "Recalculate xlsx workbooks, with Excel's results",
		Long: `Recalculate xlsx workbooks, with Excel's results.

The exit status is 0 when the job is done, 1 when a workbook has findings that
were asked about, and 2 when the job could not be done.`,
		Example: `  calc recalc report.xlsx --in-place --fail-on-error
  calc recalc quote.xlsx --set TaxRate=8% --get Total
  calc eval '=PMT(5%/12,360,-400000)'`,
		Version:       version(),
		Args:          suggestCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		recalcCommand(),
		evalCommand(),
		verifyCommand(),
		inspectCommand(),
		auditCommand(),
		traceCommand(),
		diffCommand(),
		sweepCommand(),
		sensitivityCommand(),
		solveCommand(),
		serveCommand(),
		functionsCommand(),
		devicesCommand(),
		cacheCommand(),
		benchCommand(),
	)
	for _, cmd := range root.Commands() {
		addCompletions(cmd)
		if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error {
				if err := check(cmd, args); err != nil {
					return fmt.Errorf("%w; usage: %s", err, cmd.UseLine())
				}
				return nil
			}
		}
	}
	root.Flags().SetInterspersed(false) // a mistyped command is the fault, not the flags meant for it
	root.SetFlagErrorFunc(suggestFlag)
	return root
}

func version() string {
	number := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		number = info.Main.Version
	}
	return fmt.Sprintf("%s %s/%s", number, runtime.GOOS, runtime.GOARCH)
}

func suggestCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	if guesses := nearest.To(args[0], names); len(guesses) > 0 {
		return &calc.NotFoundError{Kind: "command", Name: args[0], Nearest: guesses}
	}
	return fmt.Errorf("there is no command %q; see calc --help", args[0])
}

func suggestFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if guesses := nearest.To(unknown.GetSpecifiedName(), names); len(guesses) > 0 {
			return fmt.Errorf("%w; did you mean --%s?", err, strings.Join(guesses, " or --"))
		}
	}
	return err
}

// exclusive lets a command take at most one of some flags, and says so more plainly than cobra.
func exclusive(cmd *cobra.Command, names ...string) {
	cmd.MarkFlagsMutuallyExclusive(names...) // for completion
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !cmd.Flags().Changed(name) })
		switch {
		case len(given) > 1:
			return fmt.Errorf("--%s and --%s do not go together", given[0], given[1])
		case earlier != nil:
			return earlier(cmd, args)
		}
		return nil
	}
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := checkRepeats(root, args)
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	case errors.Is(err, errReported):
		return 2
	default:
		_, _ = fmt.Fprintln(stderr, "calc:", describe(err))
		return 2
	}
}

func describe(err error) string {
	if bug, ok := errors.AsType[*calc.InternalError](err); ok {
		return oneLine(err.Error()) + "\nThis is a bug in calc " + version() + ". Please report it, with this stack:\n" + bug.Stack
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "stopped at the time limit of --timeout"
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, calc.ErrPassword):
		return err.Error() + " (see --password)"
	case limitFlag(err) != "":
		return err.Error() + " (see " + limitFlag(err) + ")"
	}
	return oneLine(err.Error())
}
