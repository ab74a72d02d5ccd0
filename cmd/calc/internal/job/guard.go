package job

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Guard keeps a job from writing over the files that it reads or adds to.
type Guard struct {
	Files []string
	// Stdin is what the file "-" stands for.
	Stdin io.Reader
}

// With returns a guard of more files.
func (g Guard) With(files ...string) Guard { return Guard{slices.Concat(g.Files, files), g.Stdin} }

// Check refuses a path that is one of the files. The job is a noun for the message.
func (g Guard) Check(job, path string) error {
	if g.has(path) {
		return fmt.Errorf("%s is read by this %s, and would be overwritten; write to another file", path, job)
	}
	return nil
}

func (g Guard) has(path string) bool {
	return slices.ContainsFunc(g.Files, func(file string) bool { return g.overwrites(path, file) })
}

// overwrites reports whether writing to path would replace a file, which may be standard input or not exist yet.
func (g Guard) overwrites(path, file string) bool {
	written, err := os.Stat(path)
	other, _ := os.Stat(file)
	if stdin, ok := g.Stdin.(*os.File); ok && file == "-" {
		other, _ = stdin.Stat()
	}
	switch {
	case path == "" || path == "-":
		return false
	case err != nil:
		written, _ = os.Stat(filepath.Dir(path))
		other, _ = os.Stat(filepath.Dir(file))
		return filepath.Base(path) == filepath.Base(file) && os.SameFile(written, other)
	}
	return written.Mode().IsRegular() && os.SameFile(written, other)
}

// CheckExtension refuses a file name that promises a format which is not written.
// A name such as out.tmp promises none.
func CheckExtension(field Field, path string, written ...string) error {
	formats := []string{".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv", ".json", ".html", ".pdf", ".parquet", ".db", ".sqlite"}
	if ext := strings.ToLower(filepath.Ext(path)); slices.Contains(formats, ext) && !slices.Contains(written, ext) {
		return fieldErrorf("%s %s: this command writes %s, not %s", field, path, strings.Join(written, " or "), ext)
	}
	return nil
}
