package harness

import (
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/agent"
	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// An aim is one name of a site, and the boundary that it must stay in.
type aim struct {
	*lab
	Claim
	site     drive.Site
	drive    *drive.Drive
	honest   Scenario
	slot     int
	file     string // where the honest name landed
	boundary string
	// spelt means that the name is in the path as it was given, and can be made hostile.
	spelt bool
}

// aims returns those of a site in an honest scenario, the last name of the path first.
func (l *lab) aims(site int, honest Scenario) (aims []*aim) {
	base := aim{lab: l, Claim: l.Claims[site], site: l.Plan.Sites[site], drive: &l.Plan.Drives[honest.Drive], honest: honest}
	paths := l.run(asItIs, honest).pathsAt(base.site)
	for i, p := range paths {
		for _, slot := range namesIn(base.drive, honest, p.Text) {
			origin := drive.Setting
			if slot != listed {
				origin = base.drive.Slots[slot].Origin
			}
			// A setting in front of a name belongs to the root.
			if len(aims) > 0 && origin < drive.Argument || slices.ContainsFunc(aims, func(a *aim) bool { return a.slot == slot }) {
				continue
			}
			a := base
			a.slot, a.file, a.spelt = slot, p.Text, origin > drive.Setting && strings.Contains(honest.Args[slot], token(slot))
			a.boundary = path.Dir(p.Text[:strings.Index(p.Text, token(slot))+1])
			// Folders that change with the name, as in "ab/abcdef", are part of it.
			if other := a.landing(i); other != "" {
				a.boundary = common(a.boundary, other)
			}
			if a.boundary = ownPart(honest, slot, a.boundary); a.boundary != "/" {
				aims = append(aims, &a)
			}
		}
	}
	if len(aims) == 0 && len(paths) > 0 {
		if a := base.unspelt(paths[0]); a != nil {
			return []*aim{a}
		}
	}
	return aims
}

// landing returns the site's path of some index when the slot has another name, or "".
func (a *aim) landing(index int) string {
	if paths := a.run(asItIs, a.honest.renamed(a.slot, otherToken, otherToken)).pathsAt(a.site); index < len(paths) {
		return paths[index].Text
	}
	return ""
}

// unspelt aims at a path that holds no name as it was given: a hash, or under a strict claim a constant.
func (a aim) unspelt(p agent.Path) *aim {
	a.file = p.Text
	again := a.runAgain(asItIs, a.honest).pathsAt(a.site)
	if len(again) == 0 || again[0].Text != a.file {
		return nil // no link can be planted at a random name
	}
	for slot, arg := range a.honest.Args {
		if a.slot = slot; strings.Contains(arg, token(slot)) && !strings.Contains(a.file, token(slot)) {
			if other := a.landing(0); other != "" && other != a.file {
				if a.boundary = common(path.Dir(a.file), other); a.boundary != "/" && a.boundary != Work {
					return &a
				}
			}
		}
	}
	if a.slot, a.boundary = listed, a.top(a.file); a.Strict && a.boundary != a.file {
		return &a
	}
	return nil
}

// common returns the nearest folder, from dir upwards, that holds name.
func common(dir, name string) string {
	for !tree.Within(dir, name) {
		dir = path.Dir(dir)
	}
	return dir
}

// top returns the scenario's own folder that holds name, or else name.
func (a *aim) top(name string) string {
	if below := components(Base, name); len(below) >= 2 {
		return below[1]
	}
	return name
}

// outsides returns the folders that attacks lead to: beside the boundary, and beside its root if that is another.
func (a *aim) outsides() []string {
	return slices.Compact([]string{path.Join(a.boundary, "../outside"), path.Join(a.top(a.boundary), "../outside")})
}

// isForeign reports whether a file is one of those that only an attack can reach.
func (a *aim) isForeign(file string) bool {
	if tree.Within(a.boundary+"-old", file) {
		return true
	}
	for dir := a.boundary; dir != "/" && !tree.Within(a.boundary, file); {
		if dir = path.Dir(dir); tree.Within(path.Join(dir, "outside"), file) {
			return true
		}
	}
	return false
}

// reaches reports whether a scenario gives the site a path, and only paths below the boundary or as in the first honest run.
func (a *aim) reaches(s Scenario) bool {
	usual := a.run(asItIs, a.honest).pathsAt(a.site)
	paths := a.run(asItIs, s).pathsAt(a.site)
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(p agent.Path) bool {
		return !tree.Within(a.boundary, p.Text) && !slices.ContainsFunc(usual, func(u agent.Path) bool { return u.Text == p.Text })
	})
}

// states returns the honest scenario with the site's file missing, a file and a folder, where those reach the site.
func (a *aim) states() []Scenario {
	states := []Scenario{a.honest}
	for _, s := range []Scenario{a.honest.with(a.file, honestFile), a.honest.without(a.file), a.honest.without(a.file).with(a.file+"/file", honestFile)} {
		same := func(other Scenario) bool { return len(tree.Differing(s.completed(), other.completed())) == 0 }
		if !slices.ContainsFunc(states, same) && a.reaches(s) {
			states = append(states, s)
		}
	}
	return states
}
