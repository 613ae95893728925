package built

import (
	"io/fs"
	"os"
	"path/filepath"
)

func Swapped(dir, name string) {
	a, b := filepath.Join(dir, name), "fixed"
	a, b = b, a
	os.Remove(a)
	os.Remove(b) // want write dir name
}

func Shadowed(dir, name string) {
	p := filepath.Join(dir, name)
	{
		p := "fixed"
		os.Remove(p)
	}
	os.Remove(p) // want write dir name
}

func AssignedInClosure(dir, name string) {
	var p string
	func() { p = filepath.Join(dir, name) }()
	os.Remove(p) // want write dir name
}

func AssignedAfterDefer(dir, name string) {
	var p string
	defer func() {
		os.Remove(p) // want write dir name
	}()
	p = filepath.Join(dir, name)
}

func FallsThrough(dir, name string, n int) {
	p := "fixed"
	switch n {
	case 0:
		p = filepath.Join(dir, name)
		fallthrough
	case 1:
		os.Remove(p) // want write dir name
	default:
		os.Remove(p)
	}
}

func JumpsBack(dir, name string) {
	p := "fixed"
again:
	if os.Remove(p) != nil { // want write dir name
		p = filepath.Join(dir, name)
		goto again
	}
}

func GrowsInLoop(dir string, parts []string) {
	p := dir
	for _, part := range parts {
		p = filepath.Join(p, part)
		os.Mkdir(p, 0o700) // want write dir
	}
}

func AppendedInSteps(dir, name string) {
	p := dir
	p += "/"
	p += name
	os.Remove(p) // want write dir name
}

func NameFromTypeSwitch(dir string, key any) {
	switch key := key.(type) {
	case string:
		os.Remove(filepath.Join(dir, key)) // want write dir key
	}
}

func bothPaths(dir, name string) (data, index string) {
	return filepath.Join(dir, name), filepath.Join(dir, "index")
}

func SeveralResults(dir, name string) {
	data, index := bothPaths(dir, name)
	os.Remove(data) // want write dir name
	os.Remove(index)
}

func joinAll(dir string, parts ...string) string {
	return filepath.Join(dir, filepath.Join(parts...))
}

func Variadic(dir, name string) {
	os.Remove(joinAll(dir, "a", name)) // want write dir name
	os.Remove(joinAll(dir, "a", "b"))
}

type Typed[T any] struct{ root string }

func (t Typed[T]) path(name string) string { return filepath.Join(t.root, name) }

type Embedding struct{ Typed[int] }

func GenericAndPromoted(t Typed[string], e Embedding, name string) {
	os.Remove(t.path(name))                // want write root name
	os.Remove(e.path(name))                // want write root name
	os.Remove(Typed[string].path(t, name)) // want write root name
}

func SinkInLocalFunction(dir, name string) {
	write := func(file string, mode fs.FileMode) error { return os.WriteFile(file, nil, mode) }
	write(filepath.Join(dir, name), 0o600) // want write write dir name
}
