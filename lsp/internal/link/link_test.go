package link

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/gopls/internal/settings"
)

func TestRootfixStartsFirst(t *testing.T) {
	if err := Rootfix(); err != nil {
		t.Fatal(err)
	}
	first := slices.MinFunc(settings.AllAnalyzers, func(a, b *settings.Analyzer) int {
		return strings.Compare(a.Analyzer().Name, b.Analyzer().Name)
	}).Analyzer()
	if len(first.Requires) == 0 || first.Requires[0].Name != "rootfindings" {
		t.Errorf("gopls starts with %s, which requires %v", first.Name, first.Requires)
	}
}
