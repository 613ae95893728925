package plan

import (
	"cmp"
	"go/ast"
	"go/token"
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
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

const helperJoins = "the helper joins the name to a root of its own"

// An attempt is how one finding can be fixed, before it meets the others of its unit.
type attempt struct {
	site   *model.Site
	origin origin
	// oldRoot is the root of an earlier release that the fix takes out, if any.
	oldRoot *oldRoot

	starts []*node // of its web
	nests  bool    // the callee is to take the site's name as a path
	asked  *asked  // in place of a finding, a parameter or result that is to get a variant for other packages
	check  *Check  // for a call that the path type cannot make
	// ifInside is, in place of a check, the argument that is "" if it leads outside.
	ifInside ast.Expr
	notRoot  string // why not
	// tests holds the rewrites of a fix that has no web, and strategy says which it is.
	tests    []Rewrite
	strategy rewrite.Strategy
	remains  string
	caution  string
}

// confines reports whether the fix is more than a test of a name.
func (a *attempt) confines() bool { return a.tests == nil || a.starts != nil }

// hasOnlyHiddenNames reports whether the model sees a variable name in the path, and its origin, which ends at fields, shows none.
func (a *attempt) hasOnlyHiddenNames() bool {
	return len(a.origin.names) == 0 && slices.ContainsFunc(a.site.Hazards, func(h model.Hazard) bool { return h.Path.HasVariableName() })
}

// hasStep reports whether a path that escapes at the site has a step that passes a test.
func (a *attempt) hasStep(test func(symbolic.Step) bool) bool {
	return slices.ContainsFunc(a.site.Hazards, func(h model.Hazard) bool { return h.Kind.IsEscape() && slices.ContainsFunc(h.Path.Steps, test) })
}

func (a *attempt) addTo(w *web) {
	for _, n := range a.starts {
		n.collect(w)
	}
}

// include adds a step of the attempt's own to its web.
func (a *attempt) include(add func(*web)) {
	a.starts = append(a.starts, &node{reaches: true, adds: []func(*web){add}})
}

// attempt returns how to fix a site, or says why there is no way.
func (p *Planner) attempt(site *model.Site, request Request) (*attempt, string) {
	if reason := p.obstacleAt(site.Arg.Pos()); reason != "" {
		return nil, reason
	}
	if site.Op != nil && site.Call != nil && p.lacksArguments(site.Call) {
		return nil, "the call lacks some of its arguments"
	}
	a := &attempt{site: site, strategy: rewrite.Root}
	if _, isType := p.Info.Defs[identOf(site.Arg)].(*types.TypeName); isType {
		return a, "" // the support code itself, whose home is all that changes
	}
	a.origin = p.originOf(site.Arg)
	reason := ""
	meant := p.meant(site, a.origin)
	if request.Regardless {
		a.caution = cmp.Or(p.absoluteMeant(site), meant)
	}
	switch {
	case site.FromElsewhere:
		reason = "the path is made elsewhere, where other callers may give it a root; confine or test the name there"
	case site.WholeName && p.planNested(a, request):
	case site.InRoot && len(p.fileSystemsOf(site)) == 0:
		reason = p.planOldRoot(a, request.Strategy != rewrite.Resolve)
	case p.addsEntry(site):
		reason = p.planEntry(a)
	case p.hasAbsoluteTwin(site, a.origin) && !request.Regardless:
		reason = "another call takes the same name as it is when it is absolute, which may be meant"
	case p.absoluteMeant(site) != "" && !request.Regardless:
		reason = p.absoluteMeant(site)
	case meant != "" && !request.Regardless:
		// A search through parents goes about wherever ".." could, so only a stranger's name is worth a test.
		if meant == upwardSearch && site.Rule != rule.Slip || p.planLexical(a) != "" {
			reason = meant
		} else if !site.OwnersLinks { // under that directive only ".." is reported
			a.remains = meant
		}
	case p.readsFileSystem(site):
		reason = p.planFileSystem(a)
	case site.IsName && p.planInsideHelper(a, request):
	case site.IsName && site.Rule != rule.Slip:
		// A caller's own argument may be a whole path, and a test of it would leave the finding anyway.
		reason = helperJoins
	case site.IsName:
		reason = p.planNameOnly(a, helperJoins)
	case site.NoRoot && remember(p, "strangers' links", nil, p.makesStrangersLinks):
		reason = "the name has no root, and the package also makes links that a stranger chooses, which a test of the name cannot see"
	case site.NoRoot && (len(a.origin.names) == 0 || site.Fields != ""):
		if reason = p.planLexical(a); reason != "" {
			reason = "the name has no root, and " + reason
		}
	case slices.ContainsFunc(site.Reaches, isVirtual), site.Op == nil && p.isVirtualElsewhere(site):
		reason = p.planNameOnly(a, "the file system may not be the machine's, so a check cannot see its links")
	default:
		reason = p.planWeb(a)
	}
	if reason == "" && a.notRoot != "" && (request.Strategy == rewrite.Root || site.OldCheck != nil) {
		reason = a.notRoot
	}
	if reason != "" {
		return nil, reason
	}
	return a, ""
}

// isVirtualElsewhere reports whether a path that goes out of sight is one that its function also gives to such a file system.
func (p *Planner) isVirtualElsewhere(site *model.Site) bool {
	f := site.Func
	isSeen := func(r model.Reach) bool { return r.Op != "" }
	return !slices.ContainsFunc(site.Reaches, isSeen) && slices.ContainsFunc(f.Calls, func(call *ast.CallExpr) bool {
		sink := p.sinkAt(call)
		return sink != nil && sink.Kind == catalog.Virtual && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return f.ID(f.Value(arg)) == f.ID(f.Value(site.Arg)) })
	})
}

