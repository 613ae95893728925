package fixes

import (
	"bytes"
	"go/format"
	"go/token"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/model"
)

// A stretch is a part of the edited declaration: an edit's text, or what lies between two edits.
type stretch struct {
	pos, end token.Pos // what it stands for in the file
	text     []byte
	isEdit   bool
}

// respace gives the edited declaration the spacing that gofmt would: sums are
// spaced by how deep they stand, and comments at line ends are aligned. Only
// spaces within lines change, and outside the edits only if the declaration
// was formatted before.
func (d *draft) respace(edits []edit) []edit {
	original := d.file.Raw(d.Decl.Pos(), d.Decl.End())
	var stretches []stretch
	var edited []byte
	pos := d.Decl.Pos()
	for _, e := range append(edits, edit{pos: d.Decl.End(), end: d.Decl.End()}) {
		if e.pos < pos || e.end > d.Decl.End() {
			return edits
		}
		stretches = append(stretches, stretch{pos, e.pos, d.file.Raw(pos, e.pos), false}, stretch{e.pos, e.end, []byte(e.text), true})
		edited, pos = append(append(edited, d.file.Raw(pos, e.pos)...), e.text...), e.end
	}
	gaps, ok := gapsToChange(edited)
	if !ok || len(gaps) == 0 {
		return edits
	}
	before, ok := gapsToChange(original)
	wasFormatted := ok && len(before) == 0 && !d.inPlaceOnly

	var out []edit
	offset := 0
	for _, s := range stretches {
		var text []byte
		taken := 0
		// A gap that touches an edit is the edit's, unless it has spaces of the file's own.
		for ; len(gaps) > 0 && gaps[0].end <= offset+len(s.text) && (s.isEdit || gaps[0].start < offset+len(s.text)); gaps = gaps[1:] {
			start, end := gaps[0].start-offset, gaps[0].end-offset
			switch {
			case start < 0:
			case s.isEdit:
				text, taken = append(append(text, s.text[taken:start]...), gaps[0].want...), end
			case wasFormatted && !d.inForeignCall(s.pos+token.Pos(start)):
				out = append(out, edit{s.pos + token.Pos(start), s.pos + token.Pos(end), string(gaps[0].want)})
			}
		}
		if offset += len(s.text); s.isEdit && (len(s.text) > 0 || s.pos < s.end) {
			out = append(out, edit{s.pos, s.end, string(append(text, s.text[taken:]...))})
		}
	}
	return out
}

// inForeignCall reports whether pos lies in a call that another draft may edit.
func (d *draft) inForeignCall(pos token.Pos) bool {
	return slices.ContainsFunc(d.foreign, func(site *model.Site) bool { return site.Call.Pos() <= pos && pos <= site.Call.End() })
}

// A gap is a run of spaces, possibly empty, that gofmt would replace.
type gap struct {
	start, end int
	want       []byte
}

// gapsToChange fails if gofmt would change more than white space.
func gapsToChange(text []byte) (gaps []gap, ok bool) {
	formatted, err := format.Source(text)
	if err != nil {
		return nil, false
	}
	const space = " \t\r\n"
	for rest := text; ; {
		haveRest, wantRest := bytes.TrimLeft(rest, space), bytes.TrimLeft(formatted, space)
		if len(haveRest) == 0 || len(wantRest) == 0 || haveRest[0] != wantRest[0] {
			return gaps, len(haveRest)+len(wantRest) == 0
		}
		have, want := rest[:len(rest)-len(haveRest)], formatted[:len(formatted)-len(wantRest)]
		if !bytes.Equal(have, want) && !bytes.ContainsRune(have, '\n') && !bytes.ContainsRune(want, '\n') {
			gaps = append(gaps, gap{len(text) - len(rest), len(text) - len(haveRest), want})
		}
		rest, formatted = haveRest[1:], wantRest[1:]
	}
}
