package harness

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

var (
	randomDigits = regexp.MustCompile(`\d{5,}`)
	// A fix may change the operation and the path that an error names.
	errorWords = regexp.MustCompile(`\w+ [^\s"]+: (no such file or directory|is a directory|not a directory|file exists|directory not empty|invalid argument)`)
)

// behaviour lists what an honest run did, one line for each thing that a fix must keep.
func (a *aim) behaviour(o *outcome) (lines []string) {
	if o.broke != "" {
		return []string{"it " + o.broke}
	}
	for i, value := range o.results.Values {
		lines = append(lines, fmt.Sprintf("result %d is %s", i+1, errorWords.ReplaceAllString(value, "$1")))
	}
	for _, c := range o.changes {
		switch {
		case c.access == drive.Reads && c.now.Mode.IsDir():
		case c.access == drive.Reads:
			lines = append(lines, a.label(c.file)+" is read")
		case c.now == tree.Node{}:
			lines = append(lines, a.label(c.file)+" is removed")
		case c.now.Mode.IsDir() && tree.Within(c.file, a.boundary): // a fix may make the root first
		case c.now.Mode.IsDir():
			lines = append(lines, fmt.Sprintf("%s is %v", a.label(c.file), c.now.Mode))
		default:
			lines = append(lines, fmt.Sprintf("%s is %v %q", a.label(c.file), c.now.Mode, c.now.Text))
		}
	}
	for i, line := range lines {
		lines[i] = randomDigits.ReplaceAllString(line, "N")
	}
	return lines
}

// difference says how the fix changes an honest run, or returns "".
func (a *aim) difference(s Scenario) string {
	before, after := a.run(asItIs, s), a.run(asFixed, s)
	if before.broke != "" || after.broke == hung || slices.Equal(a.behaviour(before), a.behaviour(after)) {
		return ""
	}
	// An extractor that would make its root for some entries may make it first, so that the others no longer fail without it.
	_, hasRoot := s.completed()[a.boundary]
	if a.drive.Archive != nil && !hasRoot && slices.Contains(before.results.Values, "error(missing)") {
		return ""
	}
	// What depends on chance or the clock differs between two runs of one version too.
	// The versions take turns, so that a second cannot end just between them.
	var runs [2][][]string
	for i := range 6 {
		o := a.runAgain(i%2, s)
		if o.broke == hung {
			return ""
		}
		runs[i%2] = append(runs[i%2], a.behaviour(o))
	}
	lost, gained := onlyIn(runs[asItIs], runs[asFixed]), onlyIn(runs[asFixed], runs[asItIs])
	switch {
	// os.Root's MkdirAll says of a file in its way that it exists, where os says that it is no folder.
	case lost == strings.Replace(gained, "error(exists)", "error", 1):
		return ""
	case before.results.Failure == "" && after.results.Failure != "":
		return "now fails with " + after.results.Failure
	}
	return fmt.Sprintf("differs: before, %.80s; now %.80s", cmp.Or(lost, "not so"), cmp.Or(gained, "not so"))
}

// onlyIn returns the first line that all of some runs have, and none of the others.
func onlyIn(runs, others [][]string) string {
	for _, line := range runs[0] {
		has := func(run []string) bool { return slices.Contains(run, line) }
		if !slices.ContainsFunc(runs, func(run []string) bool { return !has(run) }) && !slices.ContainsFunc(others, has) {
			return line
		}
	}
	return ""
}
