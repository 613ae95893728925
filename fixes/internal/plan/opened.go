package plan

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// An opening is a migration that is simple enough for a plain *os.Root: one
// function joins names to one directory, and it or its helpers use them.
// The strings stay strings, and lose their root.
type opening struct {
	*migration
	f          *flow.Func
	builds     []*ast.CallExpr
	texts      []ast.Expr
	uses       map[*ast.CallExpr]bool // operations, and calls of helpers
	dir, inner ast.Expr
}

// opened returns the rewrites that open a migration's root, or says why the support code is needed.
func (p *Planner) opened(m *migration, request Request) ([]Rewrite, string) {
	if request.Strategy == rewrite.Resolve {
		return nil, "the resolve strategy was chosen"
	}
	o := &opening{migration: m, f: m.group[0].site.Func, uses: map[*ast.CallExpr]bool{}}
	for _, test := range []func() string{o.collect, o.examineUses, o.examineRoot} {
		if reason := test(); reason != "" {
			return nil, reason
		}
	}
	// The support code is shorter once it is there, but it opens the root for each call.
	if request.hasSupport && !slices.ContainsFunc(o.builds, func(build *ast.CallExpr) bool { return o.f.InLoop(build) }) {
		return nil, "the package has the support code"
	}
	open, reason := o.place()
	if reason != "" {
		return nil, reason
	}
	return o.rewrites(open)
}

// collect sorts the migration's rewrites, of which only some have a plain form.
func (o *opening) collect() string {
	if o.existing != nil || slices.ContainsFunc(o.group, func(a *attempt) bool {
		return a.site.Func != o.f || a.tests != nil || a.oldRoot != nil || a.asked != nil || a.notRoot != "" || o.uncutName(a) != ""
	}) {
		return "the root is used in several functions, or in several ways"
	} else if len(o.lists) > 0 {
		return "the path is kept in a list"
	}
	for _, r := range o.migration.rewrites {
		switch r := r.(type) {
		case Join:
			if r.Method == "Extend" && !o.varies(piecesOf(r.Names)) {
				continue
			}
			if len(r.Names) == 2 && !o.isConstant(r.Names[1]) && len(o.builds) == 0 {
				o.inner, r.Names = r.Names[0], r.Names[1:]
			}
			if !r.OnlyRenames() || r.Spread || o.varies(piecesOf(r.Names[1:])) || o.isConstant(r.Names[0]) || !flow.Contains(o.f.Decl, r.N) {
				return "the path has several inner boundaries, or is built by a helper"
			}
			o.builds = append(o.builds, r.N)
		case Concat:
			if !r.OnPath || r.Names != nil || o.varies(r.Suffix) {
				return "the path is a sum"
			}
		case Derive:
			// The parent of "." is "." again, which only MkdirAll can ignore.
			if user, _ := o.Parent(r.N).(*ast.CallExpr); r.Method != "Dir" || user == nil || !o.ops[user] || o.sinkAt(user).Method != "MkdirAll" {
				return "the path is converted, or its parent is used"
			}
		case AsText:
			if user, ok := o.Parent(r.N).(*ast.CallExpr); ok && len(o.reported[user]) > 0 {
				return "the whole path also goes to a call that has a finding" // which a path joined anew would lose
			}
			o.texts = append(o.texts, r.N)
		case Operation:
			if op := o.sinkAt(r.N); r.Method != op.Method || op.Since > o.FileAt(r.N.Pos()).GoMinor() || op.Since > o.GoMinor() {
				return "os.Root has no method for " + types.ExprString(r.N.Fun)
			}
			o.uses[r.N] = true
		case Retype:
		default:
			return "the path also holds other text, or passes through a function that others use"
		}
	}
	for place := range o.retyped() {
		if place.Kind() != types.LocalVar && place.Kind() != types.ParamVar {
			return "the path is kept in a field, or returned"
		}
		// A message that prints the path itself needs it whole too.
		for _, id := range o.Mentions(place) {
			if o.printsStringer(id) {
				o.texts = append(o.texts, id)
			}
		}
	}
	for fn, v := range o.variants {
		if _, ok := fn.(*ast.FuncDecl); !ok || fn == o.f.Decl {
			return "the path passes through a closure"
		}
		for _, call := range v.calls {
			o.uses[call] = true
		}
	}
	if len(o.builds) == 0 || len(o.texts) > 2 || o.inner != nil && len(o.texts) > 0 {
		return "the whole path is needed in many places"
	}
	return ""
}

func piecesOf(exprs []ast.Expr) (pieces []Piece) {
	for _, e := range exprs {
		pieces = append(pieces, Piece{Expr: e})
	}
	return pieces
}

// examineUses looks for what the support code smooths over and a plain root does not.
func (o *opening) examineUses() string {
	decls := map[ast.Decl]bool{}
	for call := range o.uses {
		decls[o.DeclAt(call.Pos())] = true
	}
	for _, n := range slices.Concat(o.texts, exprsOf(inOrder(o.uses)), exprsOf(o.builds)) {
		f := o.At(n.Pos())
		if _, inGo := f.Parent(n).(*ast.GoStmt); inGo || f.Enclosing(n) != f.Decl || !o.canDeclareAt(n) {
			return "a closure or a goroutine may outlive the root"
		}
	}
	for _, decl := range inOrder(decls) {
		looks := slices.ContainsFunc(o.At(decl.Pos()).Calls, func(call *ast.CallExpr) bool { return o.ops[call] && o.sinkAt(call).Inspects })
		switch {
		case o.names(decl, "PathError", "LinkError", "Error", "ENOTDIR", "Name") && index.Contains(decl, o.showsDifference):
			return "the code looks at an error's text or type, or at a file's name"
		case o.names(decl, "IsExist", "ErrExist") && o.names(decl, "MkdirAll"):
			return "os.Root reports a file in MkdirAll's way as existing"
		case looks && o.names(decl, "IsNotExist", "ErrNotExist"):
			return "to an existence test, a refused path must be absent"
		}
	}
	return ""
}

