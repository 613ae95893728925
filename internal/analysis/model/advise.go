package model

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// advise fills in a site's Advice from all the hazards that were found there.
func (b *body) advise(c *candidate, hazards []Hazard, before check) {
	// A lesser hazard says nothing of how to mend an escape.
	isEscape := func(h Hazard) bool { return h.Kind.IsEscape() }
	if slices.ContainsFunc(hazards, isEscape) {
		hazards = slices.DeleteFunc(slices.Clone(hazards), func(h Hazard) bool { return !isEscape(h) })
	}
	a := Advice{StrangersTarget: c.StrangersTarget, OwnersLinks: true}
	a.IsName = slices.ContainsFunc(hazards, func(h Hazard) bool { return h.inName })
	a.Dangling = !slices.ContainsFunc(hazards, func(h Hazard) bool { return h.Kind != DanglingLink }) &&
		slices.ContainsFunc(b.eval.paths(c.value), func(p path) bool { return p.Has(symbolic.Resolve) })
	flat, other := false, false
	for _, h := range hazards {
		p := h.Path
		a.Climbs = a.Climbs || h.Climbers() != 0 || h.Kind == ComposedEntry || h.Kind == CleanedEntry || h.Kind == DerivedEntry
		a.FromElsewhere = h.Kind == WholePath
		a.NoRoot = a.NoRoot || h.Climbers()&p.Anywhere()&symbolic.Stranger != 0
		a.FromRPC = a.FromRPC || p.Head.Taint.Source != nil && p.Head.Taint.Source.Kind == string(catalog.RPC)
		a.OwnersLinks = a.OwnersLinks && p.Head.Tree == symbolic.OwnersLinks
		if h.Kind == OldCheck {
			a.OldCheck = before.call
		} else if before.guard == symbolic.OldFix && h.Kind.IsEscape() && b.pkg.byObject[b.aboutCall(before.call).object].isOldCheck() {
			a.WideCheck = before.call
		}
		a.MeansDot = a.MeansDot || b.endsInMeantDot(p)
		for _, s := range p.Steps {
			if s.Taint.HidesBoundary() && !slices.Contains(a.Bounded, s.Whole) {
				a.Bounded = append(a.Bounded, s.Whole)
			}
			a.MayBeRoot = a.MayBeRoot || s.Listing == symbolic.Walked || s.Taint.Has(symbolic.Relative)
			a.FromArchive = a.FromArchive || s.Taint.Source != nil && s.Taint.Source.Kind == string(catalog.Archive)
			if s.Taint.Varies() {
				flat, other = flat || s.Listing == symbolic.Flat, other || s.Listing != symbolic.Flat
			}
		}
	}
	a.InRoot = !slices.ContainsFunc(hazards, func(h Hazard) bool { return !h.inRoot }) && !a.IsName
	a.WholeName = a.InRoot && !slices.ContainsFunc(hazards, func(h Hazard) bool { return h.inner != belowName })
	a.WholePath = a.InRoot && !slices.ContainsFunc(hazards, func(h Hazard) bool { return h.inner != belowHead })
	if !a.InRoot && slices.ContainsFunc(hazards, func(h Hazard) bool { return h.inRoot }) && !c.IsName {
		a.Bounded = append(a.Bounded, spanOf(c.Call)) // no rewrite of a name cuts it
	}
	a.Listed, a.AlsoOutOfSight = flat && !other, b.alsoHandsOut(c)
	a.Reaches = c.reaches(a.AlsoOutOfSight)
	for _, u := range c.uses {
		if u.Op != "" && !u.isName {
			a.Ends = append(a.Ends, u.ends...)
		}
	}
	a.Names, a.Foreign, a.HandedOut = c.names(), b.foreignPath(c), b.isHandedOut(c.Arg)
	a.BuiltAt = builtAt(b.eval.paths(c.value))
	c.Advice = a
}

