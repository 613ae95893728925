// Package model finds the calls of a package that take a file path, works out
// how each path was built and guarded, and says which rule it breaks.
//
// Functions are summarised on demand, once each. The summaries of exported
// functions reach other packages as facts.
package model

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// Analyzer computes the model. Its result is a *Package.
var Analyzer = &analysis.Analyzer{
	Name:       "rootmodel",
	Doc:        "trace how file paths are built, guarded and used",
	Run:        run,
	ResultType: reflect.TypeFor[*Package](),
	FactTypes:  []analysis.Fact{new(Summary), new(Parked)},
}

// A Package is the model of one package, less its test files.
type Package struct {
	Sites    []*Site // those that break a rule, in source order
	Failures []Failure
}

// A Failure is a declaration that could not be analysed.
type Failure struct {
	Decl   ast.Decl
	Reason string
}

// An analysis of one package.
type pkgState struct {
	Package
	pass       *analysis.Pass
	functions  []*function
	byObject   map[*types.Func]*function
	imported   map[*types.Func]*Summary
	names      map[*types.Func]string
	index      *index
	rootFields map[*types.Var]Sink
	depth      int
}

func run(pass *analysis.Pass) (any, error) {
	if isStandard(pass) {
		return &Package{}, nil
	}
	pkg := &pkgState{
		pass:       pass,
		byObject:   map[*types.Func]*function{},
		imported:   map[*types.Func]*Summary{},
		rootFields: map[*types.Var]Sink{},
		names:      map[*types.Func]string{},
	}
	for _, file := range pass.Files {
		if !IsTestFile(pass.Fset, file) {
			pkg.declare(file)
		}
	}
	for _, fn := range pkg.functions {
		fn.sinks()
	}
	if pkg.findRootStores() {
		pkg.Sites = nil
		for _, fn := range pkg.functions {
			fn.judged = false
			for _, r := range fn.routines {
				r.Sinks = nil
			}
		}
		for _, fn := range pkg.functions {
			fn.sinks()
		}
	}
	pkg.exportFacts()
	slices.SortStableFunc(pkg.Sites, func(a, b *Site) int {
		return cmp.Or(cmp.Compare(a.Arg.Pos(), b.Arg.Pos()), cmp.Compare(a.Fields, b.Fields))
	})
	return &Package{pkg.Sites, pkg.Failures}, nil
}

// IsTestFile reports whether a file is a _test.go file.
func IsTestFile(fset *token.FileSet, file *ast.File) bool {
	tf := fset.File(file.FileStart)
	return tf == nil || strings.HasSuffix(tf.Name(), "_test.go")
}

var standardTrees = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed
	encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
	reflect regexp runtime slices sort strconv strings structs sync syscall testing text time unicode unique unsafe
	uuid vendor weak`)

// isStandard reports whether the pass is over the standard library as a
// dependency. Hosts name a module only for code that the user works on.
func isStandard(pass *analysis.Pass) bool {
	return (pass.Module == nil || pass.Module.Path == "") && InStandardTree(pass.Pkg.Path())
}

// InStandardTree reports whether an import path starts like one of the standard library.
func InStandardTree(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	return slices.Contains(standardTrees, top)
}

func (pkg *pkgState) declare(file *ast.File) {
	for _, decl := range file.Decls {
		fn := &function{pkg: pkg, file: file, decl: decl}
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if fn.object, _ = pkg.pass.TypesInfo.Defs[decl.Name].(*types.Func); fn.object == nil || decl.Body == nil || catalog.InSupport(fn.object) {
				continue
			}
			pkg.byObject[fn.object] = fn
		case *ast.GenDecl:
			if decl.Tok != token.VAR {
				continue
			}
		default:
			continue
		}
		pkg.functions = append(pkg.functions, fn)
	}
}

func (pkg *pkgState) nameOf(fn *types.Func) string {
	name, ok := pkg.names[fn]
	if !ok {
		name = catalog.Name(fn)
		pkg.names[fn] = name
	}
	return name
}

func (pkg *pkgState) opOf(fn *types.Func) *catalog.Op {
	if op := catalog.SupportOp(catalog.SupportCall(fn)); op != nil {
		return op
	}
	return catalog.Lookup(pkg.nameOf(fn))
}

// maxDepth bounds the chain of helpers and values being evaluated, and so the stack.
const maxDepth = 100_000

// descend counts one level of evaluation, and returns the function that ends it.
func (pkg *pkgState) descend() func() {
	if pkg.depth >= maxDepth {
		panic(flow.LimitError(fmt.Sprintf("a path depends on a chain of more than %d helpers and values", maxDepth)))
	}
	pkg.depth++
	return func() { pkg.depth-- }
}

// A function is one top-level declaration.
type function struct {
	pkg    *pkgState
	file   *ast.File
	decl   ast.Decl
	object *types.Func // nil for variables

	calls            []staticCall
	rootStores       []rootStore
	scanned          bool
	ev               *evaluator
	routines         map[ast.Node]*routine
	judged           bool
	proves, contains answer
	follows          answer
	failed           bool
}

// An answer is a bool that is worked out once.
type answer uint8

const (
	unasked answer = iota
	no
	yes
)

func (a *answer) get(work func() bool) bool {
	if *a == unasked {
		*a = no // for a recursive question
		if work() {
			*a = yes
		}
	}
	return *a == yes
}

type staticCall struct {
	*ast.CallExpr
	callee *types.Func // nil for a call of a function value
}

// staticCalls lists the calls cheaply, so that most functions need no more.
func (fn *function) staticCalls() []staticCall {
	if !fn.scanned {
		fn.scanned = true
		info := fn.pkg.pass.TypesInfo
		ast.Inspect(fn.decl, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok && (len(call.Args) > 0 || isSelector(call.Fun)) {
				fn.calls = append(fn.calls, staticCall{call, flow.Callee(info, call)})
			}
			return true
		})
	}
	return fn.calls
}

func isSelector(e ast.Expr) bool {
	_, ok := ast.Unparen(e).(*ast.SelectorExpr)
	return ok
}

func (fn *function) evaluator() *evaluator {
	if fn.ev == nil {
		fn.ev = &evaluator{
			Func:     flow.New(fn.pkg.pass.TypesInfo, fn.decl),
			fn:       fn,
			reported: map[ast.Node]Sink{},
			memo:     map[*flow.Value][]Path{},
			claimed:  map[flow.ID]*flow.Value{},
			matched:  map[*types.Var]bool{},
			retried:  map[*flow.Value]bool{},
			active:   map[*flow.Value]int{},
		}
	}
	return fn.ev
}

// attempt runs work on fn. A panic costs only fn, and is recorded.
func (fn *function) attempt(work func()) {
	if fn.failed {
		return
	}
	defer func() {
		if r := recover(); r != nil && !fn.failed {
			fn.failed = true
			fn.pkg.Failures = append(fn.pkg.Failures, Failure{fn.decl, Describe(r)})
		}
	}()
	defer fn.pkg.descend()()
	work()
}

// Describe words a recovered panic for the user.
func Describe(recovered any) string {
	if limit, ok := recovered.(flow.LimitError); ok {
		return limit.Error()
	}
	return fmt.Sprintf("internal error: %v", recovered)
}
