package slip

import (
	"archive/tar"
	"bufio"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
)

func decodeNamed(r *http.Request) (o order) {
	json.NewDecoder(r.Body).Decode(&o)
	return
}

type ticket struct{ File string }

func assignNamed(r *http.Request) (o ticket) {
	o.File = r.FormValue("f")
	return
}

func BareReturns(r *http.Request) {
	os.Create(filepath.Join(uploads, decodeNamed(r).File)) // want request
	os.Create(filepath.Join(uploads, assignNamed(r).File)) // want request
}

func Scanned(r *http.Request) {
	var size int
	var name string
	fmt.Sscanf(r.FormValue("f"), "%d %s", &size, &name)
	os.Create(filepath.Join(uploads, name)) // want request
	os.Create(filepath.Join(uploads, fmt.Sprint(size)))
}

// The peer may be the program's own operator, on a control socket.
func FromConnection(conn net.Conn) {
	line, _ := bufio.NewReader(conn).ReadString('\n')
	os.Create(filepath.Join(line, "backup"))
}

type wrappedRequest struct{ *http.Request }

type routedRequest struct {
	wrappedRequest
	Host string
}

func Embedded(r routedRequest) {
	os.Create(filepath.Join(uploads, r.URL.Path)) // want request
	os.RemoveAll(filepath.Join(uploads, r.Host))
}

func FromRecords(h *tar.Header) {
	os.Create(filepath.Join(uploads, h.PAXRecords["path"])) // want archive
}

func pointTo[T any](v T) *T { return &v }
func valueOf[T any](p *T) T { return *p }

func Optional(r *http.Request) {
	os.Create(filepath.Join(uploads, valueOf(pointTo(r.FormValue("f"))))) // want request
	os.Create(filepath.Join(uploads, valueOf(pointTo("index"))))
}

func byName(h *tar.Header) map[string]string {
	files := map[string]string{}
	files[h.Name] = "unread"
	return files
}

func MapKeys(h *tar.Header) {
	for name, state := range byName(h) {
		os.Create(filepath.Join(uploads, name)) // want archive
		os.Create(filepath.Join(uploads, state))
	}
	for _, name := range slices.Sorted(maps.Keys(map[string]bool{h.Name: true})) {
		os.Create(filepath.Join(uploads, name)) // want archive
	}
}

func entries(tr *tar.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for {
			h, err := tr.Next()
			if err != nil || !yield(h.Name, nil) {
				return
			}
		}
	}
}

func Iterated(tr *tar.Reader) {
	for name := range entries(tr) {
		os.Create(filepath.Join(uploads, name)) // want archive
		os.Create(filepath.Join(uploads, filepath.Base(name)))
	}
}

func visit(names []string, do func(string)) {
	for _, name := range names {
		do(name)
	}
}

func Visited(r *http.Request) {
	visit(r.Form["f"], func(name string) {
		os.Create(filepath.Join(uploads, name)) // want request
	})
}

func Expanded(r *http.Request) {
	os.Create(os.ExpandEnv(r.FormValue("f"))) // want request
	os.Create(os.ExpandEnv("$HOME/log"))
}

func OwnAllowList(r *http.Request) {
	seen := map[string]bool{}
	for _, name := range r.Form["f"] {
		if seen[name] {
			os.Remove(filepath.Join(uploads, name)) // want request
		}
		seen[name] = true
		if slices.Contains(r.Form["keep"], name) {
			os.Create(filepath.Join(uploads, name)) // want request
		}
	}
}

func DirectChild(r *http.Request) {
	if p := filepath.Join(uploads, r.FormValue("f")); filepath.Dir(p) == uploads {
		os.RemoveAll(p)
	}
	if p := uploads + "/" + r.FormValue("f"); filepath.Dir(p) == uploads {
		os.RemoveAll(p) // want request
	}
}
