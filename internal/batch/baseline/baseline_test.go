package baseline

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
)

var sampleKeys = []Key{
	{"example.com/app/é", "Load", "rootread", "read", "os.Open(<-paths)"},
	{"example.com/app", "Store.Save", "rootwrite", "write", "os.Remove(p)"},
	{"example.com/app", "Export", "rootwrite", "entry", `w.Create(prefix + "/" + key)`},
	{"example.com/app", "Store.Save", "rootwrite", "write", "os.Remove(p)"},
}

func sample(t testing.TB) string {
	content, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func TestFormatIsSortedWithOneFindingOnALine(t *testing.T) {
	if got := string(New(sampleKeys).Format()); got != sample(t) {
		t.Errorf("got\n%s\nwant\n%s", got, sample(t))
	}
}

func TestParseVersion1(t *testing.T) {
	for name, content := range map[string]string{
		"as written":      sample(t),
		"CRLF":            strings.ReplaceAll(sample(t), "\n", "\r\n"),
		"byte-order mark": "\ufeff" + sample(t),
		"one line":        strings.ReplaceAll(sample(t), "\n", ""),
	} {
		b, err := Parse([]byte(content))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !slices.Equal(b.Keys(), New(sampleKeys).Keys()) {
			t.Errorf("%s: got %v", name, b.Keys())
		}
	}
}

var faulty = map[string]string{
	"":                                      "the file is empty",
	"\xff\xfe{\x00":                         "UTF-16",
	"package main":                          "damaged at line 1",
	"[]":                                    "damaged at line 1: unexpected array",
	"null":                                  "not a rootfix baseline",
	`{"findings": []}`:                      "not a rootfix baseline",
	`{"rootfixBaseline": 0}`:                "not a rootfix baseline",
	`{"rootfixBaseline": 1}`:                `no "findings" list`,
	`{"rootfixBaseline": 2, "findings": 7}`: "format version 2 is newer",
	"{\"rootfixBaseline\": 1,\n\"findings\": [\n{\"pack":                      "damaged at line 3",
	"{\"rootfixBaseline\": 1,\n\"findings\": [\n<<<<<<< HEAD\n":               "damaged at line 3: unresolved merge conflict",
	"{\"rootfixBaseline\": 1,\n\"findings\": [{\"code\": 5}]}":                "damaged at line 2: unexpected number",
	`{"rootfixBaseline": 1, "findings": []} {}`:                               "damaged at line 1",
	`{"rootfixBaseline": 1, "findings": [null]}`:                              "finding 1 has no package",
	`{"rootfixBaseline": 1, "findings": [{"package": "p", "analyzer": "x"}]}`: `finding 1: unknown analyzer "x"`,
}

func TestParseNamesTheFault(t *testing.T) {
	for content, want := range faulty {
		if _, err := Parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want %q", content, err, want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	content := strings.TrimSpace(sample(t))
	for n := range len(content) {
		if _, err := Parse([]byte(content[:n])); err == nil {
			t.Errorf("accepted %q", content[:n])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample(f)))
	f.Add(New(nil).Format())
	for content := range faulty {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		b, err := Parse(content)
		if err != nil {
			return
		}
		written := b.Format()
		again, err := Parse(written)
		if err != nil || !slices.Equal(again.Keys(), b.Keys()) || !bytes.Equal(again.Format(), written) || !Resembles(written) {
			t.Fatalf("%q was written as %q, which reads back differently (%v)", content, written, err)
		}
	})
}
