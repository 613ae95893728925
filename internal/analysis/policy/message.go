package policy

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A wording puts one hazard of a site into words.
type wording struct {
	site *model.Site
	model.Hazard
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
	case w.Op == "", w.site.Callee != nil && catalog.InRoot(catalog.Name(w.site.Callee)) != nil && w.site.InRoot:
		return model.Spell(w.site.Call.Fun)
	case w.site.Op == nil:
		return fmt.Sprintf("%s (which calls %s)", model.Spell(w.site.Call.Fun), op)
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
	if strings.Contains(part, source.Text) {
		return source.Kind
	}
	return model.DescribeSource(source)
}

func (w wording) problem() string {
	p, subject := w.Path, w.subject()
	hostile := p.Hostile(w.OnDir)
	boundary, name := p.Boundary(hostile), p.Name(hostile)
	escape := fmt.Sprintf("%s can escape %s through ", subject, boundary)
	switch w.Kind {
	case model.ComposedEntry, model.DerivedEntry:
		return subject + " can add an entry above the archive's top through .. in " + w.entryName()
	case model.CleanedEntry:
		return subject + " can add an entry above the archive's top through .. in " + w.entryName() + ": Clean keeps a leading .."
	case model.Rootless:
		return fmt.Sprintf("%s can escape the working directory through a symlink in %s, which is under no root", subject, p.Head.Text)
	case model.WholePath:
		return fmt.Sprintf("%s can reach any file through %s", subject, p.Head.Text)
	case model.FixedName:
		return fmt.Sprintf("%s can escape %s if %s, or a directory above it, is a symlink", subject, p.Boundary(0), name)
	case model.WeakGuard, model.Race, model.DanglingLink:
		_, why := w.weakness()
		if !p.IsBuilt() {
			escape = subject + " can leave the allowed directories through "
		}
		if w.Kind == model.DanglingLink {
			name += ", which comes from " + w.from(name)
		}
		return escape + name + ": " + why
	}

	switch climbers := w.Climbers(); {
	case climbers&symbolic.Stranger != 0 && w.leads():
		if p.Head.Taint.IsStrangers() {
			name = p.Head.Text
		}
		return fmt.Sprintf("%s can reach any file: %s comes from %s and is under no root", subject, name, w.from(name))
	case climbers&symbolic.Stranger != 0 && (w.Kind == model.StrangersName || p.Head.Tree == symbolic.OwnersLinks):
		return escape + ".. in " + name + ", which comes from " + w.from(name)
	case climbers&symbolic.Stranger != 0:
		return escape + "a symlink or .. in " + name + ", which comes from " + w.from(name)
	case w.Linked && w.Kind.IsEscape():
		return escape + "a symlink in " + name + ", which comes from " + w.from(name) + ", as do the targets of links made here"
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
	switch guard := w.Path.Guard(); {
	case guard == symbolic.NameOnly:
		return "name-only", "the guard is named like a symlink check but resolves nothing"
	case guard == symbolic.RootOnly:
		return "unchecked", "only the root was resolved"
	case guard == symbolic.Uncompared:
		return "unchecked", "the resolved path is never compared with the root"
	case guard == symbolic.Miscompared:
		return "unchecked", "the comparison with the root lets a path outside it pass"
	case guard == symbolic.FailsOpen:
		return "unchecked", "the call goes ahead when resolving fails"
	case guard == symbolic.Dangling && w.Creates:
		return "unchecked", "a dangling symlink passes the guard, and its target is created"
	case (guard == symbolic.LeafOnly || guard == symbolic.NoFollow) && w.Path.IsDeep():
		return "leaf-only", "the guard covers the last element only"
	}
	return "race", "a symlink swapped in after the check is followed"
}

// entryName spells the first part of an entry name that can climb.
func (w wording) entryName() string {
	p := w.Path
	fromCaller := func(t symbolic.Taint) bool { return t.Has(symbolic.FromCaller) }
	fromParam := func(t symbolic.Taint) bool { return t.Open[symbolic.Up].OnlyParams() != 0 }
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
	if w.Check != nil && (w.Kind == model.WeakGuard || w.Kind == model.Race || w.Kind == model.DanglingLink) {
		related = append(related, atNode(w.Check, "the path is checked here"))
	}
	return related
}
