package model

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// Contents is the fact that describes a field or a global variable.
type Contents struct {
	Paths  []symbolic.Path // the built paths that its package stores there
	Mixed  bool            // it stores other text there too
	Root   []Sink          // a use that adds names to it, if there is one
	Node   trace.Node      // set if a name stored there reaches a finding
	Tree   symbolic.Tree
	Source bool // a directive says that it holds a stranger's name
	Dot    bool // its package assigns "." to it, or compares the two
}

func (*Contents) AFact() {}

func (c *Contents) String() string { return fmt.Sprintf("%d stored paths", len(c.Paths)) }

// A variable is a field, a global variable or a parameter, with what has been worked out of it.
type variable struct {
	Contents
	id        symbolic.FieldID
	stores    []store // nil until asked for
	havePaths bool
	fixed     answer
	handedOut answer   // whether a parameter reaches code that is out of sight
	linked    answer   // whether links are made in the file system that it holds
	given     *taint   // what callers pass for a parameter
	passed    *[]path  // the built paths among that
	opened    *[]path  // see openedInto
	funcs     *Summary // the sinks of the functions that it holds
	callback  *Summary // the sinks of the functions that they pass for it
}

// A holder is what a symbolic.FieldID stands for: a field, a box, or the inputs of a
// name that was carried out of its function.
type holder struct {
	field  *types.Var
	box    any
	inputs []input
	use    *Sink // see noteKeptUse
}

func (pkg *pkgState) variable(v *types.Var) *variable {
	known := pkg.variables[v]
	if known == nil {
		known = new(variable)
		if v.Pkg() != pkg.Pass.Pkg {
			known.havePaths = true
			if v.Pkg() != nil && v.Exported() {
				pkg.Pass.ImportObjectFact(v, &known.Contents)
				if known.Dot {
					pkg.result.dotted[v] = true
				}
			}
		}
		pkg.variables[v] = known
	}
	return known
}

func (pkg *pkgState) newHolder(h holder) symbolic.FieldID {
	pkg.holders = append(pkg.holders, h)
	return symbolic.FieldID(len(pkg.holders))
}

func (pkg *pkgState) fieldID(field *types.Var) symbolic.FieldID {
	known := pkg.variable(field)
	if known.id == 0 {
		known.id = pkg.newHolder(holder{field: field})
	}
	return known.id
}

// fieldAtHead returns the field that p starts from, or nil.
func (pkg *pkgState) fieldAtHead(p path) *types.Var {
	if p.Head.Field == 0 {
		return nil
	}
	return pkg.holders[p.Head.Field-1].field
}

// holdsFixedNames reports whether all that is stored in a variable is fixed.
// An exported field may be filled by other packages, or by a decoder.
func (pkg *pkgState) holdsFixedNames(v *types.Var) bool {
	m, isMap := v.Type().Underlying().(*types.Map)
	if v.Pkg() != pkg.Pass.Pkg || !typekind.HoldsText(v.Type()) && !(isMap && typekind.HoldsText(m.Elem())) {
		return false
	}
	if v.IsField() && (v.Exported() || len(pkg.storesTo(v)) == 0 || !flow.IsText(v.Type())) {
		return false
	}
	return pkg.variable(v).fixed.get(func() bool {
		return !slices.ContainsFunc(pkg.storesTo(v), func(s store) bool {
			varies := true
			if s.expr != nil {
				s.fn.attempt(func() { varies = s.fn.body().asCalled(pkg.nameTaint(s.fn.body().eval.paths(s.value()))).Varies() })
			}
			return varies
		})
	})
}

// nameTaint describes text that is any of the paths, knowing which fields hold only fixed names.
func (pkg *pkgState) nameTaint(paths []path) (t taint) {
	for _, p := range paths {
		if field := pkg.fieldAtHead(p); field != nil && pkg.holdsFixedNames(field) {
			p.Head.Taint = taint{}
		}
		t = t.Plus(symbolic.TaintOf([]path{p}))
	}
	return t
}

// initial returns the one value that a global variable is given, or else v.
func (pkg *pkgState) initial(v *flow.Value) *flow.Value {
	if v = v.Plain(); v.Kind == flow.Global && v.Var.Pkg() == pkg.Pass.Pkg {
		if stores := pkg.storesTo(v.Var); len(stores) == 1 && stores[0].expr != nil && !stores[0].fn.failed {
			return stores[0].value().Plain()
		}
	}
	return v
}

// A rootStore puts a value in a field to which names are added.
type rootStore struct {
	store
	field *types.Var
	sink  Sink
}

// findRootStores hands each function its stores into roots, and returns the functions.
func (pkg *pkgState) findRootStores() (found []*function) {
	for _, field := range pkg.storedText() {
		if !typekind.HoldsText(field.Type()) {
			continue
		}
		for _, sink := range pkg.variable(field).Root {
			for _, s := range pkg.storesTo(field) {
				if s.expr != nil && pkg.Info.Types[s.expr].Value == nil {
					s.fn.rootStores, found = append(s.fn.rootStores, rootStore{s, field, sink}), append(found, s.fn)
				}
			}
		}
	}
	return found
}
