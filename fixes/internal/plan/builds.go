package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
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
	if onPath {
		if j.Method = "Join"; varying < 0 || m.isConfinedParent(s.subject) {
			j.Method, j.Names, j.Rest = "Extend", s.parts[1:], nil
		}
		m.take(valueOf(s.subject))
	}
	for i, name := range j.Names {
		switch cut := m.cutName(name); {
		case j.Method == "Extend" || j.Spread && i == len(j.Names)-1:
		case cut != nil && !m.FileAt(name.Pos()).HasComment(name.Pos(), name.End()):
			m.rewrite(Cut{at(name), cut})
		case m.isNested(name):
			j.Nested = append(j.Nested, name)
			m.take(valueOf(name))
		}
	}
	// A relative one is a key or an import path as well, where the slashes are the point of path.Join.
	j.Slashes = m.calleeName(s.call) == "path.Join" && (m.isJoinedLater(s.call) || m.asksForSlashes(s.call)) && m.spellingMatters(s.call)
	if m.rewrite(j); s.defining != nil {
		m.rewrite(Delete{at[ast.Node](s.defining)})
	}
}

// isJoinedLater reports whether a build has been reached as a name that is joined to a root.
func (p *Planner) isJoinedLater(build ast.Expr) bool {
	return p.backward.nodes[source{value: valueOf(build), role: relative}] != nil
}

// isPlainSpelling reports whether a sum starts with constant text, and has the text that path.Join would give for clean names.
func isPlainSpelling(pieces []Piece) bool {
	text := ""
	for _, piece := range pieces {
		text += cmp.Or(piece.Text, "x")
	}
	return pieces[0].Expr == nil && text == path.Clean(text) && !strings.Contains(text, `\`)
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
			return isCut && isName(cut.N) || slices.ContainsFunc(join.Nested, isName)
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

// OnlyRenames reports whether the arguments of a Join stay just as they are.
func (j Join) OnlyRenames() bool {
	return j.Method == "" && len(j.Root) == 1 && j.Rest == nil && j.Nested == nil && j.Root[0] == j.N.Args[0] && !j.Spread && !j.Slashes
}

// concatenate cuts a sum at its separators.
func (m *migration) concatenate(e ast.Expr, s shape) {
	c := Concat{At: at(e)}
	if c.OnPath = s.subject != nil && m.yields(valueOf(s.subject)); c.OnPath {
		c.Root, c.Suffix = s.pieces[:1], s.pieces[1:]
		if cut := elements(c.Suffix); slices.ContainsFunc(cut[1:], m.varies) {
			c.Suffix, c.Names = cut[0], slices.DeleteFunc(cut[1:], func(name []Piece) bool { return len(name) == 0 })
		}
		m.take(valueOf(s.subject))
	} else {
		l, _ := m.layoutOf(s.pieces)
		if c.Root, c.Names = l.root, l.names; l.glued {
			c.Names, c.KeepText, c.Beside = nil, true, l.beside
		}
	}
	switch {
	case c.Names == nil || c.OnPath || !m.spellingMatters(e):
	case m.isJoinedLater(e) && isPlainSpelling(s.pieces):
		c.Root, c.Slashes = []Piece{{Text: path.Clean(c.Root[0].Text)}}, true
	default:
		c.KeepText = true
		if !m.effects.Pure(e) && (len(c.Names) > 1 || s.subject != nil && !m.effects.Pure(s.subject)) {
			m.refuse("the code looks at how the path is spelled; build it with filepath.Join")
		}
	}
	m.rewrite(c)
}

// spellingMatters reports whether a sum's text can reach anything but a file operation or a message.
func (m *migration) spellingMatters(e ast.Expr) bool {
	return m.spellingMattersFor(valueOf(e), map[*types.Var]bool{})
}

func (m *migration) spellingMattersFor(v value, seen map[*types.Var]bool) bool {
	e := m.Outermost(v.expr)
	place := m.takerOf(v)
	if call, ok := m.Parent(e).(*ast.CallExpr); ok && place == nil {
		name := m.calleeName(call)
		if place = m.parameterFor(call, e); place == nil {
			cleans := derivations[name] == "Dir" || strings.HasSuffix(name, ".Join") || strings.HasSuffix(name, ".Clean") || strings.HasSuffix(name, ".Base")
			return !cleans && !m.isMessage(call) && (m.sinkAt(call) == nil || m.isWalk(call))
		}
	}
	if sum, ok := m.Parent(e).(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return m.spellingMattersFor(valueOf(sum), seen)
	}
	if place == nil || place.Kind() == types.ResultVar || !m.places[place] {
		return true
	}
	if seen[place] {
		return false
	}
	seen[place] = true
	return slices.ContainsFunc(m.Mentions(place), func(id *ast.Ident) bool {
		return !m.isAssigned(m.Named(id)) && m.spellingMattersFor(valueOf(m.Named(id)), seen)
	})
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
