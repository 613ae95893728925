package slip

import (
	"archive/tar"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
)

type order struct{ File string }

func FromBody(r *http.Request) {
	var o order
	json.NewDecoder(r.Body).Decode(&o)
	os.Create(filepath.Join(uploads, o.File)) // want request o.File r.Body built:-1
	if filepath.IsLocal(o.File) {
		os.Create(filepath.Join(uploads, o.File))
	}
}

func FromOwnFile(file string) {
	data, _ := os.ReadFile(file)
	var o order
	json.Unmarshal(data, &o)
	os.Create(filepath.Join(uploads, o.File))
}

func decode(r *http.Request, into any) error { return json.NewDecoder(r.Body).Decode(into) }

func parse(data []byte) (*order, error) {
	o := new(order)
	return o, json.Unmarshal(data, o)
}

func ThroughHelpers(r *http.Request) {
	var list []order
	decode(r, &list)
	for _, o := range list {
		os.Create(filepath.Join(uploads, o.File)) // want request
	}
	data, _ := io.ReadAll(r.Body)
	o, _ := parse(data)
	os.Create(filepath.Join(uploads, o.File)) // want request
}

func (o *order) check() error {
	if !filepath.IsLocal(o.File) {
		return errors.New("bad file")
	}
	return nil
}

func (o *order) save() { os.Create(filepath.Join(uploads, o.File)) }

func Validated(r *http.Request) {
	var o order
	decode(r, &o)
	o.save() // want request o.save
	if o.check() == nil {
		o.save()
	}
}

func Downloaded(resp *http.Response) {
	files := map[string]string{}
	json.NewDecoder(resp.Body).Decode(&files)
	for name := range files {
		os.Create(filepath.Join(uploads, name)) // want download name
	}
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		os.Create(filepath.Join(uploads, lines.Text())) // want download
	}
}

func Buffer(tr *tar.Reader) {
	name := make([]byte, 16)
	io.ReadFull(tr, name)
	os.Create(filepath.Join(uploads, string(name))) // want archive
}

func Tool(args json.RawMessage) {
	var o order
	json.Unmarshal(args, &o)
	os.Create(o.File) // want request arguments
}

type (
	getRequest struct{ Name string }
	getReply   struct{}
	service    struct{}
)

func (*getRequest) ProtoMessage()     {}
func (*getReply) ProtoMessage()       {}
func (r *getRequest) GetName() string { return r.Name }

func (service) Get(_ context.Context, req *getRequest) (*getReply, error) {
	_, err := os.Open(filepath.Join(uploads, req.GetName())) // want request RPC
	return nil, err
}

func (service) Plain(_ context.Context, o *order) (*getReply, error) {
	_, err := os.Open(filepath.Join(uploads, o.File))
	return nil, err
}

func eachName(tr *tar.Reader, visit func(string)) {
	h, _ := tr.Next()
	visit(h.Name)
}

func Callback(tr *tar.Reader) {
	eachName(tr, func(name string) {
		os.Create(filepath.Join(uploads, name)) // want archive name h.Name
	})
}

type task struct{ file string }

func newTask(r *http.Request) *task { return &task{file: r.FormValue("f")} }

func (t *task) Run() { os.Create(filepath.Join(uploads, t.file)) } // want request t.file

type envelope struct{ Body *order }

func unwrap(e envelope) { os.Create(filepath.Join(uploads, e.Body.File)) }

func AssignedField(r *http.Request) {
	var e envelope
	var o order
	unwrap(e)
	decode(r, &o)
	e.Body = &o
	unwrap(e) // want request unwrap
}

func Links(tr *tar.Reader) {
	dir, _ := os.MkdirTemp("", "")
	h, _ := tr.Next()
	if filepath.IsLocal(h.Name) {
		link(h.Linkname, filepath.Join(dir, h.Name)) // want archive links !..
		os.Create(filepath.Join(dir, h.Name))        // want archive links !..
	}
}

func link(target, name string) { os.Symlink(target, name) }

func admit(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if errors.Is(err, os.ErrNotExist) && filepath.Dir(name) == uploads {
		return name, nil
	}
	if err != nil || filepath.Dir(resolved) != uploads {
		return "", errors.New("not allowed")
	}
	return resolved, nil
}

func Dangling(r *http.Request) {
	if p, err := admit(r.FormValue("f")); err == nil {
		os.Open(p)
		os.Create(p) // want request dangling
	}
}

func admitNew(name string) (string, error) {
	p := filepath.Join(uploads, name)
	resolved, err := filepath.EvalSymlinks(p)
	if err != nil && !os.IsNotExist(err) {
		return "", err
	}
	if err != nil {
		resolved = p
	}
	if filepath.Dir(resolved) != uploads {
		return "", errors.New("not allowed")
	}
	return resolved, nil
}

func DanglingInOneTest(r *http.Request) {
	if p, err := admitNew(r.FormValue("f")); err == nil {
		os.Open(p)
		os.Create(p) // want request dangling
	}
}
