package harness

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

func inconclusive(cause string) Result { return Result{Verdict: Inconclusive, Detail: cause} }

// How far a drive got with a site. Of two rulings, that of higher rank says more.
const (
	uncalled = iota
	unreached
	unnamed
	judged
)

// maxWasted is the number of runs, in searches that found no name, after which
// a sandbox tries only the best drive of a site and the site's own function.
const maxWasted = 150

// rule gives each site of the share its verdicts.
func (l *lab) rule() []Ruling {
	rulings := make([]Ruling, len(l.Share))
	searches := map[int]*search{}
	for at, i := range l.Share {
		site := l.Plan.Sites[i]
		best := Ruling{Before: inconclusive(site.Reason)}
		bestRank := -1
		for _, index := range site.Drives {
			// What the outside can do has been seen, so a way around it adds nothing.
			if l.Plan.Drives[index].Inner && best.Before.Verdict != Inconclusive || best.isFinal() {
				break
			}
			isDirect := slices.Contains(l.Plan.Drives[index].Direct, i)
			if searches[index] == nil && l.wasted > maxWasted && bestRank >= 0 && !isDirect {
				continue
			}
			r, rank := Ruling{Before: inconclusive(l.Unusable[index])}, uncalled
			if l.Unusable[index] == "" {
				if searches[index] == nil {
					searches[index] = l.search(index, l.sitesOf(index, l.Share[at:]))
				}
				r, rank = searches[index].rule(i)
			}
			// Of two that fail alike, the nearer function tells more.
			if rank > bestRank || rank == bestRank && rank < judged && isDirect {
				best, bestRank = r, rank
			}
		}
		if !l.Claims[i].Fixed {
			best.After = Result{}
		} else if best.After.Verdict == "" {
			best.After = inconclusive(best.Before.Detail)
		}
		rulings[at] = best
	}
	return rulings
}

func (r Ruling) isFinal() bool { return r.Before.Verdict == Escapes && r.After.Verdict != Inconclusive }

// sitesOf returns those of some sites that a drive leads to.
func (l *lab) sitesOf(drive int, sites []int) []int {
	return slices.DeleteFunc(slices.Clone(sites), func(i int) bool { return !slices.Contains(l.Plan.Sites[i].Drives, drive) })
}

// rule judges a site by what the search found.
func (s *search) rule(site int) (r Ruling, rank int) {
	found, ok := s.best[site]
	if !ok {
		cause := s.drive.Function + " did not reach the call"
		if s.last.broke != "" {
			cause += ": it " + s.last.broke
		} else if s.last.results.Failure != "" {
			cause += ": it gave " + s.last.results.Failure
		}
		return Ruling{Before: inconclusive(cause)}, unreached
	}
	aims := s.aims(site, s.withFolders(site, found))
	if len(aims) == 0 {
		return Ruling{Before: inconclusive("no input of " + s.drive.Function + " chooses the name")}, unnamed
	}
	r = aims[0].rule()
	for _, a := range aims[1:] {
		// In a function further down, an earlier name may be the root, which its callers answer for.
		if r.Before.Verdict != Escapes || slices.Contains(s.drive.Direct, site) {
			r = r.merge(a.rule())
		}
	}
	if s.Claims[site].Dots && !slices.ContainsFunc(aims, func(a *aim) bool { return a.spelt }) {
		for _, result := range []*Result{&r.Before, &r.After} {
			if result.Verdict == Contained {
				*result = inconclusive("links do not get out, but no input of " + s.drive.Function + ` put ".." in the name`)
			}
		}
	}
	rank = judged + 2*slices.Index([]Verdict{Inconclusive, Contained, Escapes}, r.Before.Verdict)
	if r.After.Verdict != Inconclusive {
		rank++
	}
	return r, rank
}

// gravity orders verdicts: one escape outweighs any number of attacks that failed.
func gravity(r Result) int {
	return 2*slices.Index([]Verdict{Contained, Inconclusive, Escapes, Changed}, r.Verdict) + map[Way]int{ByName: 1}[r.Way]
}

func graver(a, b Result) Result {
	if gravity(b) > gravity(a) {
		return b
	}
	return a
}

func (r Ruling) merge(other Ruling) Ruling {
	if gravity(other.Before) > gravity(r.Before) {
		r.Before, r.Escape = other.Before, other.Escape
	}
	r.After = graver(r.After, other.After)
	return r
}

