package support

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/rewriting/source"
)

// A reader finds the holes of one declaration, and the others that it needs.
type reader struct {
	lib     *library
	imports map[string]string
	decl    *Decl
	syntax  ast.Decl
}

func (r *reader) read() {
	d := r.decl
	if owner, _, isMethod := strings.Cut(d.Key, "."); isMethod && owner != "Path" {
		// Such a type exists to implement an interface, so it needs all its methods.
		r.lib.byKey[owner].needs = append(r.lib.byKey[owner].needs, d.Key)
	} else if i := strings.Index(d.text[:d.code], " "+d.Key+" "); i >= 0 {
		d.holes = append(d.holes, hole{start: i + 1, end: i + 1 + len(d.Key), name: d.Key})
	}
	ast.Inspect(r.syntax, r.visit)
	slices.SortFunc(d.holes, func(a, b hole) int { return a.start - b.start })
}

func (r *reader) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		if n.Recv != nil { // a method keeps its name
			for _, part := range []ast.Node{n.Recv, n.Type.Params, n.Body} {
				ast.Inspect(part, r.visit)
			}
			if n.Type.Results != nil {
				ast.Inspect(n.Type.Results, r.visit)
			}
			return false
		}
	case *ast.KeyValueExpr:
		if _, isField := n.Key.(*ast.Ident); isField {
			ast.Inspect(n.Value, r.visit)
			return false
		}
	case *ast.Field:
		if n.Tag != nil {
			r.add(n.Tag, hole{})
		}
	case *ast.Ident:
		if r.lib.byKey[n.Name] != nil {
			r.decl.needs = append(r.decl.needs, n.Name)
			r.add(n, hole{name: n.Name})
		}
	case *ast.SelectorExpr:
		r.selector(n)
		return false
	}
	return true
}

func (r *reader) selector(e *ast.SelectorExpr) {
	id, _ := e.X.(*ast.Ident)
	if id != nil && r.imports[id.Name] != "" {
		if op := catalog.Lookup("io/fs." + e.Sel.Name); op != nil && id.Name == "fs" {
			r.decl.goMin = max(r.decl.goMin, op.Since)
		}
		r.add(id, hole{importPath: r.imports[id.Name]})
		r.decl.holes[len(r.decl.holes)-1].end++ // the dot
		return
	}
	paren, isRootType := e.X.(*ast.ParenExpr)
	isRootType = isRootType && !isPath(paren.X)
	if op := catalog.Lookup("os." + e.Sel.Name); op != nil && (isRootType || id != nil && id.Name == "root") {
		r.decl.goMin = max(r.decl.goMin, op.Since)
	} else if isPath(e.X) {
		r.decl.needs = append(r.decl.needs, "Path."+e.Sel.Name)
	}
	ast.Inspect(e.X, r.visit)
}

func (r *reader) add(n ast.Node, h hole) {
	start := source.Start(r.syntax)
	h.start, h.end = int(n.Pos()-start), int(n.End()-start)
	r.decl.holes = append(r.decl.holes, h)
}

// isPath goes by the naming rule in package rooted's comment.
func isPath(e ast.Expr) bool {
	names := []string{"p", "q", "to", "dir"}
	switch e := e.(type) {
	case *ast.Ident:
		return slices.Contains(names, e.Name)
	case *ast.SelectorExpr:
		return slices.Contains(names, e.Sel.Name)
	case *ast.CallExpr:
		method, ok := e.Fun.(*ast.SelectorExpr)
		return ok && isPath(method.X)
	case *ast.ParenExpr:
		return isPath(e.X)
	case *ast.CompositeLit:
		return true
	}
	return false
}
