package fixes

import (
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// findDelegates pairs each finding that hands only a name to a helper with the
// calls in that helper which use it. Those are where the fix goes:
//
//	save(r.FormValue("name"))                          // reported
//	func save(name string) { os.Remove("/srv/" + name) } // rewritten
func (p *planner) findDelegates(sites []*model.Site) {
	known := map[*model.Site]bool{}
	for _, site := range sites {
		known[site] = true
	}
	for _, site := range sites {
		if !p.enabled(site) || !rule.IsDefault(site.Rule) {
			continue
		}
		inner := builders(site, map[*model.Site]bool{})
		elsewhere := func(s *model.Site) bool {
			return !known[s] || s.Func != inner[0].Func || p.opts.Host == rewrite.SingleFile && s.File != site.File
		}
		if len(inner) > 0 && !slices.ContainsFunc(inner, elsewhere) {
			p.delegates[site] = inner
			for _, s := range inner {
				p.promoted[s] = true
			}
		}
	}
}

// builders returns the calls below a site that put its name under a root, or nil if some are out of sight.
func builders(site *model.Site, seen map[*model.Site]bool) (found []*model.Site) {
	for _, use := range site.Uses {
		if !use.Opaque || len(use.Inner) == 0 {
			return nil
		}
		for _, inner := range use.Inner {
			if seen[inner] {
				continue
			}
			seen[inner] = true
			below := []*model.Site{inner}
			if inner.Rule == "" {
				below = builders(inner, seen)
			}
			if len(below) == 0 {
				return nil
			}
			found = append(found, below...)
		}
	}
	return found
}

// delegate gives each such finding the fixes that rewrite all of its calls.
func (p *planner) delegate() {
	for site, inner := range p.delegates {
		var fixes []rewrite.Fix
		for _, fix := range p.outcomes[inner[0]].Fixes {
			all := true
			for _, other := range inner[1:] {
				others := p.outcomes[other].Fixes
				i := slices.IndexFunc(others, func(f rewrite.Fix) bool { return f.Change == fix.Change })
				if all = all && i >= 0; all && others[i].Strategy == rewrite.Resolve {
					fix = others[i]
				}
			}
			if all {
				fixes = append(fixes, fix)
			}
		}
		if len(fixes) > 0 {
			p.outcomes[site] = rewrite.Outcome{Fixes: fixes}
		}
	}
}
