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
	"go/types"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/openflags"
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

	Index    *index.Package // knows the flow of each function that the model has opened
	Sites    []*Site        // those with a hazard, in source order
	Edges    []trace.Edge
	Mistakes []Mistake
	Failures []Failure

	imported map[*types.Func]*Summary
	dotted   map[*types.Var]bool // the fields of other packages whose Contents have Dot
}

// SummaryOf returns what a function of another package that this one calls does with paths, or nil if nothing is known.
func (p *Package) SummaryOf(fn *types.Func) *Summary { return p.imported[fn] }

// MeansDot reports whether this package, or the one that declares a field, shows that it may hold ".".
func (p *Package) MeansDot(field *types.Var) bool {
	return p.dotted[field] || p.Index.StandsBesideDot(field)
}

// A Failure is a declaration that could not be analysed.
type Failure struct {
	Decl   ast.Decl
	Reason string
}

// A pkgState is the analysis of one package.
type pkgState struct {
	*index.Package
	sightings
	result    Package
	functions []*function
	byDecl    map[ast.Decl]*function
	byObject  map[*types.Func]*function
	callees   map[*types.Func]*knownFunc
	variables map[*types.Var]*variable
	marks     map[types.Object]*marks
	sources   sources.Types
	routes    sources.Routes
	flags     *openflags.Reader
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
	code := index.New(pass)
	result := Package{Use: new(sync.Mutex), Index: code, imported: map[*types.Func]*Summary{}, dotted: map[*types.Var]bool{}}
	if code.IsOfStandardLibrary() {
		return &result, nil
	}
	pkg := &pkgState{
		Package:   code,
		result:    result,
		byDecl:    map[ast.Decl]*function{},
		byObject:  map[*types.Func]*function{},
		callees:   map[*types.Func]*knownFunc{},
		variables: map[*types.Var]*variable{},
		marks:     map[types.Object]*marks{},
		flags:     openflags.NewReader(pass.Pkg),
		rootNames: map[string]bool{},
		contents:  map[any]contents{},
		telling:   map[string]bool{},
		reported:  map[symbolic.Span]bool{},
		windows:   targetsWindows(pass.Pkg),
	}
	for decl := range code.Code() {
		pkg.declare(decl)
	}
	for _, file := range code.Files {
		pkg.readDirectives(file)
	}
	if len(pkg.functions) > 0 {
		// Each function recovers by itself. This is for the work between them, which is put down to the first.
		pkg.functions[0].attempt(pkg.analyse)
	} else {
		pkg.exportFacts()
	}
	result = pkg.result
	return &result, nil
}

func (pkg *pkgState) analyse() {
	pkg.scan()
	pkg.sortContexts()
	pkg.judgeAll()
	pkg.judgeCycles()
	pkg.early = nil
	// Only judging shows what callbacks do, and which fields are roots or whole paths. A call of such a callback
	// and a store into such a field are sinks, which change their function's summary.
	for _, fn := range slices.Concat(pkg.findCallbacks(), pkg.findRootStores(), pkg.findKeptStores()) {
		fn.forgetJudgement(false)
	}
	pkg.judgeAll()
	pkg.judgeCycles()
	for _, fn := range pkg.functions {
		pkg.result.Sites, pkg.links = append(pkg.result.Sites, fn.sites...), append(pkg.links, fn.links...)
	}
	slices.SortStableFunc(pkg.result.Sites, func(a, b *Site) int {
		return cmp.Or(cmp.Compare(a.Arg.Pos(), b.Arg.Pos()), cmp.Compare(a.Fields, b.Fields))
	})
	pkg.noteLinkedTrees()
	if !pkg.IsDependency() {
		pkg.result.Edges = pkg.traceInputs()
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

// targetsWindows reads the separator that the package is compiled with.
func targetsWindows(pkg *types.Package) bool {
	names := map[string]string{"os": "PathSeparator", "path/filepath": "Separator"}
	for _, imported := range pkg.Imports() {
		if c, ok := imported.Scope().Lookup(names[imported.Path()]).(*types.Const); ok {
			return flow.RuneOf(c.Val()) == '\\'
		}
	}
	return false
}

func (pkg *pkgState) declare(decl ast.Decl) {
	fn := &function{pkg: pkg, file: pkg.FileAt(decl.Pos()), decl: decl}
	if decl, ok := decl.(*ast.FuncDecl); ok {
		fn.object = pkg.Info.Defs[decl.Name].(*types.Func)
		pkg.byObject[fn.object] = fn
	}
	pkg.byDecl[decl], pkg.functions = fn, append(pkg.functions, fn)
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
