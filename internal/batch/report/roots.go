package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/printable"
)

var levelColors = [...]string{rule.Low: faint, rule.Medium: yellow, rule.High: red}

// roots writes the findings for a terminal: each root as one problem, and under it the calls.
func (t Text) roots(r *scan.Result) {
	for _, group := range byRoot(r) {
		if group[0].Root == "" {
			for _, f := range group {
				fmt.Fprintln(t.Out, t.finding(r, f))
				t.excerpt(r, f, "    ")
			}
		} else {
			t.cause(r, group)
			t.calls(r, group)
		}
		fmt.Fprintln(t.Out)
	}
}

// cause says what is wrong under a root, from its worst finding.
func (t Text) cause(r *scan.Result, group []*scan.Finding) {
	worst := group[0]
	fmt.Fprintf(t.Out, "%s %s (%s)\n", t.Style.paint(levelColors[worst.Level], "["+worst.Level.String()+"]"),
		t.Style.paint(bold, printable.Text(worst.Root)), Plural(len(group), "finding"))
	t.field("verdict", verdictOf(group)+": "+worst.Why.String())
	t.field("name from", worst.Source)
	if worst.Level == rule.High {
		for _, step := range worst.Related {
			fmt.Fprintf(t.Out, "%*s%s\n", labelWidth+2, "", t.Style.paint(faint, t.position(r.Position(step.Pos))+": "+printable.Text(step.Message)))
		}
	}
	if worst.Example != "" {
		t.field("escapes", strconv.Quote(worst.Example))
	}
	// Each test is described once, whichever calls it stands before.
	for _, tested := range groupBy(group, func(f *scan.Finding) string { return f.Flaw }) {
		t.field("its test", tested[0].Flaw)
	}
}

const labelWidth = len("name from  ")

func (t Text) field(label, text string) {
	if text != "" {
		fmt.Fprintf(t.Out, "  %s%s\n", t.Style.paint(cyan, fmt.Sprintf("%-*s", labelWidth, label)), printable.Text(text))
	}
}

// calls lists the findings under what -fix does to them. The first of each kind
// is spelt out. The others, which would repeat it, show only their line of code.
func (t Text) calls(r *scan.Result, group []*scan.Finding) {
	type kind struct {
		analyzer, category string
		level              rule.Level
	}
	explained := map[kind]bool{}
	for _, alike := range byOutcome(group) {
		how, why := explain(alike[0])
		switch OutcomeOf(alike[0]) {
		case Closed:
			t.field("-fix", strings.TrimSuffix("closes with "+how+"; "+why, "; "))
		case Narrowed:
			t.field("-fix", "narrows with "+how+"; "+why)
		case Left:
			t.field("no fix", why)
		}
		for _, f := range alike {
			at := t.Style.paint(bold, t.position(r.Position(f.Pos)))
			if k := (kind{f.Analyzer, f.Category, f.Level}); !explained[k] {
				explained[k] = true
				fmt.Fprintf(t.Out, "    %s: [%s] %s %s\n", at, f.Level, printable.Text(f.Problem), t.Style.paint(faint, "("+f.Analyzer+")"))
				t.excerpt(r, f, "        ")
			} else {
				before, marked, after := lineOf(r, f)
				fmt.Fprintf(t.Out, "    %s: [%s] %s%s%s\n", at, f.Level, before, t.Style.paint(red, marked), after)
			}
		}
	}
}
