package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"go/version"
	"os/exec"
	"slices"
	"strings"

	rootfix "github.com/rootfix/rootfix/internal/version"
)

const reinstall = "run make install in the rootfix checkout"

func diagnose(m *machine) []verdict {
	if m.goErr != nil {
		return []verdict{goFailure(m), judgeServer(m)}
	}
	verdicts := []verdict{judgeGo(m.goVersion, m.goos), judgeRootfix(m), judgeServer(m)}
	switch {
	case m.moduleErr != nil:
		return append(verdicts, verdict{problem, "the module does not load: " + m.moduleErr.Error(),
			"correct go.mod or go.work, or install the Go it asks for, until go list -m succeeds"})
	case len(m.modules) == 0:
		return append(verdicts, verdict{problem, m.dir + " is not in a Go module",
			"run rootfix doctor in your module, and open that folder in the editor"})
	}
	for _, mod := range m.modules {
		verdicts = append(verdicts, judgeModule(mod))
		verdicts = append(verdicts, judgeLines(mod)...)
	}
	return verdicts
}

func goFailure(m *machine) verdict {
	switch {
	case !errors.Is(m.goErr, exec.ErrNotFound):
		return verdict{problem, "go env fails: " + m.goErr.Error(), "correct the Go installation or go.mod until go env succeeds here"}
	case m.installed["go"] != "":
		return offPath(problem, "go", m)
	}
	return verdict{problem, "go is not on PATH, nor where Go is usually installed", "install Go, and add it to the PATH of both your shell and your editor"}
}

func offPath(l level, program string, m *machine) verdict {
	return verdict{l, program + " is in " + m.installed[program] + ", which is not on PATH", "add that directory to the PATH of both your shell and your editor"}
}

func judgeGo(reported, goos string) verdict {
	v := release(reported)
	switch {
	case !version.IsValid(v):
		return verdict{note, fmt.Sprintf("Go version %q is not a release, so its os.Root defects are unknown", reported), "build with a Go release"}
	case version.Compare(version.Lang(v), "go1.24") < 0:
		return verdict{note, v + " has no os.Root", "upgrade to " + soundReleases}
	}
	const caveat = "the list is complete up to " + checkedUntil + "; govulncheck knows later reports"
	found := defectsOf(v)
	if len(found) == 0 {
		return verdict{level: fine, text: v + " has no known os.Root defect\n" + caveat}
	}
	var list string
	for _, d := range found {
		list += "\n  " + d.text
		if d.on != anywhere {
			list += ", on " + string(d.on)
		}
	}
	list += "\n" + caveat
	if !slices.ContainsFunc(found, func(d defect) bool { return d.on.includes(goos) }) {
		return verdict{note, v + " has known os.Root defects, though none on " + goos + ":" + list, "build for those platforms with " + soundReleases}
	}
	return verdict{problem, v + " has known os.Root defects:" + list, "build your program with " + soundReleases}
}

func judgeRootfix(m *machine) verdict {
	switch {
	case olderLanguage(m.rootfixGo, m.goVersion):
		return stale(commandName, m.rootfixGo, m.goVersion)
	case !m.commandOnPath && m.installed[commandName] != "":
		return offPath(note, commandName, m)
	}
	return verdict{level: fine, text: "rootfix was built with " + m.rootfixGo}
}

func judgeServer(m *machine) verdict {
	const missing = serverName + " is not installed: it is not on PATH, in GOBIN or beside rootfix"
	s := m.server
	switch {
	case s == nil && m.installed[serverName] != "":
		return offPath(problem, serverName, m)
	case s == nil && m.commandOnPath:
		return verdict{note, missing, "have your editor start rootfix lsp, or " + reinstall}
	case s == nil:
		return verdict{problem, missing + ", so editors show no findings", reinstall}
	case s.goVersion == "":
		return verdict{problem, s.path + " is not a Go executable; VS Code rejects a wrapper script", "remove it, and " + reinstall}
	case s.gopls == "" || !s.hasRootfix:
		return verdict{problem, s.path + " is not gopls with rootfix's analyzers", "remove it, and " + reinstall}
	case olderLanguage(s.goVersion, m.goVersion):
		return stale(fmt.Sprintf("%s (gopls %s)", s.path, s.gopls), s.goVersion, m.goVersion)
	}
	return verdict{level: fine, text: fmt.Sprintf("%s is gopls %s with rootfix, built with %s", s.path, s.gopls, s.goVersion)}
}

func stale(program, built, local string) verdict {
	return verdict{problem,
		fmt.Sprintf("%s was built with %s, and cannot type-check code for %s", program, built, local),
		reinstall + ", with " + release(local)}
}

func judgeModule(m module) verdict {
	// The go command assumes 1.16 where go.mod has no go line.
	goLine := cmp.Or(m.GoVersion, "1.16")
	subject := fmt.Sprintf("module %s (go %s) gets ", m.Path, goLine)
	const raise = "go get go@" + rootfix.SoundGo + " turns on every os.Root fix"
	switch lang := version.Lang("go" + goLine); {
	case version.Compare(lang, "go1.24") < 0:
		return verdict{note, subject + "no os.Root fix, only the resolve fix, which can be raced", raise}
	case lang == "go1.24":
		return verdict{note, subject + "the resolve fix where Go 1.24's os.Root has no method, as for WriteFile and MkdirAll", raise}
	}
	return verdict{level: fine, text: subject + "every fix"}
}

// judgeLines looks at the releases that go.mod lets others build with. The go command on
// another machine, and actions/setup-go, may take exactly the release that a line names.
func judgeLines(m module) (verdicts []verdict) {
	for _, line := range []struct{ name, release, remedy string }{
		{"go", "go" + m.GoVersion, "go get go@" + soundIn("go"+m.GoVersion) + "; in a library that must stay older, tell its users to build with " + soundReleases},
		{"toolchain", release(m.Toolchain), "go get toolchain@" + soundIn(m.Toolchain)},
	} {
		// For a go line too old for os.Root, judgeModule has the advice.
		if n := len(defectsOf(line.release)); n > 0 {
			text := fmt.Sprintf("the %s line of module %s lets it be built with %s, whose os.Root has known defects (%d)", line.name, m.Path, line.release, n)
			verdicts = append(verdicts, verdict{note, text, line.remedy})
		}
	}
	return verdicts
}

// olderLanguage reports whether a belongs to an earlier Go release series than b.
func olderLanguage(a, b string) bool {
	a, b = version.Lang(release(a)), version.Lang(release(b))
	return a != "" && b != "" && version.Compare(a, b) < 0
}

// release drops what a vendor or an experiment appends, as in "go1.26.8 X:jsonv2".
func release(reported string) string {
	v, _, _ := strings.Cut(reported, " ")
	v, _, _ = strings.Cut(v, "-")
	return v
}
