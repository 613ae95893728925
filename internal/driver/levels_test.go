package driver_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// loadFiles loads a txtar archive.
func loadFiles(t *testing.T, archive string) *analyzertest.Program {
	t.Helper()
	program, err := analyzertest.Load(analyzertest.Parse(archive).WithGo("1.25"))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// raised returns the findings of all packages, raised as the command does it: from shares that were stored.
func raised(t *testing.T, program *analyzertest.Program, analyzers ...string) (findings []*driver.Finding) {
	t.Helper()
	results, err := program.Results(driver.Config{Analyzers: analyzers, Latent: true, Wanted: func(string) bool { return false }})
	if err != nil {
		t.Fatal(err)
	}
	var shares []driver.Share
	for _, result := range results {
		var stored bytes.Buffer
		var share driver.Share
		if err := gob.NewEncoder(&stored).Encode(result.Share); err != nil {
			t.Fatal(err)
		}
		if err := gob.NewDecoder(&stored).Decode(&share); err != nil {
			t.Fatal(err)
		}
		shares, findings = append(shares, share), append(findings, result.Findings...)
	}
	module := driver.NewModule(shares, nil, fileIn(program))
	for _, f := range findings {
		module.Apply(f)
	}
	return slices.DeleteFunc(findings, (*driver.Finding).IsDormant)
}

func fileIn(program *analyzertest.Program) func(string) *token.File {
	return func(name string) *token.File {
		for file := range program.Fset.Iterate {
			if file.Name() == name {
				return file
			}
		}
		return nil
	}
}

func expect(t *testing.T, findings []*driver.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.Function, " ", f.Analyzer, "/", f.Category, " ", f.Level))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func TestLevels(t *testing.T) {
	findings := raised(t, loadFiles(t, `
-- a.go --
package m

import (
	"archive/tar"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
)

var word = regexp.MustCompile("^[a-z]+$")

func Climbs(dir string, r *http.Request) { os.Remove(filepath.Join(dir, r.FormValue("f"))) }
func Caller(dir, name string)            { os.Remove(filepath.Join(dir, name)) }

func Lexical(dir string, r *http.Request) {
	if name := r.FormValue("f"); filepath.IsLocal(name) {
		os.Remove(filepath.Join(dir, name))
	}
}

func Validated(dir string, r *http.Request) {
	if name := r.FormValue("f"); word.MatchString(name) {
		os.Create(filepath.Join(dir, name))
	}
}

func Listed(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		os.Open(filepath.Join(dir, e.Name()))
	}
}

func Link(dir string, h *tar.Header) {
	if filepath.IsLocal(h.Name) {
		os.Symlink(h.Linkname, filepath.Join(dir, h.Name))
	}
}

func AmongLinks(dir string, h *tar.Header) {
	if filepath.IsLocal(h.Name) {
		os.Create(filepath.Join(dir, h.Name))
	}
}
`), rule.Defaults()...)
	expect(t, findings, "Climbs rootwrite/write high", "Caller rootwrite/write medium", "Lexical rootwrite/write medium",
		"Validated rootwrite/write low", "Listed rootread/read low", "Link rootwrite/write high", "AmongLinks rootwrite/write high")
	for _, f := range findings {
		if offers, can := strings.Contains(f.Problem, ".."), f.Function == "Climbs" || f.Function == "Caller"; offers != can {
			t.Errorf("%s: %s", f.Function, f.Problem)
		}
	}
}

