package analyzertest

import (
	"fmt"
	"go/token"
	"io/fs"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"

	"github.com/rootfix/rootfix/internal/driver"
)

// Check returns the findings of every package, by import path and then in source order.
func (p *Program) Check(cfg driver.Config) ([]*driver.Finding, error) {
	results, err := p.Results(cfg)
	var findings []*driver.Finding
	for _, r := range results {
		findings = append(findings, r.Findings...)
	}
	return findings, err
}

// Results returns one result for each of p.Packages.
func (p *Program) Results(cfg driver.Config) ([]*driver.Result, error) {
	actions, err := p.Run(driver.New(cfg))
	var results []*driver.Result
	for _, action := range actions {
		results = append(results, action.Result.(*driver.Result))
	}
	return results, err
}

// Run runs an analyzer and what it requires on each of p.Packages, even an
// ill-typed one. Facts are encoded and decoded between packages, and a panic
// reaches the caller. The analyzer reads files from p.Files.
func (p *Program) Run(a *analysis.Analyzer) ([]*checker.Action, error) {
	inMemory := *a
	inMemory.RunDespiteErrors = true
	inMemory.Run = func(pass *analysis.Pass) (any, error) {
		pass.ReadFile = p.readFile
		return a.Run(pass)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{&inMemory}, p.Packages, &checker.Options{Sequential: true, SanityCheck: true})
	if err != nil {
		return nil, err
	}
	for action := range graph.All() {
		if action.Err != nil {
			return nil, fmt.Errorf("%s: %w", action, action.Err)
		}
	}
	return graph.Roots, nil
}

func (p *Program) readFile(name string) ([]byte, error) {
	text, ok := p.Files[name]
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return []byte(text), nil
}

// Position ignores //line directives.
func (p *Program) Position(pos token.Pos) token.Position { return p.Fset.PositionFor(pos, false) }

// Text returns the source of a range.
func (p *Program) Text(pos, end token.Pos) string {
	from := p.Position(pos)
	return p.Files[from.Filename][from.Offset:p.Position(end).Offset]
}

// Describe lists findings, one on each line.
func (p *Program) Describe(findings ...*driver.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s: %s (%s/%s)", p.Position(f.Pos), f.Message(), f.Analyzer, f.Category))
	}
	return strings.Join(lines, "\n")
}
