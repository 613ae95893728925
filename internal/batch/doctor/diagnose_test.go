package doctor

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

func TestDiagnose(t *testing.T) {
	for _, tt := range []struct {
		name    string
		change  func(*machine)
		healthy bool
		want    string
	}{
		{"sound", func(*machine) {}, true, "/bin/gopls-rootfix is gopls v0.23.0 with rootfix, built with go1.26.8"},
		{"newer patch of Go", func(m *machine) { m.goVersion = "go1.26.9 X:jsonv2" }, true, "go1.26.9 has no known os.Root defect"},
		{"server older than Go", func(m *machine) { m.goVersion, m.rootfixGo = "go1.27.3", "go1.27.3" }, false, "(gopls v0.23.0) was built with go1.26.8, and cannot type-check code for go1.27.3"},
		{"rootfix older than Go", func(m *machine) { m.goVersion, m.server.goVersion = "go1.27.3", "go1.27.0" }, false, "rootfix was built with go1.26.8, and cannot"},
		{"stock gopls renamed", func(m *machine) { m.server.hasRootfix = false }, false, "is not gopls with rootfix's analyzers"},
		{"defective Go", func(m *machine) { m.goVersion = "go1.26.4" }, false, "CVE-2026-39822"},
		{"defect on another platform", func(*machine) {}, true, "none on linux:\n           GO-2026-6604"},
		{"defect on this platform", func(m *machine) { m.goos = "windows" }, false, "out of the root, on Windows"},
		{"the list has a date", func(m *machine) { m.goVersion = "go1.26.9" }, true, "complete up to " + checkedUntil},
		{"no go", func(m *machine) { m.goErr = exec.ErrNotFound }, false, "go is not on PATH, nor where"},
		{"only rootfix lsp", func(m *machine) { m.server, m.commandOnPath = nil, true }, true, "have your editor start rootfix lsp"},
		{"Go without os.Root", func(m *machine) { m.goVersion = "go1.23.4" }, true, "go1.23.4 has no os.Root"},
		{"development Go", func(m *machine) { m.goVersion = "devel +abc" }, true, "is not a release"},
		{"broken Go", func(m *machine) { m.goErr = errors.New("cannot find GOROOT") }, false, "go env fails: cannot find GOROOT"},
		{"go 1.24 module", func(m *machine) { m.modules[0].GoVersion = "1.24.2" }, true, "Go 1.24's os.Root has no method"},
		{"go 1.23 module", func(m *machine) { m.modules[0].GoVersion = "1.23" }, true, "no os.Root fix"},
		{"defective go line", func(m *machine) { m.modules[0].GoVersion = "1.25.0" }, true, "go line of module example.com/m lets it be built with go1.25.0"},
		{"defective toolchain line", func(m *machine) { m.modules[0].Toolchain = "go1.27.1" }, true, "remedy: go get toolchain@1.27.2"},
		{"no go line", func(m *machine) { m.modules[0].GoVersion = "" }, true, "(go 1.16) gets no os.Root fix"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m := &machine{
				goVersion: "go1.26.8", goos: "linux", rootfixGo: "go1.26.8",
				modules: []module{{Path: "example.com/m", GoVersion: "1.25"}},
				server:  &server{path: "/bin/gopls-rootfix", goVersion: "go1.26.8", gopls: "v0.23.0", hasRootfix: true},
			}
			tt.change(m)
			verdicts := diagnose(m)
			if report, healthy := format(verdicts); healthy != tt.healthy || !strings.Contains(report, tt.want) {
				t.Errorf("healthy = %v, want %v and %q in:\n%s", healthy, tt.healthy, tt.want, report)
			}
			for _, v := range verdicts {
				if v.level != fine && v.remedy == "" {
					t.Errorf("no remedy for %q", v.text)
				}
			}
		})
	}
}

func TestAdviceNamesSoundReleases(t *testing.T) {
	for _, release := range []string{"go1.24", "go1.25.0", "go1.26.8", "go1.27.0"} {
		m := module{GoVersion: soundIn(release), Toolchain: "go" + soundIn(release)}
		if verdicts := judgeLines(m); len(verdicts) > 0 {
			t.Errorf("after the advice for %s: %v", release, verdicts)
		}
	}
}

func TestDefectsOf(t *testing.T) {
	for release, want := range map[string]string{
		"go1.24.2":  "3750 4403 4602 4970 6604",
		"go1.24.3":  "3750 4602 4970 6604",
		"go1.24.4":  "4602 4970 6604",
		"go1.25.0":  "4602 4864 4970 6604 other 73868 80073",
		"go1.25.1":  "4602 4864 4970 6604 73868 80073",
		"go1.25.7":  "4602 4864 4970 6604 80073",
		"go1.25.8":  "4864 4970 6604 80073",
		"go1.25.9":  "4970 6604 80073",
		"go1.25.12": "6604 80073 other",
		"go1.25.13": "6604 80073",
		"go1.26rc1": "4602 4864 4970 6604 80073",
		"go1.26.1":  "4864 4970 6604 80073",
		"go1.26.2":  "4970 6604 80073",
		"go1.26.8":  "6604 80073",
		"go1.26.9":  "",
		"go1.27rc1": "4970 6604",
		"go1.27rc2": "6604",
		"go1.27.1":  "6604",
		"go1.27.2":  "",
	} {
		var got []string
		for _, d := range defectsOf(release) {
			if strings.HasPrefix(d.text, "GO-") {
				got = append(got, d.text[len("GO-2026-"):][:4])
			} else if number, ok := strings.CutPrefix(d.text, "golang/go#"); ok {
				got = append(got, number[:5])
			} else {
				got = append(got, "other")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has defects %v, want %s", release, got, want)
		}
	}
}
