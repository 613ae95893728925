package analyzertest

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Verify checks the promises that can be checked without running anything:
// each fix compiles alone and with the others, keeps every comment, removes its
// finding and adds none, and a second run has nothing to fix. It returns the
// findings of p and the first broken promise.
func (p *Program) Verify(cfg driver.Config) ([]*driver.Finding, error) {
	findings, err := p.Check(cfg)
	if err != nil {
		return nil, err
	}
	v := verifier{p, cfg, findings}
	if err := v.alone(); err != nil {
		return findings, err
	}
	if cfg.Host.Can().Alternatives {
		_, err = p.FixOneByOne(cfg)
		return findings, err
	}
	return findings, v.together()
}

// FixOneByOne does what a user of an editor does: it applies the first rewrite
// on offer and checks again, until none is left.
func (p *Program) FixOneByOne(cfg driver.Config) (*Program, error) {
	for rounds := -1; ; rounds-- {
		findings, err := p.Check(cfg)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(findings, isPicked)
		if i < 0 {
			return p, nil
		}
		if rounds < 0 {
			rounds = len(findings)
		} else if rounds == 0 {
			return nil, fmt.Errorf("there are more fixes than there were findings:\n%s\n%s", p.Describe(findings...), p.Files)
		}
		if p, err = p.Fix(findings[i]); err != nil {
			return nil, err
		}
	}
}

// isPicked reports whether a batch would apply a finding's first fix too.
func isPicked(f *driver.Finding) bool { return HasRewrite(f) && f.Fixes[0].Caution == "" }

// HasRewrite reports whether f has a fix other than a directive.
func HasRewrite(f *driver.Finding) bool { return len(rewrites(f)) > 0 }

func rewrites(f *driver.Finding) []rewrite.Fix {
	return slices.DeleteFunc(slices.Clone(f.Fixes), func(fix rewrite.Fix) bool { return fix.Strategy == rewrite.Ignore })
}

// WellFormed checks what every host relies on in a finding.
func (p *Program) WellFormed(cfg driver.Config, f *driver.Finding) error {
	switch {
	case f.Category == driver.CategoryInternal:
		return errors.New("the analysis failed")
	case !f.Pos.IsValid() || f.End <= f.Pos:
		return errors.New("the range is empty")
	case f.Category == driver.CategoryDirective:
		return nil
	case cfg.Analyzers != nil && !slices.Contains(cfg.Analyzers, f.Reporter):
		return errors.New("its analyzer is off")
	case HasRewrite(f) == (f.NoFix != ""):
		return errors.New("want either a fix or a reason for none")
	case !cfg.Host.Can().Alternatives && len(f.Fixes) > 1:
		return errors.New("a batch host got several fixes")
	}
	for _, fix := range f.Fixes {
		chosen := fix.Strategy == rewrite.Root || fix.Strategy == rewrite.Resolve
		if chosen && cfg.Strategy != rewrite.Auto && fix.Strategy != cfg.Strategy {
			return fmt.Errorf("got a %s fix under the %s strategy", fix.Strategy, cfg.Strategy)
		}
		for _, e := range rewrite.Edits(fix.Change) {
			if cfg.Host == rewrite.SingleFile && p.Fset.File(e.Pos) != p.Fset.File(f.Pos) {
				return fmt.Errorf("its fix edits another file, at %s", p.Position(e.Pos))
			}
		}
	}
	return nil
}

type verifier struct {
	*Program
	cfg      driver.Config
	findings []*driver.Finding
}

