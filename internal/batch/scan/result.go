package scan

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// A Result is what a scan found.
type Result struct {
	Fset     *token.FileSet
	Packages []*Package // the named ones that were analysed, by path
	Failures []Failure  // by path

	sources map[string][]byte
}

// A Package is an analysed package.
type Package struct {
	*load.Package
	Findings []*Finding // in source order
	Idle     []token.Pos
	// Silenced holds the paths that are not in Findings for any reason. It is whole only if the package's fixes have changes.
	Silenced  []token.Pos
	Known     int             // findings that the baseline holds
	Below     int             // other findings below the level
	Generated map[string]bool // by file name
	Share     driver.Share    // for [Config.Elsewhere]
}

// A Finding is a finding with what identifies it across runs.
type Finding struct {
	*driver.Finding
	Key        baseline.Key
	Occurrence int // counts earlier findings with the same Key, known ones included
}

// An ID tells a finding from every other in the same source.
type ID struct {
	Key        baseline.Key
	Occurrence int
}

// ID returns what identifies the finding each time that its package is planned.
func (f *Finding) ID() ID { return ID{f.Key, f.Occurrence} }

// clone returns a copy whose own fields may be changed.
func (f *Finding) clone() *Finding {
	outer, inner := *f, *f.Finding
	outer.Finding = &inner
	return &outer
}

// A Failure is a package that could not be analysed.
type Failure struct {
	Path   string
	Errors []load.Error
}

// Source returns the analysed bytes of a file of a named package, or nil.
func (r *Result) Source(filename string) []byte { return r.sources[filename] }

// Position returns where pos is in the file itself, whatever //line directives say.
func (r *Result) Position(pos token.Pos) token.Position { return r.Fset.PositionFor(pos, false) }

// result gathers the records. It shares no finding with them.
func (s *Scanner) result() *Result {
	r := &Result{Fset: s.graph.Fset, sources: map[string][]byte{}}
	for _, p := range s.graph.Packages {
		switch broken := s.blocker[p]; {
		case broken == p:
			r.Failures = append(r.Failures, Failure{p.Path, p.Errors})
		case broken != nil && p.Named:
			// Its own errors probably follow from the other's.
			cause := load.Error{Message: fmt.Sprintf("not analysed: it depends on %s, which has errors", broken.Path)}
			r.Failures = append(r.Failures, Failure{p.Path, []load.Error{cause}})
		case p.Named:
			r.Packages = append(r.Packages, s.present(p))
			for _, f := range p.Files {
				r.sources[f.Name] = f.Content
			}
		}
	}
	slices.SortFunc(r.Packages, func(a, b *Package) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(r.Failures, func(a, b Failure) int { return cmp.Compare(a.Path, b.Path) })
	return r
}

func (s *Scanner) present(p *load.Package) *Package {
	record := s.records[p]
	shown := &Package{Package: p, Generated: record.Generated, Share: record.Result.Share, Silenced: slices.Clone(record.Result.Silenced)}
	for _, pos := range record.Result.Idle {
		if !s.excluded(pos) && len(s.cfg.Only) == 0 {
			shown.Idle = append(shown.Idle, pos)
		}
	}
	for _, e := range record.Entries {
		f := s.ranked(e.Finding)
		fate, reason := s.fateOf(p, f, e.InBaseline)
		if fate != planned && fate != barred {
			shown.Silenced = append(shown.Silenced, f.Pos)
		}
		switch fate {
		case known:
			shown.Known++
		case below:
			shown.Below++
		case barred:
			f.NoFix = reason
			fallthrough
		case planned:
			shown.Findings = append(shown.Findings, f)
		}
	}
	return shown
}
