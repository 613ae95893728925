package roots

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A place is a node while its package is under analysis.
type place struct {
	node   Node
	v      *types.Var  // the variable, parameter, result or field, if it is one
	fn     *types.Func // whose parameter or result v is
	callee *types.Func // of another package, whose result it is in one call
	// A step that turns out to be a root is named after the declaration that holds pos, followed by label.
	pos   token.Pos
	label string
	// inputs are the edges into a place that is no variable.
	inputs []input
	// isAmbient marks a constant or a directory of the process. It says little alone, so constants after it join its name.
	isAmbient bool
	described bool
}

type input struct {
	from *place
	kind EdgeKind
}

// places makes each place once, and names it.
type places struct {
	pkg       *types.Package
	byNode    map[Node]*place
	byVar     map[*types.Var]*place
	declarers map[*types.Var]string // what declares each field
	tags      map[*types.Var]string
	listed    map[*types.Package]bool
	steps     int
}

func newPlaces(pkg *types.Package) places {
	return places{pkg: pkg, byNode: map[Node]*place{}, byVar: map[*types.Var]*place{}, declarers: map[*types.Var]string{}, tags: map[*types.Var]string{}, listed: map[*types.Package]bool{}}
}

func (ps *places) at(node Node, inputs ...input) *place {
	if ps.byNode[node] == nil {
		ps.byNode[node] = &place{node: node, inputs: inputs}
	}
	return ps.byNode[node]
}

// step returns a new place with no name.
func (ps *places) step(inputs ...input) *place {
	ps.steps++
	return ps.at(Node(fmt.Sprintf("#%d%s", ps.steps, ps.pkg.Path())), inputs...)
}

func declaredIn(pkg *types.Package, name string) Node {
	return Node(pkg.Path() + " " + pkg.Name() + "." + name)
}

// ambient returns the place of something that is the same in every package.
func (ps *places) ambient(name string, inputs ...input) *place {
	p := ps.at(Node(" "+asWord(name)), inputs...)
	p.isAmbient = true
	return p
}

// asWord makes text fit for a list on a command line.
func asWord(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("./:-", r) {
			return r
		}
		return '_'
	}, text)
}

func (ps *places) constant(text string) *place {
	return ps.ambient("const:"+path.Clean(strings.ReplaceAll(text, `\`, "/")), input{from: ps.at(constantText)})
}

// below returns the place of a constant name in a directory.
func (ps *places) below(dir *place, name string) *place {
	name = strings.Trim(path.Clean("./"+strings.ReplaceAll(name, `\`, "/")), "/")
	switch {
	case name == ".":
		return dir
	case dir.isAmbient:
		return ps.ambient(strings.TrimSuffix(dir.node.Name(), "/")+"/"+name, input{dir, fixedName})
	}
	return ps.at("#"+dir.node+"/"+Node(name), input{dir, fixedName})
}

// variable returns the place of v. fn is the function whose parameter or result it is, or nil.
func (ps *places) variable(v *types.Var, fn *types.Func) *place {
	p := ps.byVar[v]
	if p != nil {
		return p
	}
	if name := ps.nameOf(v, fn); name != "" {
		p = ps.at(declaredIn(v.Pkg(), name))
	} else {
		p = ps.step()
		p.label = "." + v.Name()
	}
	p.v, p.fn, p.pos, ps.byVar[v] = v, fn, v.Pos(), p
	return p
}

// nameOf returns "" for a variable that only its own function can name.
func (ps *places) nameOf(v *types.Var, fn *types.Func) string {
	switch {
	case v.IsField() && ps.ownerOf(v) != "":
		return ps.ownerOf(v) + "." + v.Name()
	case flow.IsGlobal(v):
		return v.Name()
	case fn == nil:
		return ""
	case isParamOf(fn, v):
		return funcName(fn) + "." + cmp.Or(v.Name(), "_")
	}
	if i := slices.Index(slices.Collect(fn.Signature().Results().Variables()), v); i > 0 {
		return fmt.Sprint(funcName(fn), ":", i)
	}
	return funcName(fn)
}

// paramIndex returns the position of v in the [flow.Params] of fn, which may be nil, or else -1.
func paramIndex(fn *types.Func, v *types.Var) int {
	if fn == nil {
		return -1
	}
	return slices.Index(flow.Params(fn.Signature()), v)
}

// isParamOf asks the signature, and not v.Kind: export data makes a parameter of every result.
func isParamOf(fn *types.Func, v *types.Var) bool { return paramIndex(fn, v) >= 0 }

// funcName returns "Func" or "Type.Method".
func funcName(fn *types.Func) string {
	return strings.TrimPrefix(strings.TrimPrefix(catalog.Name(fn), fn.Pkg().Path()), ".")
}

// ownerOf names the top-level type or variable that declares a field, or returns "".
func (ps *places) ownerOf(field *types.Var) string {
	if pkg := field.Pkg(); pkg != nil && !ps.listed[pkg] {
		ps.listed[pkg] = true
		var objects []types.Object
		for _, name := range pkg.Scope().Names() {
			objects = append(objects, pkg.Scope().Lookup(name))
		}
		// A type that is defined from another shares its fields, which belong to the last one declared before them.
		slices.SortStableFunc(objects, func(a, b types.Object) int { return cmp.Compare(a.Pos(), b.Pos()) })
		for _, object := range objects {
			t := object.Type()
			if named, ok := t.(*types.Named); ok && named.Obj() == object {
				t = named.Underlying()
			}
			ps.listFields(object, object.Name(), t)
		}
	}
	return ps.declarers[field]
}

func (ps *places) listFields(object types.Object, name string, t types.Type) {
	switch t := t.(type) {
	case *types.Struct:
		ps.noteTags(t)
		for field := range t.Fields() {
			if _, known := ps.declarers[field]; !known || object.Pos() < field.Pos() {
				ps.declarers[field] = name
				ps.listFields(object, name+"."+field.Name(), field.Type())
			}
		}
	case interface{ Elem() types.Type }:
		ps.listFields(object, name, t.Elem())
	}
}

func (ps *places) noteTags(fields *types.Struct) {
	for i := range fields.NumFields() {
		if tag := fields.Tag(i); tag != "" {
			ps.tags[fields.Field(i)] = tag
		}
	}
}

// abstractParam returns the place that stands for one parameter of every method with this name and length.
func (ps *places) abstractParam(method *types.Func, index int) *place {
	return ps.at(Node(fmt.Sprintf("%s%d %d .%s", abstractPrefix, method.Signature().Params().Len(), index, method.Name())))
}

// elementOf looks through pointers and containers.
func elementOf(t types.Type) types.Type {
	for depth := 0; t != nil && depth < 8; depth++ { // a type can be its own element
		holder, ok := t.Underlying().(interface{ Elem() types.Type })
		if !ok {
			break
		}
		t = holder.Elem()
	}
	return t
}

func structOf(t types.Type) *types.Struct {
	if t = elementOf(t); t == nil {
		return nil
	}
	fields, _ := t.Underlying().(*types.Struct)
	return fields
}

// holdsText reports whether t is a string, or a pointer to or a container of strings.
func holdsText(t types.Type) bool { return t != nil && flow.IsText(elementOf(t)) }

// mayHoldRoot also accepts what stands for a directory, such as an fs.FS.
func mayHoldRoot(t types.Type) bool {
	if t == nil || holdsText(t) {
		return t != nil
	}
	name := catalog.TypeName(t)
	return name == "os.Root" || name != "" && catalog.IsFileSystem(name)
}