func (v verifier) alone() error {
	// Many findings share a change, which is applied once and held to the claims of all.
	type claim struct {
		fix   rewrite.Fix
		first *driver.Finding
		gone  []*driver.Finding
	}
	var claims []*claim
	for _, f := range v.findings {
		if err := v.WellFormed(v.cfg, f); err != nil {
			return fmt.Errorf("%s: %w", v.Describe(f), err)
		}
		for _, fix := range rewrites(f) {
			i := slices.IndexFunc(claims, func(c *claim) bool { return c.fix.Change == fix.Change })
			if i < 0 {
				i, claims = len(claims), append(claims, &claim{fix: fix, first: f})
			}
			if fix.Remains == "" {
				claims[i].gone = append(claims[i].gone, f)
			}
		}
	}
	if len(claims) == 1 && !v.cfg.Host.Can().Alternatives {
		return nil // alone is together
	}
	for _, c := range claims {
		edited, _, err := v.judge(c.gone)(v.Change(c.fix.Change))
		if err == nil && v.cfg.Host.Can().Alternatives {
			err = v.checkTitle(c.fix.Title, edited)
		}
		if err != nil {
			return fmt.Errorf("%s: its %s fix alone: %w", v.Describe(c.first), c.fix.Strategy, err)
		}
	}
	return nil
}

var linesInTitle = regexp.MustCompile(`([+-]\d+) lines? in ([^,)]+)`)

// checkTitle requires a quick-fix's title to say how many lines each file gains.
func (v verifier) checkTitle(title string, edited *Program) error {
	said, gained := map[string]int{}, map[string]int{}
	for _, match := range linesInTitle.FindAllStringSubmatch(title, -1) {
		said[match[2]], _ = strconv.Atoi(match[1]) // the pattern matched a number
	}
	for name, text := range edited.Files.ChangedFrom(v.Files) {
		gained[path.Base(name)] = strings.Count(text, "\n") - strings.Count(v.Files[name], "\n")
	}
	if !maps.Equal(said, gained) {
		return fmt.Errorf("the title is %q, but the files gain %v\n%s", title, gained, edited.Files.ChangedFrom(v.Files).WithoutHelpers())
	}
	return nil
}

func (v verifier) together() error {
	fixed := slices.DeleteFunc(slices.Clone(v.findings), func(f *driver.Finding) bool { return !HasRewrite(f) })
	if len(fixed) == 0 {
		return nil
	}
	var changes []*rewrite.Change
	for _, f := range fixed {
		changes = append(changes, f.Fixes[0].Change)
	}
	edited, left, err := v.judge(closed(fixed))(v.Change(changes...))
	if err != nil {
		return fmt.Errorf("all fixes together: %w", err)
	}
	// A fix of an opt-in rule waits for those of the default ones, if the host has not said which it runs.
	waited := func(f *driver.Finding) bool { return v.cfg.Analyzers == nil && !rule.IsDefault(f.Analyzer) }
	if i := slices.IndexFunc(left, func(f *driver.Finding) bool { return HasRewrite(f) && !waited(f) }); i >= 0 {
		return fmt.Errorf("a second run would fix %s\n%s", edited.Describe(left[i]), edited.Files.ChangedFrom(v.Files).WithoutHelpers())
	}
	if v.cfg.Host.Can().NewFiles {
		return nil
	}
	// A driver sees only diagnostics, and only those of the analyzers it runs.
	selections := [][]string{rule.Names()}
	if v.cfg.Analyzers == nil {
		selections = append(selections, rule.Defaults(), []string{rule.Write}, []string{rule.Read})
	}
	for _, on := range selections {
		var edits []analysis.TextEdit
		var reported []*driver.Finding
		for _, f := range fixed {
			if slices.Contains(on, f.Reporter) {
				edits = append(edits, f.Diagnostic().SuggestedFixes[0].TextEdits...)
				reported = append(reported, f)
			}
		}
		if _, _, err := v.judge(closed(reported))(v.Apply(edits)); err != nil {
			return fmt.Errorf("the diagnostics of %v together: %w", on, err)
		}
	}
	return nil
}

// closed leaves out the findings that their fix says it leaves.
func closed(fixed []*driver.Finding) []*driver.Finding {
	return slices.DeleteFunc(slices.Clone(fixed), func(f *driver.Finding) bool { return f.Fixes[0].Remains != "" })
}

// judge returns a function that takes the result of applying the fixes of some findings.
func (v verifier) judge(fixed []*driver.Finding) func(*Program, error) (*Program, []*driver.Finding, error) {
	return func(edited *Program, err error) (*Program, []*driver.Finding, error) {
		if err != nil {
			return nil, nil, err
		}
		return v.compare(edited, fixed)
	}
}