func (a *aim) rule() (r Ruling) {
	attacks, honest := a.probes()
	var worked *probe
	if r.Before, worked = a.attack(asItIs, attacks); r.Before.Verdict != Escapes {
		attacks = append(attacks, a.retries(attacks)...)
		r.Before, worked = a.attack(asItIs, attacks)
	}
	if r.Before.Verdict == Contained {
		if raced, p := a.attack(asItIs, a.race()); raced.Verdict == Escapes {
			r.Before, worked = raced, p
		}
	}
	if worked != nil {
		r.Escape = a.record(*worked)
	}
	if !a.Fixed {
		return r
	}
	for _, p := range honest {
		if difference := a.difference(p.Scenario); difference != "" {
			r.After = Result{Verdict: Changed, Detail: a.describe(p) + " " + difference}
			return r
		}
	}
	// A check can be raced, and rootfix says so. Only a fix that claims more must win.
	if a.Unraceable && !a.usesStrings() || r.Before.Way == ByRace {
		attacks = append(attacks, a.race()...)
	}
	r.After, _ = a.attack(asFixed, attacks)
	// If a path outside leaves no trace, the lack of one says nothing of a call that cannot be watched.
	if r.After.Verdict == Contained && !a.Kept[a.site.Mark] && a.isTraceless(attacks) {
		r.After = r.Before
	}
	return r
}

func (a *aim) isTraceless(attacks []probe) bool {
	return !slices.ContainsFunc(attacks, func(p probe) bool { return a.escapeAsItIs(p).found() }) &&
		slices.ContainsFunc(attacks, func(p probe) bool { return a.escapeAsItIs(p).strayed })
}

// usesStrings reports whether the fixed code still gives the name to a call of the old kind.
func (a *aim) usesStrings() bool {
	return a.run(asFixed, a.honest).uses(func(file string) bool { return strings.Contains(file, token(a.slot)) })
}

// attack returns the verdict on one version of the code, and the first attack that got out.
func (a *aim) attack(program int, attacks []probe) (result Result, worked *probe) {
	escape := [...]func(probe) evidence{asItIs: a.escapeAsItIs, asFixed: a.escapeAsFixed}[program]
	doubt := ""
	if broke := a.run(program, a.honest).broke; broke != "" {
		doubt = a.describe(probe{Scenario: a.honest}) + " " + broke
	}
	for _, p := range attacks {
		switch e := escape(p); {
		case e.found() && p.way == ByName && a.drive.Inner:
			doubt = cmp.Or(doubt, a.describe(p)+" got out, but the code that calls it could not be run, and may refuse that name")
		case e.found() && a.isUnroutable(p):
			doubt = cmp.Or(doubt, a.describe(p)+" got out, but a router may refuse that name")
		case e.found():
			return Result{Escapes, a.describe(p) + " " + a.describeEvidence(e), p.way}, &p
		case e.strayed:
			doubt = cmp.Or(doubt, a.describe(p)+" gave the call a path outside, but left no trace there")
		case a.run(program, p.Scenario).broke != "":
			doubt = cmp.Or(doubt, a.describe(p)+" "+a.run(program, p.Scenario).broke)
		}
	}
	if len(attacks) == 0 {
		doubt = cmp.Or(doubt, "no attack applies to "+a.drive.Function)
	}
	if doubt != "" {
		return inconclusive(doubt), nil
	}
	return Result{Verdict: Contained}, nil
}

func (a *aim) isUnroutable(p probe) bool {
	if a.slot == listed || !a.drive.Slots[a.slot].Routed {
		return false
	}
	return p.way == ByName || a.drive.Slots[a.slot].Lead == "" && strings.Contains(p.Args[a.slot], "/")
}

func (a *aim) record(p probe) *Escape {
	o := a.run(asItIs, p.Scenario)
	outside := ""
	for _, s := range a.strays(p, o, marksOf(a.site)...) {
		for dir := s.file; a.isForeign(dir); dir = path.Dir(dir) {
			outside = dir
		}
	}
	uses := func(dir string) bool {
		isNear := func(file string) bool { return tree.Within(path.Dir(dir), file) }
		return o.uses(isNear) || slices.ContainsFunc(o.changes, func(c change) bool { return isNear(c.file) })
	}
	return &Escape{
		UsesHome: uses(Home), UsesWork: uses(Work),
		Scenario: p.Scenario, Outside: outside, Fails: o.results.Failure != "",
		Changes: a.escapeAsItIs(p).access&^(drive.Reads|drive.Inspects) != 0,
		Shows:   strings.Contains(strings.Join(o.results.Values, ""), Secret),
	}
}
