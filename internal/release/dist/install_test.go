//go:build install && unix

package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/testtools/drivertest"
)

func checkout(t *testing.T) string {
	dir, err := filepath.Abs("../../..")
	check(t, err)
	return dir
}

func TestUnpackedArchive(t *testing.T) {
	app, out := drivertest.NewApp(t), t.TempDir()
	app.Run(0, "make", "-C", checkout(t), "dist", "VERSION=v1.2.3", "OUT="+out, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	top := "rootfix-v1.2.3-" + runtime.GOOS + "-" + runtime.GOARCH
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(out, name))
		check(t, err)
		return data
	}
	if got, want := string(read("SHA256SUMS")), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(read(top+".tar.gz")), top); got != want {
		t.Errorf("SHA256SUMS is %q, want %q", got, want)
	}
	app.Run(0, "tar", "-C", out, "-xzf", filepath.Join(out, top+".tar.gz"))

	notices := string(read(top + "/THIRD-PARTY-NOTICES.txt"))
	for _, program := range []string{"rootfix", "gopls-rootfix"} {
		info, err := buildinfo.ReadFile(filepath.Join(out, top, program))
		check(t, err)
		for _, dep := range info.Deps {
			if dep.Replace == nil && !strings.Contains(notices, "= "+dep.Path+" "+dep.Version+" =") {
				t.Errorf("%s links %s, which has no notice", program, dep.Path)
			}
		}
	}
	checkInstalled(t, app, filepath.Join(out, top), "v1.2.3")
}

func TestCloneAndInstall(t *testing.T) {
	app, clone, bin := drivertest.NewApp(t), filepath.Join(t.TempDir(), "my rootfix"), t.TempDir()
	app.Run(0, "git", "clone", "--quiet", "file://"+checkout(t), clone)
	app.Run(0, "git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com", "tag", "-am", "test", "v99.0.0")
	t.Setenv("GOBIN", bin)
	// A user's go command stamps version control information by default.
	t.Setenv("GOFLAGS", "-buildvcs=true")
	app.Run(0, "make", "-C", clone, "install")
	if out := app.Run(0, "make", "-C", clone, "demo"); !strings.Contains(out, "os.OpenRoot") {
		t.Errorf("make demo shows no fix:\n%s", out)
	}
	if changed := app.Run(0, "git", "-C", clone, "status", "--porcelain"); changed != "" {
		t.Errorf("the checkout changed:\n%s", changed)
	}
	check(t, os.RemoveAll(clone))
	checkInstalled(t, app, bin, "v99.0.0")
}

// checkInstalled uses both programs on a module that asks for the running Go's language version.
func checkInstalled(t *testing.T, app *drivertest.App, bin, version string) {
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	rootfix, server := filepath.Join(bin, "rootfix"), filepath.Join(bin, "gopls-rootfix")
	tags, gopls := build.Default.ReleaseTags, "v0.23.0"
	if slices.Contains(tags, "go1.27") {
		gopls = "v0.24.0"
		const genericMethod = "package app\n\nfunc (s *Store) Zero[T any]() (zero T) { return zero }\n"
		check(t, os.WriteFile(filepath.Join(app.Dir, "generic.go"), []byte(genericMethod), 0o644))
	}
	app.Run(0, "go", "mod", "edit", "-go="+strings.TrimPrefix(tags[len(tags)-1], "go")+".0")

	for _, step := range []struct {
		command []string
		want    string
	}{
		{[]string{rootfix, "-version"}, version},
		{[]string{server, "version"}, gopls + "+rootfix." + version},
		{[]string{"go", "version", "-m", server}, "gopls-rootfix\t(devel)"},
		{[]string{rootfix, "doctor"}, server + " is gopls " + gopls},
		{[]string{server, "check", "store.go"}, "os.WriteFile can escape s.BaseDir"},
	} {
		if out := app.Run(0, step.command[0], step.command[1:]...); !strings.Contains(out, step.want) {
			t.Errorf("%v: want %q in:\n%s", step.command, step.want, out)
		}
	}
	app.WantFindings(app.Run(1, rootfix, "./..."), "rootwrite", "rootread", "rootslip", "rootguard")
	app.Run(1, rootfix, "-fix", "./...")
	app.WantFixed("os.OpenRoot")
	app.WantFindings(app.Run(1, rootfix, "./..."), "rootguard")
}
