package report

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/printable"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// maxCalls is how many calls one item of a summary names.
const maxCalls = 20

// A Summary is an account of a batch of fixes.
type Summary struct {
	Result *scan.Result // with the fixes that were chosen
	Dir    string       // file names are shown relative to it
	Proofs map[scan.ID]string
	Notes  []string // sentences on how the fixes were tested
}

// Markdown returns the summary as the description of a pull request.
func (s Summary) Markdown() []byte {
	var out strings.Builder
	findings, outcomes := ranked(s.Result), map[Outcome]int{}
	for _, f := range findings {
		outcomes[OutcomeOf(f)]++
	}
	fmt.Fprintf(&out, "## Keep file paths inside their directories\n\nA `..` or a symlink can lead a path out of the directory that it was joined to. "+
		"rootfix has %s: %d closed, %d narrowed, %d left. Line numbers are those before the change.\n",
		Plural(len(findings), "finding"), outcomes[Closed], outcomes[Narrowed], outcomes[Left])
	for _, group := range byRoot(s.Result) {
		s.root(&out, group)
	}
	s.races(&out, findings)
	s.effects(&out, findings)
	notes := slices.Clone(s.Notes)
	for _, failure := range s.Result.Failures {
		notes = append(notes, failure.Path+" has errors, or depends on a package that has, and was not analysed.")
	}
	if len(notes) > 0 {
		out.WriteString("\n### Testing\n\n")
	}
	for _, note := range notes {
		fmt.Fprintf(&out, "- %s\n", prose(note))
	}
	return []byte(out.String())
}

func (s Summary) root(out *strings.Builder, group []*scan.Finding) {
	worst := group[0]
	if worst.Root == "" {
		out.WriteString("\n### Other findings\n\n")
		s.calls(out, "", group, func(f *scan.Finding) string { return prose(f.Message()) })
		return
	}
	fmt.Fprintf(out, "\n### %s (%s)\n\nVerdict: **%s**, as %s.", code(worst.Root), worst.Level, verdictOf(group), prose(worst.Why.String()))
	if worst.Source != "" {
		fmt.Fprintf(out, " The name comes from %s.", prose(worst.Source))
	}
	if worst.Example != "" {
		fmt.Fprintf(out, " An input that gets out: %s.", code(worst.Example))
	}
	out.WriteString("\n\n")
	for _, alike := range byOutcome(group) {
		fmt.Fprintf(out, "- **%d %s**", len(alike), OutcomeOf(alike[0]))
		how, why := explain(alike[0])
		if how != "" {
			out.WriteString(" with " + how)
		}
		if why != "" {
			out.WriteString(": " + prose(why))
		}
		out.WriteString("\n")
		s.calls(out, "  ", alike, func(f *scan.Finding) string {
			if proof := s.Proofs[f.ID()]; proof != "" {
				return code(f.Key.Code) + ". Proof: " + code(proof)
			}
			return code(f.Key.Code)
		})
	}
}

func (s Summary) calls(out *strings.Builder, indent string, findings []*scan.Finding, describe func(*scan.Finding) string) {
	for _, f := range findings[:min(len(findings), maxCalls)] {
		at := s.Result.Position(f.Pos)
		fmt.Fprintf(out, "%s- %s: %s\n", indent, code(fmt.Sprintf("%s:%d", Text{Dir: s.Dir}.Name(at.Filename), at.Line)), describe(f))
	}
	if len(findings) > maxCalls {
		fmt.Fprintf(out, "%s- and %d more\n", indent, len(findings)-maxCalls)
	}
}

func (s Summary) races(out *strings.Builder, findings []*scan.Finding) {
	raced := slices.DeleteFunc(slices.Clone(findings), func(f *scan.Finding) bool {
		return len(f.Fixes) == 0 || f.Fixes[0].Strategy != rewrite.Resolve && !slices.Contains(f.Fixes[0].Effects, rewrite.CanBeRaced)
	})
	out.WriteString("\n### Checks that can be raced\n\n")
	if len(raced) == 0 {
		out.WriteString("None.\n")
		return
	}
	fmt.Fprintf(out, "%s\n\n", rewrite.CanBeRaced)
	s.calls(out, "", raced, func(f *scan.Finding) string { return code(f.Key.Code) })
}

// effects lists the changes in behaviour, each with the roots that it applies to.
func (s Summary) effects(out *strings.Builder, findings []*scan.Finding) {
	roots := map[rewrite.Effect]map[string]bool{}
	for _, f := range findings {
		for _, fix := range f.Fixes {
			for _, effect := range fix.Effects {
				if roots[effect] == nil {
					roots[effect] = map[string]bool{}
				}
				if f.Root != "" {
					roots[effect][code(f.Root)] = true
				}
			}
		}
	}
	delete(roots, rewrite.CanBeRaced) // it has its own section
	out.WriteString("\n### Changes in behaviour\n\n")
	if len(roots) == 0 {
		out.WriteString("None.\n")
	}
	for _, effect := range slices.Sorted(maps.Keys(roots)) {
		out.WriteString("- " + string(effect))
		if names := slices.Sorted(maps.Keys(roots[effect])); len(names) > 0 {
			out.WriteString(" Under " + strings.Join(names, ", ") + ".")
		}
		out.WriteString("\n")
	}
}

// code returns a code span, in which nothing is markup, a link or a mention.
func code(text string) string {
	text, fence := printable.Text(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// markup matches a word that Markdown, or GitHub, could take for more than text.
// A backslash would not stop a mention such as @name.
var markup = regexp.MustCompile("\\S*(?:[\\\\`*_\\[\\]<>|~&@#$]|:\\S|www\\.)\\S*")

// prose returns a sentence that may quote users' code.
func prose(text string) string { return markup.ReplaceAllStringFunc(printable.Text(text), code) }
