package plan

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// join decides which parts of a Join get a boundary of their own.
func (m *migration) join(s shape) {
	onPath := m.yields(valueOf(s.subject))
	if dir := m.rebased[s.call]; dir != nil && !onPath {
		if text, _ := m.constant(s.subject); text == "." {
			s.parts = s.parts[1:]
		}
		s.subject, s.parts = dir, slices.Concat([]ast.Expr{dir}, s.parts)
		if m.yields(valueOf(dir)) {
			m.refuse(tooWide + ", and that is itself a path of the fix")
		}
	}
	j := Join{At: at(s.call), Root: s.parts[:1], Names: s.parts[1:], Spread: s.spread}
	if isPath(m.Info.TypeOf(s.call)) && !onPath {
		return // as an earlier fix wrote it
	}
	varying := slices.IndexFunc(j.Names, func(name ast.Expr) bool { return !m.isConstant(name) })
	// Constants up to a ".." only spell the root. So do those of a system path, such as Join("/var", "run").
	top, _ := m.constant(s.subject)
	for i, name := range s.parts[1 : 1+max(varying, 0)] {
		if !onPath && (strings.HasPrefix(top, "/") || m.isClimbing(name)) {
			j.Root, j.Names = s.parts[:i+2], s.parts[i+2:]
		}
	}
	// A name beside a file, as in Join(root, Dir(file), link), may climb as far as the file could.
	if i := slices.IndexFunc(j.Names[:len(j.Names)-1], m.isParent); i >= 0 && !j.Spread {
		j.Names, j.Rest = j.Names[:i], j.Names[i:]
	} else if i := slices.IndexFunc(j.Names, m.isClimbing); i > 0 && !j.Spread {
		j.Names, j.Rest = j.Names[:i-1], j.Names[i-1:]
	}
	if last := len(j.Names) - 1; j.Spread && m.isSplitName(j.Names[last]) {
		j.Names, j.Rest = j.Names[:last], j.Names[last:]
	}
	if onPath {
		if j.Method = "Join"; varying < 0 || m.isConfinedParent(s.subject) && (len(j.Names) != 1 || !m.isSiblingName(j.Names[0])) {
			j.Method, j.Names, j.Rest = "Extend", s.parts[1:], nil
		}
		m.take(valueOf(s.subject))
	}
	for i, name := range j.Names {
		switch cut := m.cutName(name); {
		case j.Method == "Extend" || j.IsList(i):
		case cut != nil && !m.FileAt(name.Pos()).HasComment(name.Pos(), name.End()):
			m.rewrite(Cut{at(name), cut})
		case m.isNested(name):
			j.Nested = append(j.Nested, name)
			m.take(valueOf(name))
		}
	}
	// A relative one is a key or an import path as well, where the slashes are the point of path.Join.
	j.Slashes = m.calleeName(s.call) == "path.Join" && (m.isJoinedLater(s.call) || m.asksForSlashes(s.call)) && m.relianceOn(s.call) == onSpelling
	if m.rewrite(j); s.defining != nil {
		m.rewrite(Delete{at[ast.Node](s.defining)})
	}
}

// isSplitName reports whether a list is one name that is only cut at its slashes. Its elements are then no boundaries to each other.
func (p *Planner) isSplitName(list ast.Expr) bool {
	v := p.At(list.Pos()).Value(list).Plain()
	if catalog.Name(v.Func) != "strings.Split" || len(v.Call.Args) != 2 {
		return false
	}
	separator, _ := p.constant(v.Call.Args[1])
	return separator == "/" && !p.originOf(v.Call.Args[0]).hasNames()
}

// isJoinedLater reports whether a build has been reached as a name that is joined to a root.
func (p *Planner) isJoinedLater(build ast.Expr) bool {
	return p.backward.nodes[source{value: valueOf(build), role: relative}] != nil
}

// asksForSlashes reports whether the code has converted a part of a path with ToSlash.
func (p *Planner) asksForSlashes(join *ast.CallExpr) bool {
	return p.isMadeWith(join, func(fn *types.Func) bool { return catalog.Name(fn) == "path/filepath.ToSlash" })
}

// isMadeWith reports whether a call of such a function has a part in e's value. The test gets nil for what is no call.
func (p *Planner) isMadeWith(e ast.Expr, test func(*types.Func) bool) (found bool) {
	flow.Walk(p.At(e.Pos()).Value(e), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		found = found || test(v.Func)
		return !found
	})
	return found
}

