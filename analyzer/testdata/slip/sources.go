package slip

import (
	"archive/tar"
	"archive/zip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const uploads = "/srv/uploads"

func Request(w http.ResponseWriter, r *http.Request) {
	os.Open(filepath.Join(uploads, r.URL.Path))             // want request os.Open r.URL.Path
	os.Open(filepath.Join(uploads, r.URL.Query().Get("f"))) // want request os.Open
	os.Create(filepath.Join(uploads, r.FormValue("f")))     // want request os.Create
	os.Create(filepath.Join(uploads, r.PostFormValue("f"))) // want request os.Create
	os.Create(filepath.Join(uploads, r.Form["f"][0]))       // want request os.Create
	os.Remove(filepath.Join(uploads, r.Header.Get("File"))) // want request os.Remove
	os.Remove(filepath.Join(uploads, r.PathValue("file")))  // want request os.Remove
	http.ServeFile(w, r, filepath.Join(uploads, strings.TrimPrefix(r.URL.Path, "/files/")))
	p := filepath.Join(uploads, r.FormValue("f"))
	http.ServeFile(w, r, p) // want request http.ServeFile @p built:-1
}

func AnyRoot(r *http.Request) {
	name := r.FormValue("f")
	os.Create(filepath.Join(os.Getenv("DATA"), name)) // want request os.Create
	temp, _ := os.MkdirTemp("", "")
	os.Create(filepath.Join(temp, name)) // want request os.Create os.MkdirTemp
}

func AnyConcatenation(r *http.Request) {
	name := r.FormValue("f")
	os.Create("cache-" + name)                 // want request os.Create
	os.Create(os.Getenv("PREFIX") + name)      // want request os.Create
	os.Create(fmt.Sprintf("out/%s.txt", name)) // want request os.Create
}

func Archives(h *tar.Header, f *zip.File) {
	os.Create(filepath.Join(uploads, h.Name))            // want archive os.Create h.Name
	os.Create(filepath.Join(uploads, f.Name))            // want archive os.Create f.Name
	os.Create(filepath.Join(uploads, f.FileHeader.Name)) // want archive os.Create
	os.Link(filepath.Join(uploads, h.Linkname), "link")  // want archive os.Link h.Linkname
}

func uploadPath(name string) string { return filepath.Join(uploads, name) }

func touch(file string) { os.Create(file) }

func Helpers(r *http.Request) {
	os.Remove(uploadPath(r.FormValue("f")))         // want request os.Remove
	touch(filepath.Join(uploads, r.FormValue("f"))) // want request touch
}

func EarlierRulesComeFirst(dir string, r *http.Request, h *tar.Header) {
	os.Create(filepath.Join(dir, h.Name))   // want write dir h.Name
	os.Open(filepath.Join(dir, r.URL.Path)) // want read dir r.URL.Path
}

type header struct{ Name string }

func OtherSources(r *http.Request, h *tar.Header, own header) {
	os.Create(filepath.Join(uploads, own.Name))
	id, _ := strconv.Atoi(r.FormValue("id"))
	os.Create(filepath.Join(uploads, strconv.Itoa(id)))
	os.Create(filepath.Join(uploads, fmt.Sprint(h.Size)))
	http.Dir(uploads).Open(r.URL.Path)
}
