package drivertest

import (
	"strings"
	"testing"
)

func TestAppEscapesUntilFixed(t *testing.T) {
	app := NewApp(t)
	app.Run(0, "go", "test", "-run=Honest", ".")
	if out := app.Run(1, "go", "test", "-run=Contained", "."); !strings.Contains(out, "escaped: [- key]") {
		t.Errorf("want a file outside the root, got:\n%s", out)
	}
}

func TestGoVetAndGoFix(t *testing.T) {
	rootfix := Build(t, "../../../cmd/rootfix")
	app := NewApp(t)
	app.WantFindings(app.Run(1, "go", "vet", "-vettool="+rootfix, "./..."), "rootwrite", "rootread", "rootslip", "rootguard")
	app.Run(0, "go", "fix", "-fixtool="+rootfix, "./...")
	app.WantFixed("os.OpenRoot")
	app.WantFindings(app.Run(1, "go", "vet", "-vettool="+rootfix, "./..."), "rootguard")
}
