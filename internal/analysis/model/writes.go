package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A write changes what a variable holds without assigning to it. It counts
// at every use of the variable, whichever comes first.
type write struct {
	call    *ast.CallExpr // has the variable as an operand
	operand int
	key     ast.Expr   // m[key] = x
	sent    ast.Expr   // ch <- sent
	field   *types.Var // x.field = y
}

func (ev *evaluator) writesTo(v *types.Var) []write {
	writes, ok := ev.writes[v]
	if !ok {
		ev.writes[v] = nil // a callee's summary may lead back here
		for _, use := range ev.Uses(v) {
			if w, ok := ev.writeAt(use); ok {
				writes = append(writes, w)
			}
		}
		ev.writes[v] = writes
	}
	return writes
}

// writeAt returns the write that a mention of a variable or a field is part of.
func (ev *evaluator) writeAt(use ast.Expr) (write, bool) {
	operand := use
	switch parent := ev.Parent(use).(type) {
	case *ast.SendStmt:
		return write{sent: parent.Value}, parent.Chan == use
	case *ast.IndexExpr:
		assign, ok := ev.Parent(parent).(*ast.AssignStmt)
		return write{key: parent.Index}, ok && parent.X == use && slices.Contains(assign.Lhs, ast.Expr(parent))
	case *ast.SelectorExpr:
		if assign, ok := ev.Parent(parent).(*ast.AssignStmt); ok && slices.Contains(assign.Lhs, ast.Expr(parent)) {
			field := flow.StoredVar(ev.Info, parent)
			return write{field: field}, field != nil
		}
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			operand = parent
		}
	case *ast.SliceExpr:
		operand = parent
	}
	call, ok := ev.Parent(operand).(*ast.CallExpr)
	if method, isMethod := ev.Parent(operand).(*ast.SelectorExpr); isMethod {
		call, ok = ev.Parent(method).(*ast.CallExpr)
	}
	if !ok || flow.IsText(ev.Info.TypeOf(operand)) {
		return write{}, false
	}
	operands := flow.Operands(ev.Info, call)
	w := write{call: call, operand: slices.Index(operands, operand)}
	does := ev.aboutCall(call).does
	switch {
	case w.operand < 0:
		return w, false
	case does.Fills != 0:
		fillsItAsLast := does.Fills == catalog.Last && w.operand == len(operands)-1
		fillsItAsRest := does.Fills == catalog.Rest && w.operand > 0
		return w, w.operand == does.Fills-1 || fillsItAsLast || fillsItAsRest
	case does.Transfer == catalog.WritesText || does.Transfer == catalog.WritesFormat:
		return w, w.operand == 0
	case ev.Info.Types[call.Fun].IsBuiltin():
		return w, w.operand == 0 && flow.LastName(call.Fun).Name == "copy"
	}
	fills := func(object *types.Func) bool {
		s, ok := ev.pkg.summaryOf(object)
		return ok && (slices.ContainsFunc(s.fills(), func(f Fill) bool { return f.Param == w.operand }) ||
			typekind.IsOutlet(ev.Info.TypeOf(operand)) && slices.ContainsFunc(s.stores(), func(r Result) bool { return r.Index == w.operand }))
	}
	callee := ev.aboutCall(call)
	return w, fills(callee.object) || callee.isAbstract() && slices.ContainsFunc(ev.pkg.implementations(callee.object), func(fn *function) bool { return fills(fn.object) })
}

// written returns what writes have put into a local variable.
func (ev *evaluator) written(local *types.Var) (paths []path) {
	keys := 0
	for _, w := range ev.writesTo(local) {
		if w.sent != nil {
			paths = append(paths, ev.paths(ev.Value(w.sent))...)
		} else if w.call != nil && typekind.IsOutlet(ev.Info.TypeOf(flow.Operands(ev.Info, w.call)[w.operand])) {
			paths = append(paths, ev.storedBy(w)...)
		} else if w.key != nil && keys < maxWrites {
			keys, paths = keys+1, append(paths, ev.asKey(w.key)...)
		}
	}
	if t := ev.decodedInto(local); t.Varies() {
		paths = append(paths, path{Head: symbolic.Origin{Text: local.Name(), Taint: t}})
	}
	return paths
}

// storedBy returns what a call puts in an outlet.
func (ev *evaluator) storedBy(w write) (paths []path) {
	calls, _ := ev.targets(w.call)
	for _, c := range calls {
		for _, r := range c.stores() {
			if r.Index == w.operand {
				paths = append(paths, c.restated(r.Paths, Spell(w.call))...)
			}
		}
	}
	return paths
}

func (r *routine) summariseStores() {
	for i, param := range flow.Params(r.signature()) {
		if !typekind.IsOutlet(param.Type()) {
			continue
		}
		b := r.fn.body()
		var paths []path
		for _, w := range b.eval.writesTo(param) {
			if w.sent != nil {
				paths = append(paths, b.guardedPaths(b.Value(w.sent), w.sent)...)
			} else if w.call != nil {
				paths = append(paths, b.eval.storedBy(w)...)
			}
		}
		for _, d := range b.Defs(param) {
			if _, isName := d.Lhs.(*ast.Ident); d.Rhs != nil && !isName {
				paths = append(paths, b.guardedPaths(b.Result(d.Rhs, d.Index), d.Rhs)...)
			}
		}
		paths = slices.DeleteFunc(paths, func(p path) bool { return !p.HasVariableName() && !p.Taint().IsStrangers() })
		if len(paths) > 0 {
			r.Stores = append(r.Stores, Result{Index: r.firstParam() + i, Paths: symbolic.Union(symbolic.Map(paths, path.Portable))})
		}
	}
}

