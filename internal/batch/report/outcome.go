package report

import (
	"cmp"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// An Outcome is what a batch of fixes does to a finding.
type Outcome uint8

const (
	Closed   Outcome = iota // the finding goes
	Narrowed                // the fix stops some escapes, and the finding stays
	Left                    // there is no fix
)

func (o Outcome) String() string { return [...]string{"closed", "narrowed", "left"}[o] }

// OutcomeOf says what the planned fix does.
func OutcomeOf(f *scan.Finding) Outcome {
	switch {
	case len(f.Fixes) == 0:
		return Left
	case f.Fixes[0].Remains != "":
		return Narrowed
	}
	return Closed
}

var means = map[rewrite.Strategy]string{
	rewrite.Root:    "os.Root",
	rewrite.Resolve: "a check before the call",
	rewrite.Lexical: "a test of the name",
	rewrite.Entry:   "a test of the entry's name",
}

// explain returns how a finding is fixed, and why it gets no more than that. Either may be empty.
func explain(f *scan.Finding) (how, why string) {
	if len(f.Fixes) == 0 {
		return "", f.NoFix
	}
	fix := f.Fixes[0]
	if why = fix.Remains; why == "" && fix.Strategy == rewrite.Resolve && fix.NotRoot != "" {
		why = "not os.Root, as " + fix.NotRoot
	}
	return means[fix.Strategy], why
}

// ranked returns the findings from high to low, and within a level by package and position.
func ranked(r *scan.Result) []*scan.Finding {
	var findings []*scan.Finding
	for _, p := range r.Packages {
		findings = append(findings, p.Findings...)
	}
	slices.SortStableFunc(findings, func(a, b *scan.Finding) int { return cmp.Compare(b.Level, a.Level) })
	return findings
}

// groupBy returns the findings that share each key. Groups and their members keep their order.
func groupBy[K comparable](findings []*scan.Finding, key func(*scan.Finding) K) (groups [][]*scan.Finding) {
	index := map[K]int{}
	for _, f := range findings {
		i, ok := index[key(f)]
		if !ok {
			i, index[key(f)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}

// byRoot returns the findings of each root, the worst first. Those about no path form a group too, with no name.
func byRoot(r *scan.Result) [][]*scan.Finding {
	return groupBy(ranked(r), func(f *scan.Finding) string { return f.Root })
}

// byOutcome parts findings by how they are fixed, or why they are not.
func byOutcome(findings []*scan.Finding) [][]*scan.Finding {
	groups := groupBy(findings, func(f *scan.Finding) [3]string {
		how, why := explain(f)
		return [3]string{OutcomeOf(f).String(), how, why}
	})
	slices.SortStableFunc(groups, func(a, b []*scan.Finding) int { return cmp.Compare(OutcomeOf(a[0]), OutcomeOf(b[0])) })
	return groups
}

// verdictOf returns the verdict on a root's findings. Its reads can have another than its writes.
func verdictOf(findings []*scan.Finding) (text string) {
	for i, group := range groupBy(findings, func(f *scan.Finding) string { return f.Verdict.String() }) {
		if i > 0 {
			text += ", and for some calls "
		}
		text += group[0].Verdict.String()
	}
	return text
}
