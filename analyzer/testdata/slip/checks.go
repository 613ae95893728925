package slip

import (
	"archive/tar"
	"archive/zip"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

func IsLocal(h *tar.Header) {
	if !filepath.IsLocal(h.Name) {
		return
	}
	os.Create(filepath.Join(uploads, h.Name))
}

func ValidPath(r *http.Request) {
	if name := r.FormValue("f"); fs.ValidPath(name) {
		os.Create(filepath.Join(uploads, name))
	}
}

func Rewritten(r *http.Request) {
	name := r.FormValue("f")
	os.Create(filepath.Join(uploads, filepath.Base(name)))
	os.Create(filepath.Join(uploads, path.Clean("/"+name)))
	os.Create(filepath.Join(uploads, filepath.Clean("/"+name)))
	if local, err := filepath.Localize(name); err == nil {
		os.Create(filepath.Join(uploads, local))
	}
}

func Rel(h *tar.Header) {
	p := filepath.Join(uploads, h.Name)
	rel, err := filepath.Rel(uploads, p)
	if err != nil || rel == ".." || strings.HasPrefix(rel, "../") {
		return
	}
	os.Create(p)
}

func PrefixSkipsEntry(z *zip.Reader) {
	for _, f := range z.File {
		p := filepath.Join(uploads, f.Name)
		if !strings.HasPrefix(p, filepath.Clean(uploads)+string(os.PathSeparator)) {
			continue
		}
		os.Create(p)
	}
}

// /srv/uploads-old has the prefix too.
func PrefixWithoutSeparator(h *tar.Header) {
	p := filepath.Join(uploads, h.Name)
	if !strings.HasPrefix(p, uploads) {
		return
	}
	os.Create(p) // want archive h.Name
}

func PrefixOfUncleanedPath(h *tar.Header) {
	p := uploads + "/" + h.Name
	if !strings.HasPrefix(p, uploads+"/") {
		return
	}
	os.Create(p) // want archive h.Name
}

// Rel succeeds for a path that climbs out.
func RelErrorOnly(h *tar.Header) {
	p := filepath.Join(uploads, h.Name)
	if _, err := filepath.Rel(uploads, p); err != nil {
		return
	}
	os.Create(p) // want archive h.Name
}

func CleanAlone(h *tar.Header) {
	os.Create(filepath.Join(uploads, filepath.Clean(h.Name))) // want archive h.Name
}

func DoesNotLeave(w http.ResponseWriter, r *http.Request) {
	name := r.FormValue("f")
	if !filepath.IsLocal(name) {
		http.Error(w, "bad name", http.StatusBadRequest)
	}
	os.Create(filepath.Join(uploads, name)) // want request os.Create
}

func Inverted(h *tar.Header) {
	if filepath.IsLocal(h.Name) {
		return
	}
	os.Create(filepath.Join(uploads, h.Name)) // want archive h.Name
}

func ChecksAnotherName(h *tar.Header) {
	if !filepath.IsLocal(h.Linkname) {
		return
	}
	os.Create(filepath.Join(uploads, h.Name)) // want archive h.Name
}
