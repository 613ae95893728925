package directive_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/directive"
)

var comments = []struct {
	text            string
	ok, lacksReason bool
}{
	{"//rootfix:ignore the name is a UUID", true, false},
	{"//rootfix:ignore\tимя проверено", true, false},
	{"//rootfix:ignore", true, true},
	{"//rootfix:ignore -- ", true, true},
	{"//rootfix:ignore //nolint:gosec", true, true},
	{"//rootfix:ignored by nobody", false, false},
	{"// rootfix:ignore is what to write", false, false},
	{"/*rootfix:ignore reason*/", false, false},
	{"//nolint:rootfix", true, false},
	{"// nolint:gosec, rootfix // checked", true, false},
	{"//nolint:rootfixer", false, false},
	{"//nolint:gosec // not rootfix", false, false},
	{"//nolint:gosec // a,rootfix", false, false},
	{"//nolint", false, false},
}

func TestParse(t *testing.T) {
	for _, c := range comments {
		if ok, lacksReason := directive.Parse(c.text); ok != c.ok || lacksReason != c.lacksReason {
			t.Errorf("Parse(%q) = %v, %v; want %v, %v", c.text, ok, lacksReason, c.ok, c.lacksReason)
		}
	}
}

func TestHelper(t *testing.T) {
	for text, want := range map[string]string{
		"//rootfix:helper":              "",
		"//rootfix:helper remove  v1\r": "remove v1",
		"//rootfix:helpers remove":      "none",
		"// rootfix:helper remove":      "none",
	} {
		c := &ast.Comment{Text: text}
		got := "none"
		if words, ok := directive.HelperWords(&ast.CommentGroup{List: []*ast.Comment{{Text: "// f does it."}, c}}); ok {
			got = strings.Join(words, " ")
		}
		// One that is not recognised is reported as a mistake.
		if s, err := directive.Read(c); got != want || s != nil || (err != nil) != (want == "none") {
			t.Errorf("%q: words %q, want %q; Read = %v, %v", text, got, want, s, err)
		}
	}
}

// FuzzComment requires that a comment silences its line exactly when it parses
// as a directive, and that only one which names rootfix does.
func FuzzComment(f *testing.F) {
	for _, c := range comments {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ok, lacksReason := directive.Parse(text)
		if ok && !strings.Contains(text, "rootfix") || lacksReason && !ok {
			t.Fatalf("Parse(%q) = %v, %v", text, ok, lacksReason)
		}
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", "package p\nvar _ int "+text+"\n", parser.ParseComments)
		if err != nil || len(file.Comments) != 1 || len(file.Comments[0].List) != 1 || file.Comments[0].List[0].Text != text {
			return
		}
		if silences := directive.Find(fset, file, nil).Silences(&ast.GenDecl{}, 2); silences != ok || directive.Any(file) != ok {
			t.Fatalf("%q: silences = %v, but Parse says %v", text, silences, ok)
		}
	})
}
