package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A value is an expression, or one result of a call.
type value struct {
	expr  ast.Expr
	index int
}

func valueOf(e ast.Expr) value { return value{expr: ast.Unparen(e)} }

// A kind is a way of making a path that the path type can follow.
type kind int

const (
	opaque       kind = iota
	variable          // the local, parameter or field place
	joined            // Join(subject, ...)
	concatenated      // pieces, of which subject may be the first
	derived           // method, applied to subject
	copied            // subject, with its end cut or its text replaced
	returned          // the result place of a function of the package
	element           // an element of the list subject
	matched           // Glob(subject)

	// What earlier fixes wrote.
	pathText   // subject.String()
	unconfined // Unconfined(subject)
	confined   // any other expression of the path type, perhaps a method of subject
)

// A shape says how a value is made.
type shape struct {
	kind     kind
	subject  ast.Expr
	place    *types.Var
	call     *ast.CallExpr
	parts    []ast.Expr // of a Join
	spread   bool       // the last part is a list
	defining ast.Stmt   // puts some of the parts in a variable, and can go
	pieces   []Piece
	method   string
}

var derivations = map[string]string{
	"path/filepath.Dir": "Dir", "path.Dir": "Dir",
	"path/filepath.Split": "Split", "path.Split": "Split",
	"path/filepath.Clean": "Map", "path.Clean": "Map", "path/filepath.FromSlash": "Map", "path/filepath.ToSlash": "Map",
	"path/filepath.Abs": "Convert", "path/filepath.EvalSymlinks": "Convert",
}

func isString(t types.Type) bool {
	return t != nil && (types.Identical(t, types.Typ[types.String]) || t == types.Typ[types.UntypedString])
}

func isList(t types.Type) bool {
	list, ok := t.(*types.Slice)
	return ok && (isString(list.Elem()) || isPath(list.Elem()))
}

func isPath(t types.Type) bool { return t != nil && catalog.SupportOf(t) != nil }

func (p *Planner) calleeName(call *ast.CallExpr) string {
	return catalog.Name(flow.Callee(p.Info, call))
}

func (p *Planner) constant(e ast.Expr) (string, bool) { return flow.StringConst(p.Info, e) }

func (p *Planner) isConstant(e ast.Expr) bool { return p.Info.Types[e].Value != nil }

func (p *Planner) areConstant(parts []ast.Expr) bool {
	return !slices.ContainsFunc(parts, func(e ast.Expr) bool { return !p.isConstant(e) })
}

func (p *Planner) shapeOf(v value) shape {
	s, ok := p.shapes[v]
	if !ok {
		s = p.classify(v)
		p.shapes[v] = s
	}
	return s
}

func (p *Planner) classify(v value) shape {
	if p.isConstant(v.expr) {
		return shape{}
	}
	switch e := v.expr.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		if place := p.placeOf(e); place != nil {
			return shape{kind: variable, place: place}
		}
	case *ast.IndexExpr:
		if isList(p.Info.TypeOf(e.X)) {
			return shape{kind: element, subject: e.X}
		}
	case *ast.SliceExpr:
		if e.Low == nil && isString(p.Info.TypeOf(e.X)) {
			return p.copyOf(e.X)
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD && isString(p.Info.TypeOf(e)) {
			return p.concatenation(p.sumPieces(nil, e))
		}
	case *ast.CallExpr:
		return p.classifyCall(e, v.index)
	}
	return shape{}
}

// placeOf returns the local variable or the field that e names, if it can hold a path.
func (p *Planner) placeOf(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		id = sel.Sel
	}
	if id == nil || id.Name == "_" {
		return nil
	}
	v, _ := p.Info.ObjectOf(id).(*types.Var)
	if v == nil || flow.IsGlobal(v) || !isString(v.Origin().Type()) && !isList(v.Type()) && !isPath(v.Type()) {
		return nil
	}
	return v.Origin()
}

func (p *Planner) concatenation(pieces []Piece) shape {
	// A sum can be cut only at constants. One variable separator does no harm straight after the root.
	if len(pieces) < 2 || slices.ContainsFunc(pieces[2:], p.isVariableSeparator) {
		return shape{}
	}
	s := shape{kind: concatenated, pieces: pieces}
	if pieces[0].Verb == "" {
		s.subject = pieces[0].Expr
	}
	return s
}

