package edit

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/fixes/internal/files"
	"github.com/rootfix/rootfix/internal/rewriting/source"
)

// An importBlock edits the import declarations of a file line by line, so
// that their comments and grouping stay, which astutil does not promise.
type importBlock struct {
	*source.File
	file *files.File
}

func (name importName) String() string {
	if name.name == name.declared {
		return strconv.Quote(name.path)
	}
	return name.name + " " + strconv.Quote(name.path)
}

// inFirstGroup reports whether goimports would put an import with the standard library.
func inFirstGroup(importPath string) bool {
	top, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(top, ".") && !strings.Contains(importPath, "/internal/")
}

// edits adds each import where gofmt would keep it.
func (b importBlock) edits(added []importName, removed []*ast.ImportSpec) (edits []analysis.TextEdit) {
	slices.SortFunc(added, func(x, y importName) int { return cmp.Or(cmp.Compare(x.path, y.path), cmp.Compare(x.name, y.name)) })
	var decls []*ast.GenDecl
	for _, decl := range b.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			decls = append(decls, decl)
		}
	}
	if len(added)+len(removed) == 0 {
		return nil
	}
	if len(decls) == 0 && b.EndsLine(b.Name.End()) {
		return []analysis.TextEdit{b.replace(b.NextLine(b.Name.End()), b.NextLine(b.Name.End()), "\n"+declaration(nil, added)+"\n")}
	}
	if len(decls) == 1 && b.isPlain(decls[0]) {
		return b.rewritten(decls[0], added, removed)
	}
	for _, decl := range decls {
		edits = append(edits, b.removals(decl, removed, added)...)
	}
	for _, name := range added {
		pos, text := b.addition(name, decls)
		edits = append(edits, b.replace(pos, pos, text))
	}
	return joinInsertions(edits)
}

func (b importBlock) replace(pos, end token.Pos, text string) analysis.TextEdit {
	return analysis.TextEdit{Pos: pos, End: end, NewText: b.Encode(text)}
}

