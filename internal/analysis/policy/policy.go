// Package policy decides which rule reports a site, at what level and in what words.
package policy

import (
	"cmp"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
)

// A Charge is one rule that a site breaks.
type Charge struct {
	Rule, Category string
	Level          rule.Level
	Problem        string
	Related        []analysis.RelatedInformation

	Hazard model.Hazard // what Problem puts into words
	Source string       // where a stranger's name comes from, or ""
	Climbs bool         // that name arrives able to hold ".."
	Flaw   string       // why the code's guard does not hold, or "" if it has none

	// Inputs are where a stranger's name would make the charge high, and Steps lead from there to the call.
	Inputs []trace.Node
	Steps  []analysis.RelatedInformation
	// Latent means that the charge holds only once such a name arrives by an indirect way.
	Latent bool

	rank int // the lowest comes first
}

// A Judge charges the sites of one package.
type Judge struct {
	files map[string]*token.File
	ways  trace.Ways
}

// New returns the judge of a package with the given edges.
func New(pass *analysis.Pass, edges []trace.Edge) *Judge {
	j := &Judge{files: map[string]*token.File{}, ways: trace.Follow(trace.Share{Edges: edges})}
	for _, file := range pass.Files {
		if tf := pass.Fset.File(file.FileStart); tf != nil {
			j.files[tf.Name()] = tf
		}
	}
	return j
}

// Charges returns every rule that a site breaks, in order of precedence.
func (j *Judge) Charges(site *model.Site) []Charge {
	charges := make([]Charge, 0, 2*len(site.Hazards)) // a Charge is large, so growing the list would cost more than filling it
	for _, h := range site.Hazards {
		c := charge(site, h)
		// Under any other root, a name that came by plain calls is reported at the first of them.
		latent := !h.Kind.IsRaised()
		slip := c
		slip.Rule, slip.Category, slip.rank, slip.Latent = rule.Slip, "request", rankLatent, true
		if rise, ok := j.ways.To(h.Inputs, latent); ok && c.Level != rule.High {
			raised := c
			raised.Level, raised.Problem, raised.Inputs, raised.Latent = rule.High, wording{site: site, Hazard: h, clause: rise.Clause()}.problem(), nil, false
			raised.Source, raised.Climbs = rise.Source, !rise.Links
			raised.Related = append(Related(j.files, rise.Steps), c.Steps...)
			if !latent {
				c = raised
			}
			raised.Rule, raised.Category, raised.rank = rule.Slip, slipCategory(rise.Source), rankSlip
			charges = append(charges, raised)
		} else if latent && len(h.Inputs) > 0 {
			charges = append(charges, slip)
		}
		if h.Kind != model.WholePath {
			charges = append(charges, c)
		}
	}
	slices.SortStableFunc(charges, func(a, b Charge) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.Level, a.Level)) })
	return charges
}

// Choose returns the first charge of a rule that is on. A nil enabled stands
// for a host that decides later, and must at least get the default rules' findings.
func Choose(charges []Charge, enabled []string) (Charge, bool) {
	isOn := func(c Charge) bool { return enabled == nil || slices.Contains(enabled, c.Rule) }
	i := slices.IndexFunc(charges, isOn)
	if i < 0 {
		return Charge{}, false
	}
	return charges[i], true
}

// Related turns steps into positions. It leaves out those in a file that files lacks.
func Related(files map[string]*token.File, steps []trace.Step) (related []analysis.RelatedInformation) {
	for _, step := range steps {
		if file := files[step.Start.Filename]; file != nil {
			related = append(related, analysis.RelatedInformation{Pos: file.Pos(step.Start.Offset), End: file.Pos(step.End.Offset), Message: step.Message})
		}
	}
	return related
}

// Precedence follows the order of the rules, but a stranger's ".." comes before
// the link that it is not needed with.
const (
	rankWrite = iota
	rankRead
	rankSlip
	rankGlobalWrite
	rankGlobalRead
	rankGuard
	rankStored
	rankRace
	rankStrict
	rankLatent
)

func charge(site *model.Site, h model.Hazard) Charge {
	w := wording{site: site, Hazard: h}
	c := Charge{Level: level(h), Problem: w.problem(), Related: w.related(), Inputs: h.Inputs, Steps: w.lastSteps()}
	c.Hazard, c.Climbs = h, h.Climbers()&symbolic.Stranger != 0
	if source := w.source(); source != nil {
		c.Source = model.DescribeSource(source)
	}
	if h.Path.Guard() != symbolic.Unguarded || h.Kind == model.Race || h.Kind == model.TextOnly {
		_, c.Flaw = w.weakness()
	}
	access := func(write, read int) {
		if c.Rule, c.Category, c.rank = rule.Read, "read", read; h.Write {
			c.Rule, c.Category, c.rank = rule.Write, "write", write
		}
	}
	switch h.Kind {
	case model.UnderRoot:
		access(rankWrite, rankRead)
	case model.UnderGlobal:
		access(rankGlobalWrite, rankGlobalRead)
	case model.ComposedEntry:
		c.Rule, c.Category, c.rank = rule.Write, "entry", rankWrite
	case model.StrangersName, model.StrangersLink, model.DanglingLink:
		c.Rule, c.Category, c.rank = rule.Slip, slipCategory(w.source().Kind), rankSlip
	case model.WeakGuard, model.WeakFence, model.TextOnly:
		c.Rule, c.rank = rule.Guard, rankGuard
		c.Category, _ = w.weakness()
	case model.StoredName:
		c.Rule, c.Category, c.rank = rule.Slip, "data", rankStored
	case model.Race:
		c.Rule, c.Category, c.rank = rule.Guard, "race", rankRace
	case model.CleanedEntry:
		c.Rule, c.Category, c.rank = rule.Guard, "clean-only", rankGuard
	case model.OtherRoot, model.Rootless, model.DerivedEntry:
		c.Rule, c.Category, c.rank = rule.Strict, "any-root", rankStrict
	case model.FixedName:
		c.Rule, c.Category, c.rank = rule.Strict, "fixed-name", rankStrict
	}
	return c
}

// slipCategory takes a source's kind, or a description that starts with it.
func slipCategory(source string) string {
	switch {
	case strings.HasPrefix(source, string(catalog.Archive)):
		return "archive"
	case strings.HasPrefix(source, string(catalog.Download)):
		return "download"
	}
	return "request"
}

func level(h model.Hazard) rule.Level {
	switch h.Kind {
	case model.ComposedEntry, model.CleanedEntry, model.DerivedEntry, model.DanglingLink:
		return rule.Medium
	}
	switch {
	case h.Kind == model.TextOnly && !h.Linked:
		return rule.Medium
	case h.Kind.IsEscape() && (h.Linked || h.Climbers()&symbolic.Stranger != 0):
		return rule.High
	case h.Path.IsClosed() && h.Path.IsBuilt() && h.Path.Head.Tree != symbolic.StrangersTree:
		return rule.Low
	}
	return rule.Medium
}
