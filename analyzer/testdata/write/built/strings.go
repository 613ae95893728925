package built

import (
	"os"
	"path/filepath"
	"strings"
)

func TrimmedRoot(top, name string) {
	os.Remove(strings.TrimSuffix(top, "/") + "/" + name) // want write top name
}

func TrimmedSuffix(top, name string) {
	os.Remove(strings.TrimSuffix(filepath.Join(top, name), ".gz")) // want write top name
}

func JoinedList(top, name string) {
	os.Remove(strings.Join([]string{top, name}, "/")) // want write top name
	os.Remove(strings.Join([]string{top, name}, "-"))
}

type place struct{ path string }

func placeOf(s string) place               { return place{strings.TrimRight(s, "/")} }
func (p place) String() string             { return p.path }
func (p place) child(c place) place        { return placeOf(filepath.Join(p.path, c.String())) } // want write placeOf p.path
func InWrapperType(top place, name string) { os.Remove(top.child(placeOf(name)).String()) }      // want write top.path

func Matched(top, kind string) {
	switch kind {
	case "audit", "access":
		os.Remove(filepath.Join(top, kind))
	case "..":
		os.Remove(filepath.Join(top, kind)) // want write top kind
	default:
		os.Remove(filepath.Join(top, kind)) // want write top kind
	}
	if kind != "a" && kind != "b" {
		return
	}
	os.Remove(filepath.Join(top, kind))
}
