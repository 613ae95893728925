package model

import (
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// exportFacts leaves out all that holds only within the package, so that hosts
// which share facts in memory agree with those that store them.
func (pkg *pkgState) exportFacts() {
	if pkg.Pass.Pkg.Name() == "main" {
		return
	}
	for _, fn := range pkg.functions {
		if fn.object != nil && fn.object.Exported() {
			pkg.exportSummary(fn.object, fn.exportedSummary())
		}
	}
	scope := pkg.Pass.Pkg.Scope()
	for _, name := range scope.Names() {
		switch object := scope.Lookup(name).(type) {
		case *types.Var:
			pkg.exportContents(object)
		case *types.TypeName:
			if !object.IsAlias() {
				pkg.exportMembers(object.Type())
			}
		}
	}
}

func (pkg *pkgState) exportSummary(object *types.Func, fact *Summary) {
	if !fact.isEmpty() {
		pkg.Pass.ExportObjectFact(object, fact)
	}
}

func (fn *function) exportedSummary() *Summary {
	s := summarised{local: fn.routine(fn.decl)}
	fact := &Summary{Guards: s.guards(), Vets: s.vets(), Sinks: exportedSinks(s.sinks()), Feeds: s.local.Feeds}
	fact.Resolves = fn.opensResolvingFS()
	fn.attempt(func() { fact.Halts = fn.pkg.neverReturns(fn.object) })
	for _, r := range s.results() {
		if r.tells() {
			fact.Results = append(fact.Results, Result{r.Index, symbolic.Map(r.Paths, fn.pkg.exportedResult), r.Joins})
		}
	}
	for _, r := range s.stores() {
		fact.Stores = append(fact.Stores, Result{Index: r.Index, Paths: symbolic.Map(r.Paths, path.Exported)})
	}
	for _, call := range s.callbacks() {
		call.Path = call.Path.Exported()
		fact.Calls = append(fact.Calls, call)
	}
	for _, fill := range s.fills() {
		fact.Fills = append(fact.Fills, Fill{fill.Param, fill.Taint.Exported()})
	}
	fact.HandsOut = fn.exportedHandOuts(len(fact.Sinks) > 0)
	return fact
}

func (pkg *pkgState) noteReported(p path) {
	for _, s := range p.Portable().Steps {
		if s.Taint.Varies() && s.Inner.IsValid() && !pkg.IsDependency() {
			pkg.reported[s.Inner] = true
		}
	}
}

// exportedResult takes as fixed a name that a returned struct keeps, if the package has a finding about it.
// Otherwise every call of the struct's methods would repeat that finding, where it cannot be fixed.
func (pkg *pkgState) exportedResult(p path) path {
	return p.MapSteps(func(s step) step {
		if p.In != "" && pkg.reported[s.Inner] {
			s.Taint, s.Param = taint{}, 0
		}
		return s
	}).Exported()
}

func exportedSinks(sinks []Sink) (exported []Sink) {
	for _, s := range sinks {
		if !s.local {
			s.Path, s.Target = s.Path.Exported(), s.Target.Exported()
			if s.Kept == keptHere {
				s.Kept = keptElsewhere
			}
			exported = append(exported, s)
		}
	}
	return exported
}

func (pkg *pkgState) exportMembers(t types.Type) {
	switch members := t.Underlying().(type) {
	case *types.Struct:
		for field := range members.Fields() {
			pkg.exportContents(field)
		}
	case *types.Interface:
		for method := range members.ExplicitMethods() {
			if method.Exported() && method.Pkg() == pkg.Pass.Pkg {
				pkg.exportSummary(method, pkg.abstractSummary(method))
			}
		}
	}
}

// abstractSummary describes a method of an interface by its directives, and by what its implementations here do:
// their sinks, and the strangers' text that they give.
func (pkg *pkgState) abstractSummary(method *types.Func) *Summary {
	fact := new(Summary)
	if declared, ok := pkg.summaryOf(method); ok {
		*fact = *declared.fact
	}
	if !pkg.anyMethodTells(method.Name()) {
		return fact
	}
	fact.Sinks = slices.Concat(fact.Sinks, exportedSinks(pkg.furtherSinks(method)))
	for _, fn := range pkg.implementations(method) {
		s := summarised{local: fn.routine(fn.decl)}
		fact.Sinks = slices.Concat(fact.Sinks, exportedSinks(s.sinks()))
		if !fn.mayDecode() {
			continue
		}
		for _, r := range s.results() {
			if symbolic.TaintOf(r.Paths).IsStrangers() {
				fact.Results = append(slices.Clip(fact.Results), Result{Index: r.Index, Paths: symbolic.Map(r.Paths, pkg.exportedResult)})
			}
		}
		for _, fill := range s.fills() {
			if fill.Taint.IsStrangers() {
				fact.Fills = append(slices.Clip(fact.Fills), Fill{fill.Param, fill.Taint.Exported()})
			}
		}
	}
	return fact
}

// anyMethodTells reports whether a method of that name has sinks or may give a stranger's text.
// Generated code has hundreds of types and interfaces with the same methods, which are too many to pair up.
func (pkg *pkgState) anyMethodTells(name string) bool {
	tells, ok := pkg.telling[name]
	if !ok {
		tells = slices.ContainsFunc(pkg.Methods(name), func(object *types.Func) bool {
			fn := pkg.byObject[object]
			return len(summarised{local: fn.routine(fn.decl)}.sinks()) > 0 || fn.mayDecode()
		})
		pkg.telling[name] = tells
	}
	return tells
}

func (pkg *pkgState) exportContents(v *types.Var) {
	if !v.Exported() || v.Pkg() != pkg.Pass.Pkg {
		return
	}
	var fact Contents
	if flow.IsText(v.Type()) {
		fact.Dot = v.IsField() && pkg.StandsBesideDot(v)
		if paths := pkg.storedPaths(v); slices.ContainsFunc(paths, path.IsBuilt) {
			fact.Paths, fact.Mixed = symbolic.Map(paths, path.Exported), pkg.variable(v).Mixed
		}
	}
	if known := pkg.variables[v]; known != nil {
		fact.Root, fact.Node, fact.Tree, fact.Source = exportedSinks(known.Root), known.Node, known.Tree, known.Source
	}
	if len(fact.Paths)+len(fact.Root) > 0 || fact.Node != "" || fact.Tree != symbolic.AnyonesTree || fact.Source || fact.Dot {
		pkg.Pass.ExportObjectFact(v, &fact)
	}
}
