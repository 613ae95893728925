package plan

import (
	"cmp"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// The planner follows a path by its syntax, and the model by its values, which reach further. Where the model
// knows of a name that no rewrite touches, a fix would confine only what is added afterwards.

const nameOutOfReach = "the name is joined earlier, where the fix cannot follow the path"

// missedNames counts the names that escape at an attempt's site, and those among them that the migration leaves as they are.
func (m *migration) missedNames(a *attempt) (missed, all int) {
	if a.starts == nil || a.oldRoot != nil || len(m.under)+len(m.fences) > 0 || a.hasStep(entersFS) || m.readsFileSystem(a.site) { // those confine a finished path
		return 0, 0
	}
	if m.rewritten == nil {
		m.rewritten = map[token.Pos]bool{}
		for v := range m.taken {
			m.rewritten[v.expr.Pos()] = true
		}
		for _, r := range m.rewrites {
			if _, isText := r.(AsText); !isText {
				m.rewritten[r.Node().Pos()] = true
			}
		}
	}
	for _, h := range a.site.Hazards {
		for _, s := range h.Path.Steps {
			if !h.Kind.IsEscape() || !s.Taint.Varies() || s.Confined {
				continue
			}
			if all++; !m.rewritten[s.Inner.Pos] && !m.rewritten[s.At.Pos] && m.isBuildAt(cmp.Or(s.Inner, s.At)) {
				missed++
			}
		}
	}
	return missed, all
}

// isBuildAt reports whether a span is a Join or a sum. A walk or a file system adds names too, and is confined as a whole.
func (p *Planner) isBuildAt(span symbolic.Span) bool {
	file := p.FileAt(span.Pos)
	if file == nil {
		return false
	}
	nodes, _ := astutil.PathEnclosingInterval(file.Syntax, span.Pos, span.End)
	e, ok := nodes[0].(ast.Expr)
	return ok && (p.shapeOf(valueOf(e)).kind == joined || p.shapeOf(valueOf(e)).kind == concatenated)
}

// whyItStays says why a finding is still there after a migration, or returns "".
func (m *migration) whyItStays(a *attempt) string {
	if missed, _ := m.missedNames(a); missed > 0 {
		return cmp.Or(a.remains, m.uncutName(a), nameOutOfReach)
	}
	return cmp.Or(a.remains, m.uncutName(a))
}

func entersFS(s symbolic.Step) bool { return s.Op == symbolic.Enter }
