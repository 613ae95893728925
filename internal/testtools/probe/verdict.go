package probe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/testtools/probe/sandbox"
)

// A Verdict says what a program did in a hostile scenario.
type Verdict string

const (
	Escapes      Verdict = "ESCAPES"
	Contained    Verdict = "CONTAINED"
	Inconclusive Verdict = "INCONCLUSIVE" // nothing escaped, but perhaps only because something else failed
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
		if s.Control == "" {
			if !c.same(s.Title) {
				honest = append(honest, fmt.Errorf("honest input differs (%s)\n  before: %s\n  after:  %s", s.Title, describe(before), describe(after)))
			}
			continue
		}
		verdict := c.verdict(s)
		escaped := before.Escape != ""
		if verdict == Escapes && (c.variant.Complete || !escaped) || verdict == Inconclusive && c.variant.Complete && escaped {
			hostile = append(hostile, fmt.Errorf("%s (%s): %s", verdict, s.Title, describe(after)))
		}
	}
	problems := slices.Concat(honest[:min(len(honest), maxProblems)], hostile[:min(len(hostile), maxProblems)])
	if c.after.RaceEscape != "" {
		problems = append(problems, fmt.Errorf("%s (racer): %s", Escapes, c.after.RaceEscape))
	}
	return errors.Join(problems...)
}

func (c comparison) verdict(s sandbox.Scenario) Verdict {
	after := c.after.Outcomes[s.Title]
	if after.Escape != "" {
		return Escapes
	}
	// An error that the same call gives inside the root is the fixture's own.
	own := c.before.Outcomes[s.Control].Errors
	unrelated := func(class string) bool {
		return class != sandbox.Refused && !(s.Dangling && class == sandbox.NotExist) && !slices.Contains(own, class)
	}
	// A fixture may swallow errors, so only the control shows that it still works.
	if slices.ContainsFunc(after.Errors, unrelated) || !c.same(s.Control) {
		return Inconclusive
	}
	return Contained
}

func (c comparison) same(title string) bool {
	// Where a file is in the way, os.MkdirAll says ENOTDIR and Root.MkdirAll says EEXIST.
	makesAll := strings.Contains(c.fixture.Files.String(), "MkdirAll")
	disclosed := strings.HasPrefix(title, c.fixture.Disclosed+", ")
	return slices.EqualFunc(c.before.Outcomes[title].Behaviour, c.after.Outcomes[title].Behaviour, func(before, after string) bool {
		if disclosed && strings.HasPrefix(before, "results ") && strings.HasPrefix(after, "results ") {
			return true
		}
		return before == after || makesAll && strings.ReplaceAll(before, sandbox.NotDir, sandbox.Exists) == after
	})
}

func describe(o sandbox.Outcome) string { return strings.Join(o.Behaviour, " | ") }

// escapes reports whether any hostile scenario led out of the root.
func escapes(suite sandbox.Suite, r sandbox.Report) bool {
	return slices.ContainsFunc(suite.Scenarios(), func(s sandbox.Scenario) bool {
		return s.Control != "" && r.Outcomes[s.Title].Escape != ""
	})
}
