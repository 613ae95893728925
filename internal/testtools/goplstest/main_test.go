// Package goplstest tests gopls-rootfix as an editor sees it. The tests are not
// in lsp, since that module cannot import rootfix's internal packages.
package goplstest

import (
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

// scratch holds the server and its caches.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "gopls-rootfix"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	// The tests share a cache, so the standard library is analysed once.
	if err := os.Setenv("GOPLSCACHE", filepath.Join(scratch, "cache")); err != nil {
		panic(err)
	}
	m.Run()
}

// server returns the executable under test: the one that make install builds with this Go.
func server(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds gopls")
	}
	program, err := built()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

var built = sync.OnceValues(func() (string, error) {
	module, _ := goplsForThisGo()
	// go test reuses a result unless a file that the test has looked at changes.
	const ownSources = `{{with .Module}}{{if or .Main .Replace}}{{.GoMod}}{{range $.GoFiles}}|{{$.Dir}}/{{.}}{{end}}{{range $.EmbedFiles}}|{{$.Dir}}/{{.}}{{end}}|{{end}}{{end}}`
	sources, err := exec.Command("go", "list", "-C", module, "-deps", "-f", ownSources).Output()
	if err != nil {
		return "", fmt.Errorf("listing the server's sources: %w", err)
	}
	for _, name := range strings.FieldsFunc(string(sources), func(r rune) bool { return r == '|' || r == '\n' }) {
		if _, err := os.Stat(name); err != nil {
			return "", err
		}
	}
	program := filepath.Join(scratch, "gopls-rootfix.exe") // Windows needs the suffix, and other systems ignore it
	if out, err := exec.Command("go", "build", "-C", module, "-buildvcs=false", "-o", program).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the server with %s: %w\n%s", runtime.Version(), err, out)
	}
	return program, nil
})

const checkout = "../../.."

func goplsForThisGo() (module, version string) {
	if slices.Contains(build.Default.ReleaseTags, "go1.27") {
		return checkout + "/lsp/go1.27", "v0.24.0"
	}
	return checkout + "/lsp", "v0.23.0"
}

// newModule writes the files, with a go.mod if they have none, and returns their directory.
func newModule(t testing.TB, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{"go.mod": {Data: []byte("module example.com/m\n\ngo 1.25\n")}}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return string(out)
}
