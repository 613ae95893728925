package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/boundary"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/form/check"
	"github.com/rootfix/rootfix/fixes/internal/form/onecall"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A cover accounts for every use of one group.
type cover struct {
	*confiner
	*group
	env           *form.Env // with the boundaries that are handed over
	handover      *handover
	strangersTree bool // constants are confined too

	steps   []form.Step
	paths   []form.Path // those that go through an os.Root
	proofs  proofs
	checked map[ast.Expr]check.Mode
	reaches map[*pathflow.Web]pathflow.Reach
	// raced holds the uses that get a check, with why.
	raced      map[*pathflow.Use]reason.Reason
	boundaries map[*pathflow.Use]*boundary.Boundary
	// probes holds the calls whose refusal does not stop the work.
	probes []*ast.CallExpr
	kept   []*Target // see adoptKept
}

// run plans a step for each use that needs one. It returns why some use cannot be covered,
// and the parameters whose boundaries cannot be handed over, if that is the cause.
func (c *cover) run() (why reason.Reason, failed []*types.Var) {
	for _, param := range c.params {
		if c.handover.boundaryOf(param) == nil {
			failed = append(failed, param)
		}
	}
	if failed != nil {
		return reason.KeptPath, failed
	}
	calls := map[*ast.CallExpr][]*pathflow.Use{}
	var order []*ast.CallExpr
	var others []*pathflow.Use
	leavesWrite := false
	for _, u := range c.uses {
		switch {
		case c.isLeft(u):
			leavesWrite = leavesWrite || u.Reach.Writes || u.Reach.Opaque
		case u.Kind == pathflow.Confined:
			c.proofs.addHelper(c.env, u)
		case u.Kind == pathflow.Operation && !u.Held:
			if calls[u.Call] == nil {
				order = append(order, u.Call)
			}
			calls[u.Call] = append(calls[u.Call], u)
		default:
			others = append(others, u)
		}
	}
	for _, call := range order {
		if why := c.operation(calls[call]); why != "" {
			return why, c.params
		}
	}
	for _, u := range others {
		if why := c.other(u); why != "" {
			return why, c.params
		}
	}
	if c.probes != nil && (leavesWrite || c.hasStrayWrite()) {
		return reason.LeadsOn, nil
	}
	if c.steps = append(c.steps, c.handover.steps()...); c.steps == nil {
		return reason.HiddenDir, nil // a helper has the path already
	}
	return "", nil
}

// boundaryAt returns the boundary of a path that leads to a use. It is nil, with no reason, if the path has no variable name.
func (c *cover) boundaryAt(u *pathflow.Use, path ast.Expr, at ast.Node) (*boundary.Boundary, reason.Reason) {
	t := c.targetOf[u.Expr]
	b, why := c.env.Resolver.At(path, at, c.strangersTree)
	// A walk of the root itself is there for the sake of its entries.
	if isWalk := u.Op != nil && u.Op.Kind == catalog.Walk; isWalk && t == nil && why == reason.KeptPath {
		return nil, ""
	}
	switch {
	case why != "":
		return nil, why
	case b.Root == "" && t != nil:
		return nil, reason.KeptPath
	case b.Root == "":
		return nil, ""
	case b.Guessed && !c.strangersTree && !slices.ContainsFunc(c.group.targets, func(t *Target) bool { return t.Hostile }):
		return nil, reason.Reference
	case t != nil && !b.Split && slices.ContainsFunc(stepsOf(t), func(s symbolic.Step) bool { return s.Taint.HidesBoundary() }):
		return nil, reason.HiddenDir
	case t != nil && t.Op != nil && namesOf(t) > b.Names:
		return nil, reason.KeptPath // the root is a field that holds a name already
	case b.MeansDot && len(b.Inner) > 0 && u.Reach.AsFile && u.Reach.Writes:
		return nil, reason.OnBoundary // so may the inner directory, and nothing could tell the two apart
	case b.MayBeAbove && !c.toleratesRefusal(u, b):
		return nil, reason.Guess
	}
	c.boundaries[u] = b
	return b, ""
}

