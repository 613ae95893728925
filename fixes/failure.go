package fixes

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// failure returns the statements that report err the way the callee reports its own failures.
func (w *wrapper) failure(site *model.Site, err string) []string {
	var results []string
	for v := range w.sig.Results().Variables() {
		results = append(results, zeroValue(v.Type(), func() string { return w.typeText(v.Type()) }))
	}
	if n := len(results); n > 0 && flow.IsError(w.sig.Results().At(n-1).Type()) {
		results[n-1] = err
	} else if site.Op != nil && site.Op.Kind == catalog.Serve {
		return []string{"${net/http}NotFound(" + w.params[0] + ", " + w.params[1] + ")", "return"}
	} else if halt := w.haltingCall(site, err); halt != "" {
		return []string{halt}
	}
	return []string{strings.TrimSpace("return " + strings.Join(results, ", "))}
}

// canFail reports whether callers can cope with what failure returns. They may not expect nil.
func (w *wrapper) canFail(site *model.Site) bool {
	results := resultTypes(w.d.info, w.call)
	if len(results) == 0 || flow.IsError(results[len(results)-1]) || haltBelow(site, map[*model.Site]bool{}) != nil {
		return true
	}
	switch results[0].Underlying().(type) {
	case *types.Pointer, *types.Interface, *types.Signature, *types.Chan:
	default:
		return true
	}
	decl := w.d.declOf(w.callee)
	return len(results) > 1 || decl != nil && slices.ContainsFunc(flow.New(w.d.info, decl).Returns(decl), func(ret *ast.ReturnStmt) bool {
		return len(ret.Results) == 1 && w.d.info.Types[ret.Results[0]].IsNil()
	})
}

// haltingCall returns how a helper without an error result stops the program when its own call fails, or "".
func (w *wrapper) haltingCall(site *model.Site, err string) string {
	halt := haltBelow(site, map[*model.Site]bool{})
	if halt == nil {
		return ""
	}
	callee := flow.Callee(w.d.info, halt)
	if callee != nil && callee.Signature().Recv() == nil && !slices.Contains(w.params, callee.Pkg().Name()) {
		switch name, params := w.qualifier(callee.Pkg())+callee.Name(), callee.Signature().Params(); {
		case params.Len() == 1 && flow.IsError(params.At(0).Type()):
			return name + "(" + err + ")"
		case !callee.Signature().Variadic():
		case params.Len() == 1 && types.IsInterface(params.At(0).Type().(*types.Slice).Elem()):
			return name + "(" + err + ")"
		case params.Len() == 2 && flow.IsText(params.At(0).Type()):
			return name + `("%v", ` + err + ")"
		}
	}
	return "panic(" + err + ")"
}

func haltBelow(site *model.Site, seen map[*model.Site]bool) *ast.CallExpr {
	for _, use := range site.Uses {
		for _, inner := range use.Inner {
			if !seen[inner] {
				seen[inner] = true
				if halt := cmp.Or(haltAfter(inner), haltBelow(inner, seen)); halt != nil {
					return halt
				}
			}
		}
	}
	return nil
}

// haltAfter returns the call that stops the program in the test of a site's error, or nil.
func haltAfter(site *model.Site) (halt *ast.CallExpr) {
	f := site.Func
	assign, _ := f.Parent(site.Call).(*ast.AssignStmt)
	if assign == nil {
		return nil
	}
	test, _ := f.Parent(assign).(*ast.IfStmt)
	if list := statements(f.Parent(assign)); test == nil {
		if i := slices.Index(list, ast.Stmt(assign)); i >= 0 && i+1 < len(list) {
			test, _ = list[i+1].(*ast.IfStmt)
		}
	}
	if test == nil || !strings.Contains(types.ExprString(test.Cond), "!= nil") {
		return nil
	}
	for n := range ast.Preorder(test.Body) {
		if call, ok := n.(*ast.CallExpr); ok && flow.Halts(f.Info, call) {
			return call
		}
	}
	return nil
}
