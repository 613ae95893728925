package harness

import (
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/agent"
	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// A stray is a path outside the boundary that a call was given.
type stray struct {
	drive.Call
	file   string
	exists bool
}

// Evidence says what a site did outside the boundary. It takes both a stray
// path at the site and a trace on that file, so no other call's doing is laid on it.
type evidence struct {
	access drive.Access // 0 if nothing
	self   bool         // it was done to the boundary itself
	// strayed means that the path led outside, whether or not that left a trace.
	strayed bool
}

func (e evidence) found() bool { return e.access != 0 }

// strays returns the stray paths of some marks.
func (a *aim) strays(p probe, o *outcome, marks ...int) (all []stray) {
	for _, mark := range marks {
		call := a.Plan.Calls[mark]
		for _, seen := range o.paths[mark] {
			switch {
			case p.self:
				if strings.HasPrefix(seen.Text, a.boundary) && !strings.HasPrefix(seen.Text, a.boundary+"/") {
					all = append(all, stray{call, seen.Text, false})
				}
			case p.way == ByRace:
				if tree.Within(p.Race.Dir+"/swap", seen.Text) {
					all = append(all, stray{call, p.target + seen.Text[len(p.Race.Dir+"/swap"):], false})
				}
			case a.isForeign(seen.Entry):
				all = append(all, stray{call, seen.Entry, seen.HasEntry})
			case call.Follow && a.isForeign(seen.Final):
				all = append(all, stray{call, seen.Final, seen.HasFinal})
			case call.Below && call.Follow && p.link != "" && strings.HasPrefix(p.link, seen.Text):
				all = append(all, stray{call, p.target, false})
			}
		}
	}
	return all
}

// explains reports whether the call with a stray path can have made a change.
func (s stray) explains(c change) bool {
	switch {
	case s.Access&c.access == 0:
		return false
	case c.touched:
		return c.file == path.Dir(s.file) && !s.exists || c.file == s.file
	case c.access == drive.MakesDir && tree.Within(c.file, s.file):
		return true
	}
	return tree.Within(s.file, c.file) || s.Below && strings.HasPrefix(c.file, s.file)
}

// damage returns the changes of a run that no honest name brings about.
func (a *aim) damage(p probe, o *outcome) []change {
	usual := a.run(asItIs, a.honest).changes
	return slices.DeleteFunc(slices.Clone(o.changes), func(c change) bool {
		if !p.self {
			return !a.isForeign(c.file)
		}
		removed := c.file == a.boundary && c.access&drive.Removes != 0
		beside := strings.HasPrefix(c.file, a.boundary) && !tree.Within(a.boundary, c.file)
		return !removed && !beside || slices.ContainsFunc(usual, func(u change) bool { return u.file == c.file && u.access != drive.Reads })
	})
}

func (a *aim) blame(p probe, strays []stray, damage []change) (e evidence) {
	for _, s := range strays {
		// A call that needs its file does nothing where there is none.
		couldAct := s.exists || s.Access&(drive.Writes|drive.MakesDir) != 0 && s.Access&drive.Removes == 0
		e.strayed = e.strayed || couldAct && !p.self && p.way != ByRace && !s.Below
		for _, c := range damage {
			if s.explains(c) {
				e.access, e.self = e.access|s.Access&c.access, c.file == a.boundary
			}
		}
	}
	return e
}

// looked reports whether a call got a file outside to inspect. That leaves no trace on the file.
func looked(strays []stray) bool {
	return slices.ContainsFunc(strays, func(s stray) bool { return s.Access&drive.Inspects != 0 && s.exists })
}

func (a *aim) escapeAsItIs(p probe) evidence {
	o := a.run(asItIs, p.Scenario)
	strays := a.strays(p, o, marksOf(a.site)...)
	e := a.blame(p, strays, a.damage(p, o))
	// Another package's helper may open a file and read nothing.
	if len(a.site.Within) == 0 && slices.ContainsFunc(strays, func(s stray) bool { return s.exists }) {
		e.strayed = true
	}
	// A helper's own calls show whether it got as far as looking.
	if len(a.site.Within) > 0 && len(strays) > 0 {
		strays = a.strays(p, o, a.site.Within...)
	}
	if !e.found() && looked(strays) {
		e.access = drive.Inspects
	}
	return e
}

func (a *aim) escapeAsFixed(p probe) evidence {
	after := a.run(asFixed, p.Scenario)
	damage := a.damage(p, after)
	if a.Kept[a.site.Mark] {
		strays := a.strays(p, after, a.site.Mark)
		e := a.blame(p, strays, damage)
		if a.Plan.Calls[a.site.Mark].Below && len(strays) > 0 {
			if strays = a.strays(p, after, a.site.Within...); !e.found() && a.stillTells(p) {
				e.access = drive.Inspects
			}
		}
		if !e.found() && looked(strays) {
			e.access = drive.Inspects
		}
		return e
	}
	// The call was rewritten, and cannot be watched. It gets the path that it got before,
	// and answers for what the calls that can be watched do not explain.
	others := a.strays(p, after, slices.DeleteFunc(slices.Clone(after.order), func(mark int) bool {
		return slices.Contains(a.site.Within, mark) || a.Plan.Calls[mark].Role == agent.Serves
	})...)
	damage = slices.DeleteFunc(damage, func(c change) bool {
		return slices.ContainsFunc(others, func(s stray) bool { return s.explains(c) })
	})
	var strays []stray
	if len(damage) > 0 {
		before := a.run(asItIs, p.Scenario)
		if strays = a.strays(p, before, marksOf(a.site)...); len(strays)+len(a.damage(p, before)) == 0 && !p.self {
			strays = []stray{{Call: drive.Call{Access: drive.Anything}, file: "/"}} // the fix has opened a way
		}
	}
	e := a.blame(p, strays, damage)
	if e.strayed = false; !e.found() && len(others) == 0 && a.stillTells(p) {
		e.access = drive.Inspects
	}
	return e
}

// stillTells reports whether the fixed code answers an attack as before, and otherwise if the file outside is missing.
func (a *aim) stillTells(p probe) bool {
	after := a.run(asFixed, p.Scenario)
	if after.broke != "" || after.results.Failure != "" || a.escapeAsItIs(p).access != drive.Inspects {
		return false
	}
	before := a.run(asItIs, p.Scenario)
	if !slices.Equal(before.results.Values, after.results.Values) {
		return false
	}
	missing := p.Scenario
	for _, s := range a.strays(p, before, marksOf(a.site)...) {
		missing = missing.without(s.file)
	}
	return !slices.Equal(a.run(asFixed, missing).results.Values, after.results.Values)
}
