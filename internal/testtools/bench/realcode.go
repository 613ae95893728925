package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	goplsModule  = "golang.org/x/tools/gopls@v0.23.0"
	gosecCommand = "github.com/securego/gosec/v2/cmd/gosec@v2.30.0"
)

func (b *bench) againstGosec() error {
	dir, err := b.copyOfGopls()
	if err != nil {
		return err
	}
	if _, err := goOutput(b.work, []string{"GOBIN=" + b.work}, "install", gosecCommand); err != nil {
		return err
	}
	fmt.Printf("\n%s\n", goplsModule)
	costs, err := b.measure(
		subject{name: "gosec", dir: dir, exit: 1, args: []string{filepath.Join(b.work, "gosec"), "-quiet", "-include=G304,G305,G703,G122", "./..."}},
		b.afresh("rootfix, afresh", dir, "./..."),
		b.again("rootfix, again", dir, "./..."),
		b.afterEdit("rootfix, after an edit", dir, "internal/cache/snapshot.go"),
		b.afresh("rootfix -diff, afresh", dir, "-diff", "./..."),
		b.cold("rootfix, empty build cache", dir),
	)
	if err != nil {
		return err
	}
	gosec, afresh, again, edited, diff, cold := costs[0], costs[1], costs[2], costs[3], costs[4], costs[5]
	for _, other := range []cost{again, edited, cold} {
		if other.stdout != afresh.stdout || other.stderr != afresh.stderr {
			return fmt.Errorf("the cache changes the output from\n%s%sto\n%s%s", afresh.stdout, afresh.stderr, other.stdout, other.stderr)
		}
	}
	b.atLeast("times faster than gosec, afresh", gosec.wall/afresh.wall, 20)
	b.atLeast("times faster than gosec, again", gosec.wall/again.wall, 50)
	b.atLeast("times faster than gosec, after an edit", gosec.wall/edited.wall, 30)
	b.atMost("MiB", afresh.peak, 300)
	b.atMost("-diff against reporting", diff.wall/afresh.wall, 2)
	b.atMost("empty cache against afresh", cold.wall/afresh.wall, 2)
	return nil
}

// againstPackages compares the command's loader with go/packages, which the example multichecker runs the same analyzers on.
func (b *bench) againstPackages() error {
	dir, err := b.copyOfGopls()
	if err != nil {
		return err
	}
	if _, err := goOutput(".", nil, "build", "-o", b.work, "./examples/multichecker"); err != nil {
		return err
	}
	fmt.Printf("\nThe loader against go/packages, on %s\n", goplsModule)
	_, err = b.measure(
		subject{name: "go/packages", dir: dir, exit: 3, args: []string{filepath.Join(b.work, "multichecker"), "-printf=false", "-test=false", "./..."}},
		b.cold("rootfix, empty build cache", dir),
	)
	return err
}

func (b *bench) goTree() error {
	small, err := b.copyOfGopls()
	if err != nil {
		return err
	}
	goroot, err := goOutput(".", nil, "env", "GOROOT")
	if err != nil {
		return err
	}
	large := filepath.Join(goroot, "src", "cmd")
	smallLines, err := countLines(small)
	if err != nil {
		return err
	}
	largeLines, err := countLines(large)
	if err != nil {
		return err
	}
	fmt.Printf("\nThe Go tree's src/cmd\n")
	costs, err := b.measure(
		b.afresh(fmt.Sprintf("gopls, %d lines", smallLines), small, "./..."),
		b.afresh(fmt.Sprintf("src/cmd, %d lines", largeLines), large, "./..."),
	)
	if err != nil {
		return err
	}
	b.atMost("MiB", costs[1].peak, 1024)
	b.atMost("time per line against gopls", costs[1].wall/float64(largeLines)/(costs[0].wall/float64(smallLines)), 1.2)
	return nil
}

// copyOfGopls returns a copy of the module outside the module cache, with its dependencies downloaded.
func (b *bench) copyOfGopls() (string, error) {
	dir := filepath.Join(b.work, "gopls")
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	out, err := goOutput(b.work, nil, "mod", "download", "-json", goplsModule)
	if err != nil {
		return "", err
	}
	var module struct{ Dir string }
	if err := json.Unmarshal([]byte(out), &module); err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, os.DirFS(module.Dir)); err != nil {
		return "", err
	}
	_, err = goOutput(dir, nil, "mod", "download")
	return dir, err
}

// countLines counts the lines of the files that ./... builds in dir.
func countLines(dir string) (int, error) {
	names, err := goOutput(dir, nil, "list", "-f", "{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}", "./...")
	if err != nil {
		return 0, err
	}
	lines := 0
	for _, name := range strings.FieldsFunc(names, func(r rune) bool { return r == '\n' }) {
		content, err := os.ReadFile(name)
		if err != nil {
			return 0, err
		}
		lines += bytes.Count(content, []byte("\n"))
	}
	return lines, nil
}
