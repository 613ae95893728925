// Package model finds the calls of a package that take a file path, and works
// out how each path was built, who chose its names and how it is guarded.
// Which rule reports that, and in what words, is left to package policy.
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
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/sources"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
)

// Analyzer computes the model. Its result is a *Package.
var Analyzer = &analysis.Analyzer{
	Name:       "rootmodel",
	Doc:        "trace how file paths are built, guarded and used",
	Run:        run,
	ResultType: reflect.TypeFor[*Package](),
	FactTypes:  []analysis.Fact{new(Summary), new(Contents)},
}

type (
	path  = symbolic.Path
	step  = symbolic.Step
	taint = symbolic.Taint
)

// A Package is the model of one package, less its test files.
type Package struct {
	// The flow of a site's function is worked out on demand, so even a reader writes.
	// Hosts run several analyzers on one model at once, and each must hold Use.
	Use *sync.Mutex

	Sites    []*Site // those with a hazard, in source order
	Edges    []trace.Edge
	Mistakes []Mistake
	Failures []Failure

	imported map[*types.Func]*Summary
}

// SummaryOf returns what a function of another package that this one calls does with paths, or nil if nothing is known.
func (p *Package) SummaryOf(fn *types.Func) *Summary { return p.imported[fn] }

// A Failure is a declaration that could not be analysed.
type Failure struct {
	Decl   ast.Decl
	Reason string
}

// A pkgState is the analysis of one package.
type pkgState struct {
	Package
	index
	pass      *analysis.Pass
	functions []*function
	byObject  map[*types.Func]*function
	callees   map[*types.Func]*knownFunc
	variables map[*types.Var]*variable
	marks     map[types.Object]*marks
	sources   sources.Types
	routes    sources.Routes
	flags     map[string]int64
	rootNames map[string]bool  // see isRootName
	contents  map[any]contents // of each box
	telling   map[string]bool  // see anyMethodTells
	holders   []holder         // by symbolic.FieldID, less 1

	judging *function // the innermost, or nil
	early   []earlyRead
	links   []link
	// reported holds where each name is added that escapes in the package.
	reported map[symbolic.Span]bool
	windows  bool
	depth    int
}

func run(pass *analysis.Pass) (any, error) {
	// Every host names the module of code that is not the standard library, unless there is none.
	if modulePath(pass) == "" && InStandardTree(pass.Pkg.Path()) {
		return &Package{Use: new(sync.Mutex)}, nil
	}
	pkg := &pkgState{
		Package:   Package{Use: new(sync.Mutex), imported: map[*types.Func]*Summary{}},
		index:     newIndex(),
		pass:      pass,
		byObject:  map[*types.Func]*function{},
		callees:   map[*types.Func]*knownFunc{},
		variables: map[*types.Var]*variable{},
		marks:     map[types.Object]*marks{},
		flags:     map[string]int64{},
		rootNames: map[string]bool{},
		contents:  map[any]contents{},
		telling:   map[string]bool{},
		reported:  map[symbolic.Span]bool{},
		windows:   targetsWindows(pass.Pkg),
	}
	for _, file := range pass.Files {
		if !IsTestFile(pass.Fset, file) {
			pkg.declare(file)
			pkg.readDirectives(file)
		}
	}
	if len(pkg.functions) > 0 {
		// Each function recovers by itself. This is for the work between them, which is put down to the first.
		pkg.functions[0].attempt(pkg.analyse)
	} else {
		pkg.exportFacts()
	}
	result := pkg.Package
	return &result, nil
}

func (pkg *pkgState) analyse() {
	for _, fn := range pkg.functions {
		fn.attempt(fn.scan)
	}
	pkg.sortContexts()
	pkg.judgeAll()
	pkg.judgeCycles()
	pkg.early = nil
	// Only judging shows what callbacks do, and which fields are roots. A call of such a callback
	// and a store into such a field are sinks, which change their function's summary.
	for _, fn := range slices.Concat(pkg.findCallbacks(), pkg.findRootStores()) {
		fn.forgetJudgement(false)
	}
	pkg.judgeAll()
	pkg.judgeCycles()
	for _, fn := range pkg.functions {
		pkg.Sites, pkg.links = append(pkg.Sites, fn.sites...), append(pkg.links, fn.links...)
	}
	slices.SortStableFunc(pkg.Sites, func(a, b *Site) int {
		return cmp.Or(cmp.Compare(a.Arg.Pos(), b.Arg.Pos()), cmp.Compare(a.Fields, b.Fields))
	})
	pkg.noteLinkedTrees()
	if !pkg.isDependency() {
		pkg.traceInputs()
	}
	pkg.exportFacts()
}