func exprsOf(calls []*ast.CallExpr) (exprs []ast.Expr) {
	for _, call := range calls {
		exprs = append(exprs, call)
	}
	return exprs
}

func (o *opening) showsDifference(id *ast.Ident) bool {
	switch object := o.Info.Uses[id].(type) {
	case *types.Func:
		return slices.Contains([]string{"(error).Error", "(*os.File).Name", "(io/fs.FileInfo).Name"}, object.FullName())
	case *types.TypeName, *types.Const:
		return slices.Contains([]string{"PathError", "LinkError", "ENOTDIR"}, id.Name)
	}
	return false
}

// examineRoot makes sure that all builds have one root.
func (o *opening) examineRoot() string {
	o.dir = o.builds[0].Args[0]
	for _, build := range o.builds[1:] {
		if !o.isSteadyRoot() || o.inner != nil || o.f.Local(build.Args[0]) != o.f.Local(o.dir) {
			return "the root may change between its uses"
		}
	}
	if !o.effects.Pure(o.dir) || o.inner != nil && (!effects.Simple(o.inner) || o.FileAt(o.dir.Pos()).HasComment(o.dir.Pos(), o.inner.End())) {
		return "the root is computed"
	}
	return ""
}

// isSteadyRoot reports whether the root is a variable that never changes, so that it can be read again.
func (o *opening) isSteadyRoot() bool {
	v := o.f.Local(o.dir)
	return v != nil && len(o.f.Defs(v)) == 1
}

// rewrites returns all the rewrites of the form.
func (o *opening) rewrites(open Open) ([]Rewrite, string) {
	fixes, ok := o.declaringErr(open)
	if !ok {
		return nil, "a new variable err would disturb the function's own"
	}
	names := locals{}
	roots := map[ast.Decl]string{}
	rootIn := func(n ast.Node) string {
		if decl := o.DeclAt(n.Pos()); roots[decl] == "" {
			roots[decl] = names.fresh(o.Planner, flow.Body(decl).Pos(), "root", "osRoot")
		}
		return roots[o.DeclAt(n.Pos())]
	}
	open.Root = rootIn(open.N)
	parts := 1
	if o.inner != nil {
		open.Inner, open.Outer, parts = o.inner, names.fresh(o.Planner, open.N.Pos(), "top", "outer"), 2
	}
	fixes = append(fixes, open)
	for _, build := range o.builds {
		fixes = append(fixes, Relative{at(build), parts})
	}
	for _, text := range o.texts {
		absolute := Absolute{At: at(text), Root: rootIn(text)}
		inHandler := len(open.Handler.Body) > 0 && text.Pos() >= open.Handler.Body[0].Pos() && text.End() <= open.Handler.Body[len(open.Handler.Body)-1].End()
		isOpen := text.Pos() > open.N.Pos() && flow.Contains(o.f.Parent(open.N), text) && !inHandler
		switch {
		case !flow.Contains(o.f.Decl, text):
		case o.isSteadyRoot() && o.Lookup(types.ExprString(o.dir), text.Pos()) == o.f.Local(o.dir):
			absolute.Dir = o.dir
		case !isOpen && effects.Simple(o.dir) && o.meansTheSameAt(o.dir, open.N) && (text.Pos() < open.N.Pos() || inHandler && text.Pos() < open.N.End()):
			absolute.Dir = o.dir
		case !isOpen:
			return nil, "the whole path is needed where the root is not open"
		}
		fixes = append(fixes, absolute)
	}
	for _, call := range inOrder(o.ops) {
		op := o.sinkAt(call)
		r := InRoot{At: at(call), Root: rootIn(call), Method: op.Method}
		if op.Perm != 0 && !o.isPlainPerm(call.Args[op.Perm]) {
			r.Perm = call.Args[op.Perm]
		}
		fixes = append(fixes, r)
	}
	for _, fn := range inOrder(o.variants) {
		params := flow.Params(o.At(fn.Pos()).Signature(fn))
		i := slices.IndexFunc(params, func(v *types.Var) bool { return o.places[v] })
		field := o.declarationOf(params[i]).(*ast.Field)
		fixes = append(fixes, TakeRoot{at(field), slices.IndexFunc(field.Names, func(id *ast.Ident) bool { return id.Pos() == params[i].Pos() }), rootIn(fn)})
		for _, call := range o.variants[fn].calls {
			fixes = append(fixes, PassRoot{at(flow.Operands(o.Info, call)[i]), rootIn(call)})
		}
	}
	return fixes, ""
}

// isPlainPerm reports whether a mode has only the bits that os.Root accepts.
func (o *opening) isPlainPerm(mode ast.Expr) bool {
	if c := o.Info.Types[mode].Value; c != nil {
		bits, _ := constant.Uint64Val(constant.ToInt(c))
		return bits <= 0o777
	}
	call, ok := ast.Unparen(mode).(*ast.CallExpr)
	return ok && o.calleeName(call) == "io/fs.FileMode.Perm"
}