// copyOf needs a subject that can be named twice: for its text, and for its boundary.
func (p *Planner) copyOf(subject ast.Expr) shape {
	if inner := p.shapeOf(valueOf(subject)); inner.kind == copied || inner.kind == pathText && effects.Simple(inner.subject) {
		return shape{kind: copied, subject: inner.subject}
	} else if effects.Simple(subject) {
		return shape{kind: copied, subject: subject}
	}
	return shape{}
}

func (p *Planner) classifyCall(call *ast.CallExpr, index int) shape {
	callee := flow.Callee(p.Info, call)
	if name := catalog.SupportCall(callee); name != "" {
		return p.classifySupport(call, name, index)
	}
	if fn := p.bodyOf(call); fn != nil {
		if results := p.At(fn.Pos()).Signature(fn).Results(); index < results.Len() && (isString(results.At(index).Type()) || isPath(results.At(index).Type())) {
			return shape{kind: returned, place: results.At(index), call: call}
		}
	}
	if index != 0 || len(call.Args) == 0 || p.takesResults(call) {
		return shape{}
	}
	switch name := catalog.Name(callee); name {
	case "path/filepath.Join", "path.Join":
		return p.classifyJoin(call)
	case "fmt.Sprintf":
		return p.concatenation(p.formatPieces(call, 0))
	case "strings.Join":
		return p.concatenation(p.listPieces(call))
	case "path/filepath.Glob":
		return shape{kind: matched, subject: call.Args[0], call: call}
	case "strings.TrimSuffix", "strings.TrimRight":
		return p.copyOf(call.Args[0])
	case "strings.Replace", "strings.ReplaceAll":
		// Replacing a directory moves the path to another root on purpose.
		old, isConst := p.constant(call.Args[1])
		replacement, isFixed := p.constant(call.Args[2])
		isPlaceholder := strings.ContainsAny(old, "<{$%")
		if isFixed && replacement == "" || isConst && (isFixed || isPlaceholder) && !strings.ContainsAny(old+replacement, separators) {
			return p.copyOf(call.Args[0])
		}
	default:
		if method := derivations[name]; method != "" {
			return shape{kind: derived, subject: call.Args[0], call: call, method: method}
		} else if p.foreign.Extenders[call] && callee != nil && isString(p.Info.TypeOf(call)) && isString(callee.Signature().Params().At(0).Type()) && callee.Signature().Recv() == nil {
			return shape{kind: derived, subject: call.Args[0], call: call, method: "Map"}
		}
	}
	return shape{}
}

// takesResults reports whether a call has the form f(g()).
func (p *Planner) takesResults(call *ast.CallExpr) bool {
	if len(call.Args) != 1 {
		return false
	}
	_, ok := p.Info.TypeOf(call.Args[0]).(*types.Tuple)
	return ok
}

func (p *Planner) classifyJoin(call *ast.CallExpr) shape {
	s := shape{kind: joined, call: call, parts: call.Args}
	if call.Ellipsis.IsValid() {
		// Join(append([]string{dir}, names...)...), where a part may have had a line of its own
		inlined := func(e ast.Expr) ast.Expr {
			if def := p.definedJustBefore(e, call); def != nil && s.defining == nil {
				s.defining, e = def, def.Rhs[0]
			}
			return ast.Unparen(e)
		}
		grown, _ := inlined(call.Args[0]).(*ast.CallExpr)
		if grown == nil || p.builtinOf(grown) != "append" || len(grown.Args) < 2 {
			return shape{}
		}
		first, _ := inlined(grown.Args[0]).(*ast.CompositeLit)
		if first == nil || len(first.Elts) == 0 || !isString(p.Info.TypeOf(first.Elts[0])) {
			return shape{}
		}
		s.parts, s.spread = slices.Concat(first.Elts, grown.Args[1:]), grown.Ellipsis.IsValid()
	}
	if s.subject = s.parts[0]; len(s.parts) == 1 {
		return p.copyOf(s.subject) // it only cleans the path
	}
	// In Join(dir, Join(names...)) each of the names has a directory too.
	if list := p.joinedList(s.parts[len(s.parts)-1]); list != nil && !s.spread && !p.FileAt(call.Pos()).HasComment(call.Pos(), call.End()) {
		s.parts, s.spread = append(slices.Clone(s.parts[:len(s.parts)-1]), list), true
	}
	return s
}

