package plan

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// A migration works out the rewrites that give a web the path type.
//
// Each place of the web changes its type, so all that is stored there must
// become a path, and each use that does not take a path gets the text. That
// keeps the code compiling, and behaving as before, whatever else it does.
type migration struct {
	*Planner
	*web
	group  []*attempt
	locals locals

	variants map[ast.Node]*variant
	own      map[*types.Var]*separation
	twins    map[*types.Var]string
	taken    map[value]bool   // the values whose user takes a path
	putUnder map[ast.Expr]int // those whose text is confined instead, with the index of that rewrite
	called   []*variantCall
	existing *catalog.Support
	rewrites []Rewrite
	refusal  string

	rewritten map[token.Pos]bool // where the rewritten nodes start, once that is asked
}

func newMigration(p *Planner, w *web, group []*attempt) *migration {
	return &migration{Planner: p, web: w, group: group, locals: locals{}, twins: map[*types.Var]string{}, taken: map[value]bool{}, putUnder: map[ast.Expr]int{}}
}

func (m *migration) refuse(reason string) { m.refusal = cmp.Or(m.refusal, reason) }

func (m *migration) rewrite(r Rewrite) { m.rewrites = append(m.rewrites, r) }

// decide fills in the rewrites, or says why the web cannot be migrated.
func (m *migration) decide() string {
	for before := -1; before != len(m.places)+len(m.defs) && m.refusal == ""; {
		before = len(m.places) + len(m.defs)
		m.separateVariables()
		m.chooseVariants()
		m.addForcedPlaces()
	}
	if m.refusal != "" {
		return m.refusal
	}
	m.addNeighbours()
	m.declare()
	for _, place := range inOrder(m.retyped()) {
		if m.listIn(place) == nil {
			m.fill(place)
		}
	}
	for _, l := range inOrder(m.lists) {
		m.fillList(l)
	}
	for _, place := range inOrder(m.places) {
		if m.needsTwin(place) {
			m.fillTwin(place)
		}
	}
	for _, call := range inOrder(m.ops) {
		m.operate(call)
	}
	for _, e := range inOrder(m.revisited) {
		if m.revisited[e] {
			m.take(valueOf(e))
		}
	}
	for _, ret := range inOrder(m.fences) {
		m.rewrite(m.fences[ret])
	}
	m.passPaths()
	for _, arg := range inOrder(m.carried) {
		m.callVariant(m.carried[arg])
	}
	m.addChecks()
	m.allowDots()
	m.settleHoists()
	m.removeOldRoots()
	m.removeOldChecks()
	m.giveText()
	for _, field := range inOrder(m.twins) {
		m.shortenReads(field)
	}
	m.addKeys()
	return m.refusal
}

// retyped returns the places whose type changes.
func (m *migration) retyped() map[*types.Var]bool {
	places := map[*types.Var]bool{}
	for place := range m.places {
		if !m.hasPathType(place.Type()) && !m.needsTwin(place) {
			places[place] = true
		}
	}
	return places
}

// hasPathType reports whether t is the type of an earlier fix, or a list of it, and notes which that is.
func (m *migration) hasPathType(t types.Type) bool {
	if list, ok := t.(*types.Slice); ok {
		t = list.Elem()
	} else if results, ok := t.(*types.Tuple); ok && results.Len() > 0 {
		t = results.At(0).Type()
	}
	found := catalog.SupportOf(t)
	if found != nil && m.existing != nil && found.Type != m.existing.Type {
		m.refuse("paths of two copies of the support code meet here")
	}
	m.existing = cmp.Or(m.existing, found)
	return found != nil
}
