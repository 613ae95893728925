// Package fixes rewrites reported calls to use os.Root, to resolve and check
// their path, or to reject an archive entry name.
//
// The findings of one function are rewritten together, so that they share a
// root and their edits cannot collide. Each call takes the first form that
// keeps the promises in docs/fixes.md:
//
//	shared.go      a root opened in the function, where the error handling can be repeated
//	percall.go     a helper that opens the root for one call, in any control flow
//	confine.go     the root handed to a helper of the package, which makes the call
//	closure.go     the same for a local closure
//	resolve.go     a check before the call, or else a wrapper (resolvewrap.go)
//
// The package serves rootfix's own analyzers. Use package analyzer instead.
package fixes

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

var titles = map[rewrite.Strategy]string{
	rewrite.Root:    "Open the root with os.Root",
	rewrite.Resolve: "Resolve symlinks and check the path (can be raced)",
	rewrite.Entry:   "Reject an entry name that is not local",
}

// A planner plans the fixes of one package.
type planner struct {
	*pkgFacts
	opts     rewrite.Options
	outcomes map[*model.Site]rewrite.Outcome
	failures []model.Failure

	delegates map[*model.Site][]*model.Site
	promoted  map[*model.Site]bool // rewritten for a delegating finding, whatever their own rule
}

// Plan returns the outcome for each site whose rule is on, and the
// declarations whose planning failed. Sites must be in source order.
func Plan(pass *analysis.Pass, sites []*model.Site, opts rewrite.Options) (outcomes map[*model.Site]rewrite.Outcome, failures []model.Failure) {
	sites = slices.DeleteFunc(slices.Clone(sites), func(s *model.Site) bool {
		return s.Call == nil || s.Callee == nil && s.Op != nil || len(s.Uses) == 0 || catalog.SupportCall(s.Callee) != "" || slices.ContainsFunc(s.Reaches, func(r model.Reach) bool { return r.AddsNames })
	})
	if len(sites) == 0 {
		return nil, nil
	}
	p := &planner{pkgFacts: newPkgFacts(pass), opts: opts, outcomes: map[*model.Site]rewrite.Outcome{}}
	p.delegates, p.promoted = map[*model.Site][]*model.Site{}, map[*model.Site]bool{}
	// Each draft recovers by itself. This is for what they share.
	defer func(all []*model.Site) {
		if r := recover(); r != nil {
			clear(p.outcomes)
			p.decline(all, "planning it failed")
			outcomes, failures = p.outcomes, []model.Failure{{Decl: all[0].Func.Decl, Reason: model.Describe(r)}}
		}
	}(sites)
	p.findDelegates(sites)
	var functions []*function
	for len(sites) > 0 {
		n := 1
		for n < len(sites) && sites[n].Func == sites[0].Func {
			n++
		}
		if slices.ContainsFunc(sites[:n], p.enabled) {
			p.hasSites[sites[0].Func.Decl] = true
			file, reason := p.editable(sites[0].File)
			if reason == "" && file.isBroken() {
				reason = "the file has syntax errors"
			}
			if reason == "" {
				functions = append(functions, newFunction(p.pkgFacts, file, sites[:n]))
			} else {
				p.decline(sites[:n], reason)
			}
		}
		sites = sites[n:]
	}
	if opts.Host == rewrite.Editor {
		p.planAlternatives(functions)
	} else {
		p.planBatch(functions)
	}
	p.delegate()
	return p.outcomes, p.failures
}

func (p *planner) enabled(site *model.Site) bool {
	return p.opts.Analyzers == nil || p.promoted[site] || slices.Contains(p.opts.Analyzers, site.Rule)
}

func (p *planner) decline(sites []*model.Site, reason string) {
	for _, site := range sites {
		if len(p.outcomes[site].Fixes) == 0 {
			p.outcomes[site] = rewrite.Outcome{NoFix: reason}
		}
	}
}