// isNested reports whether a name is a relative path with boundaries of its own.
func (m *migration) isNested(name ast.Expr) bool {
	built := m.backward.nodes[source{value: valueOf(name), role: relative}]
	return (built != nil && built.reaches || m.nested[m.placeOf(name)]) && m.yields(valueOf(name))
}

// uncutName says why a finding stays, if one of its names holds a boundary and is confined only as a whole.
func (m *migration) uncutName(a *attempt) string {
	for _, name := range a.site.Bounded {
		isName := func(e ast.Expr) bool { return ast.Unparen(e).Pos() == name.Pos && ast.Unparen(e).End() == name.End }
		if a.tests == nil && !a.nests && !slices.ContainsFunc(m.rewrites, func(r Rewrite) bool {
			cut, isCut := r.(Cut)
			join, _ := r.(Join)
			grow, _ := r.(Grow)
			return isCut && isName(cut.N) || grow.By.Names != nil && isName(grow.By.N) || slices.ContainsFunc(join.Nested, isName)
		}) {
			return "a name holds a directory of its own, and can leave that; test its last part with filepath.IsLocal before it is joined"
		}
	}
	return ""
}

// cutName returns the elements of a name such as "logs/" + id, if a variable one follows another.
func (p *Planner) cutName(name ast.Expr) (cut [][]Piece) {
	switch s := p.shapeOf(valueOf(name)); {
	case s.kind == concatenated:
		cut = slices.DeleteFunc(elements(s.pieces), func(element []Piece) bool { return len(element) == 0 })
	case s.kind == joined && !s.spread && s.defining == nil && p.isBoundary(s.subject):
		for _, part := range s.parts {
			cut = append(cut, []Piece{{Expr: part}})
		}
	}
	mayClimb := func(element []Piece) bool {
		return element[0].Text == ".." || element[0].Expr != nil && (p.isParent(element[0].Expr) || p.isClimbing(element[0].Expr))
	}
	if len(cut) < 2 || !slices.ContainsFunc(cut[1:], p.varies) || slices.ContainsFunc(cut, mayClimb) {
		return nil
	}
	return cut
}

// IsList reports whether name i of a Join is the list that it spreads.
func (j Join) IsList(i int) bool { return j.Spread && j.Rest == nil && i == len(j.Names)-1 }

// OnlyRenames reports whether the arguments of a Join stay just as they are.
func (j Join) OnlyRenames() bool {
	return j.Method == "" && len(j.Root) == 1 && j.Rest == nil && j.Nested == nil && j.Root[0] == j.N.Args[0] && !j.Spread && !j.Slashes
}

func (p *Planner) isMessage(call *ast.CallExpr) bool {
	callee := flow.Callee(p.Info, call)
	return callee != nil && callee.Pkg() != nil && (callee.Pkg().Path() == "log" || callee.Pkg().Path() == "log/slog" || callee.FullName() == "fmt.Errorf")
}

// printsStringer reports whether e is an operand of a call that prints a path just as its text: a standard
// Println, or a function like Printf whose constant format has %s, %v or %q for it. Sprintf may build a path, so it gets the text.
func (p *Planner) printsStringer(e ast.Expr) bool {
	call, ok := p.Parent(e).(*ast.CallExpr)
	if !ok || isString(p.Info.TypeOf(call)) || p.Info.Types[call.Fun].IsType() || p.Info.TypeOf(call.Fun) == nil {
		return false
	}
	if slices.Contains([]string{"fmt.Println", "log.Println", "log.Logger.Println"}, p.calleeName(call)) {
		return true
	}
	sig, _ := p.Info.TypeOf(call.Fun).Underlying().(*types.Signature)
	if sig == nil || !sig.Variadic() || sig.Params().Len() < 2 || len(call.Args) < sig.Params().Len() {
		return false
	}
	format := sig.Params().Len() - 2
	operands, _ := sig.Params().At(format + 1).Type().(*types.Slice)
	if operands == nil || !types.Identical(operands.Elem(), types.Universe.Lookup("any").Type()) || slices.Index(call.Args, e) <= format {
		return false
	}
	return slices.ContainsFunc(p.formatPieces(call, format), func(piece Piece) bool {
		return piece.Expr == e && (piece.Verb == "" || piece.Verb == "%q" || piece.Verb == "%#q")
	})
}
