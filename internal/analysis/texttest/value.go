package texttest

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
	"unicode"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// classes holds the functions of package unicode that a trial can run itself.
var classes = map[string]func(rune) bool{
	"unicode.IsLetter": unicode.IsLetter, "unicode.IsDigit": unicode.IsDigit, "unicode.IsNumber": unicode.IsNumber,
	"unicode.IsLower": unicode.IsLower, "unicode.IsUpper": unicode.IsUpper, "unicode.IsMark": unicode.IsMark,
	"unicode.IsSpace": unicode.IsSpace, "unicode.IsControl": unicode.IsControl, "unicode.IsPunct": unicode.IsPunct,
	"unicode.IsSymbol": unicode.IsSymbol, "unicode.IsPrint": unicode.IsPrint, "unicode.IsGraphic": unicode.IsGraphic,
}

func (t *trial) value(e ast.Expr) constant.Value {
	if c := t.Info.Types[e].Value; c != nil {
		return c
	}
	e = ast.Unparen(e)
	name, _ := e.(*ast.Ident)
	if t.changed[t.Info.Uses[name]] {
		return nil
	}
	if t.given != nil {
		if v := t.given(e); v != nil {
			return v
		}
	}
	switch e := e.(type) {
	case *ast.Ident:
		return t.locals[t.Info.Uses[e]]
	case *ast.UnaryExpr:
		if x := t.value(e.X); x != nil && e.Op == token.NOT {
			return constant.MakeBool(isFalse(x))
		}
	case *ast.BinaryExpr:
		return operate(t.value(e.X), e.Op, t.value(e.Y))
	case *ast.CallExpr:
		return t.result(e)
	}
	return nil
}

func operate(x constant.Value, op token.Token, y constant.Value) constant.Value {
	switch {
	case op == token.LAND && (isFalse(x) || isFalse(y)), op == token.LOR && (isTrue(x) || isTrue(y)):
		return constant.MakeBool(op == token.LOR)
	case x == nil || y == nil || x.Kind() != y.Kind():
		return nil
	case op == token.LAND || op == token.LOR:
		return x
	case op.Precedence() == token.EQL.Precedence():
		return constant.MakeBool(constant.Compare(x, op, y))
	}
	return nil
}

// result evaluates a call whose last argument is a known character.
func (t *trial) result(call *ast.CallExpr) constant.Value {
	if len(call.Args) == 0 {
		return nil
	}
	last := t.value(call.Args[len(call.Args)-1])
	r, ok := runeOf(last)
	if !ok {
		return nil
	}
	if fun := t.Info.Types[call.Fun]; fun.IsType() {
		if basic, ok := fun.Type.Underlying().(*types.Basic); ok && basic.Info()&types.IsInteger != 0 {
			return last
		}
		return nil
	}
	if set, isConst := flow.StringConst(t.Info, call.Args[0]); isConst {
		switch catalog.Describe(catalog.Name(flow.Callee(t.Info, call)), "").Test {
		case catalog.Contains:
			return constant.MakeBool(strings.ContainsRune(set, r))
		case catalog.Index:
			return constant.MakeInt64(int64(strings.IndexRune(set, r)))
		}
	}
	return only(t.call(call.Fun, last))
}

// call returns the results, at least one, that a function of a character can give for arg.
func (t *trial) call(fun ast.Expr, arg constant.Value) (results []constant.Value) {
	unknown := []constant.Value{nil}
	if fun == nil {
		return unknown
	}
	var node ast.Node = ast.Unparen(fun)
	sig, _ := t.Info.TypeOf(fun).Underlying().(*types.Signature)
	if object := typeutil.StaticCallee(t.Info, &ast.CallExpr{Fun: fun}); object != nil {
		r, isKnown := runeOf(arg)
		switch name := catalog.Name(object); {
		case isKnown && classes[name] != nil:
			return []constant.Value{constant.MakeBool(classes[name](r))}
		case isKnown && name == "os.IsPathSeparator":
			return []constant.Value{constant.MakeBool(strings.ContainsRune(string(t.Separators), r))}
		case t.Decl(object) != nil:
			node, sig = t.Decl(object), object.Signature()
		}
	}
	body := flow.Body(node)
	if body == nil || sig == nil || sig.Params().Len() != 1 || t.depth == maxDepth {
		return unknown
	}
	callee := t.newTrial(body, nil)
	callee.depth, callee.locals[sig.Params().At(0)] = t.depth+1, arg
	for _, e := range callee.run(body.List) {
		results = append(results, e.result)
	}
	return results
}
