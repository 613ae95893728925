// Package report writes the results of a scan as text, JSON and SARIF.
package report

import (
	"bytes"
	"cmp"
	"fmt"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// maxErrors is the number of errors shown for one package.
const maxErrors = 10

// A Text writes for people. It leaves write errors to its writer.
type Text struct {
	Out   io.Writer
	Dir   string // file names are shown relative to it
	Style Style
}

// Findings writes one line for each finding, the highest level first. On a
// terminal the source follows, and for a high finding the way that the name takes.
func (t Text) Findings(r *scan.Result) {
	written := map[string]bool{}
	for _, f := range ranked(r) {
		start := r.Position(f.Pos)
		line := fmt.Sprintf("%s: %s %s", t.Style.paint(bold, t.position(start)), Printable(f.Message()), t.Style.paint(faint, "("+f.Analyzer+")"))
		if written[line] {
			continue
		}
		written[line] = true
		fmt.Fprintln(t.Out, line)
		if !t.Style.Terminal {
			continue
		}
		t.excerpt(r.Source(start.Filename), start, r.Position(f.End))
		if f.Level == rule.High {
			for _, step := range f.Related {
				fmt.Fprintf(t.Out, "    %s\n", t.Style.paint(faint, t.position(r.Position(step.Pos))+": "+Printable(step.Message)))
			}
		}
	}
}

// ranked returns the findings from high to low, and within a level by package and position.
func ranked(r *scan.Result) []*scan.Finding {
	var findings []*scan.Finding
	for _, p := range r.Packages {
		findings = append(findings, p.Findings...)
	}
	slices.SortStableFunc(findings, func(a, b *scan.Finding) int { return cmp.Compare(b.Level, a.Level) })
	return findings
}

// excerpt writes the line at start, with carets under the range.
func (t Text) excerpt(source []byte, start, end token.Position) {
	if start.Offset >= len(source) {
		return
	}
	line, _, _ := bytes.Cut(source[start.Offset-(start.Column-1):], []byte("\n"))
	line = bytes.TrimSuffix(line, []byte("\r"))
	from := min(start.Column-1, len(line))
	to := min(from+max(end.Offset-start.Offset, 0), len(line))
	show := func(part []byte) string { return strings.ReplaceAll(Printable(string(part)), "\t", "    ") }
	before, marked := show(bytes.TrimLeft(line[:from], " \t\ufeff")), show(line[from:to])
	fmt.Fprintf(t.Out, "    %s%s%s\n    %s%s\n", before, marked, show(line[to:]),
		strings.Repeat(" ", uniseg.StringWidth(before)), t.Style.paint(red, strings.Repeat("^", max(uniseg.StringWidth(marked), 1))))
}

// Failures writes why packages were not analysed.
func (t Text) Failures(r *scan.Result) {
	for _, failure := range r.Failures {
		for i, e := range failure.Errors {
			if i == maxErrors {
				t.Line("rootfix: %s: and %d more errors", failure.Path, len(failure.Errors)-i)
				break
			}
			where := "rootfix: " + failure.Path
			if e.Position.IsValid() {
				where = t.position(e.Position)
			}
			t.Line("%s: %s", where, e.Message)
		}
	}
}

// IdleDirectives points out the ignore directives that silence nothing.
func (t Text) IdleDirectives(r *scan.Result) {
	for _, p := range r.Packages {
		for _, pos := range p.Idle {
			t.Line("%s: note: this ignore directive silences nothing", t.position(r.Position(pos)))
		}
	}
}

// Line writes a message, which may quote source text and span lines.
func (t Text) Line(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(t.Out, Printable(line))
	}
}

// Diff writes a unified diff: byte for byte, except on a terminal.
func (t Text) Diff(diff string) {
	if !t.Style.Terminal {
		io.WriteString(t.Out, diff)
		return
	}
	colors := map[byte]string{'-': red, '+': green, '@': cyan}
	for i, line := range strings.Split(strings.TrimSuffix(diff, "\n"), "\n") {
		color := colors[line[0]]
		if i < 2 {
			color = bold
		}
		fmt.Fprintln(t.Out, t.Style.paint(color, Printable(strings.TrimSuffix(line, "\r"))))
	}
}

func (t Text) position(p token.Position) string {
	return fmt.Sprintf("%s:%d:%d", Printable(t.Name(p.Filename)), p.Line, p.Column)
}

// Name returns a file's name relative to t.Dir, unless that is the longer form.
func (t Text) Name(filename string) string {
	if rel, err := filepath.Rel(t.Dir, filename); err == nil && len(rel) < len(filename) {
		return rel
	}
	return filename
}

// Printable escapes what could move a terminal's cursor, start a new line or
// reorder text. It keeps tabs.
func Printable(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 || r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}
