package model

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Parked is the fact that a struct field holds built paths.
type Parked struct{ Paths []Path }

func (*Parked) AFact() {}

func (p *Parked) String() string { return fmt.Sprintf("%d parked paths", len(p.Paths)) }

func mayHoldPath(t types.Type) bool {
	name := catalog.TypeName(t)
	return holdsText(t) || name == "io/fs.FS" || name == "net/http.FileSystem"
}

// parkedIn returns the paths that a field holds, if all that its package
// stores there is built. A field that also holds other text is an ordinary value.
func (pkg *pkgState) parkedIn(field *types.Var) []Path {
	if field == nil || !mayHoldPath(field.Type()) {
		return nil
	}
	if field.Pkg() != pkg.pass.Pkg {
		var fact Parked
		if field.Pkg() != nil && field.Exported() {
			pkg.pass.ImportObjectFact(field, &fact)
		}
		return fact.Paths
	}
	x := pkg.indexed()
	paths, ok := x.parked[field]
	if ok {
		return paths
	}
	x.parked[field] = nil
	for _, store := range x.stores[field] {
		var stored []Path
		if store.expr != nil {
			store.fn.attempt(func() { stored = store.parked(field) })
		}
		if stored == nil {
			return nil
		}
		paths = append(paths, stored...)
	}
	x.parked[field] = union(paths)
	return x.parked[field]
}

// parked returns the built paths that a store puts in a field, or nil if it stores none.
func (o occurrence) parked(field *types.Var) []Path {
	ev, v := o.fn.evaluator(), o.value()
	paths, foreign := []Path{}, false
	for _, p := range ev.refined(ev.paths(v), v, o.expr) {
		if p.IsEmpty() || p.Head.field == field && len(p.Steps) == 0 {
			continue // cleared, or copied from another struct
		}
		p = ev.detach(p)
		if !p.has(FS) && !isSupport(field.Type()) && !(p.built() && p.tail().varies()) {
			foreign = true
			continue
		}
		if guard, _ := ev.guardAt(v, o.expr, false); guard != unguarded && guard != accepted {
			p = p.then(Step{Op: Checked, Guard: guard})
		}
		paths = append(paths, p)
	}
	if foreign && len(paths) == 0 {
		return nil
	}
	return paths
}

// detach restates p for a function that does not call this one, and so knows nothing of its parameters.
func (ev *evaluator) detach(p Path) Path {
	p = p.mapTaints(func(t Taint) Taint { return ev.asCalled(t).detached() }).portable()
	p.Head = Origin{Text: p.Root(), IsRoot: p.Head.IsRoot, Taint: p.Head.Taint}
	for i := range p.Steps {
		p.Steps[i].Param = 0
	}
	return p
}

// unparked returns p with the field it starts from replaced by what is parked
// there, unless the field is the root of a variable name in its own right.
func (ev *evaluator) unparked(p Path) []Path {
	if p.Head.field == nil || p.underRoot() && p.tail().varies() {
		return []Path{p}
	}
	parked := ev.fn.pkg.parkedIn(p.Head.field)
	if len(parked) == 0 {
		return []Path{p}
	}
	if p.startsBelowHead() && p.tail().varies() {
		p.Head.IsRoot = slices.ContainsFunc(parked, Path.underRoot)
		return []Path{p}
	}
	return mapPaths(parked, func(q Path) Path {
		for _, s := range p.Steps {
			q = q.then(s)
		}
		return q
	})
}

func (pkg *pkgState) exportParked() {
	scope := pkg.pass.Pkg.Scope()
	for _, name := range scope.Names() {
		object, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || object.IsAlias() || StructOf(object.Type()) == nil || pkg.pass.Pkg.Name() == "main" {
			continue
		}
		for field := range StructOf(object.Type()).Fields() {
			if !field.Exported() || field.Pkg() != pkg.pass.Pkg || !flow.IsText(field.Type()) && !isSupport(field.Type()) {
				continue
			}
			if paths := pkg.parkedIn(field); slices.ContainsFunc(paths, Path.built) {
				pkg.pass.ExportObjectFact(field, &Parked{mapPaths(paths, Path.exported)})
			}
		}
	}
}
