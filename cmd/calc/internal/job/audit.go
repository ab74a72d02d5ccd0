package job

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/calc/calc"
	"github.com/calc/calc/audit"
	"github.com/calc/calc/internal/base/atomicfile"
)

// An Audit looks for a workbook's likely mistakes.
type Audit struct {
	// Report is the file of a page that shows them, if any.
	Report string `json:"report"`
}

// An AuditResult is what an [Audit] found.
type AuditResult struct {
	Findings    []audit.Finding   `json:"findings"`
	Diagnostics []calc.Diagnostic `json:"diagnostics"`
}

// Check refuses a report that would replace a file which is read.
func (j *Audit) Check(read Guard) error {
	return cmp.Or(read.Check("audit", j.Report), CheckExtension("report", j.Report, ".html"))
}

// Run audits a book, which was read from a path.
func (j *Audit) Run(ctx context.Context, book *calc.Book, path string) (*AuditResult, error) {
	diagnostics, err := book.Diagnostics(ctx)
	if err != nil {
		return nil, err
	}
	found, err := audit.Check(ctx, book.Engine())
	if err == nil && j.Report != "" {
		err = atomicfile.Write(j.Report, func(w io.Writer) error {
			return audit.WriteReport(ctx, w, book.Engine(), filepath.Base(cmp.Or(path, "workbook")), found)
		})
	}
	return &AuditResult{found, OrEmpty(diagnostics)}, err
}
