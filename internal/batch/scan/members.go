package scan

import (
	"encoding/gob"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
)

func init() {
	for _, fact := range model.Analyzer.FactTypes {
		gob.Register(fact)
	}
}

// namedFacts are the facts of one package, by the name that members gives their subject.
type namedFacts map[string][]analysis.Fact

// of returns the facts about a package that was analysed whole.
func (s *factStore) of(pkg *types.Package) namedFacts {
	facts := namedFacts{}
	members(pkg, func(name string, subject any) {
		if about := s.about(subject); about != nil {
			facts[name] = about
		}
	})
	return facts
}

// restore attaches facts to what was loaded of their package.
func (s *factStore) restore(pkg *types.Package, facts namedFacts) {
	if len(facts) == 0 {
		return
	}
	members(pkg, func(name string, subject any) {
		for _, fact := range facts[name] {
			s.put(subject, fact)
		}
	})
}

// members names a package and each of its objects that an importer can meet.
// Unlike an objectpath, a name does not depend on which other declarations were loaded.
func members(pkg *types.Package, visit func(name string, subject any)) {
	visit("", pkg)
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		visit(name, object)
		t := object.Type()
		if named, ok := t.(*types.Named); ok && named.Obj() == object {
			for method := range named.Methods() {
				visit(name+"."+method.Name(), method)
				parts(pkg, name+"."+method.Name(), method.Type(), visit)
			}
			t = named.Underlying()
		}
		parts(pkg, name, t, visit)
	}
}

// parts names the fields and methods in a type literal. It stops at a named type, and so it ends.
func parts(pkg *types.Package, name string, t types.Type, visit func(string, any)) {
	part := func(object types.Object) {
		if object.Pkg() == pkg {
			visit(name+"."+object.Name(), object)
			parts(pkg, name+"."+object.Name(), object.Type(), visit)
		}
	}
	switch t := t.(type) {
	case *types.Struct:
		for field := range t.Fields() {
			part(field)
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			part(method)
		}
	case *types.Signature:
		for i := range t.Results().Len() {
			parts(pkg, name+"."+strconv.Itoa(i), t.Results().At(i).Type(), visit)
		}
	case *types.Alias:
		if t.Obj().Name() == name { // its own declaration
			parts(pkg, name, t.Rhs(), visit)
		}
	case interface{ Elem() types.Type }:
		parts(pkg, name, t.Elem(), visit)
	}
}
