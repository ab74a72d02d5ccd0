package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
)

func completeWorkbooks(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"xlsx", "xlsm", "xltx", "xltm"}, cobra.ShellCompDirectiveFilterFileExt
}

// completeTargets offers the names and sheets of the workbook on the command line.
func completeTargets(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	if len(args) == 0 {
		return nil, directive
	}
	book, err := calc.OpenContext(cmd.Context(), args[0], &calc.Options{Device: "cpu"})
	if err != nil {
		return nil, directive
	}
	defer book.Close() //nolint:errcheck // nothing is written
	targets := slices.Sorted(maps.Keys(book.Names()))
	for _, sheet := range book.Sheets() {
		targets = append(targets, sheet+"!")
	}
	return targets, directive
}

// addCompletions gives a flag the same completion in every command that has it.
func addCompletions(cmd *cobra.Command) {
	words := func(choices ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	}
	for flag, complete := range map[string]cobra.CompletionFunc{
		"get": completeTargets, "set": completeTargets, "by": completeTargets, "book": completeWorkbooks,
		"minimize": completeTargets, "maximize": completeTargets, "integer": completeTargets, "binary": completeTargets,
		"device": words("auto", "cpu", "opencl", "gpu"), "format": words("csv", "json"), "if-exists": words(job.IfExistsChoices[:]...),
	} {
		if cmd.Flags().Lookup(flag) != nil {
			_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only if the command has its own
		}
	}
}
