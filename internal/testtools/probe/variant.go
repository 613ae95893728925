package probe

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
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

// Variants fixes f in each setup whose name matches, and returns the distinct results
// and what f should state of them. The error is the first static promise that a fix breaks.
func (f *Fixture) Variants(only *regexp.Regexp) (variants []Variant, got Statement, err error) {
	got.Pins = maps.Clone(f.Pins)
	for _, s := range setups {
		if !s.suits(f) || s.name != mainSetup && !only.MatchString(s.name) {
			continue
		}
		v, problem := s.variant(f)
		if problem == errTooNew && s.name != mainSetup {
			continue
		} else if problem != nil {
			// One fault tends to show in every setup.
			err = cmp.Or(err, fmt.Errorf("%s: %w", s.name, problem))
			continue
		}
		v.Title, got.Pins[s.name] = s.name, v.outcome
		if s.name == mainSetup {
			got.Stays = slices.Compact(slices.Sorted(slices.Values(v.reasons)))
		}
		variants = AddVariant(variants, v)
	}
	return variants, got, err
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
		cause, _, _ := strings.Cut(found.NoFix, ";") // the rest is advice
		v.reasons = append(v.reasons, cause)
	}
	v.Files = p.Files
	// In an editor, later fixes were planned on code that findings does not describe.
	v.Rooted = v.outcome == string(rewrite.Root) && len(left) == 0 && !cfg.Host.Can().Alternatives
	switch {
	case len(left) > 0 && strings.Contains(v.outcome, noFix):
		v.Open = sandbox.Attacks
	case len(left) > 0 && strings.Contains(v.outcome, string(rewrite.Lexical)+remains):
		v.Open = append([]sandbox.Attack{sandbox.ByLink, sandbox.BySelf}, f.Open...)
	case f.Analyzer == rule.Slip && v.outcome == string(rewrite.Lexical): // that rule says nothing of links
		v.Open = append([]sandbox.Attack{sandbox.ByLink}, f.Open...)
	case len(left) > 0 && cfg.Host.Can().Alternatives && !strings.Contains(v.outcome, remains):
		v.Open = sandbox.Attacks // a finding was declined when the code around it had changed
	case len(left) > 0:
		v.Open = f.Open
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
