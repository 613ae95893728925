package boundary

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A speller writes code that has, just before the node at, the value that an expression had where it stands.
// Its methods return "" if there is none.
type speller struct {
	*Resolver
	at ast.Node
	// oldest is the earliest declaration of a variable that has held the path since.
	oldest token.Pos
}

func (w speller) spell(t *text) string {
	switch {
	case t == nil:
		return ""
	case t.code != "":
		return t.code
	case t.expr != nil:
		code, typ := w.expr(t.site), w.pkg.Info.TypeOf(t.expr)
		if _, isBasic := types.Unalias(typ).(*types.Basic); code != "" && flow.IsText(typ) && !isBasic {
			return "string(" + code + ")"
		}
		return code
	}
	var args []string
	for _, arg := range t.args {
		if args = append(args, w.spell(arg)); args[len(args)-1] == "" {
			return ""
		}
	}
	switch {
	case len(args) == 0:
		return ""
	case t.spread:
		return edit.Ref("path/filepath", "Join") + "(" + args[0] + "...)"
	case t.join:
		return edit.Ref("path/filepath", "Join") + "(" + strings.Join(args, ", ") + ")"
	}
	return strings.Join(args, " + ") + t.fields
}

// Spell returns code that has, just before the node at, the value that e has where it stands, or "".
func (r *Resolver) Spell(e ast.Expr, at ast.Node) string {
	return speller{r, at, token.NoPos}.expr(site{e, &frame{Func: r.pkg.At(e.Pos())}})
}

// all spells some expressions into a template, in which each stands for the next "_".
func (w speller) all(in *frame, template string, exprs ...ast.Expr) string {
	var code strings.Builder
	for _, e := range exprs {
		before, after, _ := strings.Cut(template, "_")
		code.WriteString(before)
		if template = after; e != nil {
			own := w.expr(site{e, in})
			if own == "" {
				return ""
			}
			code.WriteString(own)
		}
	}
	return code.String() + template
}

func (w speller) expr(s site) string {
	switch e := s.expr.(type) {
	case *ast.BasicLit:
		if !strings.ContainsAny(e.Value, "\r\n") {
			return e.Value
		}
	case *ast.Ident:
		return w.ident(e, s.in)
	case *ast.SelectorExpr:
		return w.selector(e, s.in)
	case *ast.ParenExpr:
		return w.all(s.in, "(_)", e.X)
	case *ast.StarExpr:
		if w.keepsElements(e, e.X, s.in) {
			return w.all(s.in, "*_", e.X)
		}
	case *ast.BinaryExpr:
		return w.all(s.in, "_ "+e.Op.String()+" _", e.X, e.Y)
	case *ast.IndexExpr:
		if w.keepsElements(e, e.X, s.in) {
			return w.all(s.in, "_[_]", e.X, e.Index)
		}
	case *ast.SliceExpr:
		if !e.Slice3 && w.keepsElements(e, e.X, s.in) {
			return w.all(s.in, "_[_:_]", e.X, e.Low, e.High)
		}
	case *ast.CallExpr:
		return w.callExpr(e, s.in)
	}
	return ""
}

// keepsElements reports whether e, which reads through holder, reads the same at the node at.
func (w speller) keepsElements(e, holder ast.Expr, in *frame) bool {
	lifted := in.lift(e)
	isThere := flow.Contains(w.at, lifted) && w.effects.RunsFirst(lifted, w.at)
	return flow.IsText(w.pkg.Info.TypeOf(holder)) || isThere || !w.effects.MayChangeElements(lifted, w.at)
}

func (w speller) callExpr(call *ast.CallExpr, in *frame) string {
	changes := func(v *types.Var) bool { return w.effects.MayChange(v, in.lift(call), w.at) }
	if w.effects.HasEffect(call) || slices.ContainsFunc(w.effects.Reads(call), changes) {
		return ""
	}
	template := "_(" + strings.TrimPrefix(strings.Repeat(", _", len(call.Args)), ", ")
	if call.Ellipsis.IsValid() {
		template += "..."
	}
	return w.all(in, template+")", append([]ast.Expr{call.Fun}, call.Args...)...)
}

func (w speller) selector(e *ast.SelectorExpr, in *frame) string {
	object := w.pkg.Info.Uses[e.Sel]
	if v, ok := object.(*types.Var); ok && w.effects.MayChange(v.Origin(), in.lift(e), w.at) {
		return ""
	}
	if object == nil || object.Pkg() == nil {
		return "" // undefined, or a method of error
	} else if w.pkg.Info.Selections[e] == nil {
		return edit.RefTo(object)
	}
	holder := w.expr(site{e.X, in})
	if id, ok := e.X.(*ast.Ident); ok && holder == "" {
		holder = w.receiver(id, in)
	}
	if holder == "" {
		return ""
	}
	return holder + "." + e.Sel.Name
}

