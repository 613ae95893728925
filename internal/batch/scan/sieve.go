package scan

import (
	"go/token"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// A sieve identifies the findings of one package, and matches them with the baseline.
type sieve struct {
	cfg  *Config
	fset *token.FileSet
	unit *load.Unit

	code        codeIndex
	entries     *baseline.Matcher
	occurrences map[baseline.Key]int
	identified  map[*driver.Finding]*Finding
}

func newSieve(cfg *Config, fset *token.FileSet, unit *load.Unit) *sieve {
	return &sieve{
		cfg: cfg, fset: fset, unit: unit,
		code:        codeIndex{files: unit.Syntax},
		entries:     cfg.Baseline.Matcher(),
		occurrences: map[baseline.Key]int{},
		identified:  map[*driver.Finding]*Finding{},
	}
}

func (s *sieve) identify(f *driver.Finding) *Finding {
	if s.identified[f] == nil {
		key := baseline.Key{Package: s.unit.Path, Function: f.Function, Analyzer: f.Analyzer, Category: f.Category, Code: s.code.at(f.Pos, f.End)}
		s.identified[f] = &Finding{Finding: f, Key: key, Occurrence: s.occurrences[key]}
		s.occurrences[key]++
	}
	return s.identified[f]
}

// preview keeps for each finding the entry that records it exactly.
func (s *sieve) preview(_ *analysis.Pass, findings []*driver.Finding) {
	for _, f := range findings {
		s.entries.Reserve(s.identify(f).Key)
	}
}

// inBaseline must be called once for each finding, in source order.
func (s *sieve) inBaseline(f *driver.Finding) bool {
	key := s.identify(f).Key
	if s.cfg.Baseline == nil || f.Category == driver.CategoryInternal {
		return false
	}
	if s.entries.Take(key) {
		return true
	}
	for _, key.Code = range append(beforeFix(key.Code), s.code.argumentAt(f.Pos)) {
		if s.entries.Take(key) {
			return true
		}
	}
	return false
}
