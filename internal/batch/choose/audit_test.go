package choose

import (
	"go/token"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/batch/verify"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

const neverOverwrite = `package m

import (
	"os"
	"path/filepath"
)

func Create(dir, name string) error {
	p := filepath.Join(dir, name)
	if _, err := os.Stat(p); err == nil {
		return os.ErrExist
	}
	return os.WriteFile(p, nil, 0o644) //DIRECTIVE
}

//rootfix:helper
func statInRoot(dir, path string) (os.FileInfo, error) { return nil, nil }
`

// The fixes here are written by hand. They confine the Stat and leave the write, which the refusal then leads on to.
func TestAuditWithholdsAWrongFix(t *testing.T) {
	for name, c := range map[string]struct {
		directive   string
		claimsWrite bool
		withheld    int
	}{
		"the write is claimed as closed": {claimsWrite: true, withheld: 2},
		"the write keeps its finding":    {},
		"the write is ignored":           {directive: "rootfix:ignore it is meant"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, cfg := strings.Replace(neverOverwrite, "DIRECTIVE", c.directive, 1), load.Config{Dir: t.TempDir()}
			must(t, os.CopyFS(cfg.Dir, fstest.MapFS{"go.mod": {Data: []byte("module m\ngo 1.25\n")}, "a.go": {Data: []byte(source)}}))
			graph, err := load.List(t.Context(), cfg)
			must(t, err)
			scanner := scan.New(graph, scan.Config{Analyzers: rule.Defaults(), Strategy: rewrite.Auto, Host: rewrite.Command})
			defer scanner.Close()
			result, err := scanner.Scan(t.Context(), scan.Choice{})
			must(t, err)

			findings := result.Packages[0].Findings
			call := findings[0].Pos - token.Pos(len("os.Stat("))
			wrong := []rewrite.Fix{{Strategy: rewrite.Root, Change: &rewrite.Change{
				Edits: []analysis.TextEdit{{Pos: call, End: findings[0].Pos, NewText: []byte("statInRoot(dir, ")}},
			}}}
			for i, f := range findings {
				if f.Fixes = nil; i == 0 || c.claimsWrite {
					f.Fixes = wrong
				}
			}

			plan := New(scanner, graph, result)
			workspace, err := load.ListWorkspace(t.Context(), cfg)
			must(t, err)
			must(t, plan.Verify(t.Context(), verify.Verifier{Config: cfg, Env: graph.Env, Workspace: workspace}))
			patches, err := plan.Patches()
			must(t, err)
			if len(plan.LeftOut) != c.withheld || (len(patches) == 0) != (c.withheld > 0) {
				t.Fatalf("%d patches, and left out: %+v", len(patches), plan.LeftOut)
			}
			for _, l := range plan.LeftOut {
				if !strings.Contains(l.Reason, "would still reach os.WriteFile unchecked") {
					t.Errorf("the reason is %q", l.Reason)
				}
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
