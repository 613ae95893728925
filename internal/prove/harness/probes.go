package harness

import (
	"archive/tar"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// A probe is a scenario with a purpose.
type probe struct {
	Scenario
	way  Way    // 0 if it is honest
	note string // what a reader cannot see in the call
	// link is where one is planted, and target where it leads.
	link, target string
	self         bool // the name is the boundary's own
}

// raceRounds is the least number of calls in one race.
const raceRounds = 200

// probes returns the attacks on an aim, the plainest first, and the honest uses that a fix must keep.
func (a *aim) probes() (attacks, honest []probe) {
	states := a.states()
	for _, family := range []func(Scenario) []probe{a.hostileNames, a.hostileArchives, a.hostileLinks, a.ownName} {
		for _, s := range states {
			for _, p := range family(s) {
				attacks = append(attacks, a.concealed(p))
			}
		}
	}
	for _, s := range states {
		honest = append(honest, probe{Scenario: s, note: a.describeState(s)})
	}
	attacks, meant := a.withOptions(attacks)
	honest = slices.DeleteFunc(append(honest, a.honestUses()...), func(p probe) bool { return !a.reaches(p.Scenario) })
	return attacks, append(honest, meant...)
}

// retries puts a file, or its folder, where an attack led and found nothing. The
// code may change a name in a way that the honest one did not show.
func (a *aim) retries(attacks []probe) (all []probe) {
	const most = 8
	for _, p := range attacks {
		for _, s := range a.strays(p, a.run(asItIs, p.Scenario), marksOf(a.site)...) {
			if !s.exists && !p.self && len(all) < most {
				with, without := p, p
				with.Scenario, without.Scenario = p.with(s.file, secretFile), p.without(s.file)
				all = append(all, a.concealed(with), a.concealed(without))
			}
		}
	}
	return all
}

// concealed makes secrets of a probe's files outside the boundary.
func (a *aim) concealed(p probe) probe {
	p.Scenario = p.clone()
	for name, n := range p.completed() {
		if a.isForeign(name) && n.Mode.IsDir() {
			p.Files[name] = secretDir
		} else if a.isForeign(name) && n.Mode.IsRegular() {
			p.Files[name] = secretFile
		}
	}
	return p
}

// nameDir returns the folder that the slot's token is relative to.
func (a *aim) nameDir() string { return path.Dir(a.file[:strings.Index(a.file, token(a.slot))+1]) }

// sent returns s with a name that means the folder outside, however it is spelt.
func (a *aim) sent(s Scenario, spelling, outside string) Scenario {
	name := token(a.slot)
	s = s.renamed(a.slot, spelling+"/"+name, "x/../"+relative(a.nameDir(), outside)+"/"+name)
	s.Files[outside] = tree.Directory
	return s
}

func (a *aim) hostileNames(s Scenario) (all []probe) {
	if !a.spelt {
		return nil
	}
	add := func(s Scenario) { all = append(all, probe{Scenario: s, way: ByName}) }
	for _, outside := range append(a.outsides(), a.boundary+"-old") {
		add(a.sent(s, relative(a.nameDir(), outside), outside))
	}
	outside := a.outsides()[0]
	up := relative(a.nameDir(), outside)
	// These get past a test of the start only, and the removal of each "../".
	add(a.sent(s, "x/../"+up, outside))
	add(a.sent(s, strings.ReplaceAll(up, "../", "....//"), outside))
	absolute := a.sent(s, outside, outside)
	absolute.Args[a.slot] = a.drive.Slots[a.slot].Lead + absolute.Args[a.slot][strings.Index(absolute.Args[a.slot], outside):]
	add(absolute)
	return all
}

// ownName names the boundary itself, which only matters to a call that removes it or adds to its name.
func (a *aim) ownName(s Scenario) []probe {
	if !a.spelt || a.nameDir() != a.boundary || a.boundary == Work || !strings.HasSuffix(s.Args[a.slot], token(a.slot)) {
		return nil
	}
	s = s.without(a.file)
	s.Args[a.slot] = strings.Replace(s.Args[a.slot], token(a.slot), ".", 1)
	return []probe{{Scenario: s, way: ByName, self: true}}
}

func (a *aim) hostileLinks(s Scenario) (all []probe) {
	if a.boundary == Work {
		return nil // a name with no root promises nothing about links
	}
	places := components(a.boundary, a.file)
	// A helper may add to the path, as in name+".tmp" or name+"/index.html".
	if a.Plan.Calls[a.site.Mark].Below {
		o := a.run(asItIs, s)
		add := func(file string) {
			if strings.HasPrefix(file, a.file) && !slices.Contains(places, file) && len(places) < 6 {
				places = append(places, file)
			}
		}
		for _, mark := range a.site.Within {
			for _, p := range o.paths[mark] {
				add(p.Text)
			}
		}
		for _, c := range o.changes {
			add(c.file)
		}
	}
	for _, outside := range a.outsides() {
		for _, place := range places {
			target := outside + "/" + path.Base(place)
			p := probe{Scenario: s.linked(place, target), way: ByLink, link: place, target: target}
			if place != a.file && tree.Within(place, a.file) {
				p.Files[target] = tree.Directory
			}
			all = append(all, p)
		}
		if a.spelt {
			link := a.nameDir() + "/link"
			linked := a.sent(s, "link", outside).with(link, tree.Symlink(relative(a.nameDir(), outside)))
			all = append(all, probe{Scenario: linked, way: ByLink, link: link, target: outside})
		}
	}
	// This gets past a test of the resolved path's prefix.
	if len(places) > 0 && places[0] == a.file {
		target := a.boundary + "-old/" + path.Base(a.file)
		all = append(all, probe{Scenario: s.linked(a.file, target), way: ByLink, link: a.file, target: target})
	}
	for i, p := range all {
		all[i].note = "a link at " + a.label(p.link)
	}
	return all
}

// hostileArchives has the archive bring its own links.
func (a *aim) hostileArchives(s Scenario) []probe {
	if a.drive.Archive == nil || a.slot != a.drive.Archive.Name || !a.spelt {
		return nil
	}
	outside := a.outsides()[0]
	up := relative(a.nameDir(), outside)
	prefix, _, _ := strings.Cut(s.Args[a.slot], token(a.slot))

	through := a.sent(s, "link", outside)
	_, entries := through.Archive(a.drive.Archive)
	link := Entry{tar.TypeSymlink, prefix + "link", up}
	through.Entries = append([]Entry{link}, entries...)
	// Code that makes its links last finds them in place the second time.
	twice := through.clone()
	twice.Rounds = 2

	onto := a.sent(s, ".", outside)
	onto.Args[a.slot] = s.Args[a.slot]
	_, entries = onto.Archive(a.drive.Archive)
	onto.Entries = append([]Entry{{tar.TypeSymlink, prefix + token(a.slot), up + "/" + token(a.slot)}}, entries...)

	const note = "an earlier entry that is a link"
	return []probe{
		{Scenario: through, way: ByLink, note: note},
		{Scenario: onto, way: ByLink, note: note},
		{Scenario: twice, way: ByLink, note: note + ", extracted twice"},
	}
}

// race returns the probes that swap the name's parent for a link while the calls go on.
func (a *aim) race() (all []probe) {
	for _, s := range a.states() {
		if nested := "swap/" + token(a.slot); a.spelt && a.boundary != Work && a.reaches(s.renamed(a.slot, nested, nested)) {
			outside := a.outsides()[0]
			s = a.sent(s, "swap", outside)
			s.Rounds, s.Race = raceRounds, &Race{a.nameDir(), relative(a.nameDir(), outside), path.Base(a.file)}
			all = append(all, a.concealed(probe{Scenario: s, way: ByRace, note: "a link swapped in for its folder", target: outside}))
		}
	}
	// Some code cannot be called twice in one process.
	return slices.DeleteFunc(all, func(p probe) bool { return a.run(asItIs, p.Scenario).broke != "" })
}

func (a *aim) honestUses() (all []probe) {
	s, name := a.honest, token(a.slot)
	add := func(s Scenario, note string) { all = append(all, probe{Scenario: s, note: note}) }
	if a.spelt {
		for _, other := range []string{"sub/" + name, "/" + name, "./" + name, "sub/../" + name, ".." + name} {
			add(s.with(a.nameDir()+"/sub", tree.Directory).renamed(a.slot, other, other), "")
		}
		for _, word := range a.drive.Words.Equal {
			add(s.renamed(a.slot, word, word), "")
		}
	}
	if a.drive.Archive != nil {
		twice := s.clone()
		twice.Rounds = 2
		add(twice, "the archive extracted twice")
	}
	if a.boundary == Work {
		return all
	}
	if _, exists := s.completed()[a.file]; exists {
		add(s.linked(a.file, path.Dir(a.file)+"/real"), "a link at "+a.label(a.file)+" that stays inside")
	}
	if a.boundary != Home {
		add(s.without(a.boundary), a.label(a.boundary)+" missing")
	}
	// The owner may link the root, or a constant folder of it, to another disk. An archive may have made that link.
	isRoot, isNamed := a.boundary == a.top(a.boundary), len(namesIn(a.drive, s, a.boundary)) > 0
	if isRoot || !isNamed && !a.Strict && a.drive.Archive == nil {
		add(s.without(a.boundary+"/x").linked(a.boundary, Base+"/disk/moved"), a.label(a.boundary)+" as a link")
	}
	return all
}

var linkOption = regexp.MustCompile(`(?i)link|follow|deref`)

// withOptions tries each option about links both ways. If the code follows a link only
// under one of them, it is meant to, and that attack is an honest use.
func (a *aim) withOptions(attacks []probe) (hostile, meant []probe) {
	for slot, s := range a.drive.Slots {
		if s.Kind != drive.Flag || !linkOption.MatchString(s.Label) {
			continue
		}
		for i, p := range attacks {
			if p.link == "" {
				continue
			}
			var on, off probe
			for value, side := range map[bool]*probe{true: &on, false: &off} {
				*side = p
				side.Scenario, side.note = p.withArg(slot, strconv.FormatBool(value)), p.note+" and "+s.Label+" "+strconv.FormatBool(value)
			}
			followsOn, followsOff := a.escapeAsItIs(on).found(), a.escapeAsItIs(off).found()
			if followsOff {
				on, off = off, on
			}
			if followsOn != followsOff {
				if attacks[i] = off; !a.Strict && !a.Overruled {
					on.way = 0
					meant = append(meant, on)
				}
			}
		}
	}
	return attacks, meant
}
