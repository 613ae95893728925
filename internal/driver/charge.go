package driver

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/policy"
)

// A charged is a site with the rule that it answers to.
type charged struct {
	policy.Charge
	site    *model.Site // a copy, with Rule and Category set
	finding *Finding    // nil if no rule that the site breaks is on
	asleep  *model.Site // the site while a latent finding is dormant, or nil if it then breaks no rule
}

// charge picks the rule for each site.
func (cfg Config) charge(pass *analysis.Pass, pkg *model.Package) (all []charged, failures []model.Failure) {
	judge := policy.New(pass, pkg.Edges)
	add := func(site *model.Site) {
		defer func() {
			if r := recover(); r != nil {
				failures = append(failures, model.Failure{Decl: site.Func.Decl, Reason: model.Describe(r)})
			}
		}()
		// Several fields of one argument can hold the same path.
		charges := slices.DeleteFunc(judge.Charges(site), func(c policy.Charge) bool { return c.Latent && !(cfg.Latent && cfg.enables(c.Rule)) })
		if len(charges) == 0 {
			return
		}
		if c := cfg.choose(*site, charges...); !repeats(all, c) {
			all = append(all, c)
		}
	}
	for _, site := range pkg.Sites {
		add(site)
	}
	return all, failures
}

// choose takes a copy of the site, because other configurations share the model.
func (cfg Config) choose(site model.Site, charges ...policy.Charge) charged {
	chosen, isOn := policy.Choose(charges, cfg.Analyzers)
	if !isOn {
		chosen = charges[0]
	}
	site.Rule, site.Category = chosen.Rule, chosen.Category
	site.OnlyRaces = chosen.Category == "race" && !slices.ContainsFunc(charges, func(c policy.Charge) bool {
		return c.Category != "race" && !c.Latent && slices.Contains(cfg.Analyzers, c.Rule)
	})
	c := charged{Charge: chosen, site: &site, asleep: &site}
	if chosen.Latent {
		if c.asleep = nil; !charges[0].Latent {
			c.asleep = cfg.choose(site, charges[0]).site
		}
	}
	if isOn {
		c.finding = &Finding{
			Analyzer: chosen.Rule, Category: chosen.Category, Level: chosen.Level, Problem: chosen.Problem, Related: chosen.Related, Latent: chosen.Latent,
			Pos: site.Arg.Pos(), End: site.Arg.End(), Function: declName(site.Func.Decl),
		}
	}
	return c
}

func repeats(earlier []charged, c charged) bool {
	for _, other := range slices.Backward(earlier) {
		if other.site.Arg.Pos() != c.site.Arg.Pos() {
			break
		}
		if other.Problem == c.Problem {
			return true
		}
	}
	return false
}
