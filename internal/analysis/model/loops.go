package model

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A fullLoop visits every element of a list, or every character of a text.
type fullLoop struct {
	texttest.Loop
	over           ast.Expr
	index, element types.Object // either may be nil
	done           flow.Gate    // passed on the way to the code after it
}

// fullLoopOf recognises these, where the body leaves i alone:
//
//	for i, x := range list      for i := range len(list)      for i := 0; i < len(list); i++
func (pr *prover) fullLoopOf(n ast.Node) (loop fullLoop, ok bool) {
	declared := func(e ast.Expr) types.Object {
		name, _ := e.(*ast.Ident)
		return pr.Info.Defs[name]
	}
	definitions := 1
	switch n := n.(type) {
	case *ast.RangeStmt:
		loop = fullLoop{over: n.X, index: declared(n.Key), element: declared(n.Value), done: flow.Gate{Node: n.X}}
		if loop.Body = n.Body; pr.lengthOf(n.X) != nil {
			loop.over = pr.lengthOf(n.X)
		} else if typekind.SignatureOf(pr.Info.TypeOf(n.X)) != nil && n.Value == nil {
			loop.index, loop.element = nil, loop.index
		}
	case *ast.ForStmt:
		start, _ := n.Init.(*ast.AssignStmt)
		test, _ := n.Cond.(*ast.BinaryExpr)
		next, _ := n.Post.(*ast.IncDecStmt)
		if start == nil || test == nil || next == nil || !pr.isZero(start.Rhs[0]) || test.Op != token.LSS || next.Tok != token.INC {
			return loop, false
		}
		loop = fullLoop{over: pr.lengthOf(test.Y), index: declared(start.Lhs[0]), done: flow.Gate{Node: test, Branch: true}}
		if loop.Body, definitions = n.Body, 2; !pr.names(test.X, loop.index) || !pr.names(next.X, loop.index) {
			return loop, false
		}
	}
	if index, _ := loop.index.(*types.Var); loop.over == nil || index != nil && len(pr.Defs(index)) > definitions {
		return loop, false
	}
	if labelled, ok := pr.Parent(n).(*ast.LabeledStmt); ok {
		loop.Label = pr.Info.Defs[labelled.Label]
	}
	return loop, true
}

func (b *body) names(e ast.Expr, object types.Object) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return ok && object != nil && b.Info.Uses[name] == object
}

// isCurrent reports whether e is the element that a loop has come to.
func (pr *prover) isCurrent(loop fullLoop, e ast.Expr) bool {
	if at, ok := e.(*ast.IndexExpr); ok {
		return pr.names(at.Index, loop.index) && pr.ID(pr.Value(at.X)) == pr.ID(pr.Value(loop.over))
	}
	return pr.names(e, loop.element)
}

// proofsOfLoop returns what holds after a loop that gives up on meeting a bad character or a bad element.
func (pr *prover) proofsOfLoop(loop fullLoop) (proofs []proof) {
	list := pr.Value(loop.over)
	if flow.IsText(list.Type) || flow.IsText(list.Plain().Type) { // also as []byte(name)
		closed := pr.pkg.code().Characters(loop.Loop, func(e ast.Expr) bool { return pr.isCurrent(loop, e) })
		return pr.closing(list, texttest.Closing(closed))
	}
	whole := pr.splitText(list)
	if whole == nil && !typekind.HoldsText(list.Type) && flow.StructOf(listElement(list.Type)) == nil {
		return nil
	}
	ofEach := pr.provedOfEach(loop)
	for _, fields := range slices.Sorted(maps.Keys(ofEach)) {
		if field := pr.memberValue(list, "."+each+fields); fields != "" && field != nil {
			proofs = append(proofs, proof{id: pr.ID(field), value: field, proved: ofEach[fields].Implied()})
		}
	}
	proved := ofEach[""]
	if whole != nil {
		// No part holds a separator, so one that is local is not "..".
		closed := (proved &^ texttest.Prefixed).Closed() & symbolic.Dotted
		if !closed.Has(symbolic.Dots) {
			return nil
		}
		return pr.closing(whole, texttest.Closing(closed|symbolic.Climbing))
	}
	if literal := list.Plain(); literal.Kind == flow.Composite {
		for _, element := range literal.Args {
			proofs = append(proofs, pr.closing(element, proved)...)
		}
	}
	return append(proofs, pr.closing(list, proved)...)
}

