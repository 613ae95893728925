package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

const (
	nothingToTest  = "another test of it would add nothing"
	keepInVariable = "it cannot be tested just before this call; keep it in a variable"
)

// planLexical refuses the names that are not local, and leaves links alone.
func (p *Planner) planLexical(a *attempt) string {
	site, f := a.site, a.site.Func
	names := a.origin.names
	if site.IsName {
		names = nil
		for _, name := range site.Names {
			names = append(names, p.wholeName(name))
		}
	} else if site.NoRoot {
		names = []ast.Expr{p.wholeName(site.Arg)}
	}
	switch {
	case site.IsName && names == nil:
		return "several arguments meet in one name; test that where it is made"
	case !site.Climbs || len(names) == 0 || slices.ContainsFunc(names, p.isFinishedPath):
		return nothingToTest
	case !isInCall(site) || site.Fields != "" && (!effects.Simple(site.Arg) || !site.NoRoot && !site.IsName || !p.reachesText(site)):
		return "it is not an argument of the call"
	case site.NoRoot && site.Op == nil && p.isMoreThanPath(site):
		return "the helper also takes it for something other than a file, which need not be local"
	}
	stmt := failure.StatementOf(f, site.Call)
	handler, ok := p.refusalAt(site, stmt)
	if stmt == nil || !ok {
		return "the function has no way to report a refusal just before this call"
	}
	for _, name := range names {
		test := Lexical{At: at(stmt), Name: name, Fields: site.Fields, Joined: !site.NoRoot, OldGo: p.lacksIsLocal(site), Handler: handler}
		test.NotRoot = test.Joined && p.removesTreeAt(site, name)
		if site.NoRoot {
			if test.Folder, ok = p.folderOf(site, name); !ok {
				return heldByPrefix
			}
		}
		if site.IsName && len(names) > 1 && !p.effects.Pure(name) {
			return keepInVariable
		} else if name == site.Arg && !effects.Simple(name) {
			test.Hoist = "name" // the unit finds a free one
		}
		if !flow.Contains(f.Decl, name) || site.Fields == "" && !isString(p.Info.TypeOf(name)) || !p.canPrecede(stmt, site.Arg) ||
			test.Hoist == "" && (!p.effects.Pure(name) || !p.meansTheSameAt(name, stmt)) {
			return keepInVariable
		}
		if !p.isTestedLocal(name, stmt, test.Joined) {
			a.tests = append(a.tests, test)
		}
	}
	if a.strategy = rewrite.Lexical; a.tests == nil {
		return nothingToTest
	}
	return ""
}

// isFinishedPath reports whether e is the path in Under(dir, path), which starts with its root and so need not be local.
func (p *Planner) isFinishedPath(e ast.Expr) bool {
	call, ok := p.Parent(e).(*ast.CallExpr)
	return ok && catalog.SupportCall(flow.Callee(p.Info, call)) == "Under"
}

// removesTreeAt reports whether a site removes the very tree that name leads to, so that "" or "." would cost the whole root.
func (p *Planner) removesTreeAt(site *model.Site, name ast.Expr) bool {
	path := site.Arg
	if def := site.Func.OnlyDef(path); def != nil && def.Rhs != nil {
		path = def.Rhs
	}
	parts := p.shapeOf(valueOf(path)).parts
	isLast := site.IsName && len(site.Names) == 1 || len(parts) > 0 && parts[len(parts)-1] == name
	return isLast && !site.MayBeRoot && !site.FromArchive && slices.ContainsFunc(site.Reaches, func(r model.Reach) bool {
		return strings.HasSuffix(r.Op, ".RemoveAll") && strings.Trim(r.Suffix, separators) == "" && !r.AddsNames
	})
}

