package audit

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// An index holds the functions of one package.
type index struct {
	info      *types.Info
	decls     map[*types.Func]*ast.FuncDecl
	functions map[ast.Decl]*function
}

func newIndex(p Package) *index {
	x := &index{p.Info, map[*types.Func]*ast.FuncDecl{}, map[ast.Decl]*function{}}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil {
				if fn, ok := p.Info.Defs[decl.Name].(*types.Func); ok {
					x.decls[fn] = decl
				}
			}
		}
	}
	return x
}

// A function is a declaration, with the calls in it that take a path sorted by what they do with it.
type function struct {
	*flow.Func
	index *index

	plain   []use // as they are: a file call, a program, or a function that passes them to one
	rooted  []use // as names inside a root
	helpers []helperCall

	checks  map[checked][]flow.Gate // made on demand
	summary *summary                // likewise
	keptBy  map[*types.Var]string   // what keeps a variable beyond its function
}

// A use is one path argument of a call.
type use struct {
	call *ast.CallExpr
	arg  ast.Expr
	op   *catalog.Op // nil unless it is a library call
	root ast.Expr    // for a name in a root: the *os.Root, or the directory of os.OpenInRoot
}

func callName(call *ast.CallExpr) string { return types.ExprString(call.Fun) }

// function indexes a declaration. In a cycle of calls, the callee that is under way shows the uses found so far.
func (x *index) function(decl ast.Decl) *function {
	if f := x.functions[decl]; f != nil {
		return f
	}
	f := &function{Func: flow.New(x.info, decl), index: x, keptBy: map[*types.Var]string{}}
	x.functions[decl] = f
	for _, call := range f.Calls {
		f.classify(call)
	}
	return f
}

func (f *function) classify(call *ast.CallExpr) {
	callee, operands := flow.Callee(f.Info, call), flow.Operands(f.Info, call)
	name := catalog.Name(callee)
	if h, ok := f.index.helperCall(call); ok {
		// The helper takes its directory on trust.
		f.helpers, f.plain = append(f.helpers, h), append(f.plain, use{call: call, arg: h.dir})
		return
	}
	if op := catalog.InRoot(name); op != nil {
		for _, arg := range pathArguments(op, operands[1:]) {
			f.rooted = append(f.rooted, use{call, arg, op, operands[0]})
		}
		return
	}
	if op := catalog.Lookup(name); op != nil && !op.IsArchive() && op.Kind != catalog.InFS && op.Kind != catalog.Virtual {
		for _, arg := range pathArguments(op, operands) {
			f.plain = append(f.plain, use{call: call, arg: arg, op: op})
		}
		return
	}
	if catalog.Describe(name, "").Role == catalog.HandsOut {
		for _, arg := range operands {
			f.plain = append(f.plain, use{call: call, arg: arg})
		}
		return
	}
	if decl := f.index.decls[callee]; decl != nil {
		f.inherit(call, operands, f.index.function(decl))
	}
}

func pathArguments(op *catalog.Op, operands []ast.Expr) (paths []ast.Expr) {
	for _, arg := range op.Args {
		if arg.Rest && arg.Index < len(operands) {
			paths = append(paths, operands[arg.Index:]...)
		} else if arg.Index < len(operands) {
			paths = append(paths, operands[arg.Index])
		}
	}
	return paths
}

// A helperCall is a call such as removeInRoot(dir, path, inner...) or checkInRoot(dir, path).
type helperCall struct {
	call  *ast.CallExpr
	verb  string
	op    *catalog.Op // the function of package os that it stands for, if any
	dir   ast.Expr
	paths []ast.Expr
	inner []ast.Expr
}

const helperDirective = "//rootfix:helper"

func isHelperDecl(decl *ast.FuncDecl) bool {
	return decl.Doc != nil && slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, helperDirective) })
}

func (x *index) isHelper(fn *types.Func) bool {
	if decl := x.decls[fn]; decl != nil {
		return isHelperDecl(decl)
	}
	// The comments of an imported package are not at hand.
	return fn != nil && fn.Pkg() != nil && strings.HasSuffix(fn.Pkg().Path(), "/internal/rooted")
}

func (x *index) helperCall(call *ast.CallExpr) (h helperCall, ok bool) {
	fn := flow.Callee(x.info, call)
	if !x.isHelper(fn) || fn.Signature().Recv() != nil || len(call.Args) == 0 {
		return h, false
	}
	verb := verbOf(fn.Name())
	h = helperCall{call: call, verb: verb, op: catalog.Lookup("os." + verb), dir: call.Args[0]}
	own := call.Args[1:]
	if sig := fn.Signature(); sig.Variadic() && len(call.Args) >= sig.Params().Len() {
		own, h.inner = call.Args[1:sig.Params().Len()-1], call.Args[sig.Params().Len()-1:]
	}
	if h.op != nil {
		h.paths = pathArguments(h.op, own)
	} else if i := slices.IndexFunc(own, func(arg ast.Expr) bool { return flow.IsText(x.info.TypeOf(arg)) }); i >= 0 {
		h.paths = own[i : i+1]
	}
	return h, true
}

// helperName splits a name such as removeInRoot or CheckEntryBelowRoot. Its last word can be another than Root.
var helperName = regexp.MustCompile(`^(\w)(\w*?)(?:In|Below)[A-Z]`)

// verbOf returns "Remove" for removeInRoot.
func verbOf(helper string) string {
	if parts := helperName.FindStringSubmatch(helper); parts != nil {
		return strings.ToUpper(parts[1]) + parts[2]
	}
	return ""
}