// split separates the sites that are always rewritten together from those of
// opt-in rules that the host may never report.
func (p *planner) split(sites []*model.Site) (main, optional []*model.Site) {
	mainCalls := map[*ast.CallExpr]bool{}
	for _, site := range sites {
		mainCalls[site.Call] = mainCalls[site.Call] || rule.IsDefault(site.Rule) || p.promoted[site]
	}
	for _, site := range sites {
		switch {
		case rule.IsDefault(site.Rule), p.promoted[site], p.opts.Analyzers != nil && p.enabled(site):
			main = append(main, site)
		case p.opts.Analyzers != nil:
		case mainCalls[site.Call] && p.opts.Host != rewrite.Editor:
			p.decline([]*model.Site{site}, "another finding on this call must be fixed first")
		default:
			optional = append(optional, site)
		}
	}
	return main, optional
}

// planBatch gives each site one fix, such that any subset of them compiles.
func (p *planner) planBatch(functions []*function) {
	// A helper lives with its first user, so files that every build includes go first.
	slices.SortStableFunc(functions, func(a, b *function) int { return compareBool(a.file.constrained, b.file.constrained) })
	var first, later []*draft
	for _, fn := range functions {
		main, optional := p.split(fn.sites)
		d := newDraft(fn, main, p.opts.Strategy)
		d.foreign = optional
		first = append(first, d)
		d = newDraft(fn, optional, p.opts.Strategy)
		d.optional, d.inPlaceOnly = true, len(main) > 0
		later = append(later, d)
	}
	l := newLinker(p.pkgFacts, p.opts, first...)
	for _, d := range append(first, later...) {
		p.draft(l, d)
	}
	l.finish()
}

// maxEditorSites bounds one quick-fix, since each of its findings carries all the edits.
const maxEditorSites = 64

// planAlternatives gives each site every fix, each complete by itself.
func (p *planner) planAlternatives(functions []*function) {
	strategies := []rewrite.Strategy{rewrite.Root, rewrite.Resolve}
	if p.opts.Strategy != rewrite.Auto && p.opts.Strategy != "" {
		strategies = []rewrite.Strategy{p.opts.Strategy}
	}
	offer := func(fn *function, sites, beneficiaries []*model.Site) {
		for _, strategy := range strategies {
			d := newDraft(fn, sites, strategy)
			l := newLinker(p.pkgFacts, p.opts, d)
			d.beneficiaries = beneficiaries
			p.draft(l, d)
			l.finish()
		}
	}
	for _, fn := range functions {
		for sites := range slices.Chunk(fn.sites, maxEditorSites) {
			main, optional := p.split(sites)
			offer(fn, main, main)
			for _, name := range rule.Names() {
				others := func(s *model.Site) bool { return s.Rule != name }
				if own := slices.DeleteFunc(slices.Clone(optional), others); len(own) > 0 {
					offer(fn, slices.DeleteFunc(slices.Clone(sites), func(s *model.Site) bool { return others(s) && !slices.Contains(main, s) }), own)
				}
			}
		}
	}
}

// draft writes one function's edits and records them as its sites' outcomes.
func (p *planner) draft(l *linker, d *draft) {
	if len(d.sites) == 0 {
		return
	}
	defer func() {
		if r := recover(); r != nil {
			p.failures = append(p.failures, model.Failure{Decl: d.Decl, Reason: model.Describe(r)})
			p.decline(d.beneficiaries, "planning it failed")
		}
	}()
	d.linker = l
	d.write()
	l.add(d)
	for _, site := range d.beneficiaries {
		strategy, fixed := d.fixed[site]
		have := p.outcomes[site].Fixes
		switch {
		case !fixed:
			p.decline([]*model.Site{site}, d.declined[site])
		case !slices.ContainsFunc(have, func(f rewrite.Fix) bool { return f.Strategy == strategy }):
			p.outcomes[site] = rewrite.Outcome{Fixes: append(have, rewrite.Fix{Strategy: strategy, Title: titles[strategy], Change: d.change})}
		}
	}
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
