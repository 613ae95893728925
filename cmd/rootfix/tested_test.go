//go:build unix

package main

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rootfix/rootfix/internal/prove"
)

// withTests returns the module of tested.txtar with more tests in package app, and where they may keep files.
func withTests(t *testing.T, tests string) (files tree, scratch string) {
	files, scratch = readArchive(t, "testdata/tested.txtar"), t.TempDir()
	files["app/link_test.go"] = strings.Replace(files["app/link_test.go"], `os.Getenv("COUNTERS")`, strconv.Quote(scratch), 1)
	files["app/app_test.go"] = "package app\n\nimport (\n\t\"os\"\n\t\"strconv\"\n\t\"testing\"\n\t\"time\"\n)\n\n" +
		"var _, _, _ = os.Exit, time.Sleep, strconv.Itoa\n\nconst scratch = " + strconv.Quote(scratch) + "\n\n" + tests
	return files, scratch
}

func TestTestLeavesOutJustTheFixThatBreaksATest(t *testing.T) {
	slow(t)
	for name, c := range map[string]struct {
		tests, blamed string
		notes         []string
		flags         []string
	}{
		"a subtest fails beside failing and flaky tests": {
			tests: `
func TestCrashing(t *testing.T) { panic("as ever") }
func TestFlaky(t *testing.T)    { if runs("flaky")%2 == 0 { t.Fail() } }
func TestTable(t *testing.T) {
	t.Run("broken", func(t *testing.T) { t.Fail() })
	t.Run("link", func(t *testing.T) { if throughLink(t) != nil { t.Fail() } })
}`,
			blamed: "TestTable/link in m/app",
			notes:  []string{"without the fixes: TestCrashing in m/app\n", "without the fixes: TestTable/broken in m/app\n", "blames no fix: TestFlaky in m/app\n"},
		},
		"a test relies on an earlier one": {
			tests: `
var failed, ran bool
func TestFirst(t *testing.T)  { failed, ran = throughLink(t) != nil, true }
func TestSecond(t *testing.T) { if failed || !ran { os.Exit(3) } }`,
			blamed: "TestSecond in m/app",
		},
		"a test hangs": {
			tests:  `func TestRetry(t *testing.T) { for throughLink(t) != nil { time.Sleep(time.Hour) } }`,
			blamed: "TestRetry in m/app",
			flags:  []string{"-test-timeout=3m"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files, _ := withTests(t, c.tests)
			dir := files.create(t)
			out := rootfix(t, exitFindings, dir, append(c.flags, "-fix", "-test", "./store", "./trash")...)
			wantContains(t, out.stderr, append(c.notes, "2 closed", "1 left")...)
			wantContains(t, out.stdout, "os.ReadFile", "no fix: it makes "+c.blamed+" fail")
			mustRun(t, dir, "go", "test", "./store")
		})
	}
}

func TestDiffWithTestWritesNothing(t *testing.T) {
	slow(t)
	files, _ := withTests(t, `func TestLink(t *testing.T) { if throughLink(t) != nil { t.Fail() } }`)
	dir := files.create(t)
	out := rootfix(t, exitFindings, dir, "-diff", "-test", "./...")
	wantContains(t, out.stderr, "no fix: it makes TestLink in m/app fail", "2 closed")
	if !maps.Equal(readTree(t, dir), files) {
		t.Error("the tree has changed")
	}
	diff := filepath.Join(t.TempDir(), "diff")
	writeFile(t, diff, out.stdout)
	mustRun(t, dir, "git", "apply", diff)
	mustRun(t, dir, "go", "test", "./...")
	wantContains(t, rootfix(t, exitFindings, dir, "./...").stderr, "1 finding in")
}

func TestFlakyTestCostsNoFix(t *testing.T) {
	slow(t)
	files, _ := withTests(t, `func TestFlaky(t *testing.T) { if runs("flaky") > 1 { t.Fail() } }`)
	out := rootfix(t, exitClean, files.create(t), "-fix", "-test", "./...")
	wantContains(t, out.stderr, "blames no fix: TestFlaky", "1 test passed without the fixes and with them", "3 closed")
}

