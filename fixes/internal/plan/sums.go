package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// concatenate cuts a sum at its separators.
func (m *migration) concatenate(e ast.Expr, s shape) {
	var c Concat
	if s.subject != nil && m.yields(valueOf(s.subject)) {
		c = m.addedToPath(s.pieces)
		m.take(valueOf(s.subject))
	} else if l, _ := m.layoutOf(s.pieces); l.glued && slices.ContainsFunc(l.names, m.varies) {
		c = Concat{Root: l.root, Suffix: l.first, Names: l.names, Beside: l.beside}
	} else if l.glued {
		c = Concat{Root: l.root, KeepText: true, Beside: l.beside}
	} else {
		c = Concat{Root: l.root, Names: l.names}
	}
	if c.At = at(e); c.Names == nil {
		m.rewrite(c)
		return
	}
	switch relies, ending := m.relianceOn(e), endingOf(s.pieces); {
	case relies == onNothing:
	case c.OnPath || relies == onLastSeparator || relies == onLastName && ending != nil:
		c.Ending = ending
	case relies == onSpelling && m.isJoinedLater(e) && isPlainSpelling(s.pieces):
		c.Root, c.Slashes = []Piece{{Text: path.Clean(c.Root[0].Text)}}, true
	default:
		c.KeepText = true
		if !m.effects.Pure(e) && (len(c.Names) > 1 || s.subject != nil && !m.effects.Pure(s.subject)) {
			m.refuse("the code looks at how the path is spelled; build it with filepath.Join")
		}
	}
	m.rewrite(c)
}

// growthOf returns the statement "use += text", or nil.
func (p *Planner) growthOf(use ast.Expr) *ast.AssignStmt {
	if stmt, ok := p.Parent(use).(*ast.AssignStmt); ok && stmt.Tok == token.ADD_ASSIGN && stmt.Lhs[0] == use {
		return stmt
	}
	return nil
}

// grow is concatenate for "p += text".
func (m *migration) grow(stmt *ast.AssignStmt) {
	pieces := m.sumPieces([]Piece{{Expr: stmt.Lhs[0]}}, stmt.Rhs[0])
	by := m.addedToPath(pieces)
	if by.At = at(stmt.Rhs[0]); by.Names != nil {
		by.Ending = endingOf(pieces)
	}
	m.rewrite(Grow{at(stmt), by})
}

// addedToPath cuts a sum whose first piece is a path.
func (p *Planner) addedToPath(pieces []Piece) Concat {
	c := Concat{OnPath: true, Root: pieces[:1], Suffix: pieces[1:]}
	if cut := elements(c.Suffix); slices.ContainsFunc(cut[1:], p.varies) {
		c.Suffix, c.Names = cut[0], slices.DeleteFunc(cut[1:], func(name []Piece) bool { return len(name) == 0 })
	}
	c.Open = slices.ContainsFunc(c.Suffix, func(piece Piece) bool {
		return p.isVariable(piece) && !isNumber(p.Info.TypeOf(piece.Expr))
	})
	return c
}

func isNumber(t types.Type) bool {
	basic, ok := t.(*types.Basic)
	return ok && basic.Info()&types.IsNumeric != 0
}

// endingOf returns the separator that a sum ends in, which Join would drop, or nil.
func endingOf(pieces []Piece) []Piece {
	last := pieces[len(pieces)-1]
	if !symbolic.EndsInSeparator(last.Text) {
		return nil
	} else if len(last.Text) > 1 {
		last = Piece{Text: last.Text[len(last.Text)-1:]}
	}
	return []Piece{last}
}

// isPlainSpelling reports whether a sum starts with constant text, and has the text that path.Join would give for clean names.
func isPlainSpelling(pieces []Piece) bool {
	text := ""
	for _, piece := range pieces {
		text += cmp.Or(piece.Text, "x")
	}
	return pieces[0].Expr == nil && text == path.Clean(text) && !strings.Contains(text, `\`)
}

// A reliance says how much of a path's text its uses depend on, beyond the file that it names.
type reliance int

const (
	onNothing       reliance = iota
	onLastSeparator          // fixed text is added straight after it, or its Dir is taken
	onLastName               // variable text is, so it matters too whether its last name was "" or "sub/"
	onSpelling               // it reaches something other than a file operation or a message
)

func (m *migration) relianceOn(e ast.Expr) reliance {
	return m.relianceOnValue(valueOf(e), map[*types.Var]bool{})
}

func (m *migration) relianceOnValue(v value, seen map[*types.Var]bool) reliance {
	e := m.Outermost(v.expr)
	place := m.takerOf(v)
	if call, ok := m.Parent(e).(*ast.CallExpr); ok && place == nil {
		name := m.calleeName(call)
		if place = m.parameterFor(call, e); place == nil {
			if derivations[name] == "Dir" {
				return onLastSeparator
			}
			cleans := strings.HasSuffix(name, ".Join") || strings.HasSuffix(name, ".Clean") || strings.HasSuffix(name, ".Base")
			if cleans || m.isMessage(call) || m.sinkAt(call) != nil && !m.isWalk(call) {
				return onNothing
			}
			return onSpelling
		}
	}
	if sum, ok := m.Parent(e).(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		relies := m.relianceOnValue(valueOf(sum), seen)
		if sum.X == e {
			relies = max(relies, m.relianceOfAdding(sum.Y))
		}
		return relies
	}
	if place == nil || place.Kind() == types.ResultVar || !m.places[place] {
		return onSpelling
	}
	if seen[place] {
		return onNothing
	}
	seen[place] = true
	relies := onNothing
	for _, id := range m.Mentions(place) {
		use := m.Named(id)
		if grow := m.growthOf(use); grow != nil {
			relies = max(relies, m.relianceOfAdding(grow.Rhs[0]))
		} else if !m.isAssigned(use) {
			relies = max(relies, m.relianceOnValue(valueOf(use), seen))
		}
		if relies == onSpelling {
			break
		}
	}
	return relies
}

// relianceOfAdding says what it takes of a path for text to be added to it.
func (p *Planner) relianceOfAdding(text ast.Expr) reliance {
	switch first := p.sumPieces([]Piece{{}}, ast.Unparen(text))[1]; {
	case symbolic.StartsWithSeparator(first.Text):
		return onNothing
	case p.isVariable(first):
		return onLastName
	}
	return onLastSeparator
}
