// Package fixes rewrites reported calls so that their paths stay inside their directories.
//
// Deciding and writing are separate steps. Package plan chooses a form for
// each finding, and package emit writes it. This package asks for the plans
// that a host can apply. docs/design.md follows one example through.
//
// The package serves rootfix's own analyzers. Use package analyzer instead.
package fixes

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/fixes/internal/emit"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/fixes/internal/plan"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Plan returns the outcome for each site whose rule is on, and the
// declarations whose planning failed. Sites must be in source order.
func Plan(pass *analysis.Pass, sites []*model.Site, opts rewrite.Options) (outcomes map[*model.Site]rewrite.Outcome, failures []model.Failure) {
	if len(sites)+len(opts.Carrying.Asked) == 0 {
		return nil, nil
	}
	r := &run{pkg: index.New(pass), opts: opts, sites: sites, outcomes: map[*model.Site]rewrite.Outcome{}}
	for _, site := range sites {
		r.pkg.Adopt(site.Func)
	}
	wanted := r.wanted()
	slices.SortStableFunc(wanted, func(a, b *model.Site) int { return int(a.Arg.Pos() - b.Arg.Pos()) })
	if r.try(wanted) == nil {
		return r.outcomes, nil
	}
	// A panic costs only the functions that cause it by themselves, unless the rest fails too.
	if r.opts.Carrying.Asked = nil; len(wanted) == 0 {
		return nil, nil
	}
	var rest []*model.Site
	for _, own := range byFunction(wanted) {
		if cause := r.try(own); cause != nil {
			failures = append(failures, model.Failure{Decl: own[0].Func.Decl, Reason: model.Describe(cause)})
		} else {
			rest = append(rest, own...)
		}
	}
	if cause := r.try(rest); cause != nil {
		failures = append(failures, model.Failure{Decl: rest[0].Func.Decl, Reason: model.Describe(cause)})
	}
	for _, site := range wanted {
		r.decline(site, "planning it failed")
	}
	return r.outcomes, failures
}

// A run is the planning of one package for one host.
type run struct {
	pkg      *index.Package
	opts     rewrite.Options
	sites    []*model.Site
	outcomes map[*model.Site]rewrite.Outcome
	units    int
}

// wanted returns the sites whose rule is on. A function's reads and writes
// are fixed together, so one default analyzer brings the others' sites along.
func (r *run) wanted() (wanted []*model.Site) {
	enabled := func(site *model.Site) bool {
		return r.opts.Analyzers == nil || slices.Contains(r.opts.Analyzers, site.Rule)
	}
	for _, own := range byFunction(r.sites) {
		for _, site := range own {
			if enabled(site) || rule.IsDefault(site.Rule) && slices.ContainsFunc(own, enabled) {
				wanted = append(wanted, site)
			}
		}
	}
	return wanted
}

func byFunction(sites []*model.Site) (groups [][]*model.Site) {
	for i, site := range sites {
		if i == 0 || sites[i-1].Func != site.Func {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], site)
	}
	return groups
}

// try plans some sites afresh, and returns the value of a panic.
func (r *run) try(sites []*model.Site) (cause any) {
	clear(r.outcomes)
	defer func() {
		if cause = recover(); cause != nil {
			clear(r.outcomes)
		}
	}()
	switch can := r.opts.Host.Can(); {
	case can.Alternatives:
		r.planAlternatives(sites)
	case can.OtherFiles:
		r.planBatch(plan.New(r.pkg, r.sites, r.opts, nil), sites, nil)
	default:
		r.planEachFile(sites)
	}
	return nil
}

// planEachFile serves a host that edits only a finding's own file. Each file gets its own support code.
func (r *run) planEachFile(sites []*model.Site) {
	byFile := map[*ast.File][]*model.Site{}
	for _, site := range sites {
		byFile[site.File] = append(byFile[site.File], site)
	}
	var homes []*plan.Home
	for _, file := range r.pkg.Files {
		if own := byFile[file.Syntax]; own != nil {
			homes = append(homes, r.planBatch(plan.New(r.pkg, own, r.opts, file), own, homes)...)
		}
	}
}

// split sets apart the sites of opt-in rules, if the host has not said whether it runs those.
func (r *run) split(sites []*model.Site) (main, optional []*model.Site) {
	for _, site := range sites {
		if r.opts.Analyzers == nil && !rule.IsDefault(site.Rule) {
			optional = append(optional, site)
		} else {
			main = append(main, site)
		}
	}
	return main, optional
}