// compare returns the edited program and its findings, which must be among the
// old ones and not among those fixed.
func (v verifier) compare(edited *Program, fixed []*driver.Finding) (*Program, []*driver.Finding, error) {
	// An upgrade takes out code that rootfix wrote, with its comments.
	upgrades := slices.ContainsFunc(v.findings, func(f *driver.Finding) bool { return f.Category == driver.CategoryUpgrade })
	kept := edited.comments()
	before := v.comments()
	for _, text := range slices.Sorted(maps.Keys(before)) {
		if kept[text] < before[text] && !upgrades {
			return nil, nil, fmt.Errorf("the comment %q is lost\n%s", text, edited.Files.ChangedFrom(v.Files).WithoutHelpers())
		}
	}
	left, err := edited.Check(v.cfg)
	if err != nil {
		return nil, nil, err
	}
	// Positions and names change under a fix, so findings are counted by function.
	// One that stays may pass to another analyzer, as from rootslip to rootguard.
	type kind struct {
		file, function string
		isStrict       bool
	}
	allowed := map[kind]int{}
	for _, f := range v.findings {
		if !slices.Contains(fixed, f) {
			allowed[kind{v.Position(f.Pos).Filename, f.Function, f.Analyzer == rule.Strict}]++
		}
		if f.Analyzer == rule.Slip {
			// Once its ".." is refused, the same call is only about links, which rootstrict reports.
			allowed[kind{v.Position(f.Pos).Filename, f.Function, true}]++
		}
	}
	for _, f := range left {
		if f.Category == "fixed-name" && strings.HasPrefix(f.Problem, "os.MkdirAll ") && len(fixed) > 0 && v.cfg.Analyzers == nil {
			continue // a default fix makes the root that it opens, and rootstrict distrusts the constants in that
		}
		k := kind{edited.Position(f.Pos).Filename, f.Function, f.Analyzer == rule.Strict}
		if allowed[k]--; allowed[k] < 0 {
			return nil, nil, fmt.Errorf("a finding stays or is new: %s\n%s", edited.Describe(f), edited.Files.ChangedFrom(v.Files).WithoutHelpers())
		}
	}
	return edited, left, nil
}

func (p *Program) comments() map[string]int {
	count := map[string]int{}
	for _, pkg := range p.Packages {
		for _, file := range pkg.Syntax {
			for _, group := range file.Comments {
				for _, c := range group.List {
					count[c.Text]++
				}
			}
		}
	}
	return count
}

// Configs returns configurations that between them have each host with each strategy,
// the analyzers being the defaults or unknown, and the roots being confined or left to their verdicts.
func Configs() []driver.Config {
	all := []string{roots.All}
	configs := []driver.Config{
		{Host: rewrite.Command, Strategy: rewrite.Auto, Analyzers: rule.Defaults()},
		{Host: rewrite.Editor, Strategy: rewrite.Auto},
		{Host: rewrite.Batch, Strategy: rewrite.Auto, Confine: all},
	}
	for _, host := range []rewrite.Host{rewrite.Batch, rewrite.SingleFile, rewrite.Editor, rewrite.Command} {
		for _, strategy := range []rewrite.Strategy{rewrite.Auto, rewrite.Root, rewrite.Resolve} {
			configs = append(configs, driver.Config{Host: host, Strategy: strategy, Analyzers: rule.Defaults(), Confine: all})
		}
	}
	return configs
}

// ConfigName names a configuration, for subtests and messages.
func ConfigName(cfg driver.Config) string {
	hosts := map[rewrite.Host]string{rewrite.Batch: "batch", rewrite.SingleFile: "single-file", rewrite.Editor: "editor", rewrite.Command: "command", rewrite.Server: "server", rewrite.EditorBatch: "editor-batch"}
	analyzers := "known"
	if cfg.Analyzers == nil {
		analyzers = "any"
	}
	return fmt.Sprintf("%s,%s,%s,confine=%s", hosts[cfg.Host], cfg.Strategy, analyzers, cfg.Confine)
}
