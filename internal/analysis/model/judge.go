package model

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// A charge is a rule broken by one path of one use.
type charge struct {
	rule, category string
	format         string // takes the callee, the root and the name
}

var precedence = append(rule.Names(), "")

func (c charge) before(d charge) bool {
	return slices.Index(precedence, c.rule) < slices.Index(precedence, d.rule)
}

// judge gives a site its verdict, and leaves the uses that break no default rule to the callers.
func (ev *evaluator) judge(site *Site, v *flow.Value, uses []use) {
	var at ast.Node = site.Arg
	if site.Call != nil {
		at = site.Call
	}
	guard, checkCall := ev.guardAt(v, at, site.Op == nil)
	var confined, bypass *Path
	if site.Flags.NoFollow {
		guard = max(guard, noFollow)
	}
	var best charge
	var left []Sink
	var relevant []Use
	for i, u := range uses {
		op, matters := u.op(), i < len(site.Uses) && !site.Uses[i].Opaque
		for _, p := range u.paths {
			if guard != unguarded && !op.IsArchive() && (op.Kind != catalog.Tree || guard != accepted) && guard > p.guard() {
				p = p.then(Step{Op: Checked, Guard: guard})
			}
			sink := Sink{Op: u.Op, Write: u.Write, WriteIf: u.WriteIf, Follow: u.Follow, Path: p, AsRoot: u.AsRoot, local: u.local, sites: []*Site{site}}
			charged, mayEscape := charge{}, false
			stored := ev.unparked(p)
			if p.Head.field != nil && (u.AsRoot || op.Kind == catalog.Root) && !p.tail().varies() {
				stored = []Path{p}
			}
			for _, q := range stored {
				called := q.exposed().mapTaints(ev.asCalled)
				if q.isConfined() {
					confined = &q
					ev.noteReported(q, u.Sink)
				} else if q.has(Bypass) && called.taint().varies() && called.guard() == unguarded {
					bypass = &q
				}
				if createsOneEntry(u.Sink, op, called) {
					continue
				}
				mayEscape = true
				c := accuse(u.Sink, op, called)
				if race := racesWith(checkCall, site.Op, called); race.before(c) {
					site.Otherwise, c = ev.verdict(site, u, c, called, nil), race
				}
				if (u.Told || u.AsRoot || op.Kind == catalog.Root && c.category == "fixed-name" || q.isConfined() && !called.tail().varies()) && !rule.IsDefault(c.rule) {
					c = charge{}
				}
				if c.rule != "" {
					site.advise(called, q)
				}
				if rule.IsDefault(c.rule) {
					ev.noteReported(q, u.Sink)
				}
				if c.before(best) {
					best, site.Verdict = c, ev.verdict(site, u, c, called, checkCall)
					if site.Op != nil && q.IsParked() {
						site.Paths = []Path{q}
					}
				}
				if c.before(charged) {
					charged = c
				}
			}
			matters = matters || rule.IsDefault(charged.rule)
			if rule.IsDefault(charged.rule) || p.isConfined() || u.AsRoot || op.Kind == catalog.Root {
				ev.usedAsRoot(sink)
			}
			if !rule.IsDefault(charged.rule) && !(p.Head.field != nil && (u.AsRoot || op.Kind == catalog.Root || p.isConfined() && !isSupport(p.Head.field.Type()))) && p.guard() != accepted && !p.IsTemp() && mayEscape && u.Op != "" {
				sink.Told = u.Told || charged.rule != ""
				sink.local = sink.local || rule.IsDefault(accuse(u.Sink, op, p.exposed()).rule)
				left = append(left, sink)
			}
		}
		site.addReach(u, i)
		if matters && i < len(site.Uses) {
			relevant = append(relevant, site.Uses[i])
		}
	}
	if confined != nil && bypass != nil && bypass.Head != confined.Head && !rule.IsDefault(best.rule) {
		best = charge{rule.Read, "read", "%[1]s is confined on one branch, but on another %[2]s passes through unconfined"}
		if uses[0].Write {
			best.rule, best.category = rule.Write, "write"
		}
		site.Verdict = ev.verdict(site, uses[0], best, *bypass, nil)
	}
	if site.Op != nil && site.Op.Symlink && len(site.Call.Args) > 0 {
		site.StrangersTarget = ev.taint(ev.Value(site.Call.Args[0])).has(untrusted)
	}
	// What a helper builds elsewhere, from the same argument, is no part of this finding.
	if len(relevant) > 0 {
		site.Uses = relevant
	}
	if !rule.IsDefault(best.rule) {
		for _, sink := range left {
			ev.leave(sink)
		}
	}
	if best.rule == "" {
		return
	}
	if best.rule == rule.Guard && checkCall != nil {
		site.Check = ev.checkSite(checkCall)
	}
	site.Listed = site.Listed && !site.unlisted
	ev.fn.pkg.Sites = append(ev.fn.pkg.Sites, site)
}

// createsOneEntry reports whether a call only ever makes one new entry with a variable name, as
// CreateTemp does: an exclusive create follows no link at the end, and ".." is there already.
func createsOneEntry(sink Sink, op *catalog.Op, p Path) bool {
	return op.Kind == catalog.Open && sink.Write && !sink.Follow && p.guard() == unguarded &&
		p.underRoot() && p.tail().has(variable) && !p.deep() && !p.taint().has(climbs)
}