func (pkg *pkgState) judgeAll() {
	for _, fn := range pkg.functions {
		fn.judge()
	}
}

// maxRounds bounds how often a cycle of calls is judged. Each round takes a path once more around it.
const maxRounds = 3

// judgeCycles judges again the functions that saw only part of a callee's sinks, since they were on a cycle with it.
func (pkg *pkgState) judgeCycles() {
	for round := 0; round < maxRounds && len(pkg.early) > 0; round++ {
		early := pkg.early
		pkg.early = nil
		for _, read := range early {
			if slices.ContainsFunc(read.callee.routine(read.callee.decl).Sinks[read.sinks:], Sink.isOfParam) {
				read.reader.forgetJudgement(true)
			}
		}
		pkg.judgeAll()
	}
}

// IsTestFile reports whether a file is a _test.go file.
func IsTestFile(fset *token.FileSet, file *ast.File) bool {
	tf := fset.File(file.FileStart)
	return tf == nil || strings.HasSuffix(tf.Name(), "_test.go")
}

func modulePath(pass *analysis.Pass) string {
	if pass.Module == nil {
		return ""
	}
	return pass.Module.Path
}

// isDependency reports whether the package is of a required module, whose findings nobody is shown.
func (pkg *pkgState) isDependency() bool {
	return pkg.pass.Module != nil && pkg.pass.Module.Version != ""
}

// inModule reports whether another package is of this one's module.
func (pkg *pkgState) inModule(other *types.Package) bool {
	module := modulePath(pkg.pass)
	if module == "" {
		return !InStandardTree(other.Path())
	}
	return other == pkg.pass.Pkg || strings.HasPrefix(other.Path()+"/", module+"/")
}

func (pkg *pkgState) isStandard(fn *types.Func) bool {
	return fn != nil && (fn.Pkg() == nil || !pkg.inModule(fn.Pkg()) && InStandardTree(fn.Pkg().Path()))
}

var standardTrees = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed
	encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
	reflect regexp runtime slices sort strconv strings structs sync syscall testing text time unicode unique unsafe
	uuid vendor weak`)

// InStandardTree reports whether an import path starts like one of the standard
// library. A module may be named like that too, so ask for the module first.
func InStandardTree(importPath string) bool {
	top, _, _ := strings.Cut(importPath, "/")
	return slices.Contains(standardTrees, top)
}

// targetsWindows reads the separator that the package is compiled with.
func targetsWindows(pkg *types.Package) bool {
	names := map[string]string{"os": "PathSeparator", "path/filepath": "Separator"}
	for _, imported := range pkg.Imports() {
		if c, ok := imported.Scope().Lookup(names[imported.Path()]).(*types.Const); ok {
			return runeOf(c.Val()) == '\\'
		}
	}
	return false
}

func (pkg *pkgState) declare(file *ast.File) {
	for _, decl := range file.Decls {
		fn := &function{pkg: pkg, file: file, decl: decl}
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			fn.object, _ = pkg.pass.TypesInfo.Defs[decl.Name].(*types.Func)
			if fn.object == nil || decl.Body == nil {
				continue
			}
			pkg.byObject[fn.object] = fn
			if decl.Recv != nil {
				pkg.methods[decl.Name.Name] = append(pkg.methods[decl.Name.Name], fn)
			}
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

// maxDepth bounds the chain of helpers and values being evaluated, and so the stack.
const maxDepth = 100_000

// descend counts one level of evaluation, which ascend ends.
func (pkg *pkgState) descend() {
	if pkg.depth >= maxDepth {
		panic(flow.LimitError(fmt.Sprintf("a path depends on a chain of more than %d helpers and values", maxDepth)))
	}
	pkg.depth++
}

func (pkg *pkgState) ascend() { pkg.depth-- }

// Describe words a recovered panic for the user.
func Describe(recovered any) string {
	if limit, ok := recovered.(flow.LimitError); ok {
		return limit.Error()
	}
	return fmt.Sprintf("internal error: %v", recovered)
}