// provedOfEach returns what holds after a loop of every element, or of a chain of its fields. For each
// property it runs the body for an element that lacks it: no test can have an outcome that would prove it.
func (pr *prover) provedOfEach(loop fullLoop) map[string]texttest.Proved {
	type branch struct {
		test    ast.Expr
		outcome bool
	}
	isElement := func(v *flow.Value) bool { return pr.isElementOf(loop, v) }
	memo, tested := map[branch]map[string]texttest.Proved{}, map[string]texttest.Proved{}
	provedBy := func(test ast.Expr, outcome bool) map[string]texttest.Proved {
		sum, ok := memo[branch{test, outcome}]
		if !ok {
			sum = map[string]texttest.Proved{}
			for _, p := range pr.proofs(closesWays, test, outcome) {
				if m := pr.memberOf(p.value, isElement); p.layout == "" && !p.onlyCleaned && isElement(m.holder) {
					sum[m.fields], tested[m.fields] = sum[m.fields]|p.proved, tested[m.fields]|p.proved
				}
			}
			memo[branch{test, outcome}] = sum
		}
		return sum
	}
	refuses := func(fields string, property texttest.Proved) bool {
		return pr.pkg.code().Refuses(loop.Loop, func(e ast.Expr) constant.Value {
			if t := pr.Info.TypeOf(e); t != nil && !typekind.IsBool(t) { // a case of a switch has no type
				return nil
			}
			for _, outcome := range []bool{true, false} {
				if provedBy(e, outcome)[fields]&property != 0 {
					return constant.MakeBool(!outcome)
				}
			}
			return nil
		})
	}
	refuses("", 0) // a first run finds what is tested at all
	proved := map[string]texttest.Proved{}
	for fields, properties := range maps.Clone(tested) {
		for property := range properties.Each() {
			if refuses(fields, property) {
				proved[fields] |= property
			}
		}
	}
	return proved
}

// isElementOf reports whether v is the element that a loop has come to.
func (pr *prover) isElementOf(loop fullLoop, v *flow.Value) bool {
	if v.Kind != flow.Element {
		return false
	}
	if len(v.Args) == 1 {
		return v.Args[0].Expr == loop.over && v.Expr != nil && v.Expr.Pos() < loop.Body.Pos()
	}
	return pr.isCurrent(loop, v.Expr)
}

// splitText returns the text that list holds all the elements of, or nil.
func (pr *prover) splitText(list *flow.Value) *flow.Value {
	split := list.Plain()
	if pr.about(split).does.Role != catalog.Splits || len(split.Args) != 2 {
		return nil
	}
	text, by := split.Args[0], split.Args[1].Plain()
	if separator, isConst := by.Text(); isConst {
		// On Windows the text must have been given one kind of separator first.
		if separator == "/" && !pr.pkg.windows || len(separator) == 1 && symbolic.EndsInSeparator(separator) && pr.hasOnly(separator, text) {
			return text
		}
	} else if typekind.SignatureOf(by.Type) != nil {
		// The function must find the separators, and leave the dots.
		if closed := pr.pkg.code().Finder(by.Expr); closed.Has(symbolic.Slash) && !closed.Has(symbolic.DotPair) {
			return text
		}
	}
	return nil
}

// hasOnly reports whether text for Windows has no separator but the given one.
func (pr *prover) hasOnly(separator string, text *flow.Value) bool {
	switch v := text.Plain(); {
	case !pr.pkg.windows:
		return false
	case separator == `\`:
		return pr.isCleaned(text) || catalog.Name(v.Func) == "path/filepath.FromSlash"
	default:
		return catalog.Name(v.Func) == "path/filepath.ToSlash" || pr.about(v).does.Transfer == catalog.Replaces && len(v.Args) > 2 && isText(v.Args[1], `\`)
	}
}
