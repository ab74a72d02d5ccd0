package calc

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/calc/calc/internal/core"
	"github.com/calc/calc/internal/model"
	"github.com/calc/calc/workbook"
	"github.com/calc/calc/xlsx"
)

// Links returns the targets of the workbook's links to others, as files spell them, and those of the workbooks that
// were opened with it. Each maps to the file that Options.Links or Options.LinkDir gave for it, or to "".
func (b *Book) Links() map[string]string { return maps.Clone(b.links) }

// Link supplies the links with that name, as Options.Links does, from a workbook in memory. They take the results
// that source now has, under its own options, and its diagnostics. To follow a later change, call Link again.
// Nothing is copied, so one source can serve many books.
func (b *Book) Link(ctx context.Context, name string, source *Book) error {
	contents, err := core.Query(ctx, source.session, func(ctx context.Context) (model.Link, error) {
		return source.session.Contents(ctx, name), nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return b.session.Do(ctx, func(context.Context) error {
		found := map[core.Engine][]int{}
		for _, e := range b.session.Chain() {
			links := e.Book().Links
			for i := range links {
				if links[i].IsCalled(name) {
					found[e] = append(found[e], i)
					if err := checkSameTarget(&links[found[e][0]], &links[i], name); err != nil {
						return err
					}
				}
			}
		}
		if len(found) == 0 {
			return fmt.Errorf("the workbook has no link to %s", name)
		}
		b.session.HasEditedLinks = true
		for e, links := range found {
			for _, i := range links {
				e.Supply(i, contents)
			}
		}
		return nil
	})
}

// checkSameTarget refuses two links of one workbook that one name would supply, unless they lead to the same place.
func checkSameTarget(a, b *model.Link, name string) error {
	if model.SamePath(a.Path(), b.Path()) {
		return nil
	}
	return fmt.Errorf("two links are called %s: %s and %s; name each with as many of its folders as tell them apart", name, a.Path(), b.Path())
}

// A linker opens the workbooks that one links to, and those that they link to in turn.
type linker struct {
	*Book
	dir    *os.Root      // Options.LinkDir, if any
	listed []fs.DirEntry // its contents
	opened []linkedFile
	trail  []linkedFile // those whose links are being opened, the outermost first
}

// A linkedFile is a workbook in a chain of links.
type linkedFile struct {
	path   string
	name   string // without folders, and the same for every link to it
	info   fs.FileInfo
	engine core.Engine
}

// openLinks opens all that the options supply. The path is the book's own, if it has one.
func (b *Book) openLinks(ctx context.Context, path string) (err error) {
	l := linker{Book: b}
	if b.options.LinkDir != "" {
		if l.dir, err = os.OpenRoot(b.options.LinkDir); err == nil {
			defer l.dir.Close() //nolint:errcheck // it is only read
			l.listed, err = fs.ReadDir(l.dir.FS(), ".")
		}
		if err != nil {
			return fmt.Errorf("the folder of linked workbooks: %w", err)
		}
	}
	own := linkedFile{path: path, engine: b.session.Engine}
	if len(b.session.Book().Links) > 0 {
		own.info, _ = os.Stat(path) // without it, a circle is found one round later
		b.links = map[string]string{}
	}
	return l.follow(ctx, own)
}

// follow supplies the links of one workbook.
func (l *linker) follow(ctx context.Context, from linkedFile) error {
	l.trail = append(l.trail, from)
	defer func() { l.trail = l.trail[:len(l.trail)-1] }()
	links, byName := from.engine.Book().Links, map[string]*model.Link{}
	for i := range links {
		link := &links[i]
		name, file, err := l.find(link)
		if link.Target != "" && l.links[link.Target] == "" {
			l.links[link.Target] = ""
		}
		if err != nil {
			return err
		}
		if file == nil {
			continue
		}
		source, err := l.open(ctx, file)
		if _, named := l.options.Links[name]; !named && errors.Is(err, ErrNotWorkbook) && source.engine == nil {
			link.Absence = err.Error() // old workbooks link to many an .xls file that no formula reads
			continue
		} else if err != nil {
			return err
		}
		if other := byName[name]; other != nil {
			if err := checkSameTarget(other, link, name); err != nil {
				return err
			}
		}
		byName[name], l.links[link.Target] = link, source.path
		from.engine.Follow(i, source.engine, source.name)
	}
	return nil
}

// find opens the file for a link, if there is one, and returns the name that chose it: the longest of
// Options.Links that fits, or else one in the folder. The link's own folders never choose a place.
func (l *linker) find(link *model.Link) (name string, file *os.File, err error) {
	for _, given := range slices.Sorted(maps.Keys(l.options.Links)) {
		if len(given) > len(name) && link.IsCalled(given) {
			name = given
		}
	}
	if name != "" {
		if file, err = os.Open(l.options.Links[name]); err != nil {
			err = fmt.Errorf("the link to %s: %w", name, err)
		}
		return name, file, err
	}
	if l.dir == nil || link.Target == "" {
		return "", nil, nil
	}
	var alike []string
	for _, entry := range l.listed {
		if model.SamePath(entry.Name(), link.FileName()) {
			alike = append(alike, entry.Name())
		}
	}
	switch {
	case len(alike) == 0:
		link.Absence = "the folder " + l.dir.Name() + " has no such file"
		return "", nil, nil
	case slices.Contains(alike, link.FileName()):
		name = link.FileName()
	case len(alike) > 1:
		return "", nil, fmt.Errorf("the link to %s: %s has both %s and %s; name one", link.FileName(), l.dir.Name(), alike[0], alike[1])
	default:
		name = alike[0]
	}
	info, err := l.dir.Stat(name)
	if err == nil && !info.Mode().IsRegular() { // opening a pipe would wait for ever
		err = fmt.Errorf("%s is not a file", filepath.Join(l.dir.Name(), name))
	}
	if err == nil {
		file, err = l.dir.Open(name)
	}
	if err != nil {
		err = fmt.Errorf("the link to %s: %w", name, err)
	}
	return name, file, err
}

// open reads a linked workbook, with its own links, unless it has been read already. It closes the file.
func (l *linker) open(ctx context.Context, file *os.File) (linked linkedFile, err error) {
	defer file.Close() //nolint:errcheck // it is only read
	linked.path = file.Name()
	if linked.info, err = file.Stat(); err != nil {
		return linked, err
	}
	same := func(other linkedFile) bool { return other.info != nil && os.SameFile(other.info, linked.info) }
	if i := slices.IndexFunc(l.trail, same); i >= 0 {
		var circle []string
		for _, f := range l.trail[i:] {
			circle = append(circle, f.path)
		}
		return linked, fmt.Errorf("the links form a circle: %s -> %s; leave one out, to use its stored values",
			strings.Join(circle, " -> "), linked.path)
	}
	if i := slices.IndexFunc(l.opened, same); i >= 0 {
		linked.engine, linked.name = l.opened[i].engine, l.opened[i].name
		return linked, nil
	}
	session, err := l.read(ctx, func(ctx context.Context, o *xlsx.Options) (*workbook.Workbook, error) { return xlsx.Read(ctx, file, o) })
	if err != nil {
		return linked, fmt.Errorf("%s: %w", linked.path, err)
	}
	linked.engine, linked.name = session.Engine, filepath.Base(linked.path)
	linked.engine.Configure(l.options.forEngine(l.device, l.session.Queries))
	l.opened = append(l.opened, linked)
	return linked, l.follow(ctx, linked)
}

// checkNotLinked refuses to save over a linked workbook.
func (b *Book) checkNotLinked(path string) error {
	for _, linked := range b.links {
		written, err := os.Stat(path)
		if read, _ := os.Stat(linked); err == nil && read != nil && os.SameFile(written, read) {
			return fmt.Errorf("%s is a linked workbook, and would be overwritten; write to another file", path)
		}
	}
	return nil
}
