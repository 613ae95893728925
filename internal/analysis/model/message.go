package model

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

func (ev *evaluator) verdict(site *Site, u use, c charge, p Path, check *ast.CallExpr) Verdict {
	if c.rule == "" {
		return Verdict{}
	}
	callee := path.Base(u.Op)
	if site.Call == nil {
		callee = "the root stored here"
	} else if u.Op == "" {
		callee = spell(&flow.Value{Expr: site.Call.Fun})
	} else if site.Op == nil {
		callee = fmt.Sprintf("%s (which calls %s)", spell(&flow.Value{Expr: site.Call.Fun}), callee)
	}
	root := p.Root()
	if u.op().IsArchive() {
		root = p.entryName()
	}
	v := Verdict{Rule: c.rule, Category: c.category, Level: rule.Medium}
	if p.taint().has(climbs) {
		v.Level = rule.High
	} else if !p.tail().has(variable) {
		v.Level = rule.Low
	}
	if strings.Contains(c.format, "%[") {
		v.Problem = fmt.Sprintf(c.format, callee, root)
	} else {
		v.Problem = fmt.Sprintf(c.format, callee, root, p.Name())
	}
	v.Related = ev.whereBuilt(p, site.Arg)
	if check != nil && c.rule == rule.Guard {
		v.Related = append(v.Related, Related{check.Pos(), check.End(), "the path is checked here"})
	}
	return v
}

// entryName spells the first part of an entry name that can climb.
func (p Path) entryName() string {
	for _, climbing := range []func(Taint) bool{func(t Taint) bool { return t.has(fromCaller) }, func(t Taint) bool { return t.Raw != 0 }} {
		if climbing(p.Head.Taint) {
			return p.Head.Text
		}
		if i := slices.IndexFunc(p.Steps, func(s Step) bool { return climbing(s.Taint) }); i >= 0 {
			return p.Steps[i].Text
		}
	}
	return p.Head.Text
}

func (ev *evaluator) whereBuilt(p Path, arg ast.Expr) []Related {
	i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Taint.varies() })
	if i < 0 {
		i = slices.IndexFunc(p.Steps, Step.adds)
	}
	if i < 0 || p.Steps[i].at == nil && !p.Steps[i].from.IsValid() {
		return []Related{{arg.Pos(), arg.End(), "the path is given here"}}
	}
	var related []Related
	s := p.Steps[i]
	if s.from.IsValid() {
		related = append(related, Related{s.from, s.from + token.Pos(1), "the path is built here"})
	}
	if s.at != nil && related != nil {
		related = append(related, Related{s.at.Pos(), s.at.End(), "the path comes from this call"})
	} else if s.at != nil {
		related = append(related, Related{s.at.Pos(), s.at.End(), "the path is built here"})
	}
	return related
}
