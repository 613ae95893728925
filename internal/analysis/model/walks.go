package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// walked evaluates the path parameter of a walk's callback.
func (ev *evaluator) walked(param *types.Var) (paths []Path) {
	owner := ev.Defs(param)[0].Node
	params := ev.Signature(owner).Params()
	if params.Len() != 3 || params.At(0) != param || !flow.IsError(params.At(2).Type()) {
		return nil
	}
	entry := &flow.Value{Kind: flow.Param, Var: params.At(1)}
	step := Step{Op: Join, Child: true, Text: param.Name(), Taint: Taint{Traits: listed}, entry: entry, Confined: isSupport(param.Type())}
	lit, isLiteral := owner.(*ast.FuncLit)
	if _, returned := ev.Parent(owner).(*ast.ReturnStmt); !isLiteral || returned && ev.Enclosing(lit) == ev.Decl {
		return ev.walkedFromCallers(owner, step, isLiteral)
	}
	mentions := ev.MentionsOf(lit)
	for _, use := range mentions {
		call, ok := ev.Parent(use).(*ast.CallExpr)
		if !ok || len(flow.Operands(ev.Info, call)) < 2 {
			continue
		}
		step.at = call
		switch op := ev.fn.pkg.opOf(flow.Callee(ev.Info, call)); {
		case op == nil:
		case op.Kind == catalog.Walk:
			start := ev.Value(flow.Operands(ev.Info, call)[0])
			if use == lit {
				step.base = anchorAt(start, call)
			} else if len(mentions) == 1 {
				step.base = anchorAt(start, ev.Parent(lit))
			}
			paths = append(paths, extended(ev.paths(start), step)...)
		case op.Name == "io/fs.WalkDir":
			paths = append(paths, Path{Head: Origin{Text: "the walk's file system"}}.then(step))
		}
	}
	return paths
}

// walkedFromCallers is walked for a named function that is the callback, or that returns it.
func (ev *evaluator) walkedFromCallers(owner ast.Node, step Step, returnsIt bool) (paths []Path) {
	for _, o := range ev.fn.pkg.indexed().walks[ev.fn.object] {
		walk := &ast.CallExpr{Args: flow.Operands(ev.Info, o.expr.(*ast.CallExpr))}
		maker, isCall := ast.Unparen(walk.Args[1]).(*ast.CallExpr)
		if isCall != returnsIt {
			continue
		}
		var operands []ast.Expr
		if method, ok := ast.Unparen(walk.Args[1]).(*ast.SelectorExpr); ok && ev.fn.object.Signature().Recv() != nil {
			operands = []ast.Expr{method.X}
		} else if isCall {
			operands = flow.Operands(ev.Info, maker)
		}
		step.at, step.base = owner, ev.handedRoot(walk.Args[0], operands, owner)
		o.fn.attempt(func() {
			caller := o.fn.evaluator()
			for _, p := range caller.paths(caller.Value(walk.Args[0])) {
				if p = caller.detach(p); p.tail().varies() {
					step.base = nil
				}
				paths = append(paths, p.then(step))
			}
		})
	}
	return paths
}

// handedRoot spells the start of a walk inside its callback, if that is among the operands or in a field of one.
func (ev *evaluator) handedRoot(start ast.Expr, operands []ast.Expr, at ast.Node) *Anchor {
	for i, operand := range operands[:min(len(operands), len(ev.Params))] {
		fields, ok := strings.CutPrefix(types.ExprString(start), types.ExprString(operand))
		isChain := fields == "" || fields[0] == '.' && !strings.ContainsAny(fields, " ([")
		if name := ev.declaration(ev.Params[i]); ok && isChain && name != nil && len(ev.Defs(ev.Params[i])) == 1 {
			return &Anchor{Expr: name, Fields: fields, At: name}
		}
	}
	return nil
}

// declaration returns the identifier that declares a parameter, or nil if it cannot be mentioned.
func (ev *evaluator) declaration(param *types.Var) *ast.Ident {
	for n := range ast.Preorder(ev.Decl) {
		if id, ok := n.(*ast.Ident); ok && ev.Info.Defs[id] == param && id.Name != "_" {
			return id
		}
	}
	return nil
}

// entryOf returns e if name is e.Name() for an entry e of the listing of the joined parts of dir.
func (ev *evaluator) entryOf(name *flow.Value, dir ...*flow.Value) *flow.Value {
	name = name.Plain()
	if called := ev.fn.pkg.nameOf(name.Func); called != "io/fs.DirEntry.Name" && called != "io/fs.FileInfo.Name" || len(name.Args) != 1 {
		return nil
	}
	entry := ev.describedEntry(name.Args[0])
	if entry.Kind != flow.Element {
		return nil
	}
	for _, listing := range entry.Args[0].Leaves() {
		switch ev.fn.pkg.nameOf(listing.Func) {
		case "os.File.ReadDir", "os.File.Readdir":
			listing = listing.Args[0].Plain()
		}
		// A helper that takes just the directory and returns entries is taken to list it.
		if listing.Kind != flow.Call || len(listing.Args) == 0 || !ev.isJoinOf(listing.Args[len(listing.Args)-1], dir) {
			return nil
		}
	}
	return entry
}

func (ev *evaluator) isJoinOf(v *flow.Value, parts []*flow.Value) bool {
	if len(parts) == 1 {
		return ev.identity(v) == ev.identity(parts[0])
	}
	v = ev.sameFile(v)
	return v.Func != nil && v.Func.Name() == "Join" &&
		slices.EqualFunc(v.Args, parts, func(a, b *flow.Value) bool { return ev.identity(a) == ev.identity(b) })
}

// describedEntry looks through e.Info(), e.Type() and e.Mode() to the entry e.
func (ev *evaluator) describedEntry(v *flow.Value) *flow.Value {
	for {
		v = v.Plain()
		switch ev.fn.pkg.nameOf(v.Func) {
		case "io/fs.DirEntry.Info", "io/fs.DirEntry.Type", "io/fs.FileInfo.Mode", "io/fs.FileMode.Type":
			if len(v.Args) == 1 && v.Args[0].Plain() != v {
				v = v.Args[0]
				continue
			}
		}
		return v
	}
}
