package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// verdicts maps packages and tests to pass, fail or skip.
type verdicts map[string]string

// compareTests returns the number of tests and those whose verdict the change altered.
func (c change) compareTests(long bool) (int, []string, error) {
	runs, err := c.testRuns(long)
	if err != nil {
		return 0, nil, err
	}
	before, after := verdicts{}, verdicts{}
	if err := c.undone(func() error { return c.test(runs, before) }); err != nil {
		return 0, nil, err
	}
	if err := c.test(runs, after); err != nil {
		return 0, nil, err
	}
	return len(after), differences(before, after), nil
}

// testRuns returns the arguments of each go test. With -short, the Go project's tests use no network.
func (c change) testRuns(long bool) ([][]string, error) {
	if c.testAll && long {
		return [][]string{{"./..."}}, nil
	} else if c.testAll {
		return [][]string{{"-short", "./..."}}, nil
	}
	patterns := packagesOf(c.edited())
	// Most of cmd/go/internal is tested only by the scripts of cmd/go.
	changesGo := c.name == "cmd" && slices.ContainsFunc(c.names, func(name string) bool { return strings.HasPrefix(name, "go/") })
	if changesGo && !slices.Contains(patterns, "./go") {
		patterns = append(patterns, "./go")
	}
	runs := [][]string{append([]string{"-short"}, patterns...)}
	if !changesGo || !long {
		return runs, nil
	}
	online, err := scriptsThatNeedNetwork(c.dir)
	return append(runs, []string{"-run=^TestScript$", "-skip=^TestScript$/^(" + strings.Join(online, "|") + ")$", "./go"}), err
}

var networkCondition = regexp.MustCompile(`\[!?net:`)

func scriptsThatNeedNetwork(dir string) ([]string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	scripts, err := fs.Glob(root.FS(), "go/testdata/script/*.txt")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, script := range scripts {
		text, err := root.ReadFile(script)
		if err != nil {
			return nil, err
		}
		if networkCondition.Match(text) {
			names = append(names, regexp.QuoteMeta(strings.TrimSuffix(path.Base(script), ".txt")))
		}
	}
	return names, nil
}

func (c change) test(runs [][]string, v verdicts) error {
	offline := shell{c.dir, append(slices.Clone(c.env), "GOPROXY=off")}
	for _, args := range runs {
		events, stderr, _, err := offline.run(c.goCommand, append([]string{"test", "-json", "-count=1", "-vet=off", "-timeout=2h"}, args...)...)
		if err != nil {
			return err
		}
		if v.read(events) == 0 {
			return fmt.Errorf("go test ran nothing:\n%s", stderr)
		}
	}
	return nil
}

// read adds the verdicts in the output of go test -json, and returns their number.
func (v verdicts) read(events string) (n int) {
	for line := range strings.Lines(events) {
		var e struct{ Action, Package, Test string }
		if json.Unmarshal([]byte(line), &e) == nil && (e.Action == "pass" || e.Action == "fail" || e.Action == "skip") {
			v[strings.TrimSpace(e.Package+" "+e.Test)] = e.Action
			n++
		}
	}
	return n
}

func differences(before, after verdicts) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if before[name] != after[name] {
			lines = append(lines, fmt.Sprintf("%s: %s before, %s after", name, cmp.Or(before[name], "not run"), cmp.Or(after[name], "not run")))
		}
	}
	return lines
}
