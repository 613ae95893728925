package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A handler is what a function does when a call fails, in a form that can be
// repeated for a step that now comes before the call.
type handler struct {
	stmt   ast.Stmt        // holds the call
	assign *ast.AssignStmt // receives its results; nil if they are returned
	err    *types.Var      // receives its error
	body   []ast.Stmt      // runs if the error is not nil; nil if the results are returned
}

// maxHandlerLines keeps a long handler from being repeated.
const maxHandlerLines = 4

// handlerOf recognises these forms, and returns nil for any other:
//
//	return CALL
//	if ..., err := CALL; err != nil { ...; return }
//	..., err := CALL
//	if err != nil { ...; return }     or     return ..., err
func (d *draft) handlerOf(call *ast.CallExpr) *handler {
	stmt := d.statementOf(call)
	results := resultTypes(d.info, call)
	if stmt == nil || d.inPlaceOnly || len(results) == 0 || !flow.IsError(results[len(results)-1]) {
		return nil
	}
	h := &handler{stmt: stmt}
	if ret, ok := stmt.(*ast.ReturnStmt); ok && len(ret.Results) == 1 && ret.Results[0] == call {
		if own := d.Signature(d.Enclosing(ret)).Results(); own.Len() == len(results) && flow.IsError(own.At(own.Len()-1).Type()) {
			return h
		}
		return nil
	}
	h.assign, _ = d.Parent(call).(*ast.AssignStmt)
	if h.assign == nil || len(h.assign.Lhs) != len(results) || len(h.assign.Rhs) != 1 || !flow.IsError(d.info.TypeOf(h.assign.Lhs[len(h.assign.Lhs)-1])) {
		return nil
	}
	if h.err = d.Local(h.assign.Lhs[len(h.assign.Lhs)-1]); h.err == nil || mentionsName(d.info, call, h.err.Name()) {
		return nil
	}
	test, _ := stmt.(*ast.IfStmt)
	if rest := d.following(stmt); stmt == h.assign && len(rest) > 0 {
		test, _ = rest[0].(*ast.IfStmt)
		if ret, ok := rest[0].(*ast.ReturnStmt); ok && len(ret.Results) > 0 && d.Local(ret.Results[len(ret.Results)-1]) == h.err {
			h.body = rest[:1]
		} else if test == nil || test.Init != nil {
			return nil
		}
	} else if test == nil || test.Init != h.assign {
		return nil
	}
	if test != nil && types.ExprString(test.Cond) == h.err.Name()+" != nil" {
		h.body = test.Body.List
	}
	if !d.canRepeat(h) {
		return nil
	}
	return h
}

// callerFailure returns a handler that fails the function around a call which
// cannot fail itself. It is nil unless that function returns an error.
func (d *draft) callerFailure(call *ast.CallExpr) *handler {
	stmt := d.statementOf(call)
	var parts []ast.Expr
	switch stmt := stmt.(type) {
	case *ast.AssignStmt:
		parts = slices.Concat(stmt.Lhs, stmt.Rhs)
	case *ast.ReturnStmt:
		parts = stmt.Results
	}
	if d.inPlaceOnly || !slices.Contains(parts, ast.Expr(call)) || slices.ContainsFunc(parts, func(e ast.Expr) bool { return e != call && d.effectOf(e) != 0 }) ||
		mentionsName(d.info, call, "err") {
		return nil
	}
	if own := d.Signature(d.Enclosing(stmt)).Results(); own.Len() == 0 || !flow.IsError(own.At(own.Len()-1).Type()) {
		return nil
	}
	return &handler{stmt: stmt}
}

func resultTypes(info *types.Info, call *ast.CallExpr) (results []types.Type) {
	tuple, ok := info.TypeOf(call).(*types.Tuple)
	if !ok {
		return []types.Type{info.TypeOf(call)}
	}
	for v := range tuple.Variables() {
		results = append(results, v.Type())
	}
	return results
}

func (d *draft) canRepeat(h *handler) bool {
	if len(h.body) == 0 || !d.leavesFunction(h.body) && !leavesBlock(h.body) {
		return false
	}
	if d.file.Line(h.body[len(h.body)-1].End())-d.file.Line(h.body[0].Pos()) >= maxHandlerLines {
		return false
	}
	for _, stmt := range h.body {
		text := d.file.Text(stmt)
		if d.holdsSite(stmt) || !d.meansTheSame(stmt, h.stmt, h.err) && !d.declaresItsOwn(stmt, h) || strings.Contains(text, "`") && strings.Contains(text, "\n") {
			return false
		}
		for n := range ast.Preorder(stmt) {
			if _, ok := n.(*ast.LabeledStmt); ok {
				return false
			}
			// The other results would not have been set yet.
			if e, ok := n.(ast.Expr); ok && slices.ContainsFunc(h.assign.Lhs[:len(h.assign.Lhs)-1], func(lhs ast.Expr) bool {
				return types.ExprString(lhs) == types.ExprString(e) && types.ExprString(e) != "_"
			}) {
				return false
			}
		}
	}
	return true
}

