package policy

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// MaxProblem is the most characters that a problem takes. The driver adds a level and a reason to it.
const MaxProblem = 115

// A wording puts one hazard of a site into words.
type wording struct {
	site *model.Site
	model.Hazard
	clause string // ends the problem of a raised finding
	brevity
}

// A brevity says how much a problem leaves out.
type brevity struct {
	width    int  // of an expression
	noSource bool // the expression that a stranger's name comes from
	noCallee bool // the call that a helper makes
}

var brevities = []brevity{{60, false, false}, {60, true, false}, {32, true, false}, {22, true, false}, {18, true, false}, {32, true, true}, {22, true, true}, {14, true, true}, {8, true, true}}

// problem words the hazard as fully as MaxProblem allows.
func (w wording) problem() (text string) {
	for _, w.brevity = range brevities {
		clause := w.clause
		if w.noSource {
			clause, _, _ = strings.Cut(clause, " (")
		}
		if text = w.sentence() + clause; utf8.RuneCountInString(text) <= MaxProblem {
			break
		}
	}
	return shorten(text, MaxProblem)
}

// shorten cuts whole words out of the middle of text that is too wide. The end of an expression says
// as much as its start. A single word stays as it is, unless it is longer than any honest name.
func shorten(text string, width int) string {
	runes := []rune(text)
	if len(runes) <= width {
		return text
	}
	const longestWord = 32
	inWord := func(i int) bool { return 0 < i && i < len(runes) && isWordRune(runes[i-1]) && isWordRune(runes[i]) }
	end := len(runes) - (width - 1 - (width-1)/2)
	for limit := len(runes) - longestWord; inWord(end) && end > limit; {
		end--
	}
	start := min(max(width-1-(len(runes)-end), 0), end)
	for inWord(start) {
		start--
	}
	if end-start <= 1 {
		return text
	}
	return string(runes[:start]) + "…" + string(runes[end:])
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (w wording) spell(text string) string { return shorten(text, w.width) }

// callee spells the function that is called, or just its name if that is too wide.
func (w wording) callee() string {
	if _, ok := ast.Unparen(w.site.Call.Fun).(*ast.FuncLit); ok {
		return "the function literal"
	}
	text := model.Spell(w.site.Call.Fun)
	if utf8.RuneCountInString(text) > w.width && w.site.Callee != nil {
		text = w.site.Callee.Name()
	}
	return w.spell(text)
}

// subject names the call.
func (w wording) subject() string {
	op := path.Base(w.Op)
	if strings.Contains(w.Op, "/go-") {
		op = strings.TrimPrefix(op, "go-") // the package is not named like its folder
	}
	switch {
	case w.site.Call == nil && w.site.Target.Pkg().Path() == "os/exec":
		return "the command's directory"
	case w.site.Call == nil:
		return "the root that is stored in " + w.site.Target.Name()
	case w.Op == "", w.site.Op == nil && w.noCallee, w.site.InRoot && w.site.Callee != nil && catalog.InRoot(catalog.Name(w.site.Callee)) != nil:
		return w.callee()
	case w.Later:
		return fmt.Sprintf("%s (for a later %s)", w.callee(), op)
	case w.site.Op == nil:
		return fmt.Sprintf("%s (which calls %s)", w.callee(), op)
	}
	return op
}

// leads reports whether a stranger's text starts the path.
func (w wording) leads() bool {
	return w.Path.Head.Taint.IsStrangers() && w.Path.Climbers(w.OnDir)&symbolic.Stranger == 0 || w.Climbers()&w.Path.Anywhere()&symbolic.Stranger != 0
}

// source returns where the hostile part comes from, or nil if it is no stranger's.
func (w wording) source() *symbolic.Source {
	if i := w.Path.Hostile(w.OnDir); i >= 0 && w.Path.Steps[i].Taint.IsStrangers() && !(w.leads() && w.Path.Head.Taint.IsStrangers()) {
		return w.Path.Steps[i].Taint.Source
	}
	return w.Path.Taint().Source
}

// from words the source of a part. It does not say a thing twice.
func (w wording) from(part string) string {
	source := w.source()
	if w.noSource || strings.Contains(part, source.Text) {
		return source.Kind
	}
	return model.DescribeSource(source)
}

func (w wording) sentence() string {
	p, subject := w.Path, w.subject()
	hostile := p.Hostile(w.OnDir)
	boundary, name := w.spell(p.Boundary(hostile)), w.spell(p.Name(hostile))
	head := w.spell(p.Head.Text)
	escape := fmt.Sprintf("%s can escape %s through ", subject, boundary)
	switch w.Kind {
	case model.ComposedEntry, model.DerivedEntry:
		return subject + " can add an entry above the archive's top through .. in " + w.spell(w.entryName())
	case model.CleanedEntry:
		return subject + " can add an entry above the archive's top through .. in " + w.spell(w.entryName()) + ", which Clean keeps"
	case model.Rootless:
		return fmt.Sprintf("%s can escape the working directory through a symlink in %s, which is under no root", subject, head)
	case model.StoredName:
		source := model.DescribeStored(w.StoredClimbers())
		if !p.IsBuilt() {
			return fmt.Sprintf("%s can reach any file: %s comes from %s", subject, head, source)
		}
		return fmt.Sprintf("%s.. in %s, which comes from %s", escape, name, source)
	case model.WholePath:
		return fmt.Sprintf("%s can reach any file through %s", subject, head)
	case model.FixedName:
		return fmt.Sprintf("%s can escape %s if %s, or a directory above it, is a symlink", subject, w.spell(p.Boundary(0)), name)
	case model.TextOnly:
		if w.Linked {
			return fmt.Sprintf("%s can be led out by a symlink in %s, which comes from %s that can make links", subject, head, w.source().Kind)
		}
		return fmt.Sprintf("%s can be led out by a symlink in %s, which is tested only as text", subject, head)
	case model.WeakGuard, model.WeakFence, model.Race, model.DanglingLink:
		_, why := w.weakness()
		if !p.IsBuilt() {
			escape = subject + " can leave its directory through "
		}
		if source := w.source(); source != nil && (w.Kind == model.DanglingLink || level(w.Hazard) == rule.High) {
			name += ", from " + source.Kind
		}
		return escape + name + ": " + why
	}

	switch climbers := w.Climbers(); {
	case climbers&symbolic.Stranger != 0 && w.leads():
		if p.Head.Taint.IsStrangers() {
			name = head
		}
		return fmt.Sprintf("%s can reach any file: %s comes from %s and is under no root", subject, name, w.from(name))
	case climbers&symbolic.Stranger != 0 && (w.Kind == model.StrangersName || p.Head.Tree == symbolic.OwnersLinks):
		return escape + ".. in " + name + ", which comes from " + w.from(name)
	case climbers&symbolic.Stranger != 0:
		return escape + "a symlink or .. in " + name + ", which comes from " + w.from(name)
	case w.Linked && w.Kind.IsEscape():
		return escape + "a symlink in " + name + ", which comes from " + w.from(name) + " that can make links"
	case climbers != 0 && p.Head.Tree == symbolic.OwnersLinks:
		return escape + ".. in " + name
	case climbers != 0:
		return escape + "a symlink or .. in " + name
	case level(w.Hazard) == rule.Low:
		return fmt.Sprintf("%s can escape %s only if a symlink is planted at %s", subject, boundary, name)
	case hostile >= 0 && p.Steps[hostile].Taint.IsStrangers():
		return escape + "a symlink in " + name + ", which comes from " + w.from(name)
	}
	return escape + "a symlink in " + name
}

// weakness returns the category of a guard that does not hold, and the reason.
func (w wording) weakness() (category, why string) {
	switch w.Kind {
	case model.Race:
		return "race", "a symlink can be swapped in after the check"
	case model.TextOnly:
		return "text-only", "the path is tested only as text"
	}
	switch guard := w.Path.Guard(); {
	case guard == symbolic.NameOnly:
		return "name-only", "the guard is one in name only"
	case guard == symbolic.RootOnly:
		return "unchecked", "only the root was resolved"
	case guard == symbolic.Uncompared:
		return "unchecked", "the resolved path is never compared"
	case guard == symbolic.Miscompared:
		return "unchecked", "the comparison lets outside paths pass"
	case guard == symbolic.FailsOpen:
		return "unchecked", "the call goes ahead when the guard fails"
	case guard == symbolic.LeafOnly, guard == symbolic.NoFollow:
		return "leaf-only", "the guard covers only the last element"
	case guard == symbolic.ParentOnly && w.Climbers() == 0:
		return "unchecked", "the last element may be a symlink"
	case guard == symbolic.Dangling && w.Creates:
		return "unchecked", "a dangling symlink passes the guard"
	}
	return "unchecked", "nothing shows that the guard stops .."
}

// entryName spells the first part of an entry name that can climb.
func (w wording) entryName() string {
	p := w.Path
	fromCaller := func(t symbolic.Taint) bool { return t.Has(symbolic.FromCaller) }
	fromParam := func(t symbolic.Taint) bool { return t.Open[symbolic.Up]&^(symbolic.Stranger|symbolic.Unknown) != 0 }
	for _, climbs := range []func(symbolic.Taint) bool{fromCaller, fromParam} {
		if climbs(p.Head.Taint) {
			return p.Head.Text
		}
		if i := slices.IndexFunc(p.Steps, func(s symbolic.Step) bool { return climbs(s.Taint) }); i >= 0 {
			return p.Steps[i].Text
		}
	}
	return p.Head.Text
}

func at(span symbolic.Span, message string) analysis.RelatedInformation {
	return analysis.RelatedInformation{Pos: span.Pos, End: span.End, Message: message}
}

func atNode(n ast.Node, message string) analysis.RelatedInformation {
	return analysis.RelatedInformation{Pos: n.Pos(), End: n.End(), Message: message}
}

// whereBuilt points at where the hostile part is added.
func (w wording) whereBuilt() []analysis.RelatedInformation {
	hostile := w.Path.Hostile(w.OnDir)
	if hostile < 0 {
		return nil
	}
	switch s := w.Path.Steps[hostile]; {
	case s.At.IsValid() && s.Inner.IsValid():
		return []analysis.RelatedInformation{at(s.At, "the name goes into this call"), at(s.Inner, "the path is built here")}
	case s.At.IsValid():
		return []analysis.RelatedInformation{at(s.At, "the path is built here")}
	case s.Inner.IsValid():
		return []analysis.RelatedInformation{at(s.Inner, "the path is built here")}
	}
	return nil
}

// lastSteps leads from the start of the function to the call.
func (w wording) lastSteps() []analysis.RelatedInformation {
	return append(w.whereBuilt(), atNode(w.site.Arg, "the path is used here"))
}

func (w wording) related() (related []analysis.RelatedInformation) {
	if level(w.Hazard) == rule.High {
		if source := w.source(); source.At.IsValid() {
			related = append(related, at(source.At, "the name comes from "+source.Kind))
		}
		return append(related, w.lastSteps()...)
	}
	if related = w.whereBuilt(); related == nil {
		related = append(related, atNode(w.site.Arg, "the path is given here"))
	}
	if w.Check != nil && (w.Kind == model.WeakGuard || w.Kind == model.WeakFence || w.Kind == model.Race || w.Kind == model.DanglingLink) {
		related = append(related, atNode(w.Check, "the path is checked here"))
	}
	return related
}
