//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/rootfix/rootfix/internal/batch/safefile"
)

// copies returns a module with n copies of the store package, from p0.
// Each is a change of its own, since the place for shared helpers belongs to another module.
func copies(t *testing.T, n int) tree {
	store := readArchive(t, "testdata/store.txtar")
	files := tree{"go.mod": store["go.mod"], "rootfix.toml": store["rootfix.toml"], "internal/go.mod": "module tools\n"}
	for i := range n {
		files[fmt.Sprintf("p%d/save.go", i)], files[fmt.Sprintf("p%d/load.go", i)] = store["save.go"], store["load.go"]
	}
	return files
}

// A tap calls a function for each line of output.
type tap struct {
	text bytes.Buffer
	seen func(line string)
}

func (w *tap) Write(line []byte) (int, error) {
	w.seen(string(line))
	return w.text.Write(line)
}

// fixWithFault fixes two packages, and causes a fault once the first is written.
// It checks that exactly the first has changed, and returns stderr.
func fixWithFault(ctx context.Context, t *testing.T, fault func(dir string, files tree), afterwards func()) string {
	t.Helper()
	files := copies(t, 2)
	dir := files.create(t)
	stderr := &tap{seen: func(line string) {
		if strings.HasPrefix(line, "wrote p0/save.go") {
			fault(dir, files)
		} else if !strings.HasPrefix(line, "wrote") && afterwards != nil {
			afterwards()
		}
	}}
	if code := run(ctx, []string{"-C", dir, "-fix", "./..."}, io.Discard, stderr); code != exitError {
		t.Errorf("exit code %d, want %d", code, exitError)
	}
	for name, content := range readTree(t, dir) {
		changed, named := content != files[name], strings.Contains(stderr.text.String(), "wrote "+name+"\n")
		if want := strings.HasPrefix(name, "p0/"); changed != want || named != want {
			t.Errorf("%s: changed: %v, named as written: %v\n%s", name, changed, named, &stderr.text)
		}
	}
	mustRun(t, dir, "go", "build", "./...")
	return stderr.text.String()
}

func TestFileEditedSinceItWasLoaded(t *testing.T) {
	t.Parallel()
	stderr := fixWithFault(t.Context(), t, func(dir string, files tree) {
		files["p1/save.go"] += "// an edit\n"
		writeFile(t, filepath.Join(dir, "p1/save.go"), files["p1/save.go"])
	}, nil)
	wantContains(t, stderr, "p1 not fixed: save.go: the file has changed since it was read", "wrote 3 files: 5 closed", "5 left")
}

func TestPackagesThatShareHelpersAreWrittenTogether(t *testing.T) {
	slow(t)
	files := copies(t, 3)
	delete(files, "internal/go.mod")
	// This package needs no helper, and is written first.
	files["a/a.go"] = "package a\n\nimport (\n\t\"os\"\n\t\"path/filepath\"\n)\n\nfunc Save(dir, name string) error {\n\treturn os.WriteFile(filepath.Join(dir, name), nil, 0o644)\n}\n"
	dir := files.create(t)
	stderr := &tap{seen: func(line string) {
		if line == "wrote a/a.go\n" {
			files["a/a.go"], files["p1/save.go"] = readFile(t, filepath.Join(dir, "a/a.go")), files["p1/save.go"]+"// an edit\n"
			writeFile(t, filepath.Join(dir, "p1/save.go"), files["p1/save.go"])
		}
	}}
	if code := run(t.Context(), []string{"-C", dir, "-fix", "./..."}, io.Discard, stderr); code != exitError || !maps.Equal(readTree(t, dir), files) {
		t.Errorf("exit code %d, files %q", code, readTree(t, dir))
	}
	wantContains(t, stderr.text.String(), "p0 not fixed: save.go: the file has changed", "p1 not fixed: ", "15 left")
}

func TestInterrupt(t *testing.T) {
	slow(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	wantContains(t, fixWithFault(ctx, t, func(string, tree) { cancel() }, nil), "wrote 3 files: 5 closed", "rootfix: interrupted\n")
}

// A limit on file size fails a write part-way, as a full disk does. It holds
// for the whole process, go test's log of opened files included, so the test runs in a child.
func TestFullDisk(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	const inChild = "ROOTFIX_TEST_FULL_DISK"
	if os.Getenv(inChild) == "" {
		t.Parallel()
		child := exec.Command(os.Args[0], "-test.run=^TestFullDisk$", "-test.v")
		child.Env = append(child.Environ(), inChild+"=1")
		if out, err := child.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS: TestFullDisk")) {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	set := func(limit syscall.Rlimit) {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
			t.Error(err)
		}
	}
	defer set(usual)
	stderr := fixWithFault(t.Context(), t, func(string, tree) { set(syscall.Rlimit{Cur: 1000, Max: usual.Max}) }, func() { set(usual) })
	wantContains(t, stderr, "p1 not fixed: ", ".go: file too large")
}

