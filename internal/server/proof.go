package server

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/editing"
	"github.com/rootfix/rootfix/internal/prove"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

const testTitle = "Add a test for this escape"

// isEscape reports whether a test could show a finding to be real.
func isEscape(f *driver.Finding) bool {
	return editing.Graded(f) && f.Category != driver.CategoryUpgrade
}

// addTest runs a finding's code in the sandbox, and returns the test file that keeps the proof.
func (m *module) addTest(ctx context.Context, name string, o order) (*analysis, []*patch.File, error) {
	found, p, f, err := m.findingOf(ctx, name, o)
	if err != nil {
		return nil, nil, err
	}
	// With the fix, the test is also known to pass afterwards. A fix that is refused is no reason to have no test.
	var fixed map[string][]byte
	chosen := *f.Finding
	chosen.Fixes = nil
	if editing.FixedInBulk(f.Finding) {
		if patches, err := found.patchOf(ctx, p, []*scan.Finding{f}); err == nil {
			chosen.Fixes, fixed = f.Fixes[:1], map[string][]byte{}
			for _, file := range filesOf(patches) {
				fixed[file.Name] = file.New
			}
		}
	}
	target := prove.Target{
		Finding: &scan.Finding{Finding: &chosen, Key: f.Key, Occurrence: f.Occurrence},
		Package: p.Path, Start: found.Position(f.Pos), End: found.Position(f.End),
	}
	cfg := prove.Config{Load: found.loadConfig("./...")}
	proofs, err := prove.Run(ctx, cfg, []prove.Target{target}, fixed)
	if err != nil {
		return nil, nil, err
	}
	tests, err := prove.Tests(ctx, cfg, proofs, fixed)
	if err != nil {
		return nil, nil, err
	}
	if len(tests) == 0 {
		return nil, nil, fmt.Errorf("there is no new test to add: %s", proofs[0])
	}
	var files []*patch.File
	var names []string
	for _, test := range tests {
		if reason := found.guard.Reason(p.Home, test.Name); reason != "" {
			return nil, nil, fmt.Errorf("the test belongs in %s, but %s", test.Name, reason)
		}
		files = append(files, &patch.File{Name: test.Name, Old: test.Old, New: test.New})
		names = append(names, filepath.Base(test.Name))
	}
	m.s.outbox.show(protocol.Information, "", "%s. To keep the test, save %s", proofs[0], strings.Join(names, " and "))
	return found, files, nil
}
