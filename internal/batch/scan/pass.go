package scan

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// A run applies analyzers to one package, each at most once.
type run struct {
	graph    *load.Graph
	unit     *load.Unit
	facts    *factStore
	results  map[*analysis.Analyzer]any
	survey   driver.Survey
	contents map[string][]byte // by file name, once one is asked for
}

func (r *run) result(a *analysis.Analyzer) (result any, err error) {
	if result, ok := r.results[a]; ok {
		return result, nil
	}
	pass := &analysis.Pass{
		Analyzer:     a,
		Fset:         r.graph.Fset,
		Files:        r.unit.Syntax,
		IgnoredFiles: r.unit.IgnoredFiles,
		Pkg:          r.unit.Types,
		TypesInfo:    r.unit.Info,
		TypesSizes:   r.unit.Sizes,
		Module:       r.unit.Module,
		ResultOf:     map[*analysis.Analyzer]any{},
		ReadFile:     r.readFile,
		Report:       func(analysis.Diagnostic) {}, // findings come as a result
	}
	r.facts.attach(pass)
	for _, required := range a.Requires {
		if pass.ResultOf[required], err = r.result(required); err != nil {
			return nil, err
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in %s: %v", a.Name, cause)
		}
	}()
	if result, err = a.Run(pass); err == nil {
		r.results[a] = result
	}
	return result, err
}

// readFile returns the bytes that were parsed, even if the file has changed since.
func (r *run) readFile(name string) ([]byte, error) {
	if r.contents == nil {
		r.contents = map[string][]byte{}
		for _, f := range r.unit.Files {
			r.contents[f.Name] = f.Content
		}
	}
	if content := r.contents[name]; content != nil {
		return content, nil
	}
	return r.graph.ReadFile(name)
}
