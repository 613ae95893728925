package probe

import (
	"errors"
	"flag"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var (
	only       = flag.String("fixtures", "", "probe only the fixtures whose TOPIC/NAME matches this `regexp`")
	onlySetups = flag.String("setups", "", "run only the results of the setups whose name matches this `regexp`")
)

func TestFixes(t *testing.T) {
	archives, err := analyzertest.Read(os.DirFS("testdata"))
	if err != nil {
		t.Fatal(err)
	}
	var trials []Trial
	for _, archive := range archives.Names() {
		fixtures, err := ParseFixtures(archives[archive])
		if err != nil {
			t.Fatalf("%s: %v", archive, err)
		}
		for _, f := range fixtures {
			f.Name = strings.TrimSuffix(archive, ".txtar") + "/" + f.Name
			if !regexp.MustCompile(*only).MatchString(f.Name) {
				continue
			}
			// An error in one program would fail the build of all.
			if _, err := analyzertest.Load(f.Files); err != nil {
				t.Fatalf("%s: %v", f.Name, err)
			}
			trials = append(trials, Trial{Fixture: f})
		}
	}
	if len(trials) == 0 {
		t.Fatal("no fixtures")
	}

	static := make([]error, len(trials))
	var fixers errgroup.Group
	fixers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		fixers.Go(func() error {
			trials[i].Variants, static[i] = trials[i].Fixture.Variants()
			trials[i].Variants = slices.DeleteFunc(trials[i].Variants, func(v Variant) bool { return !regexp.MustCompile(*onlySetups).MatchString(v.Title) })
			return nil
		})
	}
	fixers.Wait()
	if *only == "" && *onlySetups == "" {
		checkCoverage(t, trials)
	}
	observed, err := Run(t.Context(), t.TempDir(), trials)
	if err != nil {
		t.Fatal(err)
	}
	for i, trial := range trials {
		t.Run(trial.Fixture.Name, func(t *testing.T) {
			fault, problem := trial.Fixture.Fault, errors.Join(static[i], observed[i])
			switch {
			case fault == "" && problem != nil:
				t.Error(problem)
			case fault == "":
			case problem == nil || !strings.Contains(problem.Error(), fault):
				t.Errorf("the known fault %q is gone; now: %v", fault, problem)
			default:
				t.Logf("known fault: %v", problem)
			}
		})
	}
}

var supportMethod = regexp.MustCompile(`(?m)^func \(p \w*Path\) ([A-Z]\w*)`)

// checkCoverage requires every method of the support code to be in some variant, on each backend.
// A fix copies only the methods that it needs.
func checkCoverage(t *testing.T, trials []Trial) {
	library, err := analyzertest.Read(os.DirFS("../../rewriting/support/rooted"))
	if err != nil {
		t.Fatal(err)
	}
	probed := map[string]bool{}
	for _, trial := range trials {
		for _, v := range trial.Variants {
			text, backend := v.Files.String(), "resolve.go"
			if strings.Contains(text, `,root"`) {
				backend = "root.go"
			}
			for _, method := range supportMethod.FindAllStringSubmatch(text, -1) {
				probed[backend+" "+method[1]] = true
			}
		}
	}
	for _, backend := range []string{"root.go", "resolve.go"} {
		methods := supportMethod.FindAllStringSubmatch(library["path.go"]+library[backend], -1)
		if len(methods) == 0 {
			t.Fatal("the support code has no methods")
		}
		for _, method := range methods {
			if !probed[backend+" "+method[1]] {
				t.Errorf("no probe runs %s of the support code with %s", method[1], backend)
			}
		}
	}
}