const layers = `
-- store/store.go --
package store

import (
	"os"
	"path/filepath"
)

type Store struct{ Dir string }

type Item struct{ ID, Note string }

func (s *Store) Put(key string) error     { return s.put(key) }
func (s *Store) put(key string) error     { return os.Remove(filepath.Join(s.Dir, key)) }
func (s *Store) Vetted(key string) error  { return os.Remove(filepath.Join(s.Dir, key)) }
func (s *Store) Behind(key string) error  { return os.Remove(filepath.Join(s.Dir, key)) }
func (s *Store) ByID(item Item) error     { return os.Remove(filepath.Join(s.Dir, item.ID)) }
func (s *Store) ByNote(item Item) error   { return os.Remove(filepath.Join(s.Dir, item.Note)) }
func (s *Store) Element(key string) error { return os.RemoveAll(filepath.Join(s.Dir, filepath.Base(key))) }

type Order struct{ Item *Item }

func (s *Store) Nested(o Order) error { return s.byInnerID(o.Item) }
func (s *Store) byInnerID(item *Item) error { return os.Remove(filepath.Join(s.Dir, item.ID)) }

type Handle struct{ file string }

func (s *Store) Open(key string) *Handle { return &Handle{filepath.Join(s.Dir, key)} }
func (h *Handle) Drop() error            { return os.Remove(h.file) }
-- service/service.go --
package service

type Backend interface{ Behind(key string) error }

func Forward(b Backend, key string) error { return b.Behind(key) }
-- web/web.go --
package web

import (
	"net/http"
	"path/filepath"

	"example.com/m/service"
	"example.com/m/store"
)

func Handle(s *store.Store, b service.Backend, r *http.Request) {
	name := r.FormValue("f")
	s.Put(name)
	s.Element(name)
	s.Open(name)
	service.Forward(b, name)
	item := store.Item{ID: "fixed", Note: name}
	s.ByID(item)
	s.ByNote(item)
	s.Nested(store.Order{Item: &item})
	if filepath.IsLocal(name) {
		s.Vetted(name)
	}
}
`

func TestRaiseAcrossPackages(t *testing.T) {
	program := loadFiles(t, layers)
	findings := raised(t, program, rule.Defaults()...)
	expect(t, findings, "Store.put rootwrite/write high", "Store.Behind rootwrite/write high", "Store.Element rootwrite/write high",
		"Store.ByNote rootwrite/write high", "Handle.Drop rootwrite/write high",
		"Store.Vetted rootwrite/write medium", "Store.ByID rootwrite/write medium", "Store.byInnerID rootwrite/write medium")

	put := findings[slices.IndexFunc(findings, func(f *driver.Finding) bool { return f.Function == "Store.put" })]
	if want := `comes from a request (r.FormValue("f"))`; !strings.HasSuffix(put.Problem, want) {
		t.Errorf("the problem does not name the source: %s", put.Problem)
	}
	var steps []string
	for _, step := range put.Related {
		steps = append(steps, step.Message)
	}
	want := []string{"the name comes from a request", "it is passed to s.Put", "it is passed to s.put", "the path is built here", "the path is used here"}
	if !slices.Equal(steps, want) {
		t.Errorf("got steps %q, want %q", steps, want)
	}
}

func TestNameFromAnotherPackageMakesFinding(t *testing.T) {
	program := loadFiles(t, `
-- job/job.go --
package job

type Job struct{ File, Log string }
-- disk/disk.go --
package disk

import (
	"os"
	"path/filepath"

	"example.com/m/job"
)

var Dir, Last string

type Disk struct{}

func (Disk) Whole(p string) error       { return os.Remove(p) }
func (Disk) Global(name string) error   { return os.Remove(filepath.Join(Dir, name)) }
func (Disk) Computed(name string) error { return os.Remove(filepath.Join(os.TempDir(), name)) }

// Other lacks some methods of the interface.
type Other struct{}

func (Other) Whole(p string) error { return os.Remove(p) }

func ByField(j *job.Job)      { os.Remove(j.File) }
func ByOtherField(j *job.Job) { os.Remove(j.Log) }
func ByVariable()             { os.Remove(Last) }
func Direct(name string)      { os.Remove(filepath.Join(Dir, name)) }
-- web/web.go --
package web

import (
	"net/http"

	"example.com/m/disk"
	"example.com/m/job"
)

type Backend interface {
	Whole(string) error
	Global(string) error
	Computed(string) error
}

func Handle(b Backend, jobs chan *job.Job, r *http.Request) {
	name := r.FormValue("f")
	b.Whole(name)
	b.Global(name)
	b.Computed(name)
	jobs <- &job.Job{File: name, Log: "log"}
	disk.Last = name
	disk.Direct(name)
}
`)
	expect(t, raised(t, program, rule.Defaults()...), "Disk.Whole rootslip/request high", "Disk.Global rootslip/request high",
		"Disk.Computed rootslip/request high", "ByField rootslip/request high", "ByVariable rootslip/request high", "Handle rootslip/request high")
	expect(t, raised(t, program, rule.Read))
}

