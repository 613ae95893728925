package model

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// walked evaluates the path parameter of a walk's callback.
func (ev *evaluator) walked(param *flow.Value) (paths []path) {
	owner := ev.OwnerOf(param.Index)
	params := ev.Signature(owner).Params()
	if params.Len() != 3 || params.At(0) != param.Var || !flow.IsError(params.At(2).Type()) {
		return nil
	}
	s := step{
		Op: symbolic.Join, Child: true, Text: param.Var.Name(), Taint: taint{Traits: symbolic.Listed},
		Listing: symbolic.Walked, Entry: int(ev.ID(&flow.Value{Kind: flow.Param, Var: params.At(1)})),
	}
	lit, isLiteral := owner.(*ast.FuncLit)
	if _, returned := ev.Parent(owner).(*ast.ReturnStmt); !isLiteral || returned && ev.Enclosing(lit) == ev.Decl {
		s.At = spanOf(owner)
		return ev.walkedFromCallers(s, isLiteral)
	}
	for _, use := range ev.MentionsOf(lit) {
		call, ok := ev.Parent(use).(*ast.CallExpr)
		if !ok {
			continue
		}
		s.At = spanOf(call)
		switch op := ev.aboutCall(call).op; {
		case op == nil:
		case op.Kind == catalog.Walk:
			for _, start := range ev.paths(ev.Value(flow.Operands(ev.Info, call)[0])) {
				paths = append(paths, start.Then(s))
			}
		default:
			paths = append(paths, path{Head: symbolic.Origin{Text: "the walk's file system"}}.Then(s))
		}
	}
	return paths
}

// walkedFromCallers is walked for a named function that is the callback, or that returns it.
func (ev *evaluator) walkedFromCallers(s step, returnsIt bool) (paths []path) {
	for _, m := range ev.pkg.walks[ev.fn.object] {
		operands := flow.Operands(ev.Info, m.call)
		if _, isCall := ast.Unparen(operands[len(operands)-1]).(*ast.CallExpr); isCall != returnsIt {
			continue
		}
		m.fn.attempt(func() {
			caller := m.fn.body()
			for _, p := range caller.eval.paths(caller.Value(operands[0])) {
				paths = append(paths, caller.detach(p).Then(s))
			}
		})
	}
	return paths
}

// withEntry notes on a step that its name is e.Name(), for an entry e of the listing of the joined parts of dir.
func (ev *evaluator) withEntry(s step, name *flow.Value, dir ...*flow.Value) step {
	name = name.Plain()
	if ev.about(name).does.Transfer != catalog.EntryName || len(name.Args) != 1 {
		return s
	}
	entry := ev.describedEntry(name.Args[0])
	if entry.Kind != flow.Element {
		return s
	}
	for _, listing := range entry.Args[0].Leaves() {
		if ev.about(listing).does.Role == catalog.ListsFile {
			listing = listing.Args[0].Plain()
		}
		// A helper that takes just the directory and returns entries is taken to list it.
		if listing.Kind != flow.Call || len(listing.Args) == 0 || !ev.isJoinOf(listing.Args[len(listing.Args)-1], dir) {
			return s
		}
	}
	s.Listing, s.Entry = symbolic.Flat, int(ev.ID(entry))
	return s
}

// isJoinOf reports whether v is the path that the parts make.
func (ev *evaluator) isJoinOf(v *flow.Value, parts []*flow.Value) bool {
	same := func(a, b *flow.Value) bool { return ev.identity(a) == ev.identity(b) }
	if len(parts) == 1 && same(v, parts[0]) {
		return true
	}
	v = ev.sameFile(v)
	return ev.about(v).does.Transfer == catalog.JoinsPath && slices.EqualFunc(v.Args, parts, same)
}

// describedEntry looks through e.Info(), e.Type() and e.Mode() to the entry e.
func (b *body) describedEntry(v *flow.Value) *flow.Value {
	for range symbolic.MaxSteps {
		if v = v.Plain(); b.about(v).does.Role != catalog.DescribesEntry || len(v.Args) != 1 {
			break
		}
		v = v.Args[0]
	}
	return v
}
