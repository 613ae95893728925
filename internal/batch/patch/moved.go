package patch

import (
	"go/token"
	"slices"
	"sort"
)

// Places holds where some old positions lie in the patched files: by file, in order.
type Places map[string][]span

// A span is a range of offsets. It is longer than one byte for a position whose text an edit has replaced.
type span struct{ start, end int }

// Moved follows positions of the analysed files through the edits.
func (p *Patch) Moved(positions []token.Pos) Places {
	offsets := map[string][]int{}
	for _, pos := range positions {
		at := p.fset.PositionFor(pos, false)
		offsets[at.Filename] = append(offsets[at.Filename], at.Offset)
	}
	files := map[string]*File{}
	for _, f := range p.Files {
		files[f.Name] = f
	}
	places := Places{}
	for name, all := range offsets {
		slices.Sort(all)
		places[name] = files[name].moved(all)
	}
	return places
}

// moved takes offsets in order. A nil file is one without edits.
func (f *File) moved(offsets []int) (spans []span) {
	next, growth := 0, 0
	for _, offset := range offsets {
		for ; f != nil && next < len(f.edits) && f.edits[next].End <= offset; next++ {
			growth += len(f.edits[next].New) - (f.edits[next].End - f.edits[next].Start)
		}
		s := span{offset + growth, offset + growth + 1}
		if f != nil && next < len(f.edits) && f.edits[next].Start <= offset {
			s.start = f.edits[next].Start + growth
			s.end = s.start + len(f.edits[next].New)
		}
		spans = append(spans, s)
	}
	return spans
}

// Within reports whether one of the places overlaps a range of a patched file.
func (p Places) Within(filename string, start, end int) bool {
	spans := p[filename]
	i := sort.Search(len(spans), func(i int) bool { return spans[i].end > start })
	return i < len(spans) && spans[i].start < end
}