// declaresItsOwn reports whether the names of stmt that differ before the call are all declared by the handler.
func (d *draft) declaresItsOwn(stmt ast.Stmt, h *handler) bool {
	own := true
	freeNames(d.info, stmt, func(id *ast.Ident, object types.Object) {
		own = own && (object == h.err || d.lookup(id.Name, h.stmt) == object || h.body[0].Pos() <= object.Pos() && object.Pos() < stmt.Pos())
	})
	return own
}

func (fn *function) leavesFunction(body []ast.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	switch last := body[len(body)-1].(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.ExprStmt:
		call, ok := last.X.(*ast.CallExpr)
		return ok && flow.Halts(fn.info, call) && fn.surelyHalts(call)
	}
	return false
}

// surelyHalts reports whether a call that is named like an exit can be trusted to be one.
func (p *pkgFacts) surelyHalts(call *ast.CallExpr) bool {
	decl := p.declOf(flow.Callee(p.info, call))
	if decl == nil {
		return true
	}
	for n := range ast.Preorder(decl.Body) {
		if inner, ok := n.(*ast.CallExpr); ok && flow.Halts(p.info, inner) {
			return true
		}
	}
	return false
}

func leavesBlock(body []ast.Stmt) bool {
	branch, ok := body[len(body)-1].(*ast.BranchStmt)
	return ok && (branch.Tok == token.CONTINUE || branch.Tok == token.BREAK)
}

func (d *draft) onlyReturnsErr(h *handler) bool {
	if h.body == nil {
		return true
	}
	ret, ok := h.body[0].(*ast.ReturnStmt)
	return ok && (len(ret.Results) == 0 || d.Local(ret.Results[len(ret.Results)-1]) == h.err)
}

// reusesErr reports whether the call assigns to a variable that was declared before it.
func (h *handler) reusesErr() bool { return h.err != nil && h.err.Pos() < h.stmt.Pos() }

func (h *handler) errName() string {
	if h.err == nil {
		return "err"
	}
	return h.err.Name()
}

// onFailure returns the handler as a block that starts with header, with err standing for the error.
func (d *draft) onFailure(h *handler, header, err string) []string {
	indent := "\t"
	if own := d.file.Indent(h.stmt.Pos()); own != "" && !strings.Contains(own, "\t") {
		indent = "    "
	}
	lines := []string{header + " {"}
	if h.body == nil {
		return append(lines, indent+"return "+strings.Join(append(d.zeroResults(h.stmt), err), ", "), "}")
	}
	for _, stmt := range h.body {
		own := d.file.Indent(stmt.Pos())
		for line := range strings.Lines(d.renamed(stmt, h.err, err)) {
			if line = strings.TrimSuffix(strings.TrimPrefix(line, own), "\n"); line != "" {
				lines = append(lines, indent+line)
			}
		}
	}
	return append(lines, "}")
}

// renamed copies n with each mention of v replaced.
func (d *draft) renamed(n ast.Node, v *types.Var, replacement string) string {
	d.keepImports(n)
	text, pos := "", n.Pos()
	for inner := range ast.Preorder(n) {
		if id, ok := inner.(*ast.Ident); ok && d.info.Uses[id] == v {
			text, pos = text+d.file.Between(pos, id.Pos())+replacement, id.End()
		}
	}
	return text + d.file.Between(pos, d.file.End(n))
}

// guarded returns the lines that run a call which returns only an error, and handle that.
func (d *draft) guarded(h *handler, call string) []string {
	err, op := h.errName(), ":="
	if h.reusesErr() {
		op = "="
	}
	return d.onFailure(h, "if "+err+" "+op+" "+call+"; "+err+" != nil", err)
}

// zeroResults spells the zero value of each result but the last of the function around n.
func (d *draft) zeroResults(n ast.Node) (zeros []string) {
	var results *ast.FieldList
	switch fn := d.Enclosing(n).(type) {
	case *ast.FuncDecl:
		results = fn.Type.Results
	case *ast.FuncLit:
		results = fn.Type.Results
	}
	for _, field := range results.List {
		for range max(1, len(field.Names)) {
			zeros = append(zeros, zeroValue(d.info.TypeOf(field.Type), func() string { return d.copy(field.Type) }))
		}
	}
	return zeros[:len(zeros)-1]
}

func zeroValue(t types.Type, spell func() string) string {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return "*new(" + spell() + ")"
	}
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return spell() + "{}"
	case *types.Basic:
		switch {
		case u.Info()&types.IsString != 0:
			return `""`
		case u.Info()&types.IsBoolean != 0:
			return "false"
		case u.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}
