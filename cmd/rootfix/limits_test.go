package main

import (
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

func TestFunctionPastALimitIsShownAndNeverBaselined(t *testing.T) {
	slow(t)
	files := readArchive(t, "testdata/store.txtar")
	files["huge.go"] = "package store\n\nimport \"os\"\n\nfunc Huge(p, name string) error {\n" +
		strings.Repeat("\tp = p + name\n", flow.MaxNesting+1) + "\treturn os.Remove(p)\n}\n"
	dir := files.create(t)

	recording := rootfix(t, exitFindings, dir, "-write-baseline=known.json")
	wantContains(t, recording.stderr, "recorded 5 findings")
	for _, out := range []output{recording, rootfix(t, exitFindings, dir, "-baseline=known.json")} {
		if !strings.HasPrefix(out.stdout, "huge.go:5:6: rootfix gave up on Huge") || strings.Count(out.stdout, "\n") != 1 {
			t.Errorf("want only the limit, got:\n%s", out.stdout)
		}
	}
}
