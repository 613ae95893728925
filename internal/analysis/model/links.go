package model

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// This file finds the trees in which a stranger can make links. A test of a name's text is worth nothing there.

// A link is one that a function makes, or lets a program make.
type link struct {
	decl   ast.Decl
	at     symbolic.Span
	target *symbolic.Source // nil if no stranger's text is in sight
	inputs []input          // then, where the target comes from
	roots  []symbolic.Origin
}

// canPointAnywhere holds the ways that let a target out. One that only seems to stay inside, such as "a/../b", leaves once a is a link to ".".
const canPointAnywhere = symbolic.Leaving | symbolic.Dotted

// linkOf returns the link that a use makes, if anyone outside the function chooses its target.
func (b *body) linkOf(u use, at ast.Node) (link, bool) {
	l, target := link{decl: b.Decl, at: spanOf(at)}, u.Target
	target.Open[symbolic.Up] = target.Who(canPointAnywhere)
	if target.Open[symbolic.Up]&symbolic.Stranger != 0 {
		l.target = target.Source
	} else if l.inputs = b.inputsOf(target); l.inputs == nil {
		return link{}, false
	}
	for _, p := range u.paths {
		if p.IsBuilt() {
			l.roots = append(l.roots, p.Head)
		}
	}
	return l, true
}

// commandsRun returns a link for each program that a stranger picks or scripts, as an agent with a shell does.
func (fn *function) commandsRun() (links []link) {
	for _, call := range fn.calls {
		if call.does.Role != catalog.HandsOut || call.object.Pkg().Path() != "os/exec" || fn.pkg.IsDependency() {
			continue
		}
		b, isCode := fn.body(), true // the first string names the program
		for _, arg := range call.Args {
			if !flow.IsText(b.Info.TypeOf(arg)) {
				continue
			}
			if t := symbolic.TaintOf(b.prover.refined(b.Value(arg), call.CallExpr)); isCode && t.Open[symbolic.Slash]&symbolic.Stranger != 0 {
				links = append(links, link{at: spanOf(call), target: t.Source})
			}
			isCode = isText(b.Value(arg), "-c")
		}
	}
	return links
}

// meetsLinks reports whether a link that someone else has made can lead an escape out.
func (h Hazard) meetsLinks() bool {
	return h.Kind.IsEscape() && h.Path.HasVariableName() && (h.Path.IsDeep() || h.follows)
}

// noteLinkedTrees marks the escapes of a stranger's names, if the package makes links for the same kind of
// input. An extractor often makes its links in one function, and its files in another.
func (pkg *pkgState) noteLinkedTrees() {
	var targets []*symbolic.Source
	for _, l := range pkg.links {
		if l.target != nil && !slices.ContainsFunc(targets, func(t *symbolic.Source) bool { return t.Kind == l.target.Kind && t.Format == l.target.Format }) {
			targets = append(targets, l.target)
		}
	}
	for _, site := range pkg.result.Sites {
		for i, h := range site.Hazards {
			name := h.Path.Tail()
			if h.Kind == TextOnly {
				name = h.Path.Taint() // its root is the working directory
			}
			if (h.meetsLinks() || h.Kind == TextOnly) && name.IsStrangers() {
				isLinked := h.Path.Head.Tree == symbolic.StrangersTree || slices.ContainsFunc(targets, name.Source.MayBe)
				site.Hazards[i].Linked = h.Linked || isLinked
			}
		}
	}
}