func TestInterruptBeforeWriting(t *testing.T) {
	t.Parallel()
	files := copies(t, 1)
	dir := files.create(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stderr bytes.Buffer
	if code := run(ctx, []string{"-C", dir, "-fix", "./..."}, io.Discard, &stderr); code != exitError || !maps.Equal(readTree(t, dir), files) {
		t.Errorf("exit code %d, files %q", code, readTree(t, dir))
	}
	wantContains(t, stderr.String(), "rootfix: no file was written\nrootfix: interrupted\n")
}

func TestReadOnlyFile(t *testing.T) {
	slow(t)
	files := copies(t, 1)
	dir := files.create(t)
	if err := os.Chmod(filepath.Join(dir, "p0/load.go"), 0o444); err != nil {
		t.Fatal(err)
	}
	if diff := rootfix(t, exitFindings, dir, "-diff", "./...").stdout; strings.Contains(diff, "load.go") {
		t.Errorf("-diff shows a change that -fix would not make:\n%s", diff)
	}
	out := rootfix(t, exitFindings, dir, "-fix", "./...")
	wantContains(t, out.stderr, "wrote p0/save.go\n", "wrote 2 files: 3 closed", "2 left")
	wantContains(t, out.stdout, "p0/load.go:6:21: ", "no fix: the file is read-only")
	if readTree(t, dir)["p0/load.go"] != files["p0/load.go"] {
		t.Error("the read-only file has changed")
	}
	mustRun(t, dir, "go", "build", "./...")
}

func TestSignalsLeaveWholeFiles(t *testing.T) {
	slow(t)
	reference := copies(t, 1).create(t)
	rootfix(t, exitClean, reference, "-fix", "./...")
	fixed := readTree(t, reference)

	// Under nohup the command would inherit an ignored SIGHUP. A signal that is handled here is not inherited.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		files := copies(t, 30)
		cmd := exec.Command("rootfix", "-fix", "./...")
		cmd.Dir = files.create(t)
		pipe, err := cmd.StderrPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewReader(pipe)
		first, _ := lines.ReadString('\n')
		_ = cmd.Process.Signal(signal)
		rest, _ := io.ReadAll(lines)
		_ = cmd.Wait()
		stderr := first + string(rest)

		if !strings.HasPrefix(first, "wrote ") || signal != syscall.SIGKILL && cmd.ProcessState.ExitCode() != exitError {
			t.Errorf("%v: %v\n%s", signal, cmd.ProcessState, stderr)
		}
		after := readTree(t, cmd.Dir)
		for name, old := range files {
			if after[name] != old && after[name] != fixed["p0/"+filepath.Base(name)] {
				t.Errorf("%v: %s is neither old nor new: %q", signal, name, after[name])
			}
			if named := strings.Contains(stderr, "wrote "+name+"\n"); signal != syscall.SIGKILL && named != (after[name] != old) {
				t.Errorf("%v: the message is wrong about %s:\n%s", signal, name, stderr)
			}
		}
		// This type-checks every package, and finishes the job.
		rootfix(t, exitClean, cmd.Dir, "-fix", "./...")
		for name := range readTree(t, cmd.Dir) {
			if strings.Contains(name, ".rootfix") {
				t.Errorf("%v: %s is left", signal, name)
			}
		}
	}
}

func TestSecondFixWaitsForTheFirst(t *testing.T) {
	slow(t)
	dir := copies(t, 2).create(t)
	waiting, ended := make(chan bool, 1), make(chan int, 1)
	second := &tap{seen: func(line string) {
		if strings.HasPrefix(line, "rootfix: waiting for another rootfix -fix") {
			waiting <- true
		}
	}}
	start := sync.OnceFunc(func() {
		go func() {
			ended <- run(t.Context(), []string{"-C", filepath.Join(dir, "p1"), "-fix"}, io.Discard, second)
			close(waiting)
		}()
		if !<-waiting {
			t.Error("the second run did not wait")
		}
	})
	if code := run(t.Context(), []string{"-C", dir, "-fix", "./..."}, io.Discard, &tap{seen: func(string) { start() }}); code != exitClean || <-ended != exitClean {
		t.Errorf("exit code %d; the second run says:\n%s", code, &second.text)
	}
	wantContains(t, second.text.String(), "no findings")
	mustRun(t, dir, "go", "build", "./...")
}

// A dyingDir ends its goroutine, as a kill would the process, before it replaces a second file.
type dyingDir struct {
	safefile.Dir
	replaced int
}

func (d *dyingDir) Rename(from, to string) error {
	if strings.HasSuffix(to, ".go") {
		if d.replaced++; d.replaced == 2 {
			runtime.Goexit()
		}
	}
	return d.Dir.Rename(from, to)
}

func TestNextFixMendsWhatAKillLeft(t *testing.T) {
	slow(t)
	files := copies(t, 1)
	dir, reference := files.create(t), files.create(t)
	module, err := safefile.Open(dir, strings.TrimSpace(mustRun(t, dir, "go", "env", "GOCACHE")))
	if err != nil {
		t.Fatal(err)
	}
	defer module.Close()
	module.Files = &dyingDir{Dir: module.Files}
	var dying sync.WaitGroup
	dying.Go(func() {
		t.Error(module.Apply([]safefile.Replacement{
			{Name: "p0/load.go", Old: []byte(files["p0/load.go"]), New: []byte("package store\n\nvar _ = helper\n")},
			{Name: "p0/helper.go", New: []byte("package store\n\nvar helper int\n")},
		}))
	})
	dying.Wait()

	wantContains(t, rootfix(t, exitError, dir, "./...").stderr, "is half written; rootfix -fix", "undefined: helper")
	wantContains(t, rootfix(t, exitClean, dir, "-fix", "./...").stderr, "rolled back the change to p0/load.go and 1 other file")
	if rootfix(t, exitClean, reference, "-fix", "./..."); !maps.Equal(readTree(t, dir), readTree(t, reference)) {
		t.Errorf("got %q, want %q", readTree(t, dir), readTree(t, reference))
	}
}

func TestOutputErrorIsAnError(t *testing.T) {
	t.Parallel()
	reader, closed := io.Pipe()
	reader.Close()
	var stderr bytes.Buffer
	if code := run(t.Context(), []string{"-C", copies(t, 1).create(t), "-diff", "./..."}, closed, &stderr); code != exitError {
		t.Errorf("exit code %d\n%s", code, &stderr)
	}
	wantContains(t, stderr.String(), io.ErrClosedPipe.Error())
}
