package trace

import (
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A Namer spells the nodes of one package, as every other package does.
type Namer struct {
	pass    *analysis.Pass
	owners  map[*types.Var]*types.TypeName
	listed  map[*types.Scope]bool // in owners
	offered map[types.Type][]string
}

// NewNamer returns the namer of a pass.
func NewNamer(pass *analysis.Pass) *Namer {
	return &Namer{pass, map[*types.Var]*types.TypeName{}, map[*types.Scope]bool{}, map[types.Type][]string{}}
}

// OwnerOf returns the top-level type that declares a field, or nil.
// A pruned package still has it, since the field is mentioned.
func (n *Namer) OwnerOf(field *types.Var) *types.TypeName {
	if scope := field.Pkg().Scope(); !n.listed[scope] {
		n.listed[scope] = true
		for _, name := range scope.Names() {
			if owner, ok := scope.Lookup(name).(*types.TypeName); ok && !owner.IsAlias() && flow.StructOf(owner.Type()) != nil {
				for field := range flow.StructOf(owner.Type()).Fields() {
					// A type that is defined from another shares its fields.
					if other := n.owners[field]; other == nil || owner.Pos() < field.Pos() && (other.Pos() > field.Pos() || other.Pos() < owner.Pos()) {
						n.owners[field] = owner
					}
				}
			}
		}
	}
	return n.owners[field]
}

// Place names something of this package that has no name of its own.
func (n *Namer) Place(name string, at token.Pos) Node {
	position := n.pass.Fset.PositionFor(at, false)
	return Node(fmt.Sprintf("%s.%s@%s:%d", n.pass.Pkg.Path(), name, filepath.Base(position.Filename), position.Offset))
}

// Operand names an operand of a function, or of whatever function a node holds.
func Operand(function Node, index int) Node {
	return Node(fmt.Sprintf("%s#%d", function, index))
}

// Method names every method of one name and type. The package of a call through
// an interface and that of its implementation may know nothing else of each other.
func Method(method *types.Func) Node {
	var text strings.Builder
	text.WriteString("." + method.Name())
	for _, tuple := range []*types.Tuple{method.Signature().Params(), method.Signature().Results()} {
		for v := range tuple.Variables() {
			text.WriteString(" " + types.TypeString(types.Unalias(v.Type()), nil))
		}
		text.WriteString(";")
	}
	return Node(text.String())
}

// ExportedMethods lists those of t, sorted.
func ExportedMethods(t types.Type) (names []string) {
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			names = append(names, method.Obj().Name())
		}
	}
	return names
}

// Offers lists the methods of a receiver's type. It is empty if some are promoted, which a pruned package may lack.
func (n *Namer) Offers(receiver types.Type) []string {
	if fields := flow.StructOf(receiver); fields != nil && slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Embedded) {
		return nil
	}
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	if _, ok := n.offered[receiver]; !ok {
		n.offered[receiver] = ExportedMethods(types.NewPointer(receiver))
	}
	return n.offered[receiver]
}

// FuncHolder names a field or a package's variable that holds functions, alike in every package.
func FuncHolder(field *types.Var) Node {
	return Node(field.Pkg().Path() + "." + field.Name() + " " + types.TypeString(field.Type(), nil))
}

// AmongLinks stands for the links among which an exported function is given names from one kind of source.
// A method goes by its name and type alone, since it may be called through an interface.
func AmongLinks(function *types.Func, source *symbolic.Source) Node {
	name := Node(catalog.Name(function))
	if function.Signature().Recv() != nil {
		name = Node(function.Pkg().Path()) + Method(function)
	}
	return name + Node(" among links from "+source.Kind)
}
