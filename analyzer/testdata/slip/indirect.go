package slip

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

type worker struct {
	queue  chan string
	byID   map[string]string
	last   string
	config string
}

func (w *worker) Accept(r *http.Request) {
	w.queue <- r.FormValue("f")
	w.byID["a"] = r.FormValue("f")
	w.last, w.config = r.FormValue("f"), os.Getenv("CONFIG")
}

func (w *worker) Work() {
	os.Remove(filepath.Join(uploads, <-w.queue))   // want request
	os.Remove(filepath.Join(uploads, w.byID["a"])) // want request
	os.Remove(w.last)                              // want request any file
	os.Remove(w.config)
}

func eachField(r *http.Request, visit func(string)) { visit(r.FormValue("f")) }

func WholePathInCallback(r *http.Request) {
	eachField(r, func(name string) { os.Remove(name) }) // want request any file
}

func discard(name string) { os.Remove(filepath.Join(uploads, name)) }

var commands = map[string]func(string){"discard": discard}

func Dispatched(r *http.Request) { commands[r.Method](r.FormValue("f")) } // want request

type boundInput struct {
	File string `path:"file"`
}

func boundHandler(in *boundInput) { os.Remove(filepath.Join(uploads, in.File)) } // want request

func NotAHandler(in *boundInput) { os.Remove(filepath.Join(uploads, in.File)) }

func Register(register func(func(*boundInput))) { register(boundHandler) }

func isUpload(p string) bool { return strings.HasPrefix(p, "/srv/uploads/") }

func HelperNeedsCleanPath(r *http.Request) {
	if p := "/srv/uploads/" + r.FormValue("f"); isUpload(p) {
		os.Remove(p) // want request
	}
	if p := filepath.Join("/srv/uploads", r.FormValue("f")); isUpload(p) {
		os.Remove(p)
	}
}

func ParentItself(r *http.Request) {
	if name := filepath.Clean(r.FormValue("f")); !strings.HasPrefix(name, "../") {
		os.RemoveAll(filepath.Join(uploads, name)) // want request
		os.Create(filepath.Join(uploads, name))
	}
}

type renaming struct{ From, To string }

func (n renaming) check() error {
	if !filepath.IsLocal(n.From) {
		return errors.New("not local")
	}
	return nil
}

func OneFieldChecked(r *http.Request) {
	var n renaming
	if json.NewDecoder(r.Body).Decode(&n); n.check() == nil {
		os.Remove(filepath.Join(uploads, n.From))
		os.Remove(filepath.Join(uploads, n.To)) // want request
	}
}

func TestedBeforeAssigned(r *http.Request, given bool) {
	name := "index"
	if asked := r.FormValue("f"); given {
		if !filepath.IsLocal(asked) {
			return
		}
		name = asked
	}
	os.Remove(filepath.Join(uploads, name))
}

type accountList struct{ sizes map[string]int }

func (l *accountList) find(name string) (size int, ok bool) {
	size, ok = l.sizes[name]
	return
}

func KnownAccount(l *accountList, r *http.Request) {
	name := r.FormValue("f")
	if _, ok := l.find(name); ok {
		os.Remove(filepath.Join(uploads, name))
	}
}

type Importer struct {
	AllowAnyPath bool
	Strict       bool
	Lenient      bool
}

func NewImporter() *Importer { return &Importer{Lenient: true, AllowAnyPath: false} }

func (i *Importer) SafeByDefault(r *http.Request) {
	name := r.FormValue("f")
	if !i.AllowAnyPath {
		if !filepath.IsLocal(name) {
			return
		}
	}
	os.Remove(filepath.Join(uploads, name))
}

func (i *Importer) SafeOnRequest(r *http.Request) {
	name := r.FormValue("f")
	if i.Strict {
		if !filepath.IsLocal(name) {
			return
		}
	}
	os.Remove(filepath.Join(uploads, name)) // want request
}

func (i *Importer) OpenByDefault(r *http.Request) {
	name := r.FormValue("f")
	if !i.Lenient {
		if !filepath.IsLocal(name) {
			return
		}
	}
	os.Remove(filepath.Join(uploads, name)) // want request
}
