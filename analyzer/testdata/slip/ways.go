package slip

import (
	"archive/tar"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func TestedAfterJoin(r *http.Request) {
	p := filepath.Join(uploads, r.FormValue("f"))
	if strings.Contains(p, "..") || !filepath.IsLocal(p) || hasDots(p) {
		return
	}
	os.Create(p) // want request
}

func hasDots(text string) bool { return strings.Contains(text, "..") }

func TestedBeforeCleaning(r *http.Request) {
	if p := uploads + "/" + r.FormValue("f"); !hasDots(p) {
		os.Create(p)
	}
}

func JoinedNameTested(r *http.Request) {
	if name := path.Join("pages", r.FormValue("f")); filepath.IsLocal(name) {
		os.Create(filepath.Join(uploads, name))
	}
	if name := r.FormValue("g"); filepath.IsLocal(filepath.Join(".", name)) {
		os.Create(filepath.Join(uploads, name))
		os.Create(name) // want request any file
	}
}

func OnlyOneOfTwoTested(r *http.Request) {
	if user, file := r.FormValue("u"), r.FormValue("f"); filepath.IsLocal(file) {
		os.Create(filepath.Join(uploads, user, file)) // want request user !file
	}
}

func OneElement(r *http.Request) {
	name := filepath.Base(r.FormValue("f"))
	os.Create(filepath.Join(uploads, name))
	os.RemoveAll(filepath.Join(uploads, name))       // want request name
	os.Create(filepath.Join(uploads, name, "cover")) // want request name
	os.Create(filepath.Join(uploads, name+".d", "cover"))
	os.Create(filepath.Join(uploads, "user-"+name, "cover"))
	os.Create(filepath.Join(uploads, url.PathEscape(r.FormValue("f")), "cover")) // want request
	os.Create(filepath.Join(uploads, r.Host, "cover"))                           // want request r.Host
	if name != ".." {
		os.RemoveAll(filepath.Join(uploads, name))
	}
}

func Absolute(r *http.Request) {
	if name := r.FormValue("f"); !strings.Contains(name, "..") {
		os.Open(name) // want request any file
		if !filepath.IsAbs(name) {
			os.Open(name)
		}
	}
	top := filepath.Clean("/" + r.FormValue("f"))
	os.Open(top) // want request any file
	os.Open(strings.TrimPrefix(top, "/"))
	if strings.HasPrefix(top, uploads+"/") {
		os.Open(top)
	}
}

func ChangedAfterCheck(r *http.Request) {
	if name := r.FormValue("f"); filepath.IsLocal(name) {
		os.Open(filepath.Join(uploads, strings.TrimSpace(name)))            // want request
		os.Open(filepath.Join(uploads, strings.ReplaceAll(name, `\`, "/"))) // want request
		os.Open(filepath.Join(uploads, strings.ToLower(name)))
		plain, _ := url.PathUnescape(name)
		os.Open(filepath.Join(uploads, plain)) // want request
	}
	if name := r.FormValue("g"); !hasDots(name) {
		os.Open(filepath.Join(uploads, strings.TrimSpace(name)))
		data, _ := base64.URLEncoding.DecodeString(name)
		os.Open(filepath.Join(uploads, string(data))) // want request
		if filepath.IsLocal(string(data)) {
			os.Open(filepath.Join(uploads, string(data)))
		}
	}
}

var (
	flatten = strings.NewReplacer("/", "_", `\`, "_")
	odd     = regexp.MustCompile(`[^a-z0-9]`)
)

func Replaced(r *http.Request) {
	name := r.FormValue("f")
	os.Open(filepath.Join(uploads, strings.ReplaceAll(name, "..", "")))
	os.Open(filepath.Join(uploads, strings.ReplaceAll(name, "../", ""))) // want request
	os.Open(filepath.Join(uploads, strings.Replace(name, "..", "", 1)))  // want request
	os.Open(filepath.Join(uploads, flatten.Replace(name)))
	os.RemoveAll(filepath.Join(uploads, flatten.Replace(name))) // want request
	os.RemoveAll(filepath.Join(uploads, odd.ReplaceAllString(name, "-")))
}

var (
	dotted   = regexp.MustCompile(`^[\w.-]+$`)
	lettered = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)*$`)
	loose    = regexp.MustCompile(`^[\w./]+\.txt$`)
	open     = regexp.MustCompile(`^\w+`)
)

func Patterns(r *http.Request) {
	name := r.FormValue("f")
	p := filepath.Join(uploads, name, "cover")
	switch {
	case dotted.MatchString(name):
		os.Open(p) // want request
	case lettered.MatchString(name):
		os.Open(p)
	case loose.MatchString(name):
		os.Open(p) // want request
	case open.MatchString(name):
		os.Open(p) // want request
	case !odd.MatchString(name):
		os.Open(p)
	}
}

func climbs(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == ".." {
			return true
		}
	}
	return false
}

func validate(id string) error {
	for _, c := range id {
		if (c < 'a' || c > 'z') && c != '-' {
			return errors.New("bad id")
		}
	}
	return nil
}

func firstIsFiles(name string) bool { return strings.Split(name, "/")[0] == "files" && !hasDots("x") }

func Loops(h *tar.Header) {
	p := filepath.Join(uploads, h.Name)
	if climbs(h.Name) {
		os.Open(p) // want archive
	} else {
		os.Open(p)
	}
	if validate(h.Name) == nil {
		os.Open(p)
	}
	if !slices.Contains(strings.Split(h.Name, "/"), "..") {
		os.Open(p)
	}
	if _, err := strconv.Atoi(h.Name); err == nil {
		os.Open(p)
	}
	if firstIsFiles(h.Name) {
		os.Open(p) // want archive
	}
}

func Upload(r *http.Request) {
	_, header, _ := r.FormFile("photo")
	os.Create(filepath.Join(uploads, header.Filename))
}

var Media string

func GlobalRoot(r *http.Request, name string) {
	os.Remove(filepath.Join(Media, r.FormValue("f")))                 // want request Media
	os.Remove(filepath.Join(Media, path.Clean("/"+r.FormValue("f")))) // want write Media symlink !..
	os.Remove(filepath.Join(Media, name))
}
