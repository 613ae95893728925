// Package report writes the results of a scan as text, JSON, SARIF and Markdown.
package report

import (
	"bytes"
	"fmt"
	"go/token"
	"io"
	"path/filepath"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/printable"
)

// maxErrors is the number of errors shown for one package.
const maxErrors = 10

// A Text writes for people. It leaves write errors to its writer.
type Text struct {
	Out   io.Writer
	Dir   string // file names are shown relative to it
	Style Style
}

// Findings writes one line for each finding, the highest level first. On a terminal it groups them by root.
func (t Text) Findings(r *scan.Result) {
	if t.Style.Terminal {
		t.roots(r)
		return
	}
	written := map[string]bool{}
	for _, f := range ranked(r) {
		if line := t.finding(r, f); !written[line] {
			written[line] = true
			fmt.Fprintln(t.Out, line)
		}
	}
}

// finding returns "file:line:col: message (analyzer)". Scripts read up to the analyzer, so the root is in the message.
func (t Text) finding(r *scan.Result, f *scan.Finding) string {
	root := ""
	if f.Root != "" {
		root = " [root " + f.Root + "]"
	}
	message := f.MessageWithin(driver.MaxMessage-len(root)) + root
	return fmt.Sprintf("%s: %s %s", t.Style.paint(bold, t.position(r.Position(f.Pos))), printable.Text(message), t.Style.paint(faint, "("+f.Analyzer+")"))
}

// excerpt writes the line of a finding, with carets under it.
func (t Text) excerpt(r *scan.Result, f *scan.Finding, indent string) {
	if before, marked, after := lineOf(r, f); before+marked+after != "" {
		carets := t.Style.paint(red, strings.Repeat("^", max(uniseg.StringWidth(marked), 1)))
		fmt.Fprintf(t.Out, "%s%s%s%s\n%s%*s%s\n", indent, before, marked, after, indent, uniseg.StringWidth(before), "", carets)
	}
}

// lineOf returns the line of code on which a finding starts, cut at the finding's two ends.
func lineOf(r *scan.Result, f *scan.Finding) (before, marked, after string) {
	start, end := r.Position(f.Pos), r.Position(f.End)
	source := r.Source(start.Filename)
	if start.Offset >= len(source) {
		return "", "", ""
	}
	line, _, _ := bytes.Cut(source[start.Offset-(start.Column-1):], []byte("\n"))
	line = bytes.TrimSuffix(line, []byte("\r"))
	from := min(start.Column-1, len(line))
	to := min(from+max(end.Offset-start.Offset, 0), len(line))
	show := func(part []byte) string { return strings.ReplaceAll(printable.Text(string(part)), "\t", "    ") }
	return show(bytes.TrimLeft(line[:from], " \t\ufeff")), show(line[from:to]), show(line[to:])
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
		fmt.Fprintln(t.Out, printable.Text(line))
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
		fmt.Fprintln(t.Out, t.Style.paint(color, printable.Text(strings.TrimSuffix(line, "\r"))))
	}
}

func (t Text) position(p token.Position) string {
	return fmt.Sprintf("%s:%d:%d", printable.Text(t.Name(p.Filename)), p.Line, p.Column)
}

// Name returns a file's name relative to t.Dir, unless that is the longer form.
func (t Text) Name(filename string) string {
	if rel, err := filepath.Rel(t.Dir, filename); err == nil && len(rel) < len(filename) {
		return rel
	}
	return filename
}

// Plural returns "1 file" or "2 files".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
