package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Package user sees a function, a method and a field of mid, which builds on base.
func TestFactsOfDependenciesAreKeptUntilTheyChange(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	cache, dir := t.TempDir(), readArchive(t, "testdata/cache.txtar").create(t)
	t.Setenv("GOCACHE", cache)
	check := func(when string, findings int) {
		t.Helper()
		if out := rootfix(t, exitFindings, dir, "./user").stdout; strings.Count(out, "\n") != findings {
			t.Fatalf("%s: want %d findings, got:\n%s", when, findings, out)
		}
	}
	entries := func() []string {
		names, _ := filepath.Glob(filepath.Join(cache, "*", "*-rootfix-d"))
		return names
	}

	check("with an empty cache", 4)
	first := entries()
	if len(first) < 4 {
		t.Fatalf("want entries for the listing, user, mid and base, got %d", len(first))
	}
	// A file that is written again may get its old inode back, but not its old time.
	earlier := time.Now().Add(-time.Minute).Truncate(time.Second)
	for _, name := range first {
		if err := os.Chtimes(name, earlier, earlier); err != nil {
			t.Fatal(err)
		}
	}
	check("with a warm cache", 4)
	for _, name := range entries() {
		if info, err := os.Stat(name); err != nil || !info.ModTime().Equal(earlier) {
			t.Errorf("%s was computed again", name)
		}
	}

	for _, name := range first {
		writeFile(t, name, strings.ReplaceAll(readFile(t, name), "Remove", "Remova"))
	}
	check("with altered entries", 4)
	for _, name := range first {
		writeFile(t, name, "")
	}
	check("with empty entries", 4)

	base := filepath.Join(dir, "base", "base.go")
	writeFile(t, base, strings.Replace(readFile(t, base), "(dir, name)", `(dir, "ab")`, 1))
	check("after an edit of the same size in base", 1)

	writeFile(t, base, readFile(t, base)+"func unused() { missing() }\n")
	wantContains(t, rootfix(t, exitError, dir, "./user").stderr, "undefined: missing")

	mustRun(t, dir, "go", "clean", "-cache")
	if left := entries(); len(left) > 0 {
		t.Errorf("go clean -cache left %v", left)
	}
}

// A run starts on the packages that the last one listed, and must not end with them.
func TestChangedListingIsNoticed(t *testing.T) {
	t.Parallel()
	store := readArchive(t, "testdata/store.txtar")
	dir := tree{"go.mod": store["go.mod"], "load.go": store["load.go"]}.create(t)
	for _, step := range []struct {
		do   func()
		want string
	}{
		{func() {}, "2 findings in 1 package "},
		{func() { writeFile(t, filepath.Join(dir, "save.go"), store["save.go"]) }, "5 findings in 1 package "},
		{func() { writeFile(t, filepath.Join(dir, "sub", "load.go"), store["load.go"]) }, "7 findings in 2 packages "},
		{func() { writeFile(t, filepath.Join(dir, "save.go"), "//go:build never\n\n"+store["save.go"]) }, "4 findings in 2 packages "},
		{func() { os.Remove(filepath.Join(dir, "sub", "load.go")) }, "2 findings in 1 package "},
	} {
		step.do()
		wantContains(t, rootfix(t, exitFindings, dir, "./...").stderr, "rootfix: "+step.want)
	}
}