// isMoreThanPath reports whether the helper that gets a site's name may use it as a URL or as a link's target instead.
func (p *Planner) isMoreThanPath(site *model.Site) bool {
	helper := p.bodyOf(site.Call)
	place := cmp.Or(p.fieldAt(site), p.parameterFor(site.Call, site.Arg))
	return helper != nil && place != nil && p.takesAsNoPath(helper, place, map[*types.Var]bool{})
}

func (p *Planner) takesAsNoPath(helper ast.Node, place *types.Var, seen map[*types.Var]bool) bool {
	if seen[place] {
		return false
	}
	seen[place] = true
	return index.Contains(helper, func(call *ast.CallExpr) bool {
		return slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
			if p.placeOf(arg) != place {
				return false
			}
			if param := p.parameterFor(call, arg); param != nil {
				return p.takesAsNoPath(p.bodyOf(call), param, seen)
			}
			_, target := p.linkAt(call)
			callee := flow.Callee(p.Info, call)
			return arg == target || p.sinkAt(call) == nil && callee != nil && callee.Pkg() != nil && slices.Contains([]string{"net/http", "net/url"}, callee.Pkg().Path())
		})
	})
}

// planNameOnly is planLexical where the path cannot be confined, for the reason why.
func (p *Planner) planNameOnly(a *attempt, why string) string {
	if reason := p.planLexical(a); reason != "" {
		return why + ", and " + reason
	}
	// A test of the name settles "..", which is all that rootslip is about.
	if a.site.Rule != rule.Slip {
		a.remains = why
	}
	return ""
}

func isVirtual(r model.Reach) bool {
	op := catalog.Lookup(r.Op)
	return r.Moved || op != nil && op.Kind == catalog.Virtual
}

func (p *Planner) lacksIsLocal(site *model.Site) bool { return p.FileAt(site.Arg.Pos()).GoMinor() < 20 }

// reachesText reports whether the fields that hold a site's path can be named here, and end in a string.
func (p *Planner) reachesText(site *model.Site) bool {
	field := p.lastField(p.Info.TypeOf(site.Arg), site.Fields)
	return field != nil && isString(field.Type())
}

// wholeName looks through the calls that keep a local name local.
func (p *Planner) wholeName(e ast.Expr) ast.Expr {
	if s := p.shapeOf(valueOf(e)); s.kind == derived && s.method != "Convert" && effects.Simple(p.wholeName(s.subject)) {
		return p.wholeName(s.subject)
	}
	return e
}

// meansTheSameAt reports whether e has the value before stmt that it has where it stands.
func (p *Planner) meansTheSameAt(e ast.Expr, stmt ast.Node) bool {
	f := p.At(stmt.Pos())
	return !index.Contains(e, func(part ast.Expr) bool {
		if v := f.Local(part); v != nil && p.Lookup(v.Name(), stmt.Pos()) != v {
			return true
		}
		return !flow.Contains(stmt, e) && f.Changes(part, e, stmt)
	})
}

// isTestedLocal reports whether an earlier test does what a Lexical would. One for ".." is enough only for a joined name.
func (p *Planner) isTestedLocal(name ast.Expr, stmt ast.Stmt, joined bool) bool {
	f := p.At(stmt.Pos())
	return slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
		test, ok := failure.StatementOf(f, call).(*ast.IfStmt)
		return ok && (p.calleeName(call) == "path/filepath.IsLocal" || p.calleeName(call) == "strings.HasPrefix" && p.isClimbing(call.Args[1]) && (joined || p.names(test.Cond, "IsAbs"))) &&
			index.Contains(call, func(e ast.Expr) bool { return p.covers(test, e, stmt, name) })
	})
}

// makesStrangersLinks reports whether a local name may lead through a link that an earlier entry made.
func (p *Planner) makesStrangersLinks() bool {
	for _, sites := range p.reported {
		if slices.ContainsFunc(sites, func(site *model.Site) bool { return site.NoRoot && (site.StrangersTarget || makesLink(site)) }) {
			return true
		}
	}
	return false
}