func identOf(e ast.Expr) *ast.Ident {
	id, _ := e.(*ast.Ident)
	return id
}

// planWeb follows a site's path back to its builds, and on through its call.
func (p *Planner) planWeb(a *attempt) string {
	site := a.site
	start, field := source{value: valueOf(site.Arg)}, p.fieldAt(site)
	if site.Fields != "" && field == nil || site.Fields == "" && isNamedText(p.Info.TypeOf(site.Arg)) {
		return p.planEntrance(a)
	} else if field != nil {
		start = source{place: field}
	}
	built := p.backward.explore(start)
	if field := p.fieldHidingName(a); field != nil && built.reaches {
		built = field
	}
	constructed := p.throughConstructors(site)
	if constructed != nil && !built.reaches {
		built = constructed
	}
	kept, isKept := Root{}, false
	if !built.reaches {
		kept, isKept = p.rootOfKept(site)
	}
	switch {
	case site.Dangling && effects.Simple(site.Arg) && isString(p.Info.TypeOf(site.Arg)):
		// The guard has dealt with all but the last element, which need only stay in its own directory.
		a.include(func(w *web) { w.under[ast.Unparen(site.Arg)] = Root{Expr: ast.Unparen(site.Arg), Parent: true} })
	case built.reaches:
		a.starts, a.remains = append(a.starts, built), cmp.Or(p.otherBranch(built, a.origin), p.namedElsewhereToo(a))
		if p.isOutOfReach(a) {
			return anotherPackage
		}
		if reason := p.builtOutOfReach(a); reason != "" {
			return reason
		}
		if constructed != nil {
			a.starts = append(a.starts, constructed)
		}
		for _, field := range p.fieldsWithNames(a) {
			stores := p.backward.explore(source{place: field})
			if !stores.reaches && len(stores.loose) > 0 {
				return stores.loose[0].reason
			}
			a.starts = append(a.starts, stores)
		}
		for _, name := range a.origin.names {
			// Only where ".." is possible is a directory within a name worth a boundary.
			if site.Climbs && isString(p.Info.TypeOf(name)) && p.cutName(name) == nil {
				a.starts = append(a.starts, p.backward.explore(source{value: valueOf(name), role: relative}))
			}
		}
	case site.OldCheck != nil && p.effects.Pure(site.OldCheck.Args[0]):
		a.include(func(w *web) { w.under[ast.Unparen(site.Arg)] = Root{Expr: site.OldCheck.Args[0]} })
	case isKept && field == nil && !leavesOnPurpose(built):
		a.include(func(w *web) { w.under[ast.Unparen(site.Arg)] = kept })
		a.origin.boundary = types.ExprString(kept.Expr) + kept.Fields
		for _, dir := range kept.Dirs {
			a.origin.boundary += "/" + dir.Text
		}
	case len(built.loose) > 0:
		return built.loose[0].reason
	default:
		return notBuiltHere
	}

	isText := func(h model.Hazard) bool { return h.Path.Has(symbolic.Unwrap) }
	if site.Call != nil && (catalog.SupportCall(site.Callee) != "" || isPath(p.Info.TypeOf(site.Arg)) && (a.remains != "" || !slices.ContainsFunc(site.Hazards, isText))) {
		return "" // the call is confined, but not all that reaches it
	}
	if site.Op != nil {
		return p.planOperation(a)
	}
	place := field
	if site.Call == nil {
		// A twin would confine only this package's uses of the directory.
		if place = p.takerOf(valueOf(site.Arg)); place != nil && p.needsTwin(place) {
			place = nil
		}
	} else if p.listOf(valueOf(site.Arg)) != nil {
		place = p.anyParameterFor(site.Call, p.Outermost(site.Arg))
	} else if field == nil {
		place = p.parameterFor(site.Call, p.Outermost(site.Arg))
	}
	if place == nil && p.planCarried(a) {
		return ""
	} else if place == nil {
		return p.planCheck(a, p.outOfSight(site))
	}
	return p.planHandover(a, place)
}

