// Package audit looks for signs of a wrong fix in a patched package.
//
// It is a second opinion, so it shares no reasoning with the path model or the
// planner: it knows only the catalog of library calls, and how values flow within one
// declaration. It reads a package before and after the patch, and objects only to what is new.
package audit

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A Kind is a way in which a fix can be wrong.
type Kind uint8

const (
	Unchecked    Kind = iota // a confined path also reaches a plain call, with no check before it
	RelativeName             // a name that is relative to a root reaches a plain call, and so the working directory
	WholePath                // a root is given a path that already starts with its directory
	OwnBoundary              // a helper is asked to keep a path inside itself
	RootOutlived             // a root can be used after its function has closed it
	ChangedType              // of a variable, a field, a result or an exported function
	AddedField
	AddedExport
	NotUnderstood // the function is beyond the limits of package flow
)

var kindFormats = [...]string{
	Unchecked:     "the path would still reach %s unchecked",
	RelativeName:  "%s would get a name that is relative to the root",
	WholePath:     "%s would get a whole path in place of a name",
	OwnBoundary:   "%s would confine a path to itself",
	RootOutlived:  "%s could use the root after it is closed",
	ChangedType:   "the type of %s would change",
	AddedField:    "it would add the field %s",
	AddedExport:   "it would export %s",
	NotUnderstood: "%s",
}

// A Fault is one sign of a wrong fix. It has no position, so that it is equal before and after a patch.
type Fault struct {
	Kind     Kind
	Function string // "Save" or "Store.Save"; empty for a fault outside any function
	Subject  string // the call, statement or name at fault
}

func (f Fault) String() string { return fmt.Sprintf(kindFormats[f.Kind], f.Subject) }

// A Package is type-checked source.
type Package struct {
	Files []*ast.File
	Types *types.Package
	Info  *types.Info
}

// Claims is what a patch says that it has done.
type Claims struct {
	// Closed holds the functions in which it closes an escape, by the names that a Fault uses.
	Closed map[string]bool
	// Stays, if set, reports whether a path argument is one that the patch knowingly leaves as it is.
	Stays func(arg ast.Expr) bool
}

// A Survey is what the audit saw in one version of a package. It holds no syntax or types.
type Survey struct {
	suspects []Fault
	names    declarations
}

// Read surveys a package. The version before a patch has no claims.
func Read(p Package, claims Claims) *Survey {
	s := &Survey{names: declarationsOf(p)}
	index := newIndex(p)
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && (fn.Body == nil || isHelperDecl(fn)) {
				continue
			}
			if gen, ok := decl.(*ast.GenDecl); ok && gen.Tok != token.VAR {
				continue
			}
			s.suspects = append(s.suspects, index.inspect(decl, claims)...)
		}
	}
	return s
}

// Faults returns what a patch has added to the suspect code of a package, and how it has changed its declarations.
func Faults(before, after *Survey) []Fault {
	known := map[Fault]int{}
	for _, f := range before.suspects {
		known[f]++
	}
	faults := after.names.changesSince(before.names)
	for _, f := range after.suspects {
		if known[f]--; known[f] < 0 {
			faults = append(faults, f)
		}
	}
	slices.SortFunc(faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
	})
	return slices.Compact(faults)
}

// inspect returns the suspect code of one declaration.
func (x *index) inspect(decl ast.Decl, claims Claims) (suspects []Fault) {
	name := nameOf(decl)
	report := func(kind Kind, subject string) { suspects = append(suspects, Fault{kind, name, subject}) }
	defer func() {
		switch r := recover().(type) {
		case nil:
		case flow.LimitError:
			// An old fault of this kind must not hide that a claim went unchecked.
			if claims.Closed[name] {
				report(NotUnderstood, r.Error())
			}
		default:
			panic(r)
		}
	}()
	fn := x.function(decl)
	fn.inspectNames(report)
	fn.inspectLifetimes(report)
	if claims.Closed[name] {
		fn.inspectPlainUses(claims.Stays, report)
	}
	return suspects
}

func nameOf(decl ast.Decl) string {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil {
			for n := range ast.Preorder(decl.Recv.List[0].Type) {
				if receiver, ok := n.(*ast.Ident); ok {
					return receiver.Name + "." + decl.Name.Name
				}
			}
		}
		return decl.Name.Name
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok {
				return spec.Names[0].Name
			}
		}
	}
	return ""
}
