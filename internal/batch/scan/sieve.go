package scan

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/check"
	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/load"
)

// A sieve identifies the findings of one package, and holds back those that
// are in the baseline or in a file that must not be rewritten.
type sieve struct {
	cfg  *Config
	fset *token.FileSet
	unit *load.Unit

	code        codeIndex
	occurrences map[baseline.Key]int
	identified  map[*check.Finding]*Finding
	protected   []*Finding
	known       int
}

func newSieve(cfg *Config, fset *token.FileSet, unit *load.Unit) *sieve {
	return &sieve{
		cfg: cfg, fset: fset, unit: unit,
		code:        codeIndex{files: unit.Syntax},
		occurrences: map[baseline.Key]int{},
		identified:  map[*check.Finding]*Finding{},
	}
}

func (s *sieve) identify(f *check.Finding) *Finding {
	if s.identified[f] == nil {
		key := baseline.Key{Package: s.unit.Path, Function: f.Function, Analyzer: f.Analyzer, Category: f.Category, Code: s.code.at(f.Pos)}
		s.identified[f] = &Finding{Finding: f, Key: key, Occurrence: s.occurrences[key]}
		s.occurrences[key]++
	}
	return s.identified[f]
}

func (s *sieve) withhold(f *check.Finding) bool {
	found := s.identify(f)
	if f.Category == check.CategoryInternal {
		return false
	}
	if s.cfg.Baseline != nil && found.Occurrence < s.cfg.Baseline.Count(found.Key) {
		s.known++
		return true
	}
	if s.cfg.Protected == nil || f.Category == check.CategoryDirective {
		return false
	}
	name := s.fset.File(f.Pos).Name()
	file := s.unit.Files[slices.IndexFunc(s.unit.Files, func(file *load.File) bool { return file.Name == name })]
	reason := s.cfg.Protected(s.unit.Package, file)
	if reason != "" {
		f.NoFix = reason
		s.protected = append(s.protected, found)
	}
	return reason != ""
}

// finish returns the package with its findings, those in protected files included.
func (s *sieve) finish(result *check.Result) *Package {
	p := &Package{Package: s.unit.Package, Findings: s.protected, Idle: result.Idle, Known: s.known, Generated: map[string]bool{}}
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
