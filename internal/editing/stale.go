package editing

import (
	"bytes"

	"github.com/rootfix/rootfix/internal/analysis/directive"
)

// The words for a directive that silences nothing.
const (
	CategoryStale = "stale"
	StaleMessage  = "this ignore directive silences nothing"
	RemoveTitle   = "Remove the stale directive"
)

// A Stale is a directive that silences nothing, as offsets in its file.
type Stale struct {
	Start, End             int
	RemoveStart, RemoveEnd int // with its line if it stands alone, else with the space before it
}

// Removable is false for a comment that may speak to other linters too.
func (s Stale) Removable() bool { return s.RemoveStart < s.RemoveEnd }

// StaleAt describes the directive that starts at an offset.
func StaleAt(text []byte, start int) Stale {
	rest, _, ended := bytes.Cut(text[start:], []byte("\n"))
	comment := bytes.TrimSuffix(rest, []byte("\r"))
	s := Stale{Start: start, End: start + len(comment)}
	if !bytes.HasPrefix(comment, []byte(directive.Ignore)) || bytes.Contains(comment, []byte("//nolint")) {
		return s
	}
	before := bytes.TrimRight(text[:start], " \t")
	s.RemoveStart, s.RemoveEnd = len(before), s.End
	if ended && (len(before) == 0 || before[len(before)-1] == '\n') {
		s.RemoveEnd = start + len(rest) + len("\n")
	}
	return s
}
