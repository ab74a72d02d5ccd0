package core

import (
	"context"
	"fmt"
	"strings"
)

// Within calls edit with the session that a target belongs to, and the target as that one spells it.
// That is s itself, unless the target is in a workbook that s follows, as [rates.xlsx]EU!B2 may be.
func (s *Session) Within(target string, edit func(s *Session, target string) error) error {
	file, rest := cutWorkbook(target)
	if file == "" {
		return edit(s, target)
	}
	return s.Do(context.Background(), func(context.Context) error {
		var found Engine
		for _, e := range s.Chain() {
			for i, link := range e.Book().Links {
				if followed := e.Followed(i); followed != nil && link.IsCalled(file) {
					if found != nil && found != followed {
						return fmt.Errorf("%s: two linked workbooks are called %s; add a folder of the link, as in [2025/%[2]s]", target, file)
					}
					found = followed
				}
			}
		}
		if found == nil {
			return fmt.Errorf("%s: no linked workbook called %s was opened with this one", target, file)
		}
		if err := edit(&Session{Engine: found, Limits: s.Limits}, rest); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		s.HasEditedLinks = true
		return nil
	})
}

// cutWorkbook splits [rates.xlsx]EU!B2, '[rates.xlsx]My sheet'!B2 or [rates.xlsx]!Name. It returns no file for other targets.
func cutWorkbook(target string) (file, rest string) {
	text, quoted := strings.CutPrefix(target, "'")
	text, opened := strings.CutPrefix(text, "[")
	file, rest, _ = strings.Cut(text, "]")
	switch {
	case !opened || !strings.Contains(rest, "!"):
		return "", target
	case quoted && !strings.HasPrefix(rest, "'!"):
		return file, "'" + rest
	}
	return file, strings.TrimPrefix(strings.TrimPrefix(rest, "'!"), "!")
}
