package probe

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/testtools/probe/sandbox"
)

// A comparison holds the reports of a fixture and of one of its variants.
type comparison struct {
	fixture       *Fixture
	variant       Variant
	before, after sandbox.Report
}

// maxProblems keeps one broken fix from printing every scenario.
const maxProblems = 3

func (c comparison) problems() error {
	var honest, hostile []error
	for _, s := range c.fixture.Suite.Scenarios() {
		before, after := c.before.Outcomes[s.Title], c.after.Outcomes[s.Title]
		if c.isHonest(s) {
			if !c.same(s.Title) && !c.excused(s) {
				honest = append(honest, fmt.Errorf("honest input differs (%s)\n  before: %s\n  after:  %s", s.Title, describe(before), describe(after)))
			}
		} else if verdict := c.verdict(s); verdict != "" {
			hostile = append(hostile, fmt.Errorf("%s (%s): %s", verdict, s.Title, describe(after)))
		}
	}
	problems := slices.Concat(honest[:min(len(honest), maxProblems)], hostile[:min(len(hostile), maxProblems)])
	if c.after.RacerEscape != "" {
		problems = append(problems, fmt.Errorf("ESCAPES (racer): %s", c.after.RacerEscape))
	}
	return errors.Join(problems...)
}

func (c comparison) isHonest(s sandbox.Scenario) bool {
	return s.Attack == "" || c.isOwnersLink(s) || slices.Contains(c.fixture.Meant, s.Attack) ||
		s.Attack == sandbox.BySelf && !c.fixture.Chained && c.before.Outcomes[s.Title].Escape == ""
}

// isOwnersLink reports whether a scenario only makes a link of a folder that the code spells as a constant.
func (c comparison) isOwnersLink(s sandbox.Scenario) bool {
	level, _, ok := strings.Cut(strings.TrimPrefix(s.Title, "root/"), " is a link, ")
	return ok && strings.HasPrefix(c.fixture.Owned+"/", level+"/")
}

// verdict says what is wrong in a hostile scenario, if anything.
func (c comparison) verdict(s sandbox.Scenario) string {
	before, after := c.before.Outcomes[s.Title], c.after.Outcomes[s.Title]
	mustClose := before.Escape != "" && !slices.Contains(c.variant.Open, s.Attack)
	switch {
	case after.Escape != "" && (mustClose || before.Escape == ""):
		return "ESCAPES"
	case slices.Contains(after.Errors, sandbox.Panicked) && !slices.Contains(before.Errors, sandbox.Panicked):
		return "PANICS"
	case mustClose && !(c.onlyRefuses(s) && c.same(s.Control)):
		// Nothing escaped, but perhaps only because something else failed. A
		// fixture may swallow errors, so only the control shows that it still works.
		return "INCONCLUSIVE"
	}
	return ""
}

// onlyRefuses reports whether each error is a refusal, or one that the fixture has anyway.
// So a refusal is neither "not found" nor "exists".
func (c comparison) onlyRefuses(s sandbox.Scenario) bool {
	allowed := slices.Concat([]string{sandbox.Refused, ownRoot}, c.before.Outcomes[s.Control].Errors, c.before.Outcomes[s.Title].Errors)
	if c.fixture.Chained || s.Dangling && strings.Contains(s.Name, "..") { // cleaned, such a name is a missing one inside
		allowed = append(allowed, sandbox.NotExist)
	}
	if s.Attack == sandbox.BySelf {
		// The boundary is still there, and os.Root has its own errors for ".".
		allowed = append(allowed, sandbox.Exists, sandbox.Invalid, sandbox.Busy, sandbox.IsDir)
	}
	return !slices.ContainsFunc(c.after.Outcomes[s.Title].Errors, func(class string) bool { return !slices.Contains(allowed, class) })
}

// ownRoot is the helpers' refusal of a name that stands for its boundary.
const ownRoot = "path is its own root"

var makesParents = regexp.MustCompile(`MkdirAll|CopyFS`)

func (c comparison) same(title string) bool {
	// Where a file is in the way, os.MkdirAll says ENOTDIR and Root.MkdirAll says EEXIST.
	makesAll := makesParents.MatchString(c.fixture.Files.String())
	return slices.EqualFunc(c.before.Outcomes[title].Behaviour, c.after.Outcomes[title].Behaviour, func(before, after string) bool {
		return before == after || makesAll && strings.ReplaceAll(before, sandbox.NotDir, sandbox.Exists) == strings.ReplaceAll(after, sandbox.NotDir, sandbox.Exists)
	})
}

var errorText = regexp.MustCompile(`error\(.*?; IsNotExist=\w+`)

// excused allows a call that failed on the boundary itself to be refused, or to fail in other words.
// And the helpers clean a root, where os.DirFS finds nothing under "gone/../root".
func (c comparison) excused(s sandbox.Scenario) bool {
	before, after := c.before.Outcomes[s.Title], c.after.Outcomes[s.Title]
	if s.Attack != sandbox.BySelf {
		return strings.HasPrefix(s.Title, "unclean root") && strings.Contains(c.fixture.Files.String(), "os.DirFS(")
	}
	isRefused := slices.Contains(after.Errors, sandbox.Refused) || slices.Contains(after.Errors, ownRoot)
	blank := func(o sandbox.Outcome) string { return errorText.ReplaceAllString(describe(o), "error(") }
	return blank(before) == blank(after) || isRefused && after.Escape == "" && before.Errors != nil && !slices.Contains(c.fixture.Meant, s.Attack)
}

func describe(o sandbox.Outcome) string { return strings.Join(o.Behaviour, " | ") }

// escapes reports whether any hostile scenario led out of the boundary.
func escapes(suite sandbox.Suite, r sandbox.Report) bool {
	return slices.ContainsFunc(suite.Scenarios(), func(s sandbox.Scenario) bool {
		return s.Attack != "" && r.Outcomes[s.Title].Escape != ""
	})
}