// joinInsertions makes one edit of those that insert at one place, whose order hosts do not keep.
func joinInsertions(edits []analysis.TextEdit) (joined []analysis.TextEdit) {
	slices.SortStableFunc(edits, func(x, y analysis.TextEdit) int { return cmp.Or(cmp.Compare(x.Pos, y.Pos), cmp.Compare(x.End, y.End)) })
	for _, e := range edits {
		if n := len(joined) - 1; n >= 0 && joined[n].End == e.Pos {
			joined[n].End, joined[n].NewText = e.End, append(joined[n].NewText, e.NewText...)
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// isPlain reports whether a declaration has no comment, and no more groups than standard and other.
func (b importBlock) isPlain(decl *ast.GenDecl) bool {
	if !b.ownsLine(decl) || b.file.HasComment(decl.Pos(), b.NextLine(decl.End())) {
		return false
	}
	var specs []*ast.ImportSpec
	for _, spec := range decl.Specs {
		specs = append(specs, spec.(*ast.ImportSpec))
	}
	return !decl.Lparen.IsValid() || b.Text(decl) == grouped(specs, nil)
}

// rewritten writes a plain declaration anew.
func (b importBlock) rewritten(decl *ast.GenDecl, added []importName, removed []*ast.ImportSpec) []analysis.TextEdit {
	var kept []*ast.ImportSpec
	for _, spec := range decl.Specs {
		if spec := spec.(*ast.ImportSpec); !slices.Contains(removed, spec) {
			kept = append(kept, spec)
		}
	}
	switch {
	case len(kept)+len(added) == 0:
		return b.removals(decl, removed, nil)
	case decl.Lparen.IsValid():
		return lineEdits(b.File, decl.Pos(), decl.End(), grouped(kept, added))
	}
	return lineEdits(b.File, decl.Pos(), decl.End(), declaration(kept, added))
}

func declaration(kept []*ast.ImportSpec, added []importName) string {
	if len(kept) == 0 && len(added) == 1 {
		return "import " + added[0].String()
	}
	return grouped(kept, added)
}

func grouped(kept []*ast.ImportSpec, added []importName) string {
	names := slices.Clone(added)
	for _, spec := range kept {
		name := importName{path: pathOf(spec)}
		if spec.Name != nil {
			name.name = spec.Name.Name
		}
		names = append(names, name)
	}
	alias := func(name importName) string { return strings.TrimSuffix(name.String(), strconv.Quote(name.path)) }
	slices.SortFunc(names, func(x, y importName) int { return cmp.Or(cmp.Compare(x.path, y.path), cmp.Compare(alias(x), alias(y))) })
	var standard, other string
	for _, name := range names {
		if inFirstGroup(name.path) {
			standard += "\t" + name.String() + "\n"
		} else {
			other += "\t" + name.String() + "\n"
		}
	}
	return "import (\n" + strings.Trim(standard+"\n"+other, "\n") + "\n)"
}

func (b importBlock) ownsLine(n ast.Node) bool { return b.StartsLine(n.Pos()) && b.EndsLine(n.End()) }

func (b importBlock) isBlank(lineStart token.Pos) bool {
	return strings.TrimSpace(b.Between(lineStart, b.NextLine(lineStart))) == ""
}

func (b importBlock) addition(name importName, decls []*ast.GenDecl) (token.Pos, string) {
	for _, decl := range decls {
		if !decl.Lparen.IsValid() || len(decl.Specs) == 0 || slices.ContainsFunc(decl.Specs, func(s ast.Spec) bool { return !b.ownsLine(s) }) {
			continue
		}
		line := b.Indent(decl.Specs[0].Pos()) + name.String() + "\n"
		run := b.runFor(name, decl)
		switch i := slices.IndexFunc(run, func(spec *ast.ImportSpec) bool { return pathOf(spec) > name.path }); {
		case i >= 0 && run[i].Doc != nil:
			return b.LineStart(run[i].Doc.Pos()), line
		case i >= 0:
			return b.LineStart(run[i].Pos()), line
		case len(run) > 0:
			return b.NextLine(run[len(run)-1].End()), line
		case inFirstGroup(name.path):
			return b.NextLine(decl.Lparen), line + "\n"
		}
		return b.LineStart(decl.Rparen), "\n" + line
	}
	var last ast.Node = b.Name
	if len(decls) > 0 {
		last = decls[len(decls)-1]
	}
	if !b.EndsLine(last.End()) {
		return b.Name.End(), "; import " + name.String()
	}
	return b.NextLine(last.End()), "import " + name.String() + "\n"
}

// runs returns the imports of a declaration, cut at its blank lines.
func (b importBlock) runs(decl *ast.GenDecl) (runs [][]*ast.ImportSpec) {
	for i, spec := range decl.Specs {
		if i == 0 || b.isBlank(b.NextLine(decl.Specs[i-1].End())) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], spec.(*ast.ImportSpec))
	}
	return runs
}

// runFor returns the run whose imports are most like name.
func (b importBlock) runFor(name importName, decl *ast.GenDecl) (best []*ast.ImportSpec) {
	bestScore := 0
	for _, run := range b.runs(decl) {
		for _, spec := range run {
			shared := 0
			for !inFirstGroup(name.path) && shared < len(name.path) && strings.HasPrefix(pathOf(spec), name.path[:shared+1]) {
				shared++
			}
			if inFirstGroup(pathOf(spec)) == inFirstGroup(name.path) && 1+shared > bestScore {
				best, bestScore = run, 1+shared
			}
		}
	}
	return best
}

// removals deletes the imports of one declaration. If none is left and none is added, the declaration goes too.
func (b importBlock) removals(decl *ast.GenDecl, removed []*ast.ImportSpec, added []importName) (edits []analysis.TextEdit) {
	stays := func(spec *ast.ImportSpec) bool { return !slices.Contains(removed, spec) }
	runs, mayGo := b.runs(decl), len(added) == 0
	emptied := len(runs) > 0 && !slices.ContainsFunc(slices.Concat(runs...), stays)
	if emptied && (!decl.Lparen.IsValid() || mayGo && !b.file.HasComment(decl.Pos(), decl.End())) {
		e := b.deletion(decl)
		if above := b.LineStart(decl.Pos()) - 1; mayGo && b.ownsLine(decl) && b.isBlank(e.End) && b.isBlank(b.LineStart(above)) {
			e.End = b.NextLine(e.End)
		}
		return []analysis.TextEdit{e}
	}
	lives := func(run []*ast.ImportSpec) bool {
		return slices.ContainsFunc(run, stays) || slices.ContainsFunc(added, func(name importName) bool { return slices.Equal(b.runFor(name, decl), run) })
	}
	for i, run := range runs {
		first := len(edits)
		for _, spec := range run {
			if !stays(spec) {
				edits = append(edits, b.deletion(spec))
			}
		}
		if lives(run) || !b.ownsLine(run[0]) || !b.ownsLine(run[len(run)-1]) {
			continue
		}
		// A run that is emptied takes one blank line along.
		if last := &edits[len(edits)-1]; slices.ContainsFunc(runs[i+1:], lives) {
			last.End = b.NextLine(last.End)
		} else if above := b.LineStart(edits[first].Pos - 1); i > 0 && b.isBlank(above) {
			edits[first].Pos = above
		}
	}
	return edits
}

func (b importBlock) deletion(n ast.Node) analysis.TextEdit {
	if b.ownsLine(n) {
		return analysis.TextEdit{Pos: b.LineStart(n.Pos()), End: b.NextLine(n.End())}
	}
	rest, end := b.Between(n.End(), b.NextLine(n.End())), n.End()
	if after, ok := strings.CutPrefix(strings.TrimLeft(rest, " \t"), ";"); ok {
		end += token.Pos(len(rest) - len(strings.TrimLeft(after, " \t")))
	}
	return analysis.TextEdit{Pos: n.Pos(), End: end}
}
