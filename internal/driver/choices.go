package driver

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// choices returns the fixes that record a verdict on the declaration of a finding's root.
// There are none if that is in another package, or can take no directive, or has one.
func (ds directives) choices(c *charged) []rewrite.Fix {
	f, root := c.finding, c.root
	if root.Var == nil || root.Var.Pkg() != ds.pass.Pkg || !flow.IsText(root.Var.Type()) || f.Why.IsDeclared() {
		return nil
	}
	subject, operand := types.Object(root.Var), ""
	if root.Func != nil {
		subject = root.Func
	}
	if root.Func != nil && root.Var.Kind() != types.ResultVar {
		operand = " " + root.Var.Name()
	}
	file, pos := ds.commentPlace(subject.Pos())
	if file == nil {
		return nil
	}
	text := ds.editable(file)
	if text == nil {
		return nil
	}
	oneLine := oneLineStruct(file, pos)
	if !text.StartsLine(pos) && (oneLine == nil || !text.OneLine(oneLine)) {
		return nil
	}
	var fixes []rewrite.Fix
	offer := func(verb directive.Verb, title string) {
		line := text.Indent(pos) + verb.String() + operand + "\n"
		edit := analysis.TextEdit{Pos: text.LineStart(pos), End: text.LineStart(pos), NewText: text.Encode(line)}
		if !text.StartsLine(pos) {
			indent, fields := text.Indent(pos), oneLine.Fields
			field := strings.TrimSpace(text.Between(fields.Opening+1, fields.Closing))
			spread := " {\n\t" + line + indent + "\t" + field + "\n" + indent
			edit = analysis.TextEdit{Pos: oneLine.Struct + token.Pos(len("struct")), End: fields.Closing, NewText: text.Encode(spread)}
		}
		fixes = append(fixes, rewrite.Fix{Strategy: rewrite.Ignore, Title: title + " with " + verb.String(), Change: &rewrite.Change{Edits: []analysis.TextEdit{edit}}})
	}
	if f.Verdict != rule.Confine || f.Why == roots.Chosen {
		offer(directive.Confine, "Record that "+f.Root+" is to be confined,")
	}
	offer(directive.OwnersLinks, "Record that links under "+f.Root+" are meant,")
	offer(directive.StrangersTree, "Record that a stranger supplies the files under "+f.Root+",")
	return fixes
}

// oneLineStruct returns the declared type whose only field starts at pos, as in "type S struct{ dir string }", or nil.
func oneLineStruct(file *ast.File, pos token.Pos) *ast.StructType {
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.TYPE {
			for _, spec := range decl.Specs {
				if s, ok := spec.(*ast.TypeSpec).Type.(*ast.StructType); ok && len(s.Fields.List) == 1 && s.Fields.List[0].Pos() == pos {
					return s
				}
			}
		}
	}
	return nil
}

// commentPlace returns where the declaration starts whose comment would describe the name at pos and no other.
func (ds directives) commentPlace(name token.Pos) (*ast.File, token.Pos) {
	for _, file := range ds.pass.Files {
		if name < file.FileStart || file.FileEnd < name {
			continue
		}
		if ds.starts[file] == nil {
			ds.starts[file] = map[token.Pos]token.Pos{}
			for d := range directive.Declarations(file) {
				if len(d.Names) == 1 && !ds.starts[file][d.Names[0].Pos()].IsValid() {
					ds.starts[file][d.Names[0].Pos()] = d.Pos
				}
			}
		}
		if start := ds.starts[file][name]; start.IsValid() {
			return file, start
		}
	}
	return nil, token.NoPos
}
