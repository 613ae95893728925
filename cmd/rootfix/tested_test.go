//go:build unix

package main

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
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
	t.Parallel()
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
			wantContains(t, out.stderr, append(c.notes, "fixed 2 findings", "1 not fixed")...)
			wantContains(t, out.stdout, "os.ReadFile", "no fix: it makes "+c.blamed+" fail")
			mustRun(t, dir, "go", "test", "./store")
		})
	}
}

func TestDiffWithTestWritesNothing(t *testing.T) {
	t.Parallel()
	files, _ := withTests(t, `func TestLink(t *testing.T) { if throughLink(t) != nil { t.Fail() } }`)
	dir := files.create(t)
	out := rootfix(t, exitFindings, dir, "-diff", "-test", "./...")
	wantContains(t, out.stderr, "no fix: it makes TestLink in m/app fail", "2 fixable")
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
	t.Parallel()
	files, _ := withTests(t, `func TestFlaky(t *testing.T) { if runs("flaky") > 1 { t.Fail() } }`)
	out := rootfix(t, exitClean, files.create(t), "-fix", "-test", "./...")
	wantContains(t, out.stderr, "blames no fix: TestFlaky", "1 test passed without the fixes and with them", "fixed 3 findings")
}

func TestInterruptAndTimeLimitEndTheTestsAndWriteNothing(t *testing.T) {
	t.Parallel()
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
