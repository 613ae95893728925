package fixes

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
)

func (name importName) String() string {
	if name.name == name.declared {
		return strconv.Quote(name.path)
	}
	return name.name + " " + strconv.Quote(name.path)
}

// An importEdit adds or removes imports at one place.
type importEdit struct {
	analysis.TextEdit
	added   []importName
	removed []*ast.ImportSpec
}

func (f *file) importDecls() (decls []*ast.GenDecl) {
	for _, decl := range f.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			decls = append(decls, decl)
		}
	}
	return decls
}

// importEdits returns edits that do not overlap, and that add each import where gofmt would keep it.
func (f *file) importEdits(added []importName, removed []*ast.ImportSpec) []importEdit {
	slices.SortFunc(added, func(a, b importName) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.name, b.name)) })
	decls := f.importDecls()
	if len(decls) == 1 && !decls[0].Lparen.IsValid() && !f.hasComment(decls[0].Pos(), f.NextLine(decls[0].End())) && len(added) > 0 {
		return []importEdit{f.regroup(decls[0], added, removed)}
	}
	var edits []importEdit
	for _, spec := range removed {
		edits = append(edits, importEdit{TextEdit: f.removal(spec, decls, len(added) == 0), removed: []*ast.ImportSpec{spec}})
	}
	byPos := map[token.Pos]*importEdit{}
	for _, name := range added {
		pos, text := f.addition(name, decls)
		if byPos[pos] == nil {
			byPos[pos] = &importEdit{TextEdit: analysis.TextEdit{Pos: pos, End: pos}}
		}
		e := byPos[pos]
		e.NewText, e.added = append(e.NewText, f.Encode(text)...), append(e.added, name)
	}
	for _, pos := range slices.Sorted(maps.Keys(byPos)) {
		edits = append(edits, *byPos[pos])
	}
	return edits
}

// regroup turns a lone `import "os"` into a group.
func (f *file) regroup(decl *ast.GenDecl, added []importName, removed []*ast.ImportSpec) importEdit {
	lines := map[string]string{}
	for _, name := range added {
		lines[name.path+" "+name.name] = name.String()
	}
	if spec := decl.Specs[0].(*ast.ImportSpec); len(removed) == 0 {
		lines[strings.Trim(spec.Path.Value, "\"`")+" "] = f.Text(spec)
	}
	var groups [2]string
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		if importPath, _, _ := strings.Cut(key, " "); model.InStandardTree(importPath) {
			groups[0] += "\t" + lines[key] + "\n"
		} else {
			groups[1] += "\t" + lines[key] + "\n"
		}
	}
	text := "(\n" + strings.TrimSpace(groups[0]+"\n"+groups[1]) + "\n)"
	text = strings.Replace(text, "(\n", "(\n\t", 1)
	return importEdit{analysis.TextEdit{Pos: decl.Specs[0].Pos(), End: decl.End(), NewText: f.Encode(text)}, added, removed}
}

func (f *file) ownsLine(n ast.Node) bool { return f.StartsLine(n.Pos()) && f.EndsLine(n.End()) }

func (f *file) addition(name importName, decls []*ast.GenDecl) (token.Pos, string) {
	for _, decl := range decls {
		if !decl.Lparen.IsValid() || len(decl.Specs) == 0 || slices.ContainsFunc(decl.Specs, func(s ast.Spec) bool { return !f.ownsLine(s) }) {
			continue
		}
		line := f.Indent(decl.Specs[0].Pos()) + name.String() + "\n"
		var last *ast.ImportSpec
		for _, spec := range decl.Specs {
			spec := spec.(*ast.ImportSpec)
			importPath, _ := strconv.Unquote(spec.Path.Value)
			if model.InStandardTree(importPath) != model.InStandardTree(name.path) {
				continue
			}
			// A blank line ends the run that gofmt sorts.
			if importPath > name.path || last != nil && model.InStandardTree(name.path) && f.endsRun(last) {
				if last != nil {
					break
				}
				if spec.Doc != nil {
					return f.LineStart(spec.Doc.Pos()), line
				}
				return f.LineStart(spec.Pos()), line
			}
			last = spec
		}
		switch {
		case last != nil:
			return f.NextLine(last.End()), line
		case model.InStandardTree(name.path):
			return f.NextLine(decl.Lparen), line + "\n"
		}
		return f.LineStart(decl.Rparen), "\n" + line
	}
	var last ast.Node = f.Name
	text := "import " + name.String() + "\n"
	if len(decls) > 0 {
		last = decls[len(decls)-1]
	} else {
		text = "\n" + text
	}
	if !f.EndsLine(last.End()) {
		return f.Name.End(), "; import " + name.String()
	}
	return f.NextLine(last.End()), text
}

func (f *file) endsRun(spec *ast.ImportSpec) bool {
	next := f.NextLine(spec.End())
	return strings.TrimSpace(f.Between(next, f.NextLine(next))) == ""
}

func (f *file) removal(spec *ast.ImportSpec, decls []*ast.GenDecl, dropEmpty bool) analysis.TextEdit {
	var gone ast.Node = spec
	for _, decl := range decls {
		if len(decl.Specs) == 1 && decl.Specs[0] == spec && (dropEmpty || !decl.Lparen.IsValid()) {
			gone = decl
		}
	}
	if f.ownsLine(gone) {
		end := f.NextLine(gone.End())
		if gone != ast.Node(spec) && len(decls) == 1 && dropEmpty && strings.TrimSpace(f.Between(end, f.NextLine(end))) == "" {
			end = f.NextLine(end)
		}
		return analysis.TextEdit{Pos: f.LineStart(gone.Pos()), End: end}
	}
	rest := f.Between(gone.End(), f.NextLine(gone.End()))
	end := gone.End()
	if after, ok := strings.CutPrefix(strings.TrimLeft(rest, " \t"), ";"); ok {
		end += token.Pos(len(rest) - len(strings.TrimLeft(after, " \t")))
	}
	return analysis.TextEdit{Pos: gone.Pos(), End: end}
}
