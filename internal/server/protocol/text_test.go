package protocol

import (
	"slices"
	"strings"
	"testing"
)

func TestPositions(t *testing.T) {
	const content = "\ufeffa🔑b\r\n\xffé\nend"
	for _, tt := range []struct {
		encoding Encoding
		before   string
		want     Position
	}{
		{UTF8, "b", Position{0, 5}}, {UTF16, "b", Position{0, 3}}, {UTF32, "b", Position{0, 2}},
		{UTF8, "\nend", Position{1, 3}}, {UTF16, "\nend", Position{1, 2}}, {UTF16, "end", Position{2, 0}},
	} {
		text, offset := FileText([]byte(content), tt.encoding), strings.Index(content, tt.before)
		if got := text.Position(offset); got != tt.want || text.Offset(tt.want) != offset {
			t.Errorf("%s: offset %d is %v, and %v is offset %d", tt.encoding, offset, got, tt.want, text.Offset(tt.want))
		}
	}
	text := BufferText([]byte(content), UTF16)
	if got := text.Position(strings.Index(content, "a")); got != (Position{0, 1}) {
		t.Errorf("a mark that the editor sent is not counted: %v", got)
	}
	if line, all := text.Offset(Position{0, 99}), text.Offset(Position{1 << 31, 0}); line != strings.Index(content, "\r") || all != len(content) {
		t.Errorf("beyond the line is offset %d, and beyond the text %d", line, all)
	}
}

func TestEditsLeaveTheMarkAlone(t *testing.T) {
	got := FileText([]byte("\ufeffone\r\ntwo\r\n"), UTF16).EditsTo([]byte("\ufeff1\r\ntwo\r\n"))
	if want := []TextEdit{{Range{End: Position{Line: 1}}, "1\r\n"}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMove(t *testing.T) {
	const before, marked = "first\nremove(join(dir, name))\nlast\n", "join(dir, name)"
	for after, want := range map[string]string{
		"new\nfirst\nremove(join(dir, name))\nlast(\n": marked,
		"first\nx := remove(join(dir, name)); y\n":     marked,
		"first\nremove(join(dir, sub, name))\nlast\n":  "join(dir, sub, name)",
		"first\nremove(join(dir, na\nlast\n":           "join(dir, na",
		"first\nlast\n":                                "",
		"first\nreturn nil\nlast\n":                    "",
		"":                                             "",
	} {
		from, to := BufferText([]byte(before), UTF16), BufferText([]byte(after), UTF16)
		start := strings.Index(before, marked)
		var got string
		if r, ok := NewMove(from, to).Range(from.Range(start, start+len(marked))); ok {
			got = after[to.Offset(r.Start):to.Offset(r.End)]
		}
		if got != want {
			t.Errorf("in %q the range covers %q, want %q", after, got, want)
		}
	}
}

func TestLoneCarriageReturn(t *testing.T) {
	const content = "a\rb\r\r\nc\nd\r"
	text := BufferText([]byte(content), UTF16)
	for char, want := range map[string]Position{"b": {1, 0}, "c": {3, 0}, "d": {4, 0}} {
		if offset := strings.Index(content, char); text.Position(offset) != want || text.Offset(want) != offset {
			t.Errorf("%s is at %v, and %v is offset %d", char, text.Position(offset), want, text.Offset(want))
		}
	}
	if got := text.Offset(Position{0, 99}); got != 1 {
		t.Errorf("the first line ends at offset %d", got)
	}
	if b, c := text.Column(1, 3), text.Column(2, 1); content[b] != 'b' || content[c] != 'c' {
		t.Errorf("go/token's 1:3 and 2:1 are the offsets %d and %d", b, c)
	}
}

func TestEditsStayBeforeTheLastLineEnding(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		from, to := BufferText([]byte("a"+ending+"b"+ending), UTF16), "a"+ending+"b"+ending+"c"+ending
		edits := from.EditsTo([]byte(to))
		got, err := from.Apply(ContentChange{&edits[0].Range, edits[0].NewText})
		if len(edits) != 1 || edits[0].Range.End.Line != 1 || err != nil || string(got.Bytes) != to {
			t.Errorf("the edits %+v give %q, %v", edits, got.Bytes, err)
		}
	}
}
