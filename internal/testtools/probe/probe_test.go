package probe

import (
	"errors"
	"flag"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/txtar"

	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var (
	only       = flag.String("fixtures", "", "probe only the fixtures whose TOPIC/NAME matches this `regexp`")
	onlySetups = flag.String("setups", "", "use only the main setup and those whose name matches this `regexp`")
	update     = flag.Bool("update", false, "rewrite what the fixtures state of their fixes")
)

// shortFixtures are those that run under -short.
const shortFixtures = `^archives/un`

func TestFixes(t *testing.T) {
	pattern := *only
	if pattern == "" && testing.Short() {
		pattern = shortFixtures
	}
	testdata, err := os.OpenRoot("testdata")
	if err != nil {
		t.Fatal(err)
	}
	defer testdata.Close()
	trials := readTrials(t, testdata, regexp.MustCompile(pattern))

	static, stated := make([]error, len(trials)), make([]Statement, len(trials))
	var fixers errgroup.Group
	fixers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		fixers.Go(func() error {
			trials[i].Variants, stated[i], static[i] = trials[i].Fixture.Variants(regexp.MustCompile(*onlySetups))
			return nil
		})
	}
	fixers.Wait()
	for i, trial := range trials {
		if static[i] == nil && *update {
			restate(t, testdata, trial.Fixture.Name, stated[i])
		} else if static[i] == nil {
			static[i] = trial.Fixture.Check(stated[i])
		}
	}
	if pattern == "" && *onlySetups == "" {
		checkCoverage(t, trials)
	}
	observed, err := Run(t.Context(), t.TempDir(), trials)
	if err != nil {
		t.Fatal(errors.Join(append(static, err)...))
	}
	for i, trial := range trials {
		t.Run(trial.Fixture.Name, func(t *testing.T) {
			if err := errors.Join(static[i], observed[i]); err != nil {
				t.Error(err)
			}
		})
	}
}

func readTrials(t *testing.T, testdata *os.Root, pattern *regexp.Regexp) (trials []Trial) {
	archives, err := analyzertest.Read(testdata.FS())
	if err != nil {
		t.Fatal(err)
	}
	for _, archive := range archives.Names() {
		fixtures, err := ParseFixtures(archives[archive])
		if err != nil {
			t.Fatalf("%s: %v", archive, err)
		}
		for _, f := range fixtures {
			f.Name = strings.TrimSuffix(archive, ".txtar") + "/" + f.Name
			if !pattern.MatchString(f.Name) {
				continue
			}
			// An error in one program would fail the build of all.
			if _, err := analyzertest.Load(f.Files); err != nil {
				t.Errorf("%s: %v", f.Name, err)
				continue
			}
			trials = append(trials, Trial{Fixture: f})
		}
	}
	if len(trials) == 0 {
		t.Fatal("no fixtures")
	}
	return trials
}

func restate(t *testing.T, testdata *os.Root, fixture string, s Statement) {
	topic, name, _ := strings.Cut(fixture, "/")
	text, err := testdata.ReadFile(topic + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	archive := txtar.Parse(text)
	for i, file := range archive.Files {
		if file.Name == name+".go" {
			archive.Files[i].Data = []byte(s.Restate(string(file.Data)))
		}
	}
	if err := testdata.WriteFile(topic+".txtar", txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

// checkCoverage requires every helper to be in some variant, on each backend that has it.
// A fix copies only the helpers that its code calls.
func checkCoverage(t *testing.T, trials []Trial) {
	for backend, name := range map[helpers.Backend]string{helpers.OnRoot: "os.Root", helpers.OnResolve: "EvalSymlinks"} {
		for _, helper := range helpers.All() {
			if !isProbed(trials, helpers.Style{Backend: backend}, helper) {
				t.Errorf("no probe runs %s on %s", helper, name)
			}
		}
	}
}

func isProbed(trials []Trial, style helpers.Style, helper helpers.Name) bool {
	if style.Text(helper) == "" {
		return true // the other backend's
	}
	for _, trial := range trials {
		for _, v := range trial.Variants {
			for _, text := range v.Files {
				text = family.ReplaceAllString(text, "${1}Root")
				onResolve := strings.Contains(text, "func resolveIn")
				if onResolve == (style.Backend == helpers.OnResolve) && strings.Contains(text, "func "+style.Spell(helper)+"Root") {
					return true
				}
			}
		}
	}
	return false
}