// fieldHidingName returns the node of a field that holds a path's only variable
// names and cannot be confined, or nil. Confining what is joined to that field would close nothing.
func (p *Planner) fieldHidingName(a *attempt) *node {
	if !a.hasOnlyHiddenNames() {
		return nil
	}
	for _, head := range a.origin.heads {
		field, _ := head.(*types.Var)
		if stores := p.backward.nodes[source{place: field}]; field != nil && field.IsField() && field.Pkg() == p.Pass.Pkg && stores != nil && !stores.reaches {
			return stores
		}
	}
	return nil
}

// fieldsWithNames returns the fields that a path starts from, where a name that escapes at the site was joined into one.
// The search ends at such a field if a helper joins its parameter to it, though every caller passes a constant:
//
//	b := box{dir: filepath.Join(root, name)}
//	os.Remove(b.file("old"))
func (p *Planner) fieldsWithNames(a *attempt) (fields []*types.Var) {
	escapes := func(name ast.Expr) bool {
		holds := func(span symbolic.Span) bool { return span.Pos <= name.Pos() && name.End() <= span.End }
		return a.hasStep(func(s symbolic.Step) bool { return s.Taint.Varies() && !s.Confined && (holds(s.At) || holds(s.Inner)) })
	}
	for _, head := range a.origin.heads {
		field, _ := head.(*types.Var)
		if field == nil || !field.IsField() || field.Pkg() != p.Pass.Pkg || !isString(field.Type()) {
			continue
		}
		names := remember(p, "stored names", field, func() []ast.Expr { return p.originOfResult(field).names })
		if slices.ContainsFunc(names, escapes) {
			fields = append(fields, field)
		}
	}
	return fields
}

// builtOutOfReach says why a directory on a path's way would stay unconfined: it is joined where this host cannot edit.
func (p *Planner) builtOutOfReach(a *attempt) (reason string) {
	for _, part := range slices.Concat(a.origin.names, a.origin.fixed) {
		reason = cmp.Or(reason, p.obstacleAt(part.Pos()))
	}
	for _, h := range a.site.Hazards {
		for _, s := range h.Path.Steps {
			if h.Kind.IsEscape() && s.Taint.Varies() && s.Inner.IsValid() && p.FileAt(s.Inner.Pos) != nil {
				reason = cmp.Or(reason, p.obstacleAt(s.Inner.Pos))
			}
		}
	}
	return reason
}

