package dynamic

import (
	"cmp"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type eraser interface{ erase(file string) error }

type disk struct{}

func (disk) erase(file string) error { return os.Remove(file) }

type labeller interface{ label(file string) }

func (disk) label(string) {}

var remove = os.Remove

type hooks struct{ wipe func(string) error }

var defaults = hooks{wipe: os.RemoveAll}

func Calls(dir, name string, e eraser, l labeller, d disk) {
	p := filepath.Join(dir, name)
	e.erase(p)       // want write e.erase os.Remove
	remove(p)        // want write remove os.Remove
	defaults.wipe(p) // want write os.RemoveAll
	method := d.erase
	method(p) // want write method os.Remove
	l.label(p)
}

func Carried(dir, name string, parts []string) {
	os.Remove(filepath.Join(cmp.Or(dir, "."), name))                 // want write dir name
	os.Remove(strings.ToLower(filepath.Join(dir, name)))             // want write dir name
	os.Remove(filepath.Join(slices.Concat([]string{dir}, parts)...)) // want write dir parts

	var b strings.Builder
	b.WriteString(dir)
	b.WriteByte('/')
	b.WriteString(name)
	os.Remove(b.String()) // want write dir name

	set := map[string]bool{}
	set[filepath.Join(dir, name)] = true
	for p := range set {
		os.Remove(p) // want write dir name
	}

	queue := make(chan string, 1)
	queue <- filepath.Join(dir, name)
	os.Remove(<-queue) // want write dir name
}

var current string

func Choose(dir, name string) { current = filepath.Join(dir, name) }

func DropCurrent() error { return os.Remove(current) } // want write dir name

func Beside(file, name string) {
	os.Remove(filepath.Join(filepath.Dir(file), name)) // want write file name
	os.Remove(filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".tmp"))
}

func Filled(dir string, r io.Reader) {
	name := make([]byte, 8)
	r.Read(name)
	os.Remove(filepath.Join(dir, string(name))) // want write dir name
}

type pool struct{ dir, suffix string }

func NewPool(dir string) any { return &pool{dir, ".raw"} }

var route = regexp.MustCompile(`^/(big|small)/([0-9a-f]{8})/([a-z]+)$`)

func (p *pool) Drop(url string) {
	m := route.FindStringSubmatch(url)
	os.Remove(filepath.Join(p.dir, m[1], m[2]+p.suffix))
	os.Create(filepath.Join(p.dir, m[3])) // want write planted !..
}

func panicIf(err error) {
	if err != nil {
		panic(err)
	}
}

func giveUp(why string) { log.Fatal(why) }

func Halting(dir, name string, custom bool) {
	p, q := "fixed", "fixed"
	if custom {
		p = filepath.Join(dir, name)
		panicIf(nil)
	}
	if name == "" {
		q = filepath.Join(dir, name)
		giveUp("no name")
	}
	os.Remove(p) // want write dir name
	os.Remove(q)
}

func vet(file string) error {
	if _, err := os.Stat(file); err != nil {
		return err
	}
	_, err := filepath.EvalSymlinks(file)
	return err
}

func CallOfGuard(dir, name string) error { return vet(filepath.Join(dir, name)) }

func Boundary(home, tenant, key string) {
	os.Remove(filepath.Join(home, "addons", key)) // want write home/addons key
	if filepath.IsLocal(key) {
		os.Remove(filepath.Join(home, tenant, key)) // want write home tenant !key
	}
}