func (w speller) ident(id *ast.Ident, in *frame) string {
	object := w.pkg.Info.ObjectOf(id)
	v, isVar := object.(*types.Var)
	for isVar && in.call != nil && !flow.IsGlobal(v) {
		if in.fn.Pos() <= v.Pos() && v.Pos() < in.fn.End() {
			return w.calleesVariable(id, in)
		}
		in = in.caller // a literal has captured it
	}
	switch {
	case object == nil:
		return ""
	case object.Pkg() != nil && object.Pkg() != w.pkg.Pass.Pkg:
		return edit.RefTo(object) // from a dot import
	case w.pkg.Lookup(id.Name, w.at.Pos()) != object:
		return ""
	case !isVar:
	case flow.IsGlobal(v) && w.effects.MayChange(v, in.lift(id), w.at):
		return ""
	case !flow.IsGlobal(v) && (in.Changes(id, id, w.at) || w.isOfLaterTurn(v, in.Func)):
		return ""
	}
	return id.Name
}

// isOfLaterTurn reports whether a path can have been kept from one turn of the loop that declares v to another:
//
//	for _, user := range users {
//		os.Remove(previous) // user is not the one that previous was built from
//		previous = filepath.Join(dir, user, key)
//	}
func (w speller) isOfLaterTurn(v *types.Var, f *flow.Func) bool {
	defs := f.Defs(v)
	if len(defs) == 0 || !w.oldest.IsValid() {
		return false
	}
	for n := defs[0].Node; n != nil; n = f.Parent(n) {
		if _, isLiteral := n.(*ast.FuncLit); flow.IsLoop(n) || isLiteral {
			return w.oldest < n.Pos()
		}
	}
	return false
}

// calleesVariable spells a variable of a function that the use is outside of, by what it was given.
func (w speller) calleesVariable(id *ast.Ident, in *frame) string {
	given, ok := w.definition(id, in)
	if !ok || !types.Identical(types.Default(w.pkg.Info.TypeOf(given.expr)), w.pkg.Info.TypeOf(id)) || w.isPromoted(given, in) {
		return ""
	}
	code := w.expr(given)
	if _, isOperation := given.expr.(*ast.BinaryExpr); code != "" && isOperation && !isArgument(in.Parent(id), id) {
		return "(" + code + ")"
	}
	if _, isPointer := given.expr.(*ast.StarExpr); code != "" && isPointer && !isArgument(in.Parent(id), id) {
		return "(" + code + ")"
	}
	return code
}

func isArgument(parent ast.Node, e ast.Expr) bool {
	call, ok := parent.(*ast.CallExpr)
	return ok && slices.Contains(call.Args, e)
}

// definition returns the one expression that a callee's variable has its value from.
func (w speller) definition(id *ast.Ident, in *frame) (given site, ok bool) {
	defs := in.Reaching(id)
	switch {
	case len(defs) != 1:
	case defs[0].IsAssignment():
		_, isTuple := w.pkg.Info.TypeOf(defs[0].Rhs).(*types.Tuple)
		return site{defs[0].Rhs, in}, !isTuple && defs[0].Rhs.End() < id.Pos()
	case defs[0].Node == in.fn && defs[0].Index >= in.FirstParam(in.fn) && slices.Contains(in.Params, in.Local(id)):
		if args := in.arguments(defs[0].Index - in.FirstParam(in.fn)); len(args) == 1 {
			return site{args[0], in.caller}, true
		}
	}
	return site{}, false
}

// isPromoted reports whether given is the receiver of the frame's call, and gets the method from an embedded field.
func (w speller) isPromoted(given site, in *frame) bool {
	method, ok := ast.Unparen(in.call.Fun).(*ast.SelectorExpr)
	return ok && method.X == given.expr && w.pkg.Info.Selections[method] != nil && len(w.pkg.Info.Selections[method].Index()) > 1
}

// receiver spells a callee's receiver as the holder of a field, where it need not have the same type:
// Go takes the address of a value, follows a pointer, and goes into embedded fields.
func (w speller) receiver(id *ast.Ident, in *frame) string {
	if in.call == nil {
		return ""
	}
	given, ok := w.definition(id, in)
	method, isMethod := ast.Unparen(in.call.Fun).(*ast.SelectorExpr)
	if !ok || !isMethod || method.X != given.expr || w.pkg.Info.Selections[method] == nil {
		return ""
	}
	code, holder := w.expr(given), w.pkg.Info.TypeOf(given.expr)
	if outer, ok := given.expr.(*ast.Ident); ok && code == "" {
		code = w.receiver(outer, given.in)
	}
	path := w.pkg.Info.Selections[method].Index()
	for _, i := range path[:len(path)-1] {
		field := flow.StructOf(holder).Field(i)
		if code == "" || w.effects.MayChange(field.Origin(), in.lift(id), w.at) {
			return ""
		}
		code, holder = code+"."+field.Name(), field.Type()
	}
	return code
}

// SpellString returns code of type string for an expression, where it stands.
func (r *Resolver) SpellString(e ast.Expr) string {
	return speller{r, e, token.NoPos}.spell(&text{site: site{e, &frame{Func: r.pkg.At(e.Pos())}}})
}