// fieldAt returns the field that holds the path, if the site's argument is a struct.
func (p *Planner) fieldAt(site *model.Site) *types.Var {
	field := p.lastField(p.Info.TypeOf(site.Arg), site.Fields)
	if field == nil || field.Pkg() != p.Pass.Pkg || !isString(field.Type()) && !isPath(field.Type()) {
		return nil
	}
	return field.Origin()
}

// lastField follows a chain of fields (".a.b") from a type. It returns nil if the package cannot name them.
func (p *Planner) lastField(t types.Type, fields string) (field *types.Var) {
	for _, name := range strings.Split(fields, ".")[1:] {
		object, _, _ := types.LookupFieldOrMethod(t, true, p.Pass.Pkg, name)
		if field, _ = object.(*types.Var); field == nil {
			return nil
		}
		t = field.Type()
	}
	return field
}

// otherBranch says that a path is only sometimes built, or returns "". The root itself needs no confining.
func (p *Planner) otherBranch(built *node, o origin) string {
	for _, end := range built.loose {
		if end.reason == optionalFence {
			return end.reason
		} else if e, ok := end.at.(ast.Expr); !ok || !p.isRoot(e, o) {
			return "another branch passes a path through as it is, which may be meant; only the joined one is confined"
		}
	}
	return ""
}

// isRoot reports whether e is just the directory that the path's other branches are built in.
func (p *Planner) isRoot(e ast.Expr, o origin) bool {
	place := p.placeOf(e)
	return place != nil && slices.Contains(o.heads, any(place))
}

func (p *Planner) planOperation(a *attempt) string {
	call := a.site.Call
	if reason := cmp.Or(p.hazardAt(call), p.removesOwnRoot(a)); reason != "" {
		return reason
	}
	op, reason := p.operationAt(call)
	if op == nil {
		if a.site.Op.Kind == catalog.Tree || a.site.Op.Kind == catalog.Glob {
			return reason // a check of the path says nothing of what lies below it
		}
		return p.planCheck(a, reason)
	}
	a.notRoot = op.notRoot
	if len(op.Args) == 2 {
		from, to := p.originFromCallers(call.Args[0]), p.originFromCallers(call.Args[1])
		if !from.sharesRoot(to) && !from.temporary && !p.keptUnderOneRoot(call) {
			a.notRoot = "the two paths are not under one root"
		}
	}
	a.include(func(w *web) { w.ops[call] = true })
	return ""
}

// removesOwnRoot finds RemoveAll(Dir(Join(root, name))). With a name of one
// element that is the root, and the code does not show whether that is intended.
func (p *Planner) removesOwnRoot(a *attempt) string {
	method := a.site.Op.Method
	if strings.HasPrefix(method, "Remove") && a.origin.lastName != nil && p.mayBeEmpty(a.origin.lastName) {
		return "the code allows an empty name, so removing the directory itself seems meant"
	}
	if (method == "RemoveAll" || method == "Rename") && p.isParent(a.site.Arg) && len(a.origin.names) == 1 && a.origin.lastName != nil {
		return "the parent of a name can be the root itself; say which directory is to go"
	}
	return ""
}

// mayBeEmpty reports whether a function tests a name for "", and joins it all the same.
func (p *Planner) mayBeEmpty(name ast.Expr) bool {
	f := p.At(name.Pos())
	return f.Local(name) != nil && slices.ContainsFunc(f.Uses(f.Local(name)), func(use *ast.Ident) bool {
		compare, _ := f.Parent(use).(*ast.BinaryExpr)
		if compare == nil || compare.Op != token.EQL && compare.Op != token.NEQ || types.ExprString(compare.Y) != `""` {
			return false
		}
		// Neither a test that leaves, nor one that holds the Join or sets the name, lets "" through.
		test, ok := failure.StatementOf(f, compare).(*ast.IfStmt)
		return ok && !flow.Contains(test, name) && !f.Changes(name, compare, name) &&
			!index.Contains(test, func(stmt ast.Stmt) bool { return failure.Leaves(f, stmt) })
	})
}
