// Package choose decides which of a scan's fixes are applied. It leaves out
// those that need a protected file, that would not compile or that fail the audit or a test,
// and has the rest planned again without them.
package choose

import (
	"context"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// A Plan is the fixes that are chosen so far. After an error it must not be used again.
type Plan struct {
	// Result has the chosen fixes. A finding that is left out has the reason in NoFix.
	Result  *scan.Result
	LeftOut []LeftOut

	scanner   *scan.Scanner
	graph     *load.Graph
	choice    scan.Choice
	sharing   map[string]bool // the modules that share their helpers
	protected Protector
}

// A LeftOut is a finding whose fix was taken out of the plan.
type LeftOut struct {
	Finding *scan.Finding
	Package string
	Reason  string
	Defect  bool // the fix itself is faulty
}

// New starts with every fix of a result, which the scanner gave with no Choice.
func New(scanner *scan.Scanner, graph *load.Graph, result *scan.Result) *Plan {
	return &Plan{
		Result: result, scanner: scanner, graph: graph,
		choice:    scan.Choice{Withheld: map[scan.ID]string{}},
		protected: func(string, string) string { return "" },
	}
}

// Patches returns the chosen fixes. It cannot fail once Avoid has run, unless a file of helpers has become unreadable.
func (p *Plan) Patches() ([]*patch.Patch, error) { return p.patchesOf(p.Result.Packages) }

func (p *Plan) patchesOf(packages []*scan.Package) (patches []*patch.Patch, err error) {
	for _, group := range patch.Groups(packages) {
		made, err := patch.New(p.Result.Fset, p.graph.ReadFile, group)
		if err != nil {
			return nil, err
		}
		if len(made.Files) > 0 {
			patches = append(patches, made)
		}
	}
	return patches, nil
}

// withhold takes a fix out of the choice. The caller must replan.
func (p *Plan) withhold(l LeftOut) {
	p.choice.Withheld[l.Finding.ID()] = l.Reason
	p.LeftOut = append(p.LeftOut, l)
}

// replan brings Result up to date with the choice.
func (p *Plan) replan(ctx context.Context) (err error) {
	p.Result, err = p.scanner.Scan(ctx, p.choice)
	return err
}

// patchesWith returns the patches that some candidates alone would give, and why they cannot be
// written, if so. It changes nothing in the plan.
func (p *Plan) patchesWith(ctx context.Context, kept, all []candidate) (patches []*patch.Patch, fault string, err error) {
	keep, packages := map[scan.ID]bool{}, map[string]bool{}
	for _, c := range kept {
		keep[c.ID()], packages[c.pkg] = true, true
	}
	choice := scan.Choice{Withheld: maps.Clone(p.choice.Withheld), Shared: p.choice.Shared}
	for _, c := range all {
		// A package that keeps none is passed over, which is cheaper than planning it.
		if packages[c.pkg] && !keep[c.ID()] {
			choice.Withheld[c.ID()] = "it is not being tried"
		}
	}
	result, err := p.scanner.Scan(ctx, choice)
	if err != nil {
		return nil, "", err
	}
	patches, err = p.patchesOf(slices.DeleteFunc(result.Packages, func(pkg *scan.Package) bool { return !packages[pkg.Path] }))
	if err != nil {
		return nil, err.Error(), nil
	}
	return patches, p.protectedFile(patches), nil
}
