package driver

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/rewriting/source"
)

// directives holds the ignore directives of a package.
type directives struct {
	pass    *analysis.Pass
	sets    map[*ast.File]*directive.Set
	texts   map[*ast.File]*source.File
	mayEdit map[*ast.File]bool
	starts  map[*ast.File]map[token.Pos]token.Pos // see commentPlace
}

func findDirectives(pass *analysis.Pass) directives {
	ds := directives{pass, map[*ast.File]*directive.Set{}, map[*ast.File]*source.File{}, map[*ast.File]bool{}, map[*ast.File]map[token.Pos]token.Pos{}}
	for _, file := range pass.Files {
		if !index.IsTestFile(pass.Fset, file) && directive.Any(file) {
			ds.sets[file] = directive.Find(pass.Fset, file, ds.text(file))
		}
	}
	return ds
}

// text returns nil if the file cannot be read.
func (ds directives) text(file *ast.File) *source.File {
	text, ok := ds.texts[file]
	if !ok {
		text, _ = source.Read(ds.pass, file)
		ds.texts[file] = text
	}
	return text
}

// editable is text for a file that may be given a directive. One that is a link may lie outside the module.
func (ds directives) editable(file *ast.File) *source.File {
	may, ok := ds.mayEdit[file]
	if !ok {
		may = !ast.IsGenerated(file) && !source.IsSymlink(ds.pass.Fset.File(file.FileStart).Name())
		ds.mayEdit[file] = may
	}
	if !may {
		return nil
	}
	return ds.text(file)
}

func (ds directives) all() (all []*directive.Directive) {
	for _, file := range ds.pass.Files {
		if set := ds.sets[file]; set != nil {
			all = append(all, set.All...)
		}
	}
	return all
}

// silence accepts a directive for any line that a reader would take for the finding's.
func (ds directives) silence(site *model.Site) bool {
	set := ds.sets[site.File]
	if set == nil {
		return false
	}
	var lines []int
	places := []token.Pos{statementOf(site).Pos(), site.Arg.Pos()}
	if site.Call != nil {
		places = append(places, site.Call.Pos(), site.Call.Rparen)
	}
	for _, pos := range places {
		lines = append(lines, ds.pass.Fset.PositionFor(pos, false).Line)
	}
	return set.Silences(site.Func.Decl, lines...)
}

func statementOf(site *model.Site) ast.Node {
	for n := ast.Node(site.Arg); n != nil; n = site.Func.Parent(n) {
		switch n.(type) {
		case ast.Stmt, ast.Spec:
			return n
		}
	}
	return site.Arg
}

// insertion returns the fix that puts a directive above a finding.
func (ds directives) insertion(site *model.Site) []rewrite.Fix {
	text := ds.editable(site.File)
	if text == nil {
		return nil
	}
	pos := statementOf(site).Pos()
	line := text.Indent(pos) + directive.Ignore + " " + directive.Placeholder + "\n"
	return []rewrite.Fix{{
		Strategy: rewrite.Ignore,
		Title:    "Ignore this finding with " + directive.Ignore,
		Change:   &rewrite.Change{Edits: []analysis.TextEdit{{Pos: text.LineStart(pos), End: text.LineStart(pos), NewText: text.Encode(line)}}},
	}}
}
