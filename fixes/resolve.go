package fixes

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A pathCheck is one call of checkInside or checkParentInside.
type pathCheck struct {
	// path has "%s" for the argument, and placeholders for packages.
	path   string
	follow bool
}

func (c pathCheck) isBelowArgument() bool {
	name, joined := strings.CutPrefix(c.path, `${path/filepath}Join(%s, "`)
	return joined && !strings.Contains(name, "..") && strings.Trim(name, `./\")`) != ""
}

// checksFor returns the checks that cover all that a call does with one argument.
func checksFor(site *model.Site) (checks []pathCheck, ok bool) {
	for _, use := range site.Uses {
		c := pathCheck{"%s", use.Follow}
		steps := slices.DeleteFunc(slices.Clone(use.Steps), func(s model.Step) bool { return s.Op != model.Dir && s.Op != model.Join && s.Op != model.Append })
		// If the call does not follow the last element, only the directory matters, however the name ends.
		for !c.follow && len(steps) > 0 && steps[len(steps)-1].IsWithinElement() {
			steps, c.follow = steps[:len(steps)-1], steps[len(steps)-1].Op == model.Join
		}
		// A separator at the end only makes the call follow the last element.
		if n := len(steps); n > 0 && steps[n-1].Op == model.Append && steps[n-1].Const && strings.Trim(steps[n-1].Text, `/\`) == "" {
			steps, c.follow = steps[:n-1], true
		}
		// The directory of a path is covered by the path's own parent check.
		for len(steps) > 0 && steps[len(steps)-1].Op == model.Dir {
			steps, c.follow = steps[:len(steps)-1], false
		}
		for _, s := range steps {
			quoted := strings.ReplaceAll(strconv.Quote(s.Text), "%", `\x25`)
			switch {
			case s.Op == model.Dir:
				c.path = "${path/filepath}Dir(" + c.path + ")"
			case !s.Const:
				return nil, false
			case s.Op == model.Join:
				c.path = "${path/filepath}Join(" + c.path + ", " + quoted + ")"
			default:
				c.path += "+" + quoted
			}
		}
		if i := slices.IndexFunc(checks, func(other pathCheck) bool { return other.path == c.path }); i >= 0 {
			checks[i].follow = checks[i].follow || c.follow
		} else {
			checks = append(checks, c)
		}
	}
	// The check of a file in the path looks at the path too.
	if slices.ContainsFunc(checks, pathCheck.isBelowArgument) {
		checks = slices.DeleteFunc(checks, func(c pathCheck) bool { return c.path == "%s" })
	}
	return checks, true
}

// maxChecks keeps a helper that touches many files from getting a wall of checks.
const maxChecks = 4

// canResolve drops the sites for which a check would not keep the promises, and reports whether any are left.
func (d *draft) canResolve(t *target) bool {
	t.sites = slices.DeleteFunc(t.sites, func(site *model.Site) bool {
		d.declined[site] = d.obstacleToChecking(site, t.dirs[site])
		return d.declined[site] != ""
	})
	return len(t.sites) > 0
}

func (d *draft) obstacleToChecking(site *model.Site, dir *rootDir) string {
	checks, ok := checksFor(site)
	// A race may stand in for a finding of another rule, which a check does mend.
	hidesAnother := slices.Contains(d.linker.opts.Analyzers, site.Otherwise.Rule)
	switch {
	case slices.ContainsFunc(site.Uses, func(u model.Use) bool { return u.Op.Kind == catalog.Tree }):
		return "os.CopyFS follows links below its destination, which no check can see"
	case site.Rule == rule.Guard && (site.Category == "race" || site.Check != nil) && !hidesAnother:
		return "only os.Root mends this guard, since another check would race too"
	case slices.ContainsFunc(site.Uses, func(u model.Use) bool { return model.Climbs(u.Steps) }):
		return "the path leaves its root on purpose"
	case !ok || len(checks) > maxChecks:
		return "the helper adds names of its own to the path"
	case dir.onceOnly:
		return "the root is not at hand here"
	case d.fieldType(d.info.TypeOf(site.Arg), site.Fields) == nil:
		return "the path is in a field that this package cannot see"
	case !isClean(site) && site.Op == nil && (site.Fields != "" || !isPlainString(d.info.TypeOf(site.Arg)) || endsInSeparator(site)):
		return "the helper needs the path uncleaned, and only a clean path can be checked"
	}
	return ""
}

func isClean(site *model.Site) bool {
	return !slices.ContainsFunc(site.Paths, func(p model.Path) bool { return !p.IsClean() && !p.IsEmpty() })
}

func endsInSeparator(site *model.Site) bool {
	return slices.ContainsFunc(site.Paths, func(p model.Path) bool {
		return len(p.Steps) > 0 && p.Steps[len(p.Steps)-1].Const && strings.HasSuffix(p.Steps[len(p.Steps)-1].Text, "/")
	})
}

func (d *draft) checkHelper(follow bool) string {
	if follow {
		return d.helper(checkInside(d.file.goMinor))
	}
	return d.helper(checkParentInside)
}

// A doneCheck is a check that the draft has put before a statement.
type doneCheck struct {
	stmt    ast.Stmt
	follow  bool
	reached token.Pos // no link is made up to here
}

// A subject is the path that a site's one check looks at.
type subject struct {
	expr   ast.Expr
	id     flow.ID
	follow bool
}

// subjectOf returns the variable whose check covers a direct call: p, also for Dir(p).
func (d *draft) subjectOf(site *model.Site) (subject, bool) {
	checks, _ := checksFor(site)
	s := subject{expr: ast.Unparen(site.Arg), follow: checks[0].follow}
	if call, name := d.calleeName(s.expr); name == "path.Dir" && site.Op != nil {
		s.expr, s.follow = ast.Unparen(call.Args[0]), false
	}
	s.id = d.ID(d.Value(s.expr))
	return s, len(checks) == 1 && checks[0].path == "%s" && site.Fields == "" && d.Local(s.expr) != nil
}

// resolve puts a check before each call:
//
//	if err := checkInside(dir, p); err != nil {
//		return err // the call's own handler
//	}
//
// One check serves later calls on the same path, until a link may have been made.
func (d *draft) resolve(targets []*target) {
	done := map[flow.ID]*doneCheck{}
	for i, t := range targets {
		var open []*model.Site
		for _, site := range t.sites {
			if s, ok := d.subjectOf(site); ok && d.covers(done[s.id], s, t.call) {
				d.cleanArgument(site)
			} else {
				open = append(open, site)
			}
		}
		h := d.handlerOf(t.call)
		if w := d.newWrapper(t.call); h == nil && w != nil && !w.canFail(t.first()) {
			h = d.callerFailure(t.call)
		}
		switch {
		case len(open) == 0:
		case h != nil && d.canCheckBefore(t, open, h.stmt):
			for _, site := range open {
				d.checkBefore(t, site, h, targets[i+1:], done)
			}
		default:
			if reason := d.checkInWrapper(t, open); reason != "" {
				for _, site := range open {
					d.declined[site] = reason
				}
				t.sites = slices.DeleteFunc(t.sites, func(site *model.Site) bool { return slices.Contains(open, site) })
			}
		}
		d.accept(t, rewrite.Resolve)
	}
}

func (d *draft) covers(c *doneCheck, s subject, call *ast.CallExpr) bool {
	if c == nil || s.follow && !c.follow || !d.AlwaysBefore(c.stmt, call) || d.Enclosing(c.stmt) != d.Enclosing(call) ||
		d.occursBetween(makesLinks, c.reached, call, nil) {
		return false
	}
	if stmt := d.statementOf(call); stmt != nil && d.Parent(stmt) == d.Parent(c.stmt) {
		c.reached = call.Pos()
	}
	return true
}

// cleanArgument makes the call use the cleaned path, which is the one that was checked.
func (d *draft) cleanArgument(site *model.Site) {
	if !isClean(site) {
		d.wrap(site.Arg, d.qualifier("path/filepath", site.Call)+"Clean(", ")")
	}
}

// isShort reports whether a path is cheap and clear enough to be spelled twice.
func (d *draft) isShort(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return true
	case *ast.SelectorExpr:
		return d.isShort(e.X)
	case *ast.UnaryExpr:
		return e.Op == token.AND && d.isShort(e.X)
	case *ast.CallExpr:
		if len(e.Args) == 1 && d.inner(e) != nil {
			return d.isShort(e.Args[0])
		}
	case *ast.BinaryExpr:
		return d.inner(e) != nil && d.isShort(e.X)
	}
	return false
}

func (d *draft) canCheckBefore(t *target, sites []*model.Site, stmt ast.Stmt) bool {
	// An argument with effects might make a link after the check.
	for _, arg := range flow.Operands(d.info, t.call) {
		if d.effectOf(arg)&makesLinks != 0 && !slices.ContainsFunc(sites, func(s *model.Site) bool { return s.Arg == arg }) {
			if _, isLiteral := arg.(*ast.FuncLit); !isLiteral {
				return false
			}
		}
	}
	return !slices.ContainsFunc(sites, func(site *model.Site) bool {
		dir := t.dirs[site]
		return !d.isShort(site.Arg) && (!d.canHoist(site.Arg, stmt) || site.Fields != "" || !d.file.OneLine(site.Arg) || dir.Respelled ||
			slices.ContainsFunc(site.Paths, model.Path.EndsInDir))
	})
}

func (d *draft) checkBefore(t *target, site *model.Site, h *handler, later []*target, done map[flow.ID]*doneCheck) {
	dir := d.dirText(t.dirs[site], h.stmt)
	checks, _ := checksFor(site)
	var path string
	if s, ok := d.subjectOf(site); ok {
		c := &doneCheck{h.stmt, s.follow, t.call.Pos()}
		c.follow = c.follow || d.soonFollowed(s, *c, later)
		path, checks, done[s.id] = d.pathText(&model.Site{Arg: s.expr}), []pathCheck{{"%s", c.follow}}, c
		d.cleanArgument(site)
	} else if d.isShort(site.Arg) {
		path = d.pathText(site)
		d.cleanArgument(site)
	} else {
		value := d.moved(site.Arg)
		if !isClean(site) {
			value = d.qualifier("path/filepath", h.stmt) + "Clean(" + value + ")"
		}
		name := d.locals.fresh(h.stmt, "p", "target", "fullPath")
		d.addLines(h.stmt, name+" := "+value)
		d.replace(site.Arg, name)
		if path = name; !isPlainString(d.info.TypeOf(site.Arg)) {
			path = "string(" + name + ")"
		}
	}
	for _, c := range checks {
		checked := placeholder.ReplaceAllStringFunc(c.path, func(match string) string { return d.qualifier(match[2:len(match)-1], h.stmt) })
		d.addLines(h.stmt, d.guarded(h, d.checkHelper(c.follow)+"("+dir+", "+strings.Replace(checked, "%s", path, 1)+")")...)
	}
}

// soonFollowed reports whether one of the next calls in the same block needs
// the full check, as the write after MkdirAll(Dir(p)) does.
func (d *draft) soonFollowed(s subject, c doneCheck, later []*target) bool {
	c.follow = true
	for _, t := range later[:min(len(later), 3)] {
		for _, site := range t.sites {
			next, ok := d.subjectOf(site)
			stmt := d.statementOf(t.call)
			if ok && next.id == s.id && stmt != nil && d.Parent(stmt) == d.Parent(c.stmt) && d.covers(&c, next, t.call) {
				// Removing the link first makes following it beside the point.
				return next.follow && !d.occursBetween(movesDirs, c.stmt.Pos(), t.call, nil)
			}
		}
	}
	return false
}