// namesOf returns how many variable names the analysis has seen being added to a target's path.
func namesOf(t *Target) (most int) {
	for _, h := range t.Hazards {
		most = max(most, len(slices.DeleteFunc(slices.Clone(h.Path.Steps), func(s symbolic.Step) bool { return !s.Child || !s.Taint.Varies() })))
	}
	return most
}

// toleratesRefusal reports whether it does no harm to refuse the Dir of a path whose name is ".".
// An archive's "./" and the start of a walk are honest, and only MkdirAll has a helper that allows for them.
func (c *cover) toleratesRefusal(u *pathflow.Use, b *boundary.Boundary) bool {
	fromArchive := func(t *Target) bool {
		return hasSource(t, func(s *symbolic.Source) bool { return s.Kind == string(catalog.Archive) })
	}
	isMkdirAll := u.Op != nil && u.Op.Name == "os.MkdirAll" && !c.env.Inspects().Cause
	isTemporary := u.Op != nil && u.Op.Kind == catalog.Temp
	return isMkdirAll || !b.MeansAbove && (isTemporary || !slices.ContainsFunc(c.group.targets, fromArchive))
}

// operation covers a call of the catalog, given its uses.
func (c *cover) operation(uses []*pathflow.Use) reason.Reason {
	call := uses[0].Call
	var paths []form.Path
	for _, u := range uses {
		b, why := c.boundaryAt(u, u.Expr, call)
		if why != "" {
			return why
		} else if b != nil {
			paths = append(paths, form.Path{Use: u, Boundary: b})
		}
	}
	if paths == nil {
		return ""
	}
	t := c.targetOf[paths[0].Expr]
	isListing := t != nil && t.StrangersTree && !c.env.Resolver.IsBuilt(t.Arg)
	step, notRoot := onecall.Plan(c.env, paths, isListing)
	if notRoot != "" {
		for _, p := range paths {
			if why := c.check(p.Use, p.Expr, p.Boundary, notRoot); why != "" {
				return why
			}
		}
		return ""
	}
	if failure.LoopsForever(c.env.Package.Package, call) {
		return reason.EndlessLoop
	}
	if f := c.env.At(call.Pos()); !paths[0].Reach.Writes && !failure.Stops(f, call) {
		c.probes = append(c.probes, call)
	}
	c.steps, c.paths = append(c.steps, step), append(c.paths, paths...)
	c.proofs.addOperation(c.env, paths[len(paths)-1].Use)
	return ""
}

// other covers a use that takes only a string.
func (c *cover) other(u *pathflow.Use) reason.Reason {
	if _, handedOver := c.handover.passed[u.Param]; handedOver && u.Kind == pathflow.Pass {
		_, why := c.boundaryAt(u, u.Expr, u.Call)
		return why
	}
	if u.Kind == pathflow.Return && (c.hasOnlyOwnCallers(u) || c.proofs.isReturnedWithError(c.env, u)) {
		return ""
	}
	for _, path := range c.env.Graph.Entrances(u) {
		f := c.env.At(path.Pos())
		if f.Parent(path) == nil { // a parameter that is a list
			return reason.KeptPath
		}
		if isTemporary(f, path) && c.targetOf[u.Expr] == nil && !u.Reach.Extends {
			continue
		}
		var at ast.Node = path
		if stmt := failure.StatementOf(f, path); stmt != nil {
			at = stmt
		}
		b, why := c.boundaryAt(u, path, at)
		if why == "" && b != nil {
			why = c.check(u, path, b, reason.TakesString)
		}
		if why != "" {
			return why
		}
	}
	return ""
}

