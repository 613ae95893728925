package driver

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/printable"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

const (
	// MaxMessage is the most bytes that a message has.
	MaxMessage = 199
	// leastLimit leaves room for the level and the start of each part.
	leastLimit = 80
	// leastRemark is the room that is kept for saying what becomes of the fix.
	leastRemark = len("; it stays after the fix: ...")
)

// Message is the level and the problem, followed by the reason if there is no fix, or only a lesser one.
// It is safe to print.
func (f *Finding) Message() string { return f.MessageWithin(MaxMessage) }

// MessageWithin is Message in at most limit bytes, for a host that adds to it.
func (f *Finding) MessageWithin(limit int) string {
	limit = max(limit, leastLimit)
	problem, remark := printable.Text(f.Problem), printable.Text(f.remark())
	if f.Category != CategoryDirective && f.Category != CategoryInternal {
		problem = "[" + f.Level.String() + "] " + problem
	}
	// The problem ends in the source of the name, which is why it has its level. So the reason gives way first.
	problem = shorten(problem, limit-min(len(remark), leastRemark))
	return problem + shorten(remark, limit-len(problem))
}

func (f *Finding) remark() string {
	if f.NoFix != "" {
		return "; no fix: " + f.NoFix
	}
	if len(f.Fixes) == 0 {
		return ""
	}
	switch fix := f.Fixes[0]; {
	case fix.Remains != "":
		return "; it stays after the fix: " + fix.Remains
	case fix.Caution != "":
		return "; a fix " + fix.Caution
	case fix.Strategy == rewrite.Resolve && fix.NotRoot != "":
		return "; not os.Root: " + fix.NotRoot
	}
	return ""
}

// shorten cuts text to at most limit bytes, at the end of a word if one is near.
func shorten(text string, limit int) string {
	const ellipsis, longWord = "...", 20
	if len(text) <= limit {
		return text
	}
	text = strings.ToValidUTF8(text[:limit-len(ellipsis)], "")
	if space := strings.LastIndexByte(text, ' '); space > 0 && len(text)-space < longWord {
		text = text[:space]
	}
	return text + ellipsis
}

// Diagnostic returns the finding in the form that analysis drivers take.
func (f *Finding) Diagnostic() analysis.Diagnostic {
	d := analysis.Diagnostic{Pos: f.Pos, End: f.End, Category: f.Category, Message: f.Message(), Related: slices.Clone(f.Related)}
	for i, related := range d.Related {
		d.Related[i].Message = printable.Text(related.Message)
	}
	for _, fix := range f.Fixes {
		d.SuggestedFixes = append(d.SuggestedFixes, analysis.SuggestedFix{Message: printable.Text(fix.Title), TextEdits: rewrite.Edits(fix.Change)})
	}
	return d
}

// example returns a name with which the hazard gets out, where "link" is a link that leads out. It is "" if no name is to blame.
func example(h model.Hazard, rootless bool) string {
	p := h.Path
	name := p.Taint()
	if i := p.Hostile(h.OnDir); i >= 0 {
		name = p.Steps[i].Taint
	}
	isEntry := h.Kind == model.ComposedEntry || h.Kind == model.CleanedEntry || h.Kind == model.DerivedEntry
	switch {
	case h.Kind == model.FixedName, h.Kind == model.Race:
		return ""
	case isEntry:
		return "../x"
	case rootless && p.Taint().Open[symbolic.Absolute] != 0:
		return "/etc/x"
	case h.Climbers() != 0 && name.Open[symbolic.Up] == 0:
		return ".."
	case h.Climbers() != 0, h.Kind == model.WholePath:
		return "../x"
	case !name.Varies():
		return ""
	case name.Nests() && h.Kind != model.DanglingLink:
		return "link/x"
	}
	return "link"
}

// flawOfTest says why a test of the text does not stop a hazard.
func flawOfTest(h model.Hazard) string {
	if h.Climbers() != 0 {
		return "a name with .. can still pass it, or reach the call without it"
	}
	return "it looks only at the text of the path, and so cannot see a link"
}
