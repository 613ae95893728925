package probe

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
	"github.com/rootfix/rootfix/internal/testtools/probe/sandbox"
)

// A Variant is a fixture after one run of the fixes.
type Variant struct {
	Title string
	Files analyzertest.Files
	// Open lists the attacks that may still work, because a finding is left for them.
	Open []sandbox.Attack
	// Rooted means that every finding went by os.Root, so no racer may escape either.
	Rooted bool

	outcome string
	reasons []string // of the findings that are left
}

// Variants fixes f in each setup and returns the distinct results. The error
// lists fixes that break a static promise or are not the pinned ones.
func (f *Fixture) Variants() ([]Variant, error) {
	var variants []Variant
	var errs []error
	var reasons []string
	got := Pins{}
	for _, s := range setups {
		if !s.suits(f) {
			continue
		}
		v, err := s.variant(f)
		if err == errTooNew && s.name != mainSetup {
			continue
		} else if err != nil {
			// One fault tends to show in every setup.
			if errs == nil {
				errs = append(errs, fmt.Errorf("%s: %w", s.name, err))
			}
			continue
		}
		v.Title, got[s.name] = s.name, v.outcome
		if s.name == mainSetup {
			reasons = v.reasons
		}
		variants = AddVariant(variants, v)
	}
	if errs != nil {
		return variants, errs[0]
	}
	if got.String() != f.Pins.String() {
		errs = append(errs, fmt.Errorf("the outcome is %q, not %q", got, f.Pins))
	}
	return variants, errors.Join(append(errs, f.checkReasons(reasons))...)
}

// AddVariant adds v, unless there is nothing to learn from running it. Of two
// variants with the same code it keeps one, and holds it to the claims of both.
func AddVariant(variants []Variant, v Variant) []Variant {
	if v.outcome == noFix {
		return variants
	}
	name := programName(v.Files)
	i := slices.IndexFunc(variants, func(old Variant) bool { return programName(old.Files) == name })
	if i < 0 {
		return append(variants, v)
	}
	old := &variants[i]
	old.Rooted = old.Rooted || v.Rooted
	old.Open = slices.DeleteFunc(slices.Clone(old.Open), func(a sandbox.Attack) bool { return !slices.Contains(v.Open, a) })
	return variants
}

var errTooNew = errors.New("the fixture itself needs a newer Go")

// Fixed checks the static promises on a copy of f's files, and applies the fixes as the host would.
func (f *Fixture) Fixed(files analyzertest.Files, cfg driver.Config) (Variant, error) {
	v := Variant{Title: analyzertest.ConfigName(cfg)}
	p, err := analyzertest.Load(files)
	if err != nil {
		return v, err
	}
	if p.TooNew() != nil {
		return v, errTooNew
	}
	findings, err := p.Verify(cfg)
	if err != nil {
		return v, err
	}
	if f.Analyzer != "" && maps.Equal(code(files), code(f.Files)) && !slices.ContainsFunc(findings, func(found *driver.Finding) bool { return found.Analyzer == f.Analyzer }) {
		return v, fmt.Errorf("%s reports nothing; got:\n%s", f.Analyzer, p.Describe(findings...))
	}
	v.outcome = outcomeOf(findings)
	if cfg.Host.Can().Alternatives {
		p, err = p.FixOneByOne(cfg)
	} else {
		p, err = p.Fix(findings...)
	}
	if err != nil {
		return v, err
	}
	if err := compilesForPlan9(p.Files); err != nil {
		return v, err
	}
	// A user believes the next run, not what the fixes said of themselves.
	left, err := p.Check(cfg)
	for _, found := range left {
		v.reasons = append(v.reasons, found.NoFix)
	}
	v.Files = p.Files
	// In an editor, later fixes were planned on code that findings does not describe.
	v.Rooted = v.outcome == string(rewrite.Root) && len(left) == 0 && !cfg.Host.Can().Alternatives
	if len(left) > 0 && strings.Contains(v.outcome, noFix) {
		v.Open = sandbox.Attacks
	} else if len(left) > 0 {
		v.Open = f.Open
	} else if f.Analyzer == rule.Slip && v.outcome == string(rewrite.Lexical) {
		v.Open = []sandbox.Attack{sandbox.ByLink} // of which that rule says nothing
	}
	return v, err
}

// compilesForPlan9 checks the files that stand for another platform's, which no analysis sees.
func compilesForPlan9(files analyzertest.Files) error {
	included := analyzertest.Files{}
	for name, text := range files {
		included[strings.Replace(name, "_plan9.go", "_included.go", 1)] = text
	}
	if maps.Equal(included, files) {
		return nil
	}
	_, err := analyzertest.Load(included)
	return err
}

func outcomeOf(findings []*driver.Finding) string {
	var words []string
	for _, found := range findings {
		switch {
		case !analyzertest.HasRewrite(found), found.Fixes[0].Caution != "": // only for a user who insists
			words = append(words, noFix)
		case found.Fixes[0].Remains != "":
			words = append(words, string(found.Fixes[0].Strategy)+remains)
		default:
			words = append(words, string(found.Fixes[0].Strategy))
		}
	}
	return outcome(words)
}

// checkReasons requires the fixture to state each reason that is given, and no other.
func (f *Fixture) checkReasons(reasons []string) error {
	var errs []error
	for _, reason := range slices.Compact(slices.Sorted(slices.Values(reasons))) {
		if !slices.ContainsFunc(f.Stays, func(part string) bool { return strings.Contains(reason, part) }) {
			errs = append(errs, fmt.Errorf("a finding stays, because %q", reason))
		}
	}
	for _, part := range f.Stays {
		if !slices.ContainsFunc(reasons, func(reason string) bool { return strings.Contains(reason, part) }) {
			errs = append(errs, fmt.Errorf("no finding stays because %q", part))
		}
	}
	return errors.Join(errs...)
}
