package scan

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/batch/load"
)

// A gate keeps from the planner the findings of one package that are not to be fixed.
type gate struct {
	*sieve
	protected    []*Finding
	known, below int
}

func newGate(cfg *Config, fset *token.FileSet, unit *load.Unit) *gate {
	return &gate{sieve: newSieve(cfg, fset, unit)}
}

func (s *gate) withhold(f *check.Finding) bool {
	name := s.fset.File(f.Pos).Name()
	switch {
	case s.inBaseline(f):
		s.known++
		return true
	case s.cfg.Excluded != nil && s.cfg.Excluded(name):
		return true
	case f.Category == check.CategoryInternal || f.Category == check.CategoryDirective:
		return false
	case f.Level < s.cfg.Level:
		s.below++
		return true
	case s.cfg.Protected == nil:
		return false
	}
	file := s.unit.Files[slices.IndexFunc(s.unit.Files, func(file *load.File) bool { return file.Name == name })]
	reason := s.cfg.Protected(s.unit.Package, file)
	if reason != "" {
		f.NoFix = reason
		s.protected = append(s.protected, s.identify(f))
	}
	return reason != ""
}

// finish returns the package with its findings, those in protected files included.
func (s *gate) finish(result *check.Result) *Package {
	p := &Package{Package: s.unit.Package, Findings: s.protected, Idle: result.Idle, Known: s.known, Below: s.below, Generated: map[string]bool{}}
	for _, f := range result.Findings {
		p.Findings = append(p.Findings, s.identify(f))
	}
	slices.SortStableFunc(p.Findings, func(a, b *Finding) int { return cmp.Compare(a.Pos, b.Pos) })
	for _, file := range s.unit.Syntax {
		if ast.IsGenerated(file) {
			p.Generated[s.fset.File(file.FileStart).Name()] = true
		}
	}
	return p
}
