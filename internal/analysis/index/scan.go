package index

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A Use is a mention of one of the package's functions.
type Use struct {
	Decl ast.Decl // that holds it
	Name *ast.Ident
	Call *ast.CallExpr // nil if the function is used as a value
}

// A Store gives a package's variable or a field a value, or sends one on the channel that it holds.
type Store struct {
	Decl   ast.Decl
	Expr   ast.Expr // nil if the value is unknown, as when the address is taken
	Result int      // which of Expr's values it is
	IsZero bool     // a declaration without a value, which the linker may fill
}

// A scan is what one pass over the syntax finds.
type scan struct {
	info         *types.Info
	uses         map[*types.Func][]Use
	stores       map[*types.Var][]Store
	stored       []*types.Var
	methods      map[string][]*types.Func
	abstract     map[string]bool
	implementers map[*types.Func][]*types.Func
	dotted       map[*types.Var]bool // compared with "."
	inspects     Inspects
}

// Scan makes the one pass over the syntax that the questions below rest on, and shows visit each node of each
// function and variable. Only a caller with a pass of its own to make need call it, before any such question.
func (p *Package) Scan(visit func(decl ast.Decl, n ast.Node)) {
	s := &scan{
		info: p.Info, uses: map[*types.Func][]Use{}, stores: map[*types.Var][]Store{}, dotted: map[*types.Var]bool{},
		methods: map[string][]*types.Func{}, abstract: map[string]bool{}, implementers: map[*types.Func][]*types.Func{},
	}
	p.scanned = s
	for decl := range p.Code() {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
			s.methods[fn.Name.Name] = append(s.methods[fn.Name.Name], p.Info.Defs[fn.Name].(*types.Func))
		}
		called := map[*ast.Ident]*ast.CallExpr{}
		for n := range ast.Preorder(decl) {
			switch n := n.(type) {
			case *ast.CallExpr:
				called[flow.LastName(n.Fun)] = n
			case *ast.Ident:
				if fn, ok := p.Info.Uses[n].(*types.Func); ok && fn.Pkg() == p.Pass.Pkg {
					fn = fn.Origin()
					s.uses[fn] = append(s.uses[fn], Use{decl, n, called[n]})
					if IsAbstract(fn) {
						s.abstract[n.Name] = true
					}
				}
			default:
				s.addStores(decl, n)
			}
			s.addInspections(decl, n)
			visit(decl, n)
		}
	}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.CONST {
				s.inspects.Cause = s.inspects.Cause || Contains(decl, func(id *ast.Ident) bool { return id.Name == "ENOTDIR" })
			}
		}
	}
}

func (p *Package) scan() *scan {
	if p.scanned == nil {
		p.Scan(func(ast.Decl, ast.Node) {})
	}
	return p.scanned
}

// Code yields the declarations that run: the functions with a body, and the variables.
func (p *Package) Code() iter.Seq[ast.Decl] {
	return func(yield func(ast.Decl) bool) {
		for _, file := range p.Pass.Files {
			if IsTestFile(p.Pass.Fset, file) {
				continue
			}
			for _, decl := range file.Decls {
				if p.runs(decl) && !yield(decl) {
					return
				}
			}
		}
	}
}

func (p *Package) runs(decl ast.Decl) bool {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		_, ok := p.Info.Defs[decl.Name].(*types.Func)
		return ok && decl.Body != nil
	case *ast.GenDecl:
		return decl.Tok == token.VAR
	}
	return false
}

func (s *scan) addStores(decl ast.Decl, n ast.Node) {
	// add records target i of an assignment with count targets.
	add := func(v *types.Var, values []ast.Expr, i, count int) {
		if v == nil || typekind.IsNumeric(v.Type()) && !typekind.IsBool(v.Type()) {
			return
		}
		store := Store{Decl: decl, IsZero: len(values) == 0}
		if len(values) == count {
			store.Expr = values[i]
		} else if len(values) == 1 {
			store.Expr, store.Result = values[0], i
		}
		if s.stores[v] == nil {
			s.stored = append(s.stored, v)
		}
		s.stores[v] = append(s.stores[v], store)
	}
	switch n := n.(type) {
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			add(flow.StoredVar(s.info, target), n.Rhs, i, len(n.Lhs))
		}
	case *ast.SendStmt:
		add(flow.StoredVar(s.info, n.Chan), []ast.Expr{n.Value}, 0, 1)
	case *ast.ValueSpec:
		for i, target := range n.Names {
			add(flow.StoredVar(s.info, target), n.Values, i, len(n.Names))
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			add(flow.StoredVar(s.info, n.X), []ast.Expr{nil}, 0, 1)
		}
	case *ast.CompositeLit:
		fields := flow.StructOf(s.info.TypeOf(n))
		for i := 0; fields != nil && i < len(n.Elts); i++ {
			element := n.Elts[i]
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
			}
			add(flow.LiteralField(s.info, n, fields, i), []ast.Expr{element}, 0, 1)
		}
	}
}

// UsesOf lists the uses of one of the package's functions, in source order.
func (p *Package) UsesOf(fn *types.Func) []Use { return p.scan().uses[fn] }

// StoresTo lists what the package stores in a variable or a field, in source order. Numbers are left out.
func (p *Package) StoresTo(v *types.Var) []Store { return p.scan().stores[v] }

// Stored lists the variables and fields that have stores, in source order.
func (p *Package) Stored() []*types.Var { return p.scan().stored }