// withAssignedFields returns the paths of a struct variable that is used whole,
// with the fields that have been assigned as they are at that use.
func (ev *evaluator) withAssignedFields(paths []path, local *types.Var, use *flow.Value) []path {
	if flow.StructOf(local.Type()) == nil || ev.pkg.IsDependency() {
		return paths
	}
	if selector, ok := ev.Parent(use.Expr).(*ast.SelectorExpr); ok && flow.StoredVar(ev.Info, selector) != nil {
		return paths // only one field is wanted
	}
	var done []*types.Var
	for _, w := range ev.writesTo(local) {
		if w.field == nil || slices.Contains(done, w.field) || len(done) == maxWrites || !typekind.MayHoldName(w.field.Type()) {
			continue
		}
		done = append(done, w.field)
		in := "." + w.field.Name()
		paths = slices.DeleteFunc(paths, func(p path) bool { return p.In == in || strings.HasPrefix(p.In, in+".") })
		for _, p := range ev.paths(ev.AssignedField(use, w.field)) {
			// A name joined into a field of this package is known by its stores. One that a caller joined is not.
			isCallers := p.Taint().Whole != 0 && !p.IsBuilt() || p.Head.Taint.Whole != 0 && !p.HasVariableName()
			if p.Taint().IsStrangers() || isCallers || p.HasVariableName() && w.field.Pkg() != ev.pkg.Pass.Pkg {
				paths = append(paths, inField(p, w.field)...)
			}
		}
	}
	return paths
}

// maxWrites is how many writes to one variable are told apart, which keeps the work linear.
const maxWrites = 32

// decodedInto describes what calls have read or decoded into a variable.
func (ev *evaluator) decodedInto(v *types.Var) (t taint) {
	writes := ev.writesTo(v)
	if len(writes) > maxWrites {
		// Such a variable has as many uses, so the answer is kept.
		if known, ok := ev.decoded[v]; ok {
			return known
		}
		ev.decoded[v] = t
		defer func() { ev.decoded[v] = t }()
	}
	for _, w := range writes {
		t = t.Plus(ev.decodedBy(w))
	}
	return t
}

func (ev *evaluator) decodedBy(w write) (t taint) {
	if w.call == nil {
		return t
	}
	callee := ev.aboutCall(w.call)
	if callee.does.Source != "" {
		return strangers(callee.does.Source, w.call)
	}
	if calls, _ := ev.targets(w.call); len(calls) > 0 && callee.does.Fills == 0 {
		for _, c := range calls {
			for _, fill := range c.fills() {
				if fill.Param == w.operand {
					t = t.Plus(c.substitute(fill.Taint))
				}
			}
		}
		return t
	}
	for i, operand := range flow.Operands(ev.Info, w.call) {
		if i != w.operand {
			t = t.Plus(ev.taint(ev.Value(operand)))
		}
	}
	if callee.does.Fills == 0 {
		return t // copied as it is
	}
	if !t.IsStrangers() && ev.readsStream(w) {
		return strangers(catalog.Stream, w.call)
	}
	return t.Part().Decoded()
}

// builtText evaluates the contents of a strings.Builder or a bytes.Buffer, as its writes in source order.
func (ev *evaluator) builtText(v *flow.Value) []path {
	var pieces []flow.Piece
	buffer := v.Args[0]
	if local := ev.Local(buffer.Expr); local != nil && len(ev.writesTo(local)) <= maxWrites {
		for _, w := range ev.writesTo(local) {
			if w.call == nil || w.call.Pos() > v.Call.Pos() {
				continue
			}
			args := ev.Value(w.call).Args[1:]
			switch transfer := ev.aboutCall(w.call).does.Transfer; {
			case transfer == catalog.WritesFormat:
				pieces = append(pieces, formatted(args, w.call)...)
			case transfer == catalog.WritesText && len(args) > 0:
				if text, ok := flow.ConstText(args[0]); ok {
					pieces = append(pieces, flow.Piece{Text: text})
				} else if !typekind.IsNumeric(args[0].Type) {
					pieces = append(pieces, flow.Piece{Value: args[0]})
				}
			}
		}
	}
	if len(pieces) > 0 {
		if paths := ev.concatenated(pieces, v.Call); slices.ContainsFunc(paths, path.HasVariableName) || ev.isOwnBuffer(buffer) {
			return paths
		}
	}
	return other(v, ev.taint(buffer).Plus(symbolic.Anything()))
}

// isOwnBuffer reports whether a buffer starts empty and is handed to no other code that could write to it.
func (ev *evaluator) isOwnBuffer(buffer *flow.Value) bool {
	local := ev.Local(buffer.Expr)
	return len(ev.Defs(local)) == 1 && buffer.Plain().Kind == flow.Const && !slices.ContainsFunc(ev.Uses(local), func(use *ast.Ident) bool {
		_, isReceiver := ev.Parent(use).(*ast.SelectorExpr)
		return !isReceiver
	})
}
