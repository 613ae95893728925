package slip

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/http"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

type (
	tenantKey struct{}
	userKey   struct{}
)

func WithTenant(r *http.Request) context.Context {
	ctx := context.WithValue(r.Context(), tenantKey{}, r.Header.Get("Tenant"))
	if user := r.Header.Get("User"); filepath.IsLocal(user) {
		ctx = context.WithValue(ctx, userKey{}, user)
	}
	return ctx
}

func FromContext(ctx context.Context) {
	os.Remove(filepath.Join(uploads, ctx.Value(tenantKey{}).(string))) // want request
	os.Remove(filepath.Join(uploads, ctx.Value(userKey{}).(string)))
	os.Remove(filepath.Join(uploads, ctx.Value("other").(string)))
}

type (
	queued  struct{ File string }
	cached  struct{ File string }
	vetted  struct{ File string }
	backlog struct {
		waiting []queued
		done    sync.Map
		safe    chan vetted
	}
)

func (b *backlog) add(job queued) { b.waiting = append(b.waiting, job) }

func (b *backlog) Accept(r *http.Request) {
	var job queued
	json.NewDecoder(r.Body).Decode(&job)
	b.add(job)
	var entry cached
	json.NewDecoder(r.Body).Decode(&entry)
	b.done.Store("last", &entry)
	var checked vetted
	json.NewDecoder(r.Body).Decode(&checked)
	if filepath.IsLocal(checked.File) {
		b.safe <- checked
	}
}

func (b *backlog) Work() {
	os.Remove(filepath.Join(uploads, b.waiting[0].File)) // want request
	entry, _ := b.done.Load("last")
	os.Remove(filepath.Join(uploads, entry.(*cached).File)) // want request
	os.Remove(filepath.Join(uploads, (<-b.safe).File))
}

var verbs = map[string]func(string){"drop": dropNamed}

func addCommand(name string, run func(string)) { verbs[name] = run }

func dropNamed(name string) { os.Remove(filepath.Join(uploads, name)) } // want request

func Dispatch(r *http.Request) {
	addCommand("make", func(name string) {
		os.Create(filepath.Join(uploads, name)) // want request
	})
	verbs[r.Method](r.FormValue("f"))
}

type (
	Served   struct{}
	Unserved struct{}
)

func Publish() { rpc.Register(new(Served)) }

func (Served) Drop(name string, done *bool) error {
	return os.Remove(filepath.Join(uploads, name)) // want request RPC
}

func (Unserved) Drop(name string, done *bool) error { return os.Remove(filepath.Join(uploads, name)) }

func ToProgram(r *http.Request) error {
	name := r.FormValue("f")
	if err := exec.Command("git", "clone", "https://example.com/"+name).Run(); err != nil {
		return err
	}
	_, err := sql.Open("sqlite", filepath.Join(uploads, name)) // want request sql.Open
	return err
}

type journal struct{ file string }

func (j *journal) Move(r *http.Request) { j.file = r.FormValue("f") }

// One write and one read speak for the others.
func (j *journal) Use() {
	os.Stat(j.file)
	os.Open(j.file) // want request any file
	os.ReadFile(j.file)
	os.Create(j.file) // want request any file
	os.Remove(j.file)
}

type database struct{ file, log string }

func newDatabase(file string) *database { return &database{file, file + ".log"} }

func (d *database) open() {
	os.Open(d.file)  // want request any file
	os.Create(d.log) // want request any file
}

func OneArgument(r *http.Request) {
	newDatabase(r.FormValue("f")).open() // want request os.Create
}

type pending struct{ file string }

func tidied(list []pending) (out []pending) {
	for _, p := range list {
		out = append(out, pending{filepath.Clean(p.file)})
	}
	return out
}

// A field that is only cleaned and stored again still holds a built path.
func RemoveLater(r *http.Request) {
	for _, p := range tidied([]pending{{filepath.Join(uploads, r.FormValue("f"))}}) {
		os.Remove(p.file) // want request os.Remove escape
	}
}
