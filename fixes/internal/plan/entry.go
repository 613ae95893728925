package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

func (p *Planner) addsEntry(site *model.Site) bool {
	return site.Op != nil && site.Op.IsArchive() || len(site.Reaches) > 0 && catalog.Lookup(site.Reaches[0].Op) != nil && catalog.Lookup(site.Reaches[0].Op).IsArchive()
}

// planEntry refuses the name of an archive entry that is not local.
func (p *Planner) planEntry(a *attempt) string {
	site, f := a.site, a.site.Func
	format := "archive/zip"
	if site.Op != nil && strings.HasPrefix(site.Op.Name, "archive/tar") || site.Op == nil && strings.HasPrefix(site.Reaches[0].Op, "archive/tar") {
		format = "archive/tar"
	}
	entry := Entry{Name: site.Arg, Fields: site.Fields, Format: format, OldGo: p.lacksIsLocal(site)}
	if name := p.nameInLiteral(site); name != nil {
		entry.Name, entry.Fields = name, ""
	} else if address, ok := ast.Unparen(site.Arg).(*ast.UnaryExpr); ok && address.Op == token.AND {
		entry.Name = address.X
	}
	stmt := failure.StatementOf(f, site.Call)
	handler, ok := p.refusalAt(site, stmt)
	switch {
	case site.Op == nil && slices.ContainsFunc(site.Reaches, func(r model.Reach) bool { return r.AddsNames || strings.Trim(r.Suffix, "/") != "" }),
		entry.Fields == "" && !isString(p.Info.TypeOf(entry.Name)), entry.Fields != "" && (!effects.Simple(entry.Name) || !p.reachesText(site)):
		return "the helper builds the name itself"
	case stmt == nil || !ok || !p.canPrecede(stmt, entry.Name):
		return "the function has no way to report a refusal just before this call"
	}
	if entry.At, entry.Handler = at(stmt), handler; !effects.Simple(entry.Name) {
		entry.Hoist = "name" // the unit finds a free one
	}
	a.tests, a.strategy = []Rewrite{entry}, rewrite.Entry
	return ""
}

// nameInLiteral returns the expression that gives the name, if the call spells out a header.
func (p *Planner) nameInLiteral(site *model.Site) ast.Expr {
	e := ast.Unparen(site.Arg)
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	if lit, ok := e.(*ast.CompositeLit); ok {
		for _, element := range lit.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && "."+types.ExprString(pair.Key) == site.Fields {
				return pair.Value
			}
		}
	}
	return nil
}
