package report

import (
	"bytes"
	"encoding/json"
	"go/token"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

func TestSARIFMessageHoldsNoLinkOrPlaceholder(t *testing.T) {
	if got, want := message(`m[k](1) T{0} "\n"`)["text"], `m\[k\](1) T{{0}} "\\n"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSARIFColumns(t *testing.T) {
	source := []byte("\ufeffa😀é=1\nb\n")
	file := token.NewFileSet().AddFile("a.go", -1, len(source))
	file.SetLinesForContent(source)
	for offset, want := range map[int][2]int{3: {1, 1}, bytes.IndexByte(source, '='): {1, 5}, len(source) - 1: {2, 2}, len(source): {3, 1}} {
		if line, column := lineAndColumn(source, file.Position(file.Pos(offset))); [2]int{line, column} != want {
			t.Errorf("offset %d is at %d:%d, want %v", offset, line, column, want)
		}
	}
}

func TestEveryFormatShowsFailures(t *testing.T) {
	dir := t.TempDir()
	failure := scan.Failure{Path: "m/p"}
	for line := range maxErrors + 3 {
		failure.Errors = append(failure.Errors, load.Error{Position: token.Position{Filename: filepath.Join(dir, "a.go"), Line: line + 1, Column: 2}, Message: "undefined: x"})
	}
	r := &scan.Result{Failures: []scan.Failure{failure}}

	var text bytes.Buffer
	Text{Out: &text, Dir: dir}.Failures(r)
	if got := text.String(); !strings.HasPrefix(got, "a.go:1:2: undefined: x\n") || !strings.HasSuffix(got, "a.go:10:2: undefined: x\nrootfix: m/p: and 3 more errors\n") {
		t.Errorf("text:\n%s", got)
	}
	for want, write := range map[string]func(io.Writer) error{
		`{"m/p":{"rootfix":{"error":"`: func(w io.Writer) error { return JSON(w, r) },
		`"executionSuccessful":false`:  func(w io.Writer) error { _, err := SARIF(w, r, dir, "v1"); return err },
	} {
		var out, compact bytes.Buffer
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		if err := json.Compact(&compact, out.Bytes()); err != nil || !strings.Contains(compact.String(), want) || !strings.Contains(compact.String(), "a.go:1:2: undefined: x") {
			t.Errorf("want %s and the cause in %s (%v)", want, &out, err)
		}
	}
}

func TestProgressShowsOnlyOnLongRuns(t *testing.T) {
	for duration, want := range map[time.Duration]string{
		time.Second / 2: "",
		2 * time.Second: "\rlisting\r1 of 2 \r       \r",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out bytes.Buffer
			p := StartProgress(&out, time.Second)
			p.Set("listing")
			time.Sleep(duration)
			p.Set("%d of %d", 1, 2)
			p.Stop()
			p.Set("late")
			time.Sleep(time.Minute)
			if out.String() != want {
				t.Errorf("after %v: got %q, want %q", duration, &out, want)
			}
		})
	}
}
