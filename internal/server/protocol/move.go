package protocol

import "github.com/aymanbagabas/go-udiff"

// A Move follows ranges from one version of a text to another.
type Move struct {
	from, to *Text
	edits    []udiff.Edit
}

// NewMove compares two versions of a text.
func NewMove(from, to *Text) Move {
	// Comparing lines first keeps the work small, and edits that lie far apart separate.
	m := Move{from: from, to: to}
	for _, lines := range udiff.Lines(string(from.Bytes), string(to.Bytes)) {
		for _, e := range udiff.Strings(string(from.Bytes[lines.Start:lines.End]), lines.New) {
			m.edits = append(m.edits, udiff.Edit{Start: lines.Start + e.Start, End: lines.Start + e.End, New: e.New})
		}
	}
	return m
}

// Range returns where the text of r is now. It reports false if half of that text or more is gone,
// since a comparison also finds stray characters of a deleted line in its neighbours.
func (m Move) Range(r Range) (Range, bool) {
	start, end := m.from.Offset(r.Start), m.from.Offset(r.End)
	newStart, newEnd, lost := start, end, 0
	for _, e := range m.edits {
		growth := len(e.New) - (e.End - e.Start)
		lost += max(min(e.End, end)-max(e.Start, start), 0)
		switch {
		case e.End <= start:
			newStart += growth
		case e.Start < start:
			newStart += e.Start + len(e.New) - start
		}
		switch {
		case e.Start >= end:
		case e.End <= end:
			newEnd += growth
		default:
			newEnd += e.Start - end
		}
	}
	return m.to.Range(newStart, max(newStart, newEnd)), 2*lost < end-start
}