func TestLinksRaiseTheirOwnTree(t *testing.T) {
	expect(t, raised(t, loadFiles(t, `
-- modes/modes.go --
package modes

import (
	"archive/tar"
	"os"
	"path/filepath"
)

func Restore(dir string, h *tar.Header) { setMode(dir, h) }

func setMode(dir string, h *tar.Header) {
	if filepath.IsLocal(h.Name) {
		os.Chmod(filepath.Join(dir, h.Name), 0o600)
	}
}

func NotCalled(dir string, h *tar.Header) {
	if filepath.IsLocal(h.Name) {
		os.Chmod(filepath.Join(dir, h.Name), 0o600)
	}
}
-- unpack/unpack.go --
package unpack

import (
	"archive/tar"
	"archive/zip"
	"os"
	"path/filepath"

	"example.com/m/modes"
)

func Link(root *os.Root, h *tar.Header) {
	if filepath.IsLocal(h.Linkname) {
		root.Symlink(h.Linkname, h.Name)
		modes.Restore(root.Name(), h)
	}
}

func OtherFormat(dir string, f *zip.File) {
	if filepath.IsLocal(f.Name) {
		os.Create(filepath.Join(dir, f.Name))
	}
}
`), rule.Defaults()...), "setMode rootwrite/write high", "NotCalled rootwrite/write medium", "OtherFormat rootwrite/write medium")
}

func TestHandleRepeatsNoFinding(t *testing.T) {
	expect(t, raised(t, loadFiles(t, `
-- store/store.go --
package store

import (
	"os"
	"path/filepath"
)

type Account struct{ Dir string }

func Open(top, name string) *Account { return OpenAt(filepath.Join(top, name)) }

func OpenAt(dir string) *Account {
	os.Mkdir(dir, 0o700)
	return &Account{dir}
}

func (a *Account) Close() { os.Remove(filepath.Join(a.Dir, "lock")) }
-- user/user.go --
package user

import "example.com/m/store"

func Use(top, name string) { store.Open(top, name).Close() }
`), rule.Defaults()...), "Open rootwrite/write medium")
}

func TestNextRuleTakesOver(t *testing.T) {
	program := loadFiles(t, `
-- a.go --
package m

import (
	"net/http"
	"os"
	"path/filepath"
)

func Direct(dir string, r *http.Request) { os.ReadFile(filepath.Join(dir, r.FormValue("f"))) }

func load(dir, name string)              { os.ReadFile(filepath.Join(dir, name)) }
func Handler(dir string, r *http.Request) { load(dir, r.FormValue("f")) }

func noSymlinks(string) bool { return true }

func Named(dir, name string) {
	if p := filepath.Join(dir, name); noSymlinks(p) {
		os.Create(p)
	}
}
`)
	expect(t, raised(t, program, rule.Defaults()...), "Direct rootread/read high", "load rootread/read high", "Named rootguard/name-only medium")
	expect(t, raised(t, program, rule.Slip), "Direct rootslip/request high", "load rootslip/request high", "Named rootguard/name-only medium")
	expect(t, raised(t, program, rule.Write, rule.Guard), "Named rootguard/name-only medium")
}