// planBatch gives each site one fix, such that any choice of them compiles. It returns the homes that they use.
func (r *run) planBatch(p *plan.Planner, sites []*model.Site, reserved []*plan.Home) []*plan.Home {
	main, optional := r.split(sites)
	request := plan.Request{Strategy: r.opts.Strategy, Reserved: reserved, Asked: r.opts.Carrying.Asked}
	first := p.Plan(main, request)
	batch := emit.Write(r.pkg, first.Units, nil)
	r.record(first, batch.Changes)
	if request.Shared, request.Asked = first.Homes(), nil; optional == nil {
		return request.Shared
	}

	// The host may apply the default fixes without these, so these only add to them.
	const blocked = "the fixes of the default analyzers must be applied first"
	changed := map[ast.Decl]bool{}
	for _, u := range first.Units {
		for _, decl := range u.Decls(r.pkg) {
			changed[decl] = true
		}
	}
	second := p.Plan(optional, request)
	second.Decline(blocked, func(u *plan.Unit) bool {
		return slices.ContainsFunc(u.Decls(r.pkg), func(decl ast.Decl) bool { return changed[decl] })
	})
	more := emit.Write(r.pkg, second.Units, batch)
	second.Decline(blocked, func(*plan.Unit) bool { return more.Collides() })
	r.record(second, more.Changes)
	return append(request.Shared, second.Homes()...)
}

// maxEditorSites bounds one quick-fix, since each of its findings carries all the edits.
const maxEditorSites = 256

// planAlternatives gives each site every fix, each complete by itself.
func (r *run) planAlternatives(sites []*model.Site) {
	p := plan.New(r.pkg, r.sites, r.opts, nil)
	strategies := []rewrite.Strategy{r.opts.Strategy}
	if r.opts.Strategy == rewrite.Auto || r.opts.Strategy == "" {
		strategies = append(strategies, rewrite.Resolve)
	}
	offer := func(sites []*model.Site, regardless bool) {
		for _, strategy := range strategies {
			planned := p.Plan(sites, plan.Request{Strategy: strategy, Regardless: regardless, Apart: true})
			changes := map[*plan.Unit]*rewrite.Change{}
			for _, u := range planned.Units {
				if slices.ContainsFunc(u.Outcomes, r.lacks) {
					changes[u] = emit.Write(r.pkg, []*plan.Unit{u}, nil).Changes[u]
				}
			}
			r.record(planned, changes)
		}
	}
	main, optional := r.split(sites)
	for some := range slices.Chunk(main, maxEditorSites) {
		offer(some, false)
	}
	for _, name := range rule.Names() {
		own := slices.DeleteFunc(slices.Clone(optional), func(site *model.Site) bool { return site.Rule != name })
		offer(own, false)
	}
	// A batch leaves alone the links that seem meant. Here the user can know better.
	for _, own := range byFunction(slices.DeleteFunc(slices.Clone(sites), func(site *model.Site) bool { return !p.MayBeMeant(site) })) {
		offer(own, true)
	}
}

// lacks reports whether an outcome's site has no fix of that kind yet.
func (r *run) lacks(o plan.Outcome) bool {
	return !slices.ContainsFunc(r.outcomes[o.Site].Fixes, func(f rewrite.Fix) bool { return f.Strategy == o.Strategy })
}

// record adds a plan's fixes to the outcomes.
func (r *run) record(planned *plan.Plan, changes map[*plan.Unit]*rewrite.Change) {
	for _, u := range planned.Units {
		r.units++
		r.offer(u.Offers, changes[u], u.Carried)
		scope := scopeOf(r.pkg, u)
		for _, o := range u.Outcomes {
			if r.lacks(o) {
				fix := rewrite.Fix{
					Strategy: o.Strategy, Title: titleOf(o, scope), Change: changes[u], Unit: r.units,
					Remains: o.Remains, Caution: o.Caution, NotRoot: o.NotRoot, NeedsGo: o.NeedsGo, NotOpened: u.NotOpened, Carried: u.Carried,
				}
				r.outcomes[o.Site] = rewrite.Outcome{Fixes: append(r.outcomes[o.Site].Fixes, fix)}
			}
		}
	}
	for site, reason := range planned.Declined {
		r.decline(site, reason)
	}
	r.offer(planned.Earlier, nil, nil)
	own := r.outcomes[nil]
	own.Asks = planned.Asks
	r.outcomes[nil] = own
}

func (r *run) offer(offers []plan.Offer, change *rewrite.Change, calls []rewrite.Parameter) {
	own := r.outcomes[nil]
	for _, o := range offers {
		own.Offers = append(own.Offers, rewrite.Offer{For: o.For, Variant: o.Variant, Change: change, Calls: calls})
	}
	r.outcomes[nil] = own
}

func (r *run) decline(site *model.Site, reason string) {
	if _, ok := r.outcomes[site]; !ok {
		r.outcomes[site] = rewrite.Outcome{NoFix: reason}
	}
}
