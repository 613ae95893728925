package onecall

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/boundary"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A Signature is a private function whose callers hand it the boundaries of its paths.
//
//	save(s.path(key), data)              =>   save(s.dir, s.path(key), data)
//	func save(file string, data []byte)  =>   func save(root, file string, data []byte)
type Signature struct {
	Decl  *ast.FuncDecl
	Calls []*ast.CallExpr

	added []parameter
}

// A parameter is a new one, with its argument in each call.
type parameter struct {
	name string
	args []string
}

// NewSignature returns that of a function to which a host can add parameters, or nil.
// Every mention of it must be a call that is in sight.
func NewSignature(env *form.Env, decl *ast.FuncDecl, can rewrite.Abilities) *Signature {
	name, home := decl.Name.Name, env.FileAt(decl.Pos())
	if token.IsExported(name) || decl.Recv != nil && env.HasAbstract(name) || hasPragma(decl) {
		return nil
	}
	// A file of another build may come to call it, and gopls would not plan again.
	if !can.Fresh || env.Outside().MayUse(decl) {
		return nil
	}
	s := &Signature{Decl: decl, Calls: CallsOf(env.Package.Package, decl)}
	if s.Calls == nil || home.Constrained() && env.Outside().Excluded {
		return nil
	}
	isElsewhere := func(call *ast.CallExpr) bool { return env.FileAt(call.Pos()) != home }
	if !can.OtherFiles && slices.ContainsFunc(s.Calls, isElsewhere) {
		return nil
	}
	return s
}

func hasPragma(decl *ast.FuncDecl) bool {
	return decl.Doc != nil && slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool {
		return strings.HasPrefix(c.Text, "//go:linkname") || strings.HasPrefix(c.Text, "//export ") || strings.HasPrefix(c.Text, "//rootfix:")
	})
}

// CallsOf returns the package's calls of a function, or nil if it is also used in any other way.
func CallsOf(pkg *index.Package, decl *ast.FuncDecl) (calls []*ast.CallExpr) {
	fn := pkg.Info.Defs[decl.Name].(*types.Func)
	for _, mention := range pkg.Mentions(fn) {
		fun := pkg.Named(mention)
		call, ok := pkg.Parent(fun).(*ast.CallExpr)
		if !ok || call.Fun != fun {
			return nil
		}
		// A method expression shifts the arguments, and f(g()) has no place for another.
		if len(flow.Operands(pkg.Info, call))-len(call.Args) != len(flow.Params(fn.Signature()))-fn.Signature().Params().Len() {
			return nil
		}
		if len(call.Args) == 1 && fn.Signature().Params().Len() > 1 && !fn.Signature().Variadic() {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}

// Receive returns the boundary of a parameter in the function's own terms, given that in each call.
// It returns nil if the calls differ in how many directories they have.
func (s *Signature) Receive(env *form.Env, param *types.Var, given []*boundary.Boundary) *boundary.Boundary {
	const maxInner = 1 // more parameters would not read well
	own := *given[0]
	for _, b := range given {
		if len(b.Inner) != len(own.Inner) || len(b.Inner) > maxInner {
			return nil
		}
		own.Add(b)
	}
	var dirs []string
	for level := range own.Dirs() {
		var args []string
		for _, b := range given {
			args = append(args, b.Dirs()[level])
		}
		dirs = append(dirs, s.spell(env, args, [][]string{{"root", param.Name() + "Root"}, {"subdir", param.Name() + "Dir"}}[level]))
	}
	own.Root, own.Inner = dirs[0], dirs[1:]
	return &own
}

// spell returns the function's own code for a directory that each call spells as in args.
func (s *Signature) spell(env *form.Env, args, wishes []string) string {
	if code := s.reachable(env, args); code != "" {
		return code
	}
	i := slices.IndexFunc(s.added, func(p parameter) bool { return slices.Equal(p.args, args) })
	if i < 0 {
		i, s.added = len(s.added), append(s.added, parameter{env.Names.Fresh(s.Decl.Body, wishes...), args})
	}
	return s.added[i].name
}

// reachable returns code for a directory that every call passes already: as an operand, or in the same field of one.
func (s *Signature) reachable(env *form.Env, args []string) string {
	if _, err := strconv.Unquote(args[0]); err == nil && len(slices.Compact(slices.Clone(args))) == 1 {
		return args[0]
	}
	f := env.At(s.Decl.Pos())
params:
	for position, param := range flow.Params(f.Signature(s.Decl)) {
		var fields string
		for i, call := range s.Calls {
			operands := flow.Operands(env.Info, call)
			if position >= len(operands) {
				continue params
			}
			operand := env.Resolver.Spell(operands[position], call)
			own, ok := strings.CutPrefix(args[i], operand)
			isPassed := ok && operand != "" && types.Identical(env.Info.TypeOf(operands[position]), param.Type())
			if !isPassed || i > 0 && own != fields {
				continue params
			}
			fields = own
		}
		if s.isSteady(env, param, fields) {
			return param.Name() + fields
		}
	}
	return ""
}

// isSteady reports whether a parameter, followed by some fields (".a.b"), is a string with one value throughout the function.
func (s *Signature) isSteady(env *form.Env, param *types.Var, fields string) bool {
	isShadowed := index.Contains(s.Decl.Body, func(id *ast.Ident) bool { return id.Name == param.Name() && env.Info.Defs[id] != nil })
	isNamed, isAssigned := param.Name() != "" && param.Name() != "_", len(env.At(param.Pos()).Defs(param)) != 1
	if !isNamed || isShadowed || isAssigned || !strings.HasPrefix(fields+".", ".") {
		return false
	}
	t := param.Type()
	for _, name := range strings.Split(fields, ".")[1:] {
		member, _, _ := types.LookupFieldOrMethod(t, true, env.Pass.Pkg, name)
		field, ok := member.(*types.Var)
		if !ok || env.Effects.MayChange(field.Origin(), s.Decl.Body, s.Decl.Body) {
			return false
		}
		t = field.Type()
	}
	return types.Identical(t, types.Typ[types.String])
}

// Steps returns the changes to the declaration and to each call.
func (s *Signature) Steps(env *form.Env) (steps []form.Step) {
	if len(s.added) == 0 {
		return nil
	}
	var names []string
	for _, p := range s.added {
		names = append(names, p.name)
	}
	first, list := s.Decl.Type.Params.List[0], strings.Join(names, ", ")
	if !types.Identical(env.Info.TypeOf(first.Type), types.Typ[types.String]) {
		list += " string"
	}
	steps = append(steps, form.Step{At: s.Decl, Write: func(w *form.Writer) {
		w.Wrap(first, func(text string) string { return list + ", " + text })
	}})
	for i, call := range s.Calls {
		var args []string
		for _, p := range s.added {
			args = append(args, p.args[i])
		}
		steps = append(steps, form.Step{At: call, Write: func(w *form.Writer) {
			w.Surround(call, func() string { return w.Text(call.Fun) }, args, nil)
		}})
	}
	return steps
}
