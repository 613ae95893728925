package check

import (
	"reflect"

	"golang.org/x/tools/go/analysis"
)

// New returns an analyzer that reports nothing itself. Its result is a *Result.
func New(cfg Config) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       "rootfindings",
		Doc:        "classify file paths and plan their fixes",
		ResultType: reflect.TypeFor[*Result](),
		Run:        func(pass *analysis.Pass) (any, error) { return &Result{}, nil },
	}
}
