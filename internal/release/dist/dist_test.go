package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

var program = []file{{"rootfix", 0o755, []byte("code")}}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPackZip(t *testing.T) {
	name, data, err := pack("top", platform{"windows", "amd64"}, program)
	check(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	content, err := fs.ReadFile(archive, "top/rootfix")
	check(t, err)
	if name != "top.zip" || string(content) != "code" {
		t.Errorf("%s holds %q", name, content)
	}
}

func TestPackTar(t *testing.T) {
	name, data, err := pack("top", platform{"darwin", "arm64"}, program)
	check(t, err)
	plain, err := gzip.NewReader(bytes.NewReader(data))
	check(t, err)
	archive := tar.NewReader(plain)
	header, err := archive.Next()
	check(t, err)
	content, err := io.ReadAll(archive)
	check(t, err)
	if name != "top.tar.gz" || header.Name != "top/rootfix" || header.Mode != 0o755 || string(content) != "code" {
		t.Errorf("%s holds %s, mode %o: %q", name, header.Name, header.Mode, content)
	}
}

func TestLicencesIn(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, fstest.MapFS{"license.go": {Data: []byte("package p")}}))
	if _, err := licencesIn(dir); err == nil || !strings.Contains(err.Error(), "no licence file") {
		t.Errorf("got %v, want an error for a module with no licence", err)
	}
	check(t, os.CopyFS(dir, fstest.MapFS{"COPYING": {Data: []byte("terms")}, "LICENSE-THIRD-PARTY": {Data: []byte("more")}}))
	text, err := licencesIn(dir)
	check(t, err)
	if want := "\n--- COPYING ---\n\nterms\n--- LICENSE-THIRD-PARTY ---\n\nmore"; string(text) != want {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestBadArguments(t *testing.T) {
	for _, tt := range []struct{ version, platform, want string }{
		{"", "linux/amd64", "no version"},
		{"../v1", "linux/amd64", "cannot be part of a file name"},
		{"v1", "linux", "is not GOOS/GOARCH"},
	} {
		err := release{version: tt.version}.write(t.TempDir(), []string{tt.platform})
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%+v: got %v", tt, err)
		}
	}
}
