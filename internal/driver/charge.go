package driver

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/policy"
	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/printable"
)

// categoryRace is the one category of rootguard that is reported only on request.
const categoryRace = "race"

// A charged is a site with the rule that it answers to.
type charged struct {
	policy.Charge
	site    *model.Site // a copy, with Rule and Category set
	finding *Finding    // nil if no rule that the site breaks is on
	root    roots.Site
}

// charge picks the rule for each site.
func (cfg Config) charge(pass *analysis.Pass, pkg *model.Package) (all []*charged, failures []model.Failure) {
	if len(pkg.Sites) == 0 {
		return nil, nil
	}
	judge := policy.New(pass, pkg.Edges)
	for _, site := range pkg.Sites {
		failures = append(failures, attempt(site.Func.Decl, func() {
			charges := slices.DeleteFunc(judge.Charges(site), func(c policy.Charge) bool { return c.Latent && !(cfg.Latent && cfg.enables(c.Rule)) })
			if len(charges) == 0 {
				return
			}
			// Several fields of one argument can hold the same path.
			if c := cfg.choose(*site, charges...); !repeats(all, c) {
				all = append(all, c)
			}
		})...)
	}
	return all, failures
}

// attempt runs work, and puts a panic down to a declaration.
func attempt(decl ast.Decl, work func()) (failures []model.Failure) {
	defer func() {
		if r := recover(); r != nil {
			failures = []model.Failure{{Decl: decl, Reason: model.Describe(r)}}
		}
	}()
	work()
	return nil
}

// isOpenGuard reports whether a charge is of a guard that lets an escape through with no race.
func isOpenGuard(c policy.Charge) bool { return c.Rule == rule.Guard && c.Category != categoryRace }

// choose takes a copy of the site, because other configurations share the model.
func (cfg Config) choose(site model.Site, charges ...policy.Charge) *charged {
	chosen, isOn := policy.Choose(charges, cfg.Analyzers)
	reporter := chosen.Rule
	// Such a guard has silenced the default rules, so it takes their place.
	lacksDefault := !isOn || chosen.Latent || chosen.Rule == rule.Strict
	if i := slices.IndexFunc(charges, isOpenGuard); i >= 0 && lacksDefault && !cfg.NoGuards && cfg.enables(rule.Slip) {
		chosen, isOn, reporter = charges[i], true, rule.Slip
	}
	if !isOn {
		chosen = charges[0]
	}
	site.Rule, site.Category = chosen.Rule, chosen.Category
	c := &charged{Charge: chosen, site: &site}
	if isOn {
		c.finding = &Finding{
			Analyzer: chosen.Rule, Reporter: reporter, Category: chosen.Category, Latent: chosen.Latent,
			Pos: site.Arg.Pos(), End: site.Arg.End(), Function: declName(site.Func.Decl), Flaw: printable.Text(chosen.Flaw),
			Own: Own{
				Level: chosen.Level, Problem: printable.Text(chosen.Problem), Source: printable.Text(chosen.Source), Related: chosen.Related,
				Writes: chosen.Hazard.Write, Climbs: chosen.Climbs,
				Strict: chosen.Rule == rule.Strict || slices.Contains(cfg.Analyzers, rule.Strict),
			},
		}
	}
	return c
}

func repeats(earlier []*charged, c *charged) bool {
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
