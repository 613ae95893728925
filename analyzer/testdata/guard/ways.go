package guard

import (
	"io/fs"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// In this file the comparison is there, but not on every way to the call.

func ComparedIfAsked(dir, name string, strict bool) {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil || strict && !isBelow(dir, p) {
		return
	}
	os.Open(p) // want unchecked comparison
}

func ComparedLater(dir, name string) bool {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	os.Open(p) // want unchecked comparison
	return isBelow(dir, p)
}

func RefusesOnePlace(dir, name string) {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil || strings.HasPrefix(p, "/etc/") {
		return
	}
	os.Open(p) // want unchecked stops
}

func confineIf(strict bool, dir, p string) error {
	if strict {
		return confine(dir, p)
	}
	return nil
}

func HelperIfAsked(dir, name string, strict bool) {
	if p := filepath.Join(dir, name); confineIf(strict, dir, p) == nil {
		os.Open(p) // want unchecked comparison
	}
}

func FailureLogged(dir, name string) {
	p := filepath.Join(dir, filepath.Base(name)+".txt")
	if err := confine(dir, p); err != nil {
		log.Print(err)
	}
	os.Open(p) // want unchecked goes ahead
}

func LinkLogged(dir, name string) {
	p := filepath.Join(dir, filepath.Base(name)+".txt")
	if info, err := os.Lstat(p); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		log.Print("a link")
	}
	os.Create(p) // want unchecked goes ahead
}

func openInside(dir, name string) {
	if p := filepath.Join(dir, name); confine(dir, p) == nil {
		os.Open(p) // want race
	}
}

func RootIsAName(top string, r *http.Request) {
	openInside(filepath.Join(top, r.FormValue("tenant")), "index") // want request top
	openInside(top, r.FormValue("f"))
}

func realPath(p string) (string, error) { return filepath.EvalSymlinks(p) }

func ResolvedByHelper(dir, name string) {
	p := filepath.Join(dir, name)
	if resolved, err := realPath(p); err == nil && isBelow(dir, resolved) {
		os.Open(p) // want race
	}
}

func removeEntries(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		os.Remove(filepath.Join(dir, e.Name()))
	}
}

func CalleeStaysOnEntries(dir, name string) {
	if p := filepath.Join(dir, name); confine(dir, p) == nil {
		removeEntries(p) // want race
	}
}
