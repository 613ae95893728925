package plan

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
)

// needsTwin reports whether a field must stay a string, for code that a fix
// cannot edit. It then gets a twin: a second field, which holds the path.
func (p *Planner) needsTwin(v *types.Var) bool {
	if !v.IsField() || isPath(v.Type()) || p.FileAt(v.Pos()) == nil {
		return false
	}
	return v.Exported() || p.declarationOf(v).(*ast.Field).Tag != nil || p.Outside().Members[v.Name()] || !p.can.Fresh && p.Outside().Excluded
}

// twinOf returns the name of a field's twin, and declares it the first time.
func (m *migration) twinOf(v *types.Var) string {
	if m.twins[v] == "" {
		field := m.declarationOf(v).(*ast.Field)
		m.twins[v] = m.memberBeside(v, "rooted")
		m.rewrite(Twin{at(field), v.Name(), m.twins[v]})
	}
	return m.twins[v]
}

// structOfField returns the declaration of the named struct that has a field.
func (p *Planner) structOfField(v *types.Var) *ast.TypeSpec {
	return p.Parent(p.Parent(p.Parent(p.declarationOf(v)))).(*ast.TypeSpec)
}

// memberBeside returns a free name in a field's struct, made of a prefix and the field's.
func (p *Planner) memberBeside(v *types.Var, prefix string) string {
	owner := p.Info.Defs[p.structOfField(v).Name].Type()
	return FirstFree(func(name string) bool { return p.isFreeMember(owner, name) }, prefix+upperFirst(v.Name()))
}

// manyReads is how often a twin must be read for a method to pay for its lines.
const manyReads = 4

// shortenReads gives a much-used twin a method. That takes a pointer, since a copy would read the struct's other fields too.
func (m *migration) shortenReads(v *types.Var) {
	spec := m.structOfField(v)
	decl, atTop := m.DeclAt(v.Pos()).(*ast.GenDecl)
	if !atTop || !slices.Contains(decl.Specs, ast.Spec(spec)) || spec.TypeParams != nil || spec.Assign.IsValid() {
		return
	}
	owner := m.Info.Defs[spec.Name].Type().(*types.Named)
	var reads []int
	for i, r := range m.rewrites {
		if read, ok := r.(ReadTwin); ok && m.placeOf(read.N) == v {
			holder := m.Info.Types[read.N.X]
			if types.Identical(holder.Type, types.NewPointer(owner)) || types.Identical(holder.Type, owner) && holder.Addressable() {
				reads = append(reads, i)
			}
		}
	}
	if len(reads) < manyReads {
		return
	}
	method := TwinMethod{at(decl), receiverName(owner), spec.Name.Name, m.memberBeside(v, "confined"), v.Name(), m.twins[v]}
	for _, i := range reads {
		read := m.rewrites[i].(ReadTwin)
		read.Method = method.Name
		m.rewrites[i] = read
	}
	m.rewrite(method)
}

// receiverName returns what a type's methods call their receiver.
func receiverName(t *types.Named) string {
	for method := range t.Methods() {
		if name := method.Signature().Recv().Name(); name != "" && name != "_" {
			return name
		}
	}
	if first, _ := utf8.DecodeRuneInString(t.Obj().Name()); unicode.IsLetter(first) {
		return string(unicode.ToLower(first))
	}
	return "v"
}

// readTwin makes a path of a mention of such a field.
func (m *migration) readTwin(e ast.Expr, v *types.Var) {
	sel := e.(*ast.SelectorExpr)
	if !m.effects.Pure(sel.X) {
		m.refuse("the struct that holds the path would be evaluated twice")
	}
	m.rewrite(ReadTwin{At: at(sel), Twin: m.twinOf(v)})
}

// fillTwin stores each built path in both fields. Any other leaves the twin
// stale, which its reader notices.
func (m *migration) fillTwin(v *types.Var) {
	for _, stored := range m.storesTo(v) {
		if !m.yields(stored) {
			continue
		}
		f, e := m.At(stored.expr.Pos()), m.Outermost(stored.expr)
		store := StoreTwin{At: at(f.Parent(e)), Path: stored.expr, Twin: m.twinOf(v)}
		switch parent := f.Parent(e).(type) {
		case *ast.AssignStmt:
			if len(parent.Lhs) > 1 || !m.effects.Pure(parent.Lhs[0]) || !slices.Contains(index.Statements(f.Parent(parent)), ast.Stmt(parent)) {
				m.refuse("the field " + v.Name() + " is not assigned by a statement of its own")
			}
		case *ast.KeyValueExpr, *ast.CompositeLit:
			if _, lacksKey := parent.(*ast.CompositeLit); lacksKey {
				store.N = e
			}
			if effects.Simple(e) && m.shapeOf(stored).kind == variable && !m.needsTwin(m.shapeOf(stored).place) {
				break
			}
			if store.Before = failure.StatementOf(f, e); store.Before == nil || !m.canPrecede(store.Before, e) {
				m.refuse("the path must be in a variable before it goes in the field " + v.Name())
				return
			}
			store.Hoist = m.locals.fresh(m.Planner, e.Pos(), "path", lowerFirst(v.Name()), "file", "joined")
		default:
			m.refuse("the field " + v.Name() + " is not assigned by a statement of its own")
		}
		m.take(stored)
		m.rewrite(store)
	}
}

// othersMayOmitKeys reports whether a package that nothing checks afterwards can write a struct's literal without keys.
func (p *Planner) othersMayOmitKeys(spec *ast.TypeSpec) bool {
	fields := slices.Collect(structOf(p.Info.TypeOf(spec.Type)).Fields())
	isChecked := p.can.NewFiles && strings.Contains(p.Pass.Pkg.Path()+"/", "/internal/") // such hosts type-check the module
	return spec.Name.IsExported() && p.Pass.Pkg.Name() != "main" && !isChecked &&
		!slices.ContainsFunc(fields, func(field *types.Var) bool { return !field.Exported() })
}

// canAddKeys reports whether all of a struct's literals can name their fields, as they must once it has a twin.
func (p *Planner) canAddKeys(spec *ast.TypeSpec) bool {
	return !slices.ContainsFunc(slices.Collect(structOf(p.Info.TypeOf(spec.Type)).Fields()), func(field *types.Var) bool {
		return field.Name() == "_"
	})
}

// addKeys names the fields in the literals of the structs that get a twin.
func (m *migration) addKeys() {
	specs := map[*ast.TypeSpec]bool{}
	for field := range m.twins {
		specs[m.structOfField(field)] = true
	}
	for _, spec := range inOrder(specs) {
		for field := range structOf(m.Info.TypeOf(spec.Type)).Fields() {
			for _, element := range m.structs().unkeyed[field] {
				m.rewrite(AddKey{at(m.Outermost(element.expr)), field.Name()})
			}
		}
	}
}
