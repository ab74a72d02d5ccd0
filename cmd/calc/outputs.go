package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/calc/calc"
	"github.com/calc/calc/cmd/calc/internal/job"
)

// checkSaving refuses to save a workbook as another format, or over the data that fills it.
func (s *settings) checkSaving(path string) error {
	switch {
	case path == "" && s.cmd.Flags().Changed("output"):
		return errors.New("-o needs the name of a file")
	case path == "-" && isTerminal(s.cmd.OutOrStdout()):
		return errors.New("-o - would write a workbook to the terminal; redirect it")
	}
	return cmp.Or(s.checkNotRead("command", path), withFlags(job.CheckExtension("output", path, ".xlsx", ".xlsm")))
}

var errReportToStdout = errors.New("--report needs the name of a file, and cannot use standard output")

// saveAs saves a workbook to a file, to standard output for "-", or nowhere for "".
func (s *settings) saveAs(ctx context.Context, book *calc.Book, path string) error {
	switch path {
	case "":
		return nil
	case "-":
		return book.Write(ctx, s.cmd.OutOrStdout())
	}
	defer busy(s.cmd.ErrOrStderr(), "saving "+path)()
	return book.SaveContext(ctx, path)
}

// checkNotRead refuses to write over the data that a job reads or adds to, or over some other files.
func (s *settings) checkNotRead(noun, path string, others ...string) error {
	return s.guard().With(others...).Check(noun, path)
}

// guard has the data that the flags read or add to.
func (s *settings) guard() job.Guard {
	read := []string{s.inputs.db}
	for _, csv := range s.inputs.csvs {
		if _, file, err := cutAssignment("--csv", csv); err == nil {
			read = append(read, file)
		}
	}
	if into := s.cmd.Flags().Lookup("into"); into != nil {
		database, _ := (&export{into: into.Value.String()}).destination()
		read = append(read, database)
	}
	return job.Guard{Files: read, Stdin: s.cmd.InOrStdin()}
}
