package align

import (
	"slices"
	"strconv"

	"github.com/calc/calc/internal/model"
)

// matchLinks returns the index in the new version of each old link, or none. A save may number them anew, so they are matched
// by the names of their files. One that is left has been given another source, if the link that now has its number is left too.
func matchLinks(older, newer []model.Link) []int {
	to, taken := slices.Repeat([]int{none}, len(older)), make([]bool, len(newer))
	for _, isSame := range []func(i, j int) bool{
		func(i, j int) bool { return model.SamePath(older[i].Path(), newer[j].Path()) },
		func(i, j int) bool { return model.SamePath(older[i].FileName(), newer[j].FileName()) },
		func(i, j int) bool { return i == j },
	} {
		for i := range older {
			for j := 0; j < len(newer) && to[i] == none; j++ {
				if !taken[j] && isSame(i, j) {
					to[i], taken[j] = j, true
				}
			}
		}
	}
	return to
}

// link returns how the new version spells a workbook that a formula of v refers to.
func (v *version) link(book string) string {
	switch number := model.LinkNumber(v.Links, book); {
	case number == 0:
		return book
	case v.newLinks == nil:
		return strconv.Itoa(number)
	case v.newLinks[number-1] == none:
		return v.Links[number-1].FileName()
	default:
		return strconv.Itoa(v.newLinks[number-1] + 1)
	}
}

// compareLinks does not count another folder, for each program writes a path in its own way.
func (a *Alignment) compareLinks(sc *script) {
	for i, j := range a.old.newLinks {
		if j != none && !model.SamePath(a.old.Links[i].FileName(), a.new.Links[j].FileName()) {
			sc.edits = append(sc.edits, Edit{Kind: Link, Old: nowhere, New: nowhere, OldLink: &a.old.Links[i], NewLink: &a.new.Links[j]})
		}
	}
}