// accuse returns the first rule that a path breaks.
func accuse(sink Sink, op *catalog.Op, p Path) charge {
	if p.In != "" || p.IsTemp() || op.Kind == catalog.InFS && !p.has(FS) {
		return charge{}
	}
	if op.IsArchive() {
		return accuseEntry(p)
	}
	tail, guard := p.tail(), p.guard()
	// A listed name is a single element, so only a call that follows it can be led out.
	varies := p.built() && (tail.has(variable) || tail.Params != 0 || tail.has(listed) && (sink.Follow || p.deep()))
	const lexical = "%s can escape %s through a symlink or .. in %s"
	switch {
	case varies && p.underRoot() && guard == unguarded && sink.Write:
		return charge{rule.Write, "write", lexical}
	case varies && p.underRoot() && guard == unguarded:
		return charge{rule.Read, "read", lexical}
	case p.taint().has(climbs) && guard < verified:
		return accuseSlip(p)
	case varies && guard != unguarded:
		return accuseGuard(p, guard)
	case varies:
		return charge{rule.Strict, "any-root", lexical}
	case p.built() && guard == unguarded && !tail.has(listed) && p.hasFixedName() && p.Head.Kind != constant:
		return charge{rule.Strict, "fixed-name", "%s can escape %s if %s, or a directory above it, is a symlink"}
	}
	return charge{}
}

// hasFixedName is false for a listed name that was tested not to be a link.
func (p Path) hasFixedName() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.adds() && s.entry == nil && !s.Confined })
}

func accuseSlip(p Path) charge {
	category, source := "request", "the request"
	if !p.taint().has(request) {
		category, source = "archive", "an archive header"
	}
	if p.Head.Taint.has(climbs) {
		return charge{rule.Slip, category, "%[1]s can reach any file: %[2]s comes from " + source + " and is under no root"}
	}
	return charge{rule.Slip, category, "%s can escape %s through .. in %s, which comes from " + source}
}

func accuseGuard(p Path, guard Guard) charge {
	const lead = "%s can escape %s through %s: "
	switch {
	case guard == nameOnly:
		return charge{rule.Guard, "name-only", lead + "the guard is named like a symlink check but resolves nothing"}
	case guard == rootOnly:
		return charge{rule.Guard, "unchecked", lead + "only the root was resolved"}
	case guard == uncompared:
		return charge{rule.Guard, "unchecked", lead + "the resolved path is never compared with the root"}
	case guard == failsOpen:
		return charge{rule.Guard, "unchecked", lead + "the call goes ahead when resolving fails"}
	case (guard == leafOnly || guard == noFollow) && p.deep():
		return charge{rule.Guard, "leaf-only", lead + "the guard covers the last element only"}
	case guard == noFollow || guard == accepted:
		return charge{}
	}
	return raced
}

var raced = charge{rule.Guard, "race", "%s can escape %s through %s: a symlink swapped in after the check is followed"}

// racesWith reports a call that os.Root could make, on a path that a plain Stat or Lstat looked at first.
func racesWith(check *ast.CallExpr, op *catalog.Op, p Path) charge {
	if op == nil || op.Method == "" || op.Method == "Stat" || op.Method == "Lstat" {
		return charge{}
	}
	if check != nil && p.built() && p.guard() == unguarded && !p.IsTemp() {
		return raced
	}
	return charge{}
}

func accuseEntry(p Path) charge {
	t := p.taint()
	steps := p.Steps
	if n := len(steps); n > 1 && steps[n-1].Const && steps[n-1].Text == "/" {
		steps = steps[:n-1] // marks a directory
	}
	cleaned := len(steps) > 0 && steps[len(steps)-1].Op == Clean
	const climbs = "%[1]s can add an entry above the archive's top through .. in %[2]s"
	switch fromParam := p.rawText(); {
	case fromParam && cleaned:
		return charge{rule.Guard, "clean-only", climbs + ": Clean keeps a leading .."}
	case fromParam && slices.ContainsFunc(steps, Step.adds):
		return charge{rule.Write, "entry", climbs}
	case t.Raw != 0:
		return charge{rule.Strict, "any-root", climbs}
	}
	return charge{}
}

// rawText reports whether a string parameter, not a field of one, can bring ".." into p.
func (p Path) rawText() bool {
	t := p.taint()
	return t.Raw&t.Params != 0 || t.has(fromCaller)
}

// checkSite describes a Stat or Lstat that a fix must move along with the use.
func (ev *evaluator) checkSite(call *ast.CallExpr) *Site {
	callee := flow.Callee(ev.Info, call)
	op := ev.fn.pkg.opOf(callee)
	if op == nil || op.Method != "Stat" && op.Method != "Lstat" {
		return nil
	}
	site := ev.newSite(call, callee, call.Args[0])
	site.Op, site.Paths, site.Uses = op, ev.paths(ev.Value(site.Arg)), []Use{{Op: op, Follow: op.Args[0].Follow}}
	return site
}
