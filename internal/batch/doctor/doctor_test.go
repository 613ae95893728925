//go:build unix

package doctor

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestRunFindsProblems(t *testing.T) {
	goPath, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	goMod := &fstest.MapFile{Data: []byte("module example.com/m\n\ngo 1.24\n")}
	script := &fstest.MapFile{Data: []byte("#!/bin/sh\n"), Mode: 0o755}
	for _, tt := range []struct {
		name  string
		files fstest.MapFS
		noGo  bool
		want  []string
	}{
		{name: "nothing installed", files: fstest.MapFS{"go.mod": goMod}, want: []string{"gopls-rootfix is not installed", "remedy: run make install", "module example.com/m (go 1.24)"}},
		{name: "installed off PATH", files: fstest.MapFS{"gobin/gopls-rootfix": script}, want: []string{"gobin, which is not on PATH", "is not in a Go module"}},
		{name: "wrapper script", files: fstest.MapFS{"path/gopls-rootfix": script}, want: []string{"is not a Go executable"}},
		{name: "rootfix off PATH", files: fstest.MapFS{"gopath/bin/rootfix": script}, want: []string{"note     rootfix is in ", "gopath/bin, which is not on PATH"}},
		{name: "all off PATH", noGo: true, files: fstest.MapFS{"goroot/bin/go": script, "gobin/gopls-rootfix": script}, want: []string{"goroot/bin, which is not on PATH", "gobin, which is not on PATH"}},
		{name: "toolchain line", files: fstest.MapFS{"go.mod": {Data: []byte("module m\r\ngo 1.23\r\ntoolchain go1.24.1 // pinned\r\n")}}, want: []string{"toolchain line of module m lets it be built with go1.24.1"}},
		{name: "damaged go.mod", files: fstest.MapFS{"go.mod": {Data: []byte("modul m\n")}}, want: []string{"unknown directive: modul"}},
		{name: "workspace", files: fstest.MapFS{
			"go.work":  {Data: []byte("go 1.25\n\nuse ./a\nuse ./b\n")},
			"a/go.mod": goMod,
			"b/go.mod": {Data: []byte("module example.com/b\n\ngo 1.25\n")},
		}, want: []string{"module example.com/m (go 1.24)", "module example.com/b (go 1.25) gets every fix"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir, goDir := t.TempDir(), t.TempDir()
			if err := os.CopyFS(dir, tt.files); err != nil {
				t.Fatal(err)
			}
			if tt.noGo {
				t.Setenv("GOROOT", filepath.Join(dir, "goroot"))
			} else if err := os.Symlink(goPath, filepath.Join(goDir, "go")); err != nil {
				t.Fatal(err)
			}
			t.Setenv("GOPATH", filepath.Join(dir, "gopath"))
			t.Setenv("PATH", goDir+":"+filepath.Join(dir, "path"))
			t.Setenv("GOBIN", filepath.Join(dir, "gobin"))
			var out strings.Builder
			if healthy, err := Run(t.Context(), dir, &out); healthy || err != nil {
				t.Errorf("Run = %v, %v; want unhealthy and no error", healthy, err)
			}
			for _, want := range tt.want {
				if !strings.Contains(out.String(), want) {
					t.Errorf("want %q in:\n%s", want, &out)
				}
			}
		})
	}
}

func TestRunNeedsADirectory(t *testing.T) {
	for dir, want := range map[string]string{"missing": "no such file", "doctor.go": "is not a directory"} {
		if _, err := Run(t.Context(), dir, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", dir, err, want)
		}
	}
}