func builtAt(paths []path) (spans []symbolic.Span) {
	for _, p := range slices.DeleteFunc(slices.Clone(paths), path.IsEmpty) {
		names := slices.DeleteFunc(slices.Clone(p.Steps), func(s step) bool { return !s.Taint.Varies() })
		if len(names) != 1 || p.In != "" || names[0].Taint.HidesBoundary() {
			return nil
		}
		if slices.ContainsFunc(p.Steps[slices.Index(p.Steps, names[0]):], func(s step) bool {
			return !s.Adds() && !slices.Contains([]symbolic.StepOp{symbolic.Clean, symbolic.Dir, symbolic.Checked, symbolic.Unwrap}, s.Op) || s.Const && strings.Contains(s.Text, "..")
		}) {
			return nil
		}
		spans = append(spans, names[0].At)
	}
	return spans
}

// names gathers Advice.Names from all uses.
func (c *candidate) names() []ast.Expr {
	names := []ast.Expr{c.Arg}
	for _, u := range c.uses {
		if u.isName && u.names == nil {
			return nil
		}
		for _, name := range u.names {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// separateNames returns the arguments with which a stranger can climb in a path that the
// callee builds. It returns nil if two meet in one name, where a test of each proves nothing.
func (c *boundCall) separateNames(sink Sink) []ast.Expr {
	names, parts := []ast.Expr{}, []taint(nil)
	if !c.suppliesHead(sink.Path) {
		parts = append(parts, sink.Path.Head.Taint)
	}
	for _, s := range sink.Path.Steps {
		parts = append(parts, s.Taint)
	}
	for _, part := range parts {
		before := len(names)
		for param := range part.Who(symbolic.Climbing).Params() {
			if args := c.args(param); len(args) > 0 && c.memberTaint(param, part.Member).Who(symbolic.Climbing)&symbolic.Stranger != 0 {
				names = append(names, args[0])
			}
		}
		if len(names) > before+1 {
			return nil
		}
	}
	return names
}

func (c *candidate) reaches(alsoOutOfSight bool) (reaches []Reach) {
	for _, u := range c.uses {
		if reach := reachOf(u); u.Op != "" && !slices.Contains(reaches, reach) {
			reaches = append(reaches, reach)
		}
	}
	if alsoOutOfSight && reaches != nil {
		// Where the helper only removes or makes a link, the other code is taken to mean the link too.
		follows := slices.ContainsFunc(reaches, func(r Reach) bool { return r.Follow || !r.Write })
		reaches = append(reaches, Reach{Follow: follows, Write: !follows})
	}
	return reaches
}

func reachOf(u use) Reach {
	reach := Reach{Op: u.Op, Write: u.Write, Follow: u.Follow, Moved: u.Moved}
	for _, s := range u.added {
		switch {
		case s.Op == symbolic.Dir:
			reach.Suffix = ""
		case !s.Adds() || reach.AddsNames:
		case !s.Const:
			reach.AddsNames = s.Taint.Varies() || s.Child && s.Op != symbolic.Temp
		case s.Op == symbolic.Join:
			reach.Suffix += "/" + s.Text
		default:
			reach.Suffix += s.Text
		}
	}
	reach.AddsNames, reach.AsRoot = reach.AddsNames || u.AsRoot, u.AsRoot
	reach.AsItIs = !u.AsRoot && !u.isName && !slices.ContainsFunc(u.added, func(s step) bool { return s.Op != symbolic.Checked })
	return reach
}

// onlyExtends reports whether the callee is another package's, and returns its one argument with at most another ending.
func (c *boundCall) onlyExtends() bool {
	if c.local != nil || c.count != 1 || c.sig.Variadic() || c.sig.Results().Len() != 1 || len(c.results()) != 1 {
		return false
	}
	return !slices.ContainsFunc(c.results()[0].Paths, func(p path) bool {
		return !p.IsEmpty() && (!c.suppliesHead(p) || p.Head.Fields != "" || p.In != "") || slices.ContainsFunc(p.Steps, func(s step) bool {
			return s.Op != symbolic.Clean && (s.Op != symbolic.Append || s.Child || !s.Const || s.Nests())
		})
	})
}
