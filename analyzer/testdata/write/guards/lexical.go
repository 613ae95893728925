package guards

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

func Prefix(dir, name string) {
	p := filepath.Join(dir, name)
	if strings.HasPrefix(p, filepath.Clean(dir)+string(filepath.Separator)) {
		os.Create(p) // want write dir name
	}
}

func Rel(dir, name string) {
	p := filepath.Join(dir, name)
	if rel, err := filepath.Rel(dir, p); err != nil || strings.HasPrefix(rel, "..") {
		return
	}
	os.Create(p) // want write dir name
}

func Rewritten(dir, name string) {
	os.Create(filepath.Join(dir, filepath.Clean("/"+name))) // want write dir name
	os.Create(filepath.Join(dir, filepath.Base(name)))      // want write dir name
	os.Create(filepath.Join(dir, sanitize(name)))           // want write dir name
}

var word = regexp.MustCompile(`^\w+$`)

func isSafe(name string) bool { return !strings.Contains(name, "..") }

func sanitize(name string) string { return strings.ReplaceAll(name, "..", "_") }

func Tested(dir, name string) {
	if !filepath.IsLocal(name) || !word.MatchString(name) || !isSafe(name) {
		return
	}
	os.Create(filepath.Join(dir, name)) // want write dir name
}
