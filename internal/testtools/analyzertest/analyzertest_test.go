package analyzertest

import (
	"go/token"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
)

func TestApply(t *testing.T) {
	const source = "package m\n\nimport \"os\"\n\nfunc F(r *os.Root) error { return os.Remove(\"a\") }\n"
	p, err := Load(Files{"m.go": source}.WithGo("1.24"))
	if err != nil {
		t.Fatal(err)
	}
	replace := func(old, text string) analysis.TextEdit {
		pos := p.Packages[0].Syntax[0].FileStart + token.Pos(strings.Index(source, old))
		return analysis.TextEdit{Pos: pos, End: pos + token.Pos(len(old)), NewText: []byte(text)}
	}
	type edits = []analysis.TextEdit
	for name, test := range map[string]struct {
		edits         edits
		want, wantErr string
	}{
		"adjacent":      {edits: edits{replace(`("a")`, `("b")`), replace("os.Remove", "r.Remove")}, want: `return r.Remove("b")`},
		"identical":     {edits: edits{replace(`"a"`, `"b"`), replace(`"a"`, `"b"`)}, want: `os.Remove("b")`},
		"overlapping":   {edits: edits{replace("os.Remove", "r.Remove"), replace("Remove(", "Remove(")}, wantErr: "overlap"},
		"nested":        {edits: edits{replace(`os.Remove("a")`, "nil"), replace(`"a"`, `"b"`)}, wantErr: "overlap"},
		"no position":   {edits: edits{{NewText: []byte("x")}}, wantErr: "invalid range"},
		"unused import": {edits: edits{replace(`import "os"`, `import ("io"; "os")`)}, wantErr: "not used"},
		"newer API":     {edits: edits{replace("os.Remove", "r.RemoveAll")}, wantErr: "requires go1.25"},
	} {
		t.Run(name, func(t *testing.T) {
			edited, err := p.Apply(test.edits)
			switch {
			case test.wantErr != "":
				if err == nil || !strings.Contains(err.Error(), test.wantErr) {
					t.Errorf("got error %v, want %q", err, test.wantErr)
				}
			case err != nil:
				t.Error(err)
			case !strings.Contains(edited.Files["m.go"], test.want):
				t.Errorf("no %q in\n%s", test.want, edited.Files)
			}
		})
	}
}

type sourceFact struct{ Text string }

func (*sourceFact) AFact() {}

func TestRunCarriesFactsAndReadsFromMemory(t *testing.T) {
	p, err := Load(Parse(`
-- a/a.go --
package a

import _ "example.com/m/b"
-- b/b.go --
package b
-- b/never.go --
//go:build ignore

package main
`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	_, err = p.Run(&analysis.Analyzer{
		Name: "source", Doc: "export each package's source", FactTypes: []analysis.Fact{new(sourceFact)},
		Run: func(pass *analysis.Pass) (any, error) {
			for _, f := range pass.AllPackageFacts() {
				got = append(got, f.Fact.(*sourceFact).Text)
			}
			text, err := pass.ReadFile(pass.Fset.File(pass.Files[0].Pos()).Name())
			pass.ExportPackageFact(&sourceFact{string(text)})
			return nil, err
		},
	})
	if want := []string{"package b\n"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got facts %q and error %v, want %q", got, err, want)
	}
}

func TestLoadKeepsBrokenCode(t *testing.T) {
	p, err := Load(Files{"m.go": "package m\n\nimport \"example.com/m\"\n\nfunc F() { x := "})
	if err == nil || p == nil || p.Packages[0].Types.Scope().Lookup("F") == nil {
		t.Errorf("got program %v and error %v, want both", p, err)
	}
}
