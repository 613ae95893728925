package emit

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/fixes/internal/plan"
)

// retype writes
//
//	func copyTo(from, to string)   =>   func copyTo(from string, to rootedPath)
func (w writer) retype(r plan.Retype) {
	var names []*ast.Ident
	var old ast.Expr
	separator := "\n"
	switch n := r.N.(type) {
	case *ast.Field:
		if names, old = n.Names, n.Type; !isStruct(w.pkg.Parent(w.pkg.Parent(n))) {
			separator = ", "
		}
	case *ast.ValueSpec:
		if names, old = n.Names, n.Type; !w.pkg.Parent(n).(*ast.GenDecl).Lparen.IsValid() {
			separator = "\nvar "
		}
	}
	brackets := ""
	if _, isList := old.(*ast.ArrayType); isList {
		brackets = "[]"
	}
	if !slices.Contains(r.Which, false) {
		w.Replace(old, func() string { return brackets + w.support("Path", old) })
		return
	}
	w.Replace(r.N, func() string {
		var runs []string
		for start := 0; start < len(names); {
			end := start + 1
			for end < len(names) && r.Which[end] == r.Which[start] {
				end++
			}
			typ := "string"
			if r.Which[start] {
				typ = w.support("Path", old)
			}
			runs, start = append(runs, listOf(names[start:end])+" "+brackets+typ), end
		}
		return w.Lines(r.N, strings.Split(strings.Join(runs, separator), "\n"))
	})
}

func isStruct(n ast.Node) bool {
	_, ok := n.(*ast.StructType)
	return ok
}

func listOf(names []*ast.Ident) string {
	var list []string
	for _, name := range names {
		list = append(list, name.Name)
	}
	return strings.Join(list, ", ")
}

// declare writes
//
//	name = filepath.Join(dir, name)   =>   namePath := rootedJoin(dir, name)
func (w writer) declare(r plan.Declare) {
	switch {
	case r.InPlace:
		w.retoken(r.N.(*ast.AssignStmt), token.DEFINE)
	case r.From != "":
		w.Before(r.N, func() []string { return []string{r.Name + " := " + call(w.support("Unconfined", r.N), r.From)} })
	default:
		w.Before(r.N, func() []string { return []string{"var " + r.Name + " " + w.support("Path", r.N)} })
	}
}

func (w writer) retoken(stmt *ast.AssignStmt, tok token.Token) {
	w.Replace(stmt, func() string {
		return w.Between(stmt.Pos(), stmt.TokPos) + tok.String() + w.Between(stmt.TokPos+token.Pos(len(stmt.Tok.String())), stmt.End())
	})
}

// split writes
//
//	func (s *Store) Path(key string) string {     func (s *Store) Path(key string) string {
//		return filepath.Join(s.dir, key)      =>      return s.path(key).String()
//	}                                             }
//
//	                                              func (s *Store) path(key string) rootedPath {
//	                                                  return rootedJoin(s.dir, key)
//	                                              }
func (w writer) split(r plan.Split) {
	w.Replace(r.N.Name, func() string { return r.Name })
	w.Wrap(r.N, func(moved string) string {
		header, callee := "func ", r.Name
		if r.N.Recv != nil {
			receiver := r.N.Recv.List[0]
			name := w.freeIn(r.N, nil, "r")
			if len(receiver.Names) == 1 && receiver.Names[0].Name != "_" {
				name = receiver.Names[0].Name
			}
			header, callee = "func ("+name+" "+w.Original(receiver.Type)+") ", name+"."+r.Name
		}
		header += w.pkg.FileAt(r.N.Pos()).Text().Between(r.N.Name.Pos(), r.N.Body.Lbrace)
		body := w.forwarding(r.N, callee)
		if r.Exported {
			moved = "// " + r.Name + " is like " + r.N.Name.Name + ", for a path that must stay in its directory.\n" + moved
		}
		return header + "{\n\t" + strings.Join(body, "\n\t") + "\n}\n\n" + moved
	})
}

// forwarding returns the statements that call the function which has taken over decl's body.
func (w writer) forwarding(decl *ast.FuncDecl, callee string) []string {
	sig := w.pkg.Info.Defs[decl.Name].(*types.Func).Signature()
	var typeArgs, args []string
	for param := range sig.TypeParams().TypeParams() {
		typeArgs = append(typeArgs, param.Obj().Name())
	}
	if typeArgs != nil {
		callee += "[" + strings.Join(typeArgs, ", ") + "]"
	}
	for param := range sig.Params().Variables() {
		if args = append(args, param.Name()); w.unit.Paths[param] {
			args[len(args)-1] = call(w.support("Unconfined", decl.Body), param.Name())
		}
	}
	if sig.Variadic() {
		args[len(args)-1] += "..."
	}
	forward, results := call(callee, args...), slices.Collect(sig.Results().Variables())
	switch {
	case len(results) == 0:
		return []string{forward}
	case !slices.ContainsFunc(results, func(v *types.Var) bool { return w.unit.Paths[v] }):
		return []string{"return " + forward}
	case len(results) == 1:
		return []string{"return " + forward + ".String()"}
	}
	var names, values []string
	for _, result := range results {
		if name := result.Name(); name != "" && name != "_" && !w.unit.Paths[result] {
			names, values = append(names, name), append(values, name) // ":=" assigns it, as the body is its scope
			continue
		}
		wanted, text := []string{"value"}, ""
		if w.unit.Paths[result] {
			wanted, text = []string{"path", "p"}, ".String()"
			if result.Name() != "" && !strings.HasSuffix(strings.ToLower(result.Name()), "path") {
				wanted[0] = result.Name() + "Path"
			}
		} else if result.Type() == types.Universe.Lookup("error").Type() {
			wanted = []string{"err", "failure"}
		} else if result.Type() == types.Typ[types.Bool] {
			wanted = []string{"ok", "value"}
		}
		name := w.freeIn(decl, names, wanted...)
		names, values = append(names, name), append(values, name+text)
	}
	return []string{strings.Join(names, ", ") + " := " + forward, "return " + strings.Join(values, ", ")}
}

// freeIn returns a name that neither a function's signature nor taken has.
func (w writer) freeIn(decl *ast.FuncDecl, taken []string, wanted ...string) string {
	return plan.FirstFree(func(name string) bool {
		spells := func(id *ast.Ident) bool { return id.Name == name }
		return !slices.Contains(taken, name) && !index.Contains(decl.Type, spells) && (decl.Recv == nil || !index.Contains(decl.Recv, spells))
	}, wanted...)
}
