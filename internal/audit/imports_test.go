package audit

import (
	"go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// An audit that asked the model or the planner would repeat their mistakes.
func TestSharesNoReasoningWithThePlanner(t *testing.T) {
	p, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, imported := range p.Imports {
		if strings.Contains(imported, "rootfix") && !slices.Contains([]string{"catalog", "flow", "facts"}, filepath.Base(imported)) {
			t.Errorf("the audit imports %s", imported)
		}
	}
}
