package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A variant is how a function comes to take or return paths.
type variant struct {
	name  string          // of the function that takes over the body, or "" if the signature changes
	calls []*ast.CallExpr // those that use the new signature
}

func (m *migration) chooseVariants() {
	m.variants = map[ast.Node]*variant{}
	named := map[string]bool{}
	for _, place := range inOrder(m.retyped()) {
		if place.Kind() != types.ResultVar && (place.Kind() != types.ParamVar || m.own[place] != nil) {
			continue
		}
		fn, _ := m.ownerOf(place)
		if m.variants[fn] != nil {
			continue
		}
		v := &variant{calls: m.callsOf(fn)}
		if reason := cmp.Or(m.obstacleToChanging(fn), m.unwantedResult(fn)); reason != "" || m.hasBystanders(fn) {
			if !m.canSplit(fn) || m.passesList(fn) {
				m.refuse(cmp.Or(reason, keptInList))
				return
			}
			name := m.splitName
			if m.exported[fn] {
				name = m.exportedName
			}
			v.name = name(fn.(*ast.FuncDecl), func(name string) bool { return named[name] })
			v.calls = slices.DeleteFunc(slices.Clone(v.calls), func(call *ast.CallExpr) bool { return !m.calls[call] })
			named[v.name] = true
		}
		m.variants[fn] = v
	}
}

// passesList reports whether a function is to take or return a list of paths, which no wrapper could convert.
func (m *migration) passesList(fn ast.Node) bool {
	sig := m.At(fn.Pos()).Signature(fn)
	return slices.ContainsFunc(slices.AppendSeq(flow.Params(sig), sig.Results().Variables()), func(v *types.Var) bool { return m.places[v] && isList(v.Type()) })
}

// hasBystanders reports whether a function is better split, since several calls
// that are no part of the fix would have to convert both an argument and the result.
func (m *migration) hasBystanders(fn ast.Node) bool {
	sig := m.At(fn.Pos()).Signature(fn)
	changes := func(v *types.Var) bool { return m.places[v] && m.own[v] == nil && !isPath(v.Type()) }
	others := slices.DeleteFunc(slices.Clone(m.callsOf(fn)), func(call *ast.CallExpr) bool { return m.calls[call] })
	return len(others) > 1 && slices.ContainsFunc(flow.Params(sig), changes) && slices.ContainsFunc(slices.Collect(sig.Results().Variables()), changes) && m.canSplit(fn) && !m.passesList(fn)
}

// unwantedResult finds a call that takes several results at once, and has no place for a path among them.
func (m *migration) unwantedResult(fn ast.Node) string {
	results := m.At(fn.Pos()).Signature(fn).Results()
	for i := range results.Len() {
		for _, call := range m.callsOf(fn) {
			if results.Len() > 1 && m.places[results.At(i)] && !m.discards(value{call, i}) && !m.canForce(m.takerOf(value{call, i})) {
				return "a result that becomes a path is passed on together with others"
			}
		}
	}
	return ""
}

func (m *migration) canForce(place *types.Var) bool {
	return place != nil && m.obstacleToRetyping(place) == "" && !m.needsTwin(place) && (m.places[place] || place.Kind() == types.LocalVar)
}

func (p *Planner) discards(v value) bool {
	switch parent := p.Parent(p.Outermost(v.expr)).(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	case *ast.AssignStmt:
		id := identOf(parent.Lhs[slices.Index(parent.Rhs, p.Outermost(v.expr))+v.index])
		return id != nil && id.Name == "_"
	}
	return false
}

// addForcedPlaces adds the variables that are given a path where no String call can stand.
func (m *migration) addForcedPlaces() {
	force := func(v value) {
		if place := m.takerOf(v); place != nil && m.obstacleToRetyping(place) == "" && !m.needsTwin(place) {
			m.places[place] = true
			m.markDef(m.At(place.Pos()), place, v)
		} else if !m.discards(v) {
			m.refuse("a result that becomes a path is passed on together with others")
		}
	}
	for fn, v := range m.variants {
		results := m.At(fn.Pos()).Signature(fn).Results()
		for i := range results.Len() {
			for _, call := range v.calls {
				if results.Len() > 1 && m.places[results.At(i)] {
					force(value{call, i})
				}
			}
		}
	}
	for _, call := range inOrder(m.ops) {
		if op, _ := m.operationAt(call); op != nil && op.method == "Glob" {
			force(valueOf(call))
		}
	}
	for fn, v := range m.variants {
		for _, walk := range m.walksCalling(fn) {
			m.ops[walk] = m.ops[walk] || v.name == "" && m.places[m.walkedParameter(walk)]
		}
	}
	maps.DeleteFunc(m.ops, func(_ *ast.CallExpr, made bool) bool { return !made })
	for _, loop := range m.loopsOverPaths() {
		item := m.placeOf(loop.Value)
		m.places[item] = true
		m.refuse(m.obstacleToRetyping(item))
	}
}

// loopsOverPaths returns the loops that take the items of a list, or the matches of a Glob, which become paths.
func (m *migration) loopsOverPaths() (loops []*ast.RangeStmt) {
	for _, l := range inOrder(m.lists) {
		loops = append(loops, l.loops...)
	}
	for _, matches := range inOrder(m.retyped()) {
		for _, use := range m.Mentions(matches) {
			if loop, ok := m.Parent(use).(*ast.RangeStmt); ok && isList(matches.Type()) && m.listIn(matches) == nil && loop.Value != nil && m.placeOf(loop.Value) != nil {
				loops = append(loops, loop)
			}
		}
	}
	return loops
}

// passPaths gives paths to the functions whose parameters have changed, now or in an earlier fix.
func (m *migration) passPaths() {
	for _, fn := range inOrder(m.variants) {
		params := flow.Params(m.At(fn.Pos()).Signature(fn))
		for _, call := range m.variants[fn].calls {
			if name := m.variants[fn].name; name != "" {
				m.rewrite(Rename{at(calleeIdent(call)), name})
			}
			for i, arg := range flow.Operands(m.Info, call) {
				switch {
				case i >= len(params) || !m.places[params[i]] || m.own[params[i]] != nil || isPath(params[i].Type()):
				case m.isWithheld(call), m.isLeftAsMeant(call, arg) && !m.calls[call]:
					m.wrap(valueOf(arg), false)
				default:
					m.take(valueOf(arg))
				}
			}
		}
	}
}

func calleeIdent(call *ast.CallExpr) *ast.Ident {
	for e := call.Fun; ; {
		switch fun := ast.Unparen(e).(type) {
		case *ast.IndexExpr:
			e = fun.X
		case *ast.IndexListExpr:
			e = fun.X
		case *ast.SelectorExpr:
			return fun.Sel
		default:
			return identOf(fun)
		}
	}
}