func TestPlaceholderIsNoReason(t *testing.T) {
	got, _ := outline(t, load(t, `
func F(dir, name string) {
	//rootfix:ignore TODO: say why this path is safe
	os.Remove(dir + "/" + name)
}
`), rule.Write)
	if want := []string{"directive"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSourcesBehindInterfaces(t *testing.T) {
	expect(t, raised(t, loadFiles(t, `
-- remote/remote.go --
package remote

import (
	"encoding/json"
	"net/http"
)

type Item struct{ File string }

type Client interface {
	Get(url string, into any) error
	List() []Item
	Defaults() []Item
}

type client struct{}

func (client) Get(url string, into any) error {
	response, _ := http.Get(url)
	return json.NewDecoder(response.Body).Decode(into)
}

func (c client) List() (items []Item) {
	c.Get("index", &items)
	return
}

func (client) Defaults() []Item { return nil }

func Own(c Client, dir string) { remove(dir, c.List()[0].File) }
-- remote/remove.go --
package remote

import (
	"os"
	"path/filepath"
)

func remove(dir, name string) { os.Remove(filepath.Join(dir, name)) }
-- a.go --
package m

import (
	"os"
	"path/filepath"

	"example.com/m/remote"
)

func Filled(c remote.Client, dir string) {
	var item remote.Item
	c.Get("item", &item)
	os.Remove(filepath.Join(dir, item.File))
}

func Returned(c remote.Client, dir string) { os.Remove(filepath.Join(dir, c.List()[0].File)) }

func Local(c remote.Client, dir string) { os.Remove(filepath.Join(dir, c.Defaults()[0].File)) }
`), rule.Defaults()...), "remove rootwrite/write high", "Filled rootwrite/write high", "Returned rootwrite/write high", "Local rootwrite/write medium")
}

func TestBoundaryInCallersWords(t *testing.T) {
	findings := raised(t, loadFiles(t, `
-- a.go --
package m

import (
	"net/http"
	"os"
	"path/filepath"
)

func drop(dir, name string) {
	root, _ := os.OpenRoot(dir)
	root.Remove(filepath.Join("addons", name))
}

func dropIn(name string, dirs ...string) { drop(dirs[0], name) }

type Server struct{ home string }

func (s *Server) Plain(r *http.Request)    { drop(s.home, r.FormValue("f")) }
func (s *Server) Variadic(r *http.Request) { dropIn(r.FormValue("f"), s.home) }
`), rule.Defaults()...)
	expect(t, findings, "Server.Plain rootslip/request high", "Server.Variadic rootslip/request high")
	for _, f := range findings {
		if !strings.Contains(f.Problem, "can escape s.home/addons through") {
			t.Errorf("%s: %s", f.Function, f.Problem)
		}
	}
}

func TestNamesCrossPackagesInStructsAndGenerics(t *testing.T) {
	program := loadFiles(t, `
-- job/job.go --
package job

type Job struct{ File string }
-- disk/disk.go --
package disk

import (
	"os"
	"path/filepath"

	"example.com/m/job"
)

type Disk struct{}

func (Disk) Run(name string) error { return os.Remove(filepath.Join("spool", name)) }

func Work(jobs chan job.Job) { os.Remove(filepath.Join("spool", (<-jobs).File)) }
-- web/web.go --
package web

import (
	"encoding/json"
	"net/http"

	"example.com/m/job"
)

type Runner[T any] interface{ Run(T) error }

func Handle(runner Runner[string], jobs chan job.Job, r *http.Request) {
	runner.Run(r.FormValue("f"))
	var next job.Job
	json.NewDecoder(r.Body).Decode(&next)
	jobs <- next
}
`)
	expect(t, raised(t, program, rule.Defaults()...), "Disk.Run rootslip/request high", "Work rootslip/request high")
}

func TestLeafOfResolvedDirectory(t *testing.T) {
	program := loadFiles(t, `
-- a.go --
package m

import (
	"archive/tar"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

func Unpack(root string, h *tar.Header) error {
	parent, name := filepath.Split(filepath.Clean("/" + h.Name))
	dir, err := filepath.EvalSymlinks(filepath.Join(root, parent))
	if err != nil || !strings.HasPrefix(dir, root+"/") {
		return errors.New("outside")
	}
	os.Remove(filepath.Join(dir, name))
	os.Symlink(h.Linkname, filepath.Join(dir, name))
	return os.WriteFile(filepath.Join(dir, name), nil, 0o600) // the only call that follows the last element
}
`)
	expect(t, raised(t, program, rule.Defaults()...), "Unpack rootslip/archive high")
}
