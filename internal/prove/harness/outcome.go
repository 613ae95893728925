package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/rootfix/rootfix/internal/prove/agent"
	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/sandbox"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// An outcome is all that was seen of one run.
type outcome struct {
	marks   map[int]bool
	paths   map[int][]agent.Path
	order   []int // of the marks that have paths
	results agent.Results
	broke   string // how the run panicked or hung, or ""
	changes []change
}

// A change is something that happened to a file.
type change struct {
	file   string
	access drive.Access
	now    tree.Node
	// touched means that only a folder's time shows it, as for a file that was made and removed.
	touched bool
}

const hung = "did not return in time"

func changesOf(before, after tree.Tree, traces map[string]drive.Access) (changes []change) {
	differing := tree.Differing(before, after)
	for _, name := range differing {
		old, existed := before[name]
		now, exists := after[name]
		c := change{file: "/" + name, access: traces[name], now: now}
		switch {
		case !exists:
			c.access = drive.Removes
		case now.Mode.IsDir() && (!existed || c.access == drive.Removes):
			c.access |= drive.MakesDir
		case now.Mode.IsDir() && now.Mode == old.Mode && now.Time == 0:
			if slices.ContainsFunc(differing, func(other string) bool { return path.Dir(other) == name }) {
				continue
			}
			c.access, c.touched = c.access|drive.Writes|drive.MakesDir, true
		default:
			c.access |= drive.Writes
		}
		changes = append(changes, c)
		delete(traces, name)
	}
	for name, access := range traces {
		changes = append(changes, change{file: "/" + name, access: access, now: after[name]})
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.file, b.file) })
	return changes
}

var crash = regexp.MustCompile(`(?m)^(?:panic|fatal error): (.{0,200})`)

// read takes in the agent's report.
func (o *outcome) read(exit sandbox.Exit) {
	returned := false
	for decoder := json.NewDecoder(bytes.NewReader(exit.Report)); ; {
		var e agent.Event
		if decoder.Decode(&e) != nil {
			break
		}
		switch {
		case e.Returned != nil:
			o.results, returned = *e.Returned, true
		case e.Panic != "":
			o.broke = "panicked: " + e.Panic
		case e.Path != nil && path.IsAbs(e.Path.Text):
			if o.paths[e.Mark] == nil {
				o.order = append(o.order, e.Mark)
			}
			o.paths[e.Mark] = append(o.paths[e.Mark], *e.Path)
			fallthrough
		default:
			o.marks[e.Mark] = true
		}
	}
	switch crashed := crash.FindSubmatch(exit.Output); {
	case returned || o.broke != "":
	case exit.TimedOut:
		o.broke = hung
	case crashed != nil:
		o.broke = "panicked: " + string(crashed[1])
	case exit.Status < 0:
		o.broke = "crashed"
	default:
		// That is how a command reports an error.
		if o.results.Values = []string{fmt.Sprint("exit status ", exit.Status)}; exit.Status != 0 {
			o.results.Failure = o.results.Values[0]
		}
	}
}

func newOutcome() *outcome { return &outcome{marks: map[int]bool{}, paths: map[int][]agent.Path{}} }

// uses reports whether any marked call got a path of some sort.
func (o *outcome) uses(sort func(file string) bool) bool {
	return slices.ContainsFunc(o.order, func(mark int) bool {
		return slices.ContainsFunc(o.paths[mark], func(p agent.Path) bool { return sort(p.Text) })
	})
}

// marksOf returns the marks that show where a site's path goes.
func marksOf(site drive.Site) []int {
	if site.Mark != 0 {
		return []int{site.Mark}
	}
	return site.Within
}

// pathsAt returns the paths that a site got.
func (o *outcome) pathsAt(site drive.Site) (paths []agent.Path) {
	for _, mark := range marksOf(site) {
		paths = append(paths, o.paths[mark]...)
	}
	return paths
}