// definedJustBefore returns the statement before a call's that declares e, if nothing else uses e
// and it makes no difference that its value is worked out at the call instead. Otherwise it returns nil.
func (p *Planner) definedJustBefore(e ast.Expr, call *ast.CallExpr) *ast.AssignStmt {
	f := p.At(e.Pos())
	def, stmt := f.OnlyDef(e), failure.StatementOf(f, call)
	if def == nil || stmt == nil || len(f.Uses(f.Local(e))) != 1 {
		return nil
	}
	assign, _ := def.Node.(*ast.AssignStmt)
	block := index.Statements(f.Parent(stmt))
	if i := slices.Index(block, stmt); assign == nil || len(assign.Lhs) != 1 || i == 0 || block[i-1] != assign {
		return nil
	}
	if index.Contains(stmt, func(other *ast.CallExpr) bool { return other.End() <= call.Pos() }) {
		return nil
	}
	return assign
}

// joinedList returns the names of Join(names...), if they are a parameter, or nil.
func (p *Planner) joinedList(e ast.Expr) ast.Expr {
	call, _ := ast.Unparen(e).(*ast.CallExpr)
	if call == nil || len(call.Args) != 1 {
		return nil
	}
	switch name, f := p.calleeName(call), p.At(e.Pos()); {
	case name == "path/filepath.FromSlash":
		return p.joinedList(call.Args[0])
	case name != "path/filepath.Join" && name != "path.Join" || !call.Ellipsis.IsValid():
	case f.Local(call.Args[0]) != nil && f.Local(call.Args[0]).Kind() == types.ParamVar:
		return call.Args[0]
	}
	return nil
}

func (p *Planner) classifySupport(call *ast.CallExpr, name string, index int) shape {
	operands := flow.Operands(p.Info, call)
	switch {
	case index != 0 || len(operands) == 0:
		return shape{}
	case name == ".String":
		return shape{kind: pathText, subject: operands[0]}
	case name == "Unconfined", name == "Join" && len(operands) == 1:
		return shape{kind: unconfined, subject: operands[0]}
	case name == "Join":
		return shape{kind: joined, call: call, subject: operands[0], parts: operands, spread: call.Ellipsis.IsValid()}
	case name == ".Nest":
		return shape{kind: confined, subject: operands[0], method: "Join"}
	case name == "Under", strings.HasPrefix(name, ".Confine"):
		return shape{kind: confined}
	}
	results := flow.Callee(p.Info, call).Signature().Results()
	if results.Len() > 0 && (isPath(results.At(0).Type()) || strings.HasPrefix(name, ".Glob")) {
		return shape{kind: confined, subject: operands[0], method: name[1:]}
	}
	return shape{}
}

// withoutText returns the p of p.String(), and any other expression as it is.
func (p *Planner) withoutText(e ast.Expr) ast.Expr {
	if s := p.shapeOf(valueOf(e)); s.kind == pathText {
		return s.subject
	}
	return e
}

// bodyOf returns the function of the package, or the local closure, that a call runs, or nil.
func (p *Planner) bodyOf(call *ast.CallExpr) ast.Node { return p.functionOf(call.Fun) }

// functionOf returns the declaration or the literal that e stands for, or nil.
func (p *Planner) functionOf(e ast.Expr) ast.Node {
	if decl := p.DeclOf(flow.Callee(p.Info, &ast.CallExpr{Fun: e})); decl != nil {
		return decl
	}
	f := p.At(e.Pos())
	if f.Local(e) != nil {
		// A closure that calls itself is declared first, without a value.
		defs := slices.DeleteFunc(slices.Clone(f.Defs(f.Local(e))), func(d *flow.Def) bool {
			spec, ok := d.Node.(*ast.ValueSpec)
			return ok && spec.Values == nil
		})
		if len(defs) != 1 || !defs[0].IsAssignment() || defs[0].Rhs == nil {
			return nil
		}
		e = defs[0].Rhs
	}
	if lit, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		return lit
	}
	return nil
}