// isTemporary reports whether a path is the name of what os.CreateTemp or os.MkdirTemp has just made. That call is covered itself.
func isTemporary(f *flow.Func, path ast.Expr) bool {
	v := f.Value(path).Plain()
	if catalog.Describe(catalog.Name(v.Func), "").Transfer == catalog.NamesFile {
		v = v.Args[0].Plain()
	}
	op := catalog.Lookup(catalog.Name(v.Func))
	return op != nil && op.Kind == catalog.Temp
}

// check puts a check before a path on its way to a use, unless something before it has shown as much.
func (c *cover) check(u *pathflow.Use, path ast.Expr, b *boundary.Boundary, notRoot reason.Reason) reason.Reason {
	web, f := c.webOf[u], c.env.At(path.Pos())
	if _, ok := c.reaches[web]; !ok {
		// A link that is made anywhere in the group may be what this path names.
		reach := web.Reach()
		reach.MakesLinks = slices.ContainsFunc(c.uses, func(u *pathflow.Use) bool { return u.Reach.MakesLinks })
		c.reaches[web] = reach
	}
	stmt := failure.StatementOf(f, path)
	_, isDeferred := stmt.(*ast.DeferStmt)
	isLater := u.Kind == pathflow.Store || isDeferred || stmt != failure.StatementOf(f, u.Expr)
	if isLater && slices.ContainsFunc(c.group.targets, func(t *Target) bool { return t.GetsLinks }) && !u.Reach.AsRoot {
		return reason.StaleCheck
	}
	// In a function that is handed the path, a call that the analysis knows stands for its callers' findings.
	isTarget := c.targetOf[u.Expr] != nil || len(c.params) > 0 && u.Reach.Follows && !u.Reach.Opaque
	if t := c.targetOf[u.Expr]; t != nil && t.Call == nil {
		u.Reach = pathflow.Reach{Follows: true, AsRoot: true} // the analysis knows that the field is a root
	}
	// A call that has just succeeded has shown that the path is inside, whatever the use may do with it.
	proved := check.Mode{Follows: true, RefusesRoot: b.MayBeDot && !b.MeansDot && (c.reaches[web].AsFile || u.Reach.RunsProgram)}
	mayRestOnProof := !isTarget && u.Kind != pathflow.Operation && !u.Reach.Extends && !u.Reach.AsRoot
	if mayRestOnProof && c.proofs.show(f, path, proved) {
		return ""
	}
	if c.addsFixedName(u) {
		return reason.AddsNames
	} else if u.Kind == pathflow.Store && (c.isFieldOfReceiver(f, path) || isInListOfStructs(f, path)) {
		return reason.KeptPath
	}
	mode, why := check.ModeFor(u, b, web.Uses(), c.reaches[web])
	if why != "" {
		return why
	}
	// Code that is out of sight may only read, and reads follow the links that may be the program's own.
	if u.Reach.Opaque && slices.ContainsFunc(c.group.targets, func(t *Target) bool { return t.MayHoldOwnLinks }) {
		return reason.LinkOrTarget
	}
	// A list leads from one entrance to several uses.
	if earlier, ok := c.checked[path]; ok {
		if c.raced[u] = notRoot; earlier != mode {
			return reason.LinkOrTarget
		}
		return ""
	}
	c.checked[path] = mode
	var call *ast.CallExpr
	if u.Call != nil && flow.Contains(u.Call, path) {
		call = u.Call
	}
	step, handler, why := check.Plan(c.env, path, call, b, mode)
	if why != "" {
		return why
	}
	if t := c.targetOf[u.Expr]; t != nil && isTolerated(t) {
		return reason.Tolerated
	}
	if !u.Reach.Writes && !handler.Stops(f) && call != nil {
		c.probes = append(c.probes, call)
	}
	if !handler.Skips() {
		c.proofs.addCheck(f, path, mode)
	}
	step.Raced = notRoot
	c.steps, c.raced[u] = append(c.steps, step), cmp.Or(c.raced[u], notRoot)
	return ""
}
