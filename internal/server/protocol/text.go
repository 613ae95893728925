package protocol

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rootfix/rootfix/internal/editing"
)

// An Encoding is the unit in which a position counts characters.
type Encoding string

const (
	UTF8  Encoding = "utf-8"
	UTF16 Encoding = "utf-16"
	UTF32 Encoding = "utf-32"
)

// ChooseEncoding returns the first known encoding on offer, or the protocol's default.
func ChooseEncoding(offered []Encoding) Encoding {
	for _, e := range offered {
		if e == UTF8 || e == UTF16 || e == UTF32 {
			return e
		}
	}
	return UTF16
}

// next returns the size of the first character of text, in bytes and in the encoding's units.
func (e Encoding) next(text []byte) (size int, units uint32) {
	r, size := utf8.DecodeRune(text)
	switch e {
	case UTF8:
		return size, uint32(size)
	case UTF32:
		return size, 1
	}
	return size, uint32(utf16.RuneLen(r))
}

const byteOrderMark = "\ufeff"

// A Text converts between byte offsets and positions.
type Text struct {
	Bytes    []byte
	encoding Encoding
	lines    []int // the offset at which each starts; for the protocol, a lone CR ends one too
	goLines  []int // the same for go/token, which knows only LF
}

// BufferText returns the text that an editor has sent, all of which positions count.
func BufferText(content []byte, e Encoding) *Text {
	t := &Text{Bytes: content, encoding: e, lines: []int{0}, goLines: []int{0}}
	for i, b := range content {
		switch {
		case b == '\n':
			t.lines, t.goLines = append(t.lines, i+1), append(t.goLines, i+1)
		case b == '\r' && !bytes.HasPrefix(content[i+1:], []byte("\n")):
			t.lines = append(t.lines, i+1)
		}
	}
	return t
}

// FileText returns the text of a file on disk. An editor hides its byte-order mark.
func FileText(content []byte, e Encoding) *Text {
	t := BufferText(content, e)
	if bytes.HasPrefix(content, []byte(byteOrderMark)) {
		t.lines[0] = len(byteOrderMark)
	}
	return t
}

// line returns where one of the lines starts, and where its line ending does.
func (t *Text) line(lines []int, n int) (start, end int) {
	if n >= len(lines) {
		return len(t.Bytes), len(t.Bytes)
	}
	start, end = lines[n], len(t.Bytes)
	if n+1 < len(lines) {
		end = start + len(bytes.TrimSuffix(t.Bytes[start:lines[n+1]-1], []byte("\r")))
	}
	return start, end
}

// Offset returns the offset of a position. One beyond its line, or the text, means the end of that.
func (t *Text) Offset(p Position) int {
	offset, end := t.line(t.lines, int(min(p.Line, uint32(len(t.lines)))))
	for character := uint32(0); offset < end && character < p.Character; {
		size, units := t.encoding.next(t.Bytes[offset:end])
		offset, character = offset+size, character+units
	}
	return offset
}

// Column returns the offset of a line and byte column, which count from 1 as in go/token.
func (t *Text) Column(line, column int) int {
	start, end := t.line(t.goLines, max(line-1, 0))
	return min(start+max(column-1, 0), end)
}

// Position returns the position of an offset.
func (t *Text) Position(offset int) Position {
	offset = min(max(offset, t.lines[0]), len(t.Bytes))
	line, exact := slices.BinarySearch(t.lines, offset)
	if !exact {
		line--
	}
	p := Position{Line: uint32(line)}
	for at := t.lines[line]; at < offset; {
		size, units := t.encoding.next(t.Bytes[at:offset])
		at, p.Character = at+size, p.Character+units
	}
	return p
}

// Range returns the range between two offsets.
func (t *Text) Range(start, end int) Range { return Range{t.Position(start), t.Position(end)} }

// Apply returns the text after an editor's change.
func (t *Text) Apply(c ContentChange) (*Text, error) {
	if c.Range == nil {
		return BufferText([]byte(c.Text), t.encoding), nil
	}
	if c.Range.End.Before(c.Range.Start) {
		return nil, errors.New("a change ends before it starts")
	}
	start, end := t.Offset(c.Range.Start), t.Offset(c.Range.End)
	return BufferText(slices.Concat(t.Bytes[:start], []byte(c.Text), t.Bytes[end:]), t.encoding), nil
}

// EditsTo returns the edits that give the text a new content. They replace
// whole lines, so that none splits a character or a CRLF.
func (t *Text) EditsTo(content []byte) []TextEdit {
	hidden := t.lines[0]
	from, to := string(t.Bytes[hidden:]), string(bytes.TrimPrefix(content, t.Bytes[:hidden]))
	// Neovim adds a blank line to an edit that comes after the last line ending, so that stays out.
	if ending := editing.LastLineEnding(t.Bytes); strings.HasSuffix(to, ending) {
		from, to = strings.TrimSuffix(from, ending), strings.TrimSuffix(to, ending)
	}
	var edits []TextEdit
	for _, e := range udiff.Lines(from, to) {
		edits = append(edits, TextEdit{t.Range(hidden+e.Start, hidden+e.End), e.New})
	}
	return edits
}
