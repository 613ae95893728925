package index

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// TestsCompare reports whether a test makes a value of a type from text, and compares it by reflection.
// Such a value has no boundary, so it would differ from one that fixed code has made.
func (p *Package) TestsCompare(t *types.TypeName) bool {
	search, inPass := expected{t.Name(), p.makersOf(t)}, map[string]bool{}
	for _, syntax := range p.Pass.Files {
		inPass[filepath.Base(p.Pass.Fset.File(syntax.FileStart).Name())] = true
		if p.FileAt(syntax.FileStart) == nil && search.isComparedIn(syntax) {
			return true
		}
	}
	return slices.ContainsFunc(p.onDisk(), func(name string) bool {
		if inPass[filepath.Base(name)] || !strings.HasSuffix(name, "_test.go") {
			return false
		}
		text, _ := p.ReadFile(name) // what cannot be read cannot be run either
		isMentioned := func(word string) bool { return bytes.Contains(text, []byte(word)) }
		return (isMentioned(t.Name()) || slices.ContainsFunc(search.makers, isMentioned)) && search.isComparedIn(parse(text, parser.SkipObjectResolution))
	})
}

// makersOf returns the names of the functions whose one result is of a type, or points to it.
func (p *Package) makersOf(t *types.TypeName) []string {
	scope := p.Pass.Pkg.Scope()
	return slices.DeleteFunc(slices.Clone(scope.Names()), func(name string) bool {
		fn, ok := scope.Lookup(name).(*types.Func)
		if !ok || fn.Signature().Results().Len() != 1 {
			return true
		}
		result := fn.Signature().Results().At(0).Type()
		return !types.Identical(result, t.Type()) && !types.Identical(result, types.NewPointer(t.Type()))
	})
}

// expected describes the values of a type that a test may expect, by names alone, since tests are not type-checked.
type expected struct {
	typeName string
	makers   []string
}

func (x expected) isComparedIn(test *ast.File) bool {
	isComparison := func(call *ast.CallExpr) bool {
		return slices.ContainsFunc(test.Imports, func(spec *ast.ImportSpec) bool {
			return catalog.ComparesDeeply(strings.Trim(spec.Path.Value, "\"`"), lastName(call.Fun))
		})
	}
	for _, decl := range test.Decls {
		holders := x.holdersIn(decl)
		isExpected := func(arg ast.Expr) bool { return holders[lastName(arg)] || x.isSpelledBy(arg) }
		for n := range ast.Preorder(decl) {
			if call, ok := n.(*ast.CallExpr); ok && slices.ContainsFunc(call.Args, isExpected) && isComparison(call) {
				return true
			}
		}
	}
	return false
}

// holdersIn returns the columns of a table that have the type, and the variables that are given a literal with it.
// A variable that a maker fills is most often the thing under test.
func (x expected) holdersIn(decl ast.Decl) map[string]bool {
	holders := map[string]bool{}
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.Field:
			for _, name := range n.Names {
				holders[name.Name] = holders[name.Name] || isMadeOf(n.Type, x.typeName)
			}
		case *ast.AssignStmt:
			if _, isCall := n.Rhs[0].(*ast.CallExpr); !isCall && x.isSpelledBy(n.Rhs[0]) {
				holders[lastName(n.Lhs[0])] = true
			}
		}
	}
	delete(holders, "")
	return holders
}

// isSpelledBy reports whether e makes such a value, or is a literal that holds one.
func (x expected) isSpelledBy(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		return x.isSpelledBy(e.X)
	case *ast.KeyValueExpr:
		return x.isSpelledBy(e.Value)
	case *ast.CallExpr:
		return slices.Contains(x.makers, lastName(e.Fun))
	case *ast.CompositeLit:
		return isMadeOf(e.Type, x.typeName) || slices.ContainsFunc(e.Elts, x.isSpelledBy)
	}
	return false
}

func isMadeOf(t ast.Expr, typeName string) bool {
	switch t := t.(type) {
	case *ast.StarExpr:
		return isMadeOf(t.X, typeName)
	case *ast.ArrayType:
		return isMadeOf(t.Elt, typeName)
	case *ast.MapType:
		return isMadeOf(t.Value, typeName)
	}
	return lastName(t) == typeName
}

// lastName returns the x of x or of a.x, and otherwise "".
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}
