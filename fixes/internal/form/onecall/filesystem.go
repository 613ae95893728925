package onecall

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
)

// Sources returns the calls of os.DirFS and http.Dir that a file system can come from, or nil if it can be any other.
func Sources(env *form.Env, fsys ast.Expr) []*ast.CallExpr {
	s := sources{env: env, seen: map[*flow.Value]bool{}}
	if !s.add(env.At(fsys.Pos()).Value(fsys)) {
		return nil
	}
	return s.calls
}

type sources struct {
	env   *form.Env
	seen  map[*flow.Value]bool
	calls []*ast.CallExpr
}

func (s *sources) add(v *flow.Value) bool {
	if s.seen[v] {
		return true
	}
	s.seen[v] = true
	call, _ := v.Expr.(*ast.CallExpr)
	switch name := catalog.Name(v.Func); {
	case name == "os.DirFS":
		s.calls = append(s.calls, call)
		return true
	case call != nil && s.env.Info.Types[call.Fun].IsType() && catalog.TypeName(v.Type) == "net/http.Dir":
		s.calls = append(s.calls, call)
		return s.takesAnyFileSystem(call)
	case name == "net/http.FS":
		return s.add(v.Args[0])
	case v.Kind == flow.Field && !v.Var.Exported() && types.IsInterface(v.Type):
		return s.addStores(v.Var)
	case v.Kind != flow.Choice:
		return v.Kind == flow.Const && v.Const == nil
	}
	for _, arg := range v.Args {
		if !s.add(arg) {
			return false
		}
	}
	return true
}

func (s *sources) addStores(field *types.Var) bool {
	for _, mention := range s.env.Mentions(field) {
		f, e := s.env.At(mention.Pos()), s.env.Named(mention)
		var stored ast.Expr
		switch parent := f.Parent(e).(type) {
		case *ast.KeyValueExpr:
			if parent.Key == e {
				stored = parent.Value
			}
		case *ast.AssignStmt:
			for i, lhs := range parent.Lhs {
				if lhs == e {
					stored = parent.Rhs[min(i, len(parent.Rhs)-1)]
				}
			}
		case *ast.UnaryExpr:
			return false
		}
		if stored != nil && !s.add(f.Value(stored)) {
			return false
		}
	}
	return true
}

// takesAnyFileSystem reports whether an http.FileSystem can stand where an http.Dir does, with no variable changing its type.
func (s *sources) takesAnyFileSystem(dir *ast.CallExpr) bool {
	switch parent := s.env.Parent(dir).(type) {
	case *ast.SelectorExpr:
		return true
	case *ast.KeyValueExpr:
		return types.IsInterface(s.env.Info.TypeOf(parent.Key))
	case *ast.AssignStmt:
		return parent.Tok == token.ASSIGN && len(parent.Lhs) == 1 && types.IsInterface(s.env.Info.TypeOf(parent.Lhs[0]))
	case *ast.CallExpr:
		sig, _ := s.env.Info.TypeOf(parent.Fun).(*types.Signature)
		for i, arg := range parent.Args {
			if arg == dir && sig != nil && i < sig.Params().Len() {
				return catalog.TypeName(sig.Params().At(i).Type()) == "net/http.FileSystem"
			}
		}
	}
	return false
}

// FileSystem returns the step that confines one of the [Sources].
//
//	os.DirFS(dir)   =>   fsInRoot(dir)
//	http.Dir(dir)   =>   dirInRoot(dir)
func FileSystem(env *form.Env, call *ast.CallExpr) form.Step {
	helper := helpers.FS
	if env.Info.Types[call.Fun].IsType() {
		helper = helpers.Dir
	}
	return form.Step{At: call, Helpers: []helpers.Name{helper}, Write: func(w *form.Writer) {
		w.Replace(call, func() string {
			dir := w.Between(call.Lparen+1, call.Rparen)
			// A conversion takes more types than a function does.
			if _, isBasic := env.Info.TypeOf(call.Args[0]).(*types.Basic); !isBasic && !isUntyped(env.Info, call.Args[0]) {
				dir = form.Call("string", dir)
			}
			return form.Call(w.Expand(w.Helper(helper), call.Pos()), dir)
		})
	}}
}

// isUntyped reports whether e is a literal or names an untyped constant, which has taken the type of its conversion.
func isUntyped(info *types.Info, e ast.Expr) bool {
	if _, isLiteral := e.(*ast.BasicLit); isLiteral {
		return true
	}
	named, ok := info.Uses[flow.LastName(e)].(*types.Const)
	return ok && named.Type() == types.Typ[types.UntypedString]
}
