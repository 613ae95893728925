package probe

import (
	"errors"
	"fmt"
	"go/version"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// A Variant is a fixture after one run of the fixes.
type Variant struct {
	Title string
	Files analyzertest.Files
	// Complete means that every finding was fixed, so nothing may escape.
	Complete bool
	// Rooted means that every fix uses os.Root, so no race may escape either.
	Rooted bool
}

// A setup is a module's Go version and a host's choices.
type setup struct {
	goVersion string
	strategy  rewrite.Strategy
	host      rewrite.Host
}

var setups = []setup{
	{"1.25", rewrite.Root, rewrite.Batch},
	{"1.25", rewrite.Resolve, rewrite.Batch},
	{"1.25", rewrite.Auto, rewrite.Batch},
	{"1.25", rewrite.Auto, rewrite.SingleFile},
	{"1.25", rewrite.Auto, rewrite.Editor},
	{"1.24", rewrite.Root, rewrite.Batch},
	{"1.24", rewrite.Auto, rewrite.Batch},
	{"1.23", rewrite.Root, rewrite.Batch},
	{"1.23", rewrite.Auto, rewrite.Batch},
}

// Variants fixes f in each setup and returns the distinct results. The error
// lists fixes that are missing, unwanted or break a static promise.
func (f *Fixture) Variants() ([]Variant, error) {
	var variants []Variant
	var errs []error
	for _, s := range setups {
		v, err := f.variant(s)
		if err != nil && !slices.ContainsFunc(errs, func(old error) bool { return errors.Unwrap(old).Error() == err.Error() }) {
			errs = append(errs, fmt.Errorf("%s: %w", v.Title, err))
		}
		if v.Files != nil && !slices.ContainsFunc(variants, func(old Variant) bool { return programName(old.Files) == programName(v.Files) }) {
			variants = append(variants, v)
		}
	}
	return variants, errors.Join(errs...)
}

// variant leaves Files nil if nothing was fixed.
func (f *Fixture) variant(s setup) (Variant, error) {
	cfg := check.Config{Analyzers: rule.Defaults(), Strategy: s.strategy, Host: s.host}
	if f.Analyzer != "" && !rule.IsDefault(f.Analyzer) {
		cfg.Analyzers = append(cfg.Analyzers, f.Analyzer)
	}
	v := Variant{Title: "go" + s.goVersion + "," + analyzertest.ConfigName(cfg), Complete: true, Rooted: true}
	p, err := analyzertest.Load(f.Files.WithGo(s.goVersion))
	if err != nil {
		return v, err
	}
	findings, err := p.Verify(cfg)
	if err != nil {
		return v, err
	}
	if !slices.ContainsFunc(findings, func(found *check.Finding) bool { return f.Analyzer == "" || found.Analyzer == f.Analyzer }) {
		return v, fmt.Errorf("the expected finding is missing; got:\n%s", p.Describe(findings...))
	}
	var unexpected error
	for _, found := range findings {
		var got rewrite.Strategy
		if analyzertest.HasRewrite(found) {
			got = found.Fixes[0].Strategy
		}
		v.Complete = v.Complete && got != ""
		v.Rooted = v.Rooted && got == rewrite.Root
		if allowed := f.allowed(s); unexpected == nil && !slices.Contains(allowed, got) {
			unexpected = fmt.Errorf("got fix %q, want one of %q: %s", got, allowed, p.Describe(found))
		}
	}
	if !slices.ContainsFunc(findings, analyzertest.HasRewrite) {
		return v, unexpected
	}
	if s.host == rewrite.Editor {
		// Later fixes were planned on code that findings does not describe.
		v.Rooted = false
		p, err = p.FixOneByOne(cfg)
	} else {
		p, err = p.Fix(findings...)
	}
	if err != nil {
		return v, err
	}
	v.Files = p.Files
	return v, unexpected
}

// allowed lists the fixes that a finding may get in a setup. The empty strategy means none.
func (f *Fixture) allowed(s setup) []rewrite.Strategy {
	if f.Suite.Entries {
		return []rewrite.Strategy{rewrite.Entry}
	}
	var allowed []rewrite.Strategy
	if s.strategy != rewrite.Resolve && f.Root != Never && s.goVersion != "1.23" {
		allowed = append(allowed, rewrite.Root)
		if f.Root != Optional && version.Compare("go"+s.goVersion, "go"+f.Root) >= 0 {
			return allowed
		}
	}
	if s.strategy != rewrite.Root && f.Resolve != Never {
		allowed = append(allowed, rewrite.Resolve)
		if f.Resolve == Always {
			return allowed
		}
	}
	return append(allowed, "")
}