func TestInterruptAndTimeLimitEndTheTestsAndWriteNothing(t *testing.T) {
	slow(t)
	files, scratch := withTests(t, `func TestSlow(t *testing.T) {
	os.WriteFile(scratch+"/pid", []byte(strconv.Itoa(os.Getpid())), 0o644)
	time.Sleep(time.Hour)
}`)
	dir := files.create(t)
	wantContains(t, rootfix(t, exitError, dir, "-fix", "-test", "-test-timeout=1ms", "./...").stderr, "no file was written", "did not finish in 1ms")

	ctx, cancel := context.WithCancel(t.Context())
	started := make(chan int, 1)
	go func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			text, _ := os.ReadFile(filepath.Join(scratch, "pid"))
			if pid, err := strconv.Atoi(string(text)); err == nil {
				started <- pid
				cancel()
			}
		}
	}()
	var stderr bytes.Buffer
	code := run(ctx, []string{"-C", dir, "-fix", "-test", "./..."}, io.Discard, &stderr)
	if code != exitError || !maps.Equal(readTree(t, dir), files) || ctx.Err() == nil {
		t.Fatalf("exit code %d, files %q\n%s", code, readTree(t, dir), &stderr)
	}
	wantContains(t, stderr.String(), "no file was written\nrootfix: interrupted\n")
	// A process that has ended may be listed until its parent collects it.
	if pid := <-started; syscall.Kill(pid, 0) == nil {
		if stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat"); err == nil && !bytes.Contains(stat, []byte(") Z ")) {
			t.Errorf("the test is still running: %s", stat)
		}
	}
}

func TestCoverageFlagsDoNotHideTheFixesFromTheTests(t *testing.T) {
	slow(t)
	files, _ := withTests(t, `func TestLink(t *testing.T) { if throughLink(t) != nil { t.Fail() } }`)
	cmd := exec.Command("rootfix", "-fix", "-test", "./...")
	cmd.Dir, cmd.Env = files.create(t), append(os.Environ(), "GOFLAGS=-cover -coverpkg=./...")
	out, _ := cmd.CombinedOutput()
	wantContains(t, string(out), "no fix: it makes TestLink in m/app fail")
	mustRun(t, cmd.Dir, "go", "test", "./...")
}

// The test of the module stands in for a person who saves a file that no fix edits, and that clashes with a helper.
func TestFileSavedDuringTheTests(t *testing.T) {
	slow(t)
	files := readArchive(t, "testdata/store.txtar")
	files["save_test.go"] = `package store
import ("os"; "testing")
func TestSlow(t *testing.T) {
	if os.Mkdir("../first", 0o755) != nil {
		os.WriteFile("other.go", []byte("package store\nfunc nameInRoot() {}\n"), 0o644)
	}
}`
	dir := files.create(t)
	var stderr bytes.Buffer
	if code := run(t.Context(), []string{"-C", dir, "-fix", "-test"}, io.Discard, &stderr); code != exitError {
		t.Errorf("exit code %d", code)
	}
	wantContains(t, stderr.String(), "no file was written", "the source changed")
	mustRun(t, dir, "go", "build")
}

func TestUntestedPackagesAreNamedAndProved(t *testing.T) {
	slow(t)
	files, _ := withTests(t, `func TestNothing(t *testing.T) {}`)
	delete(files, "store/store_test.go")
	dir := files.create(t)
	out := rootfix(t, exitClean, dir, "-fix", "-test", "-summary=pr.md", "./...")
	notes := []string{"no test ran in it or in its importers: m/trash\n", "tests ran only in its importers: m/store\n"}
	wantContains(t, out.stderr, notes...)
	proofs := "Proof: `ESCAPES, then CONTAINED"
	if prove.Unavailable() != nil {
		proofs = "no proof was run"
	}
	wantContains(t, readFile(t, filepath.Join(dir, "pr.md")), append(notes, proofs)...)
}
