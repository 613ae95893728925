package slip

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

func refusesHidden(name string) bool {
	for _, part := range strings.Split(name, "/") {
		if part != ".." && strings.HasPrefix(part, ".") {
			return false
		}
	}
	return true
}

func refusesDotted(name string) bool {
	for _, part := range strings.Split(name, "/") {
		if part == "" {
			continue
		}
		if part[0] == '.' {
			return false
		}
	}
	return true
}

func stopsAtEmpty(name string) bool {
	for _, part := range strings.Split(name, "/") {
		if part == "" {
			break
		}
		if part == ".." {
			return false
		}
	}
	return true
}

func firstTwo(name string) bool {
	for _, part := range strings.SplitN(name, "/", 2) {
		if part == ".." {
			return false
		}
	}
	return true
}

func eachValid(name string) error {
	parts := strings.FieldsFunc(name, func(c rune) bool { return c == '/' })
	for i := range parts {
		if err := validate(parts[i]); err != nil {
			return fmt.Errorf("part %d: %w", i, err)
		}
	}
	return nil
}

func byCommas(name string) bool {
	for _, part := range strings.FieldsFunc(name, func(c rune) bool { return c == ',' }) {
		switch part {
		case ".", "..":
			return false
		}
	}
	return true
}

func bySwitch(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		switch part {
		case "", ".":
		case "..":
			return false
		}
	}
	return true
}

func byIndex(name string) bool {
	for i := 0; i < len(name); i++ {
		c := name[i]
		letter := 'a' <= c && c <= 'z'
		if !letter && name[i] != '-' {
			return false
		}
	}
	return true
}

func skipsSome(name string) bool {
	for i := 0; i < len(name); i++ {
		if name[i] == '%' {
			i += 2
		} else if name[i] == '/' {
			return false
		}
	}
	return true
}

func LoopsProveTheirClaim(r *http.Request) {
	name := r.FormValue("f")
	p := filepath.Join(uploads, name)
	switch {
	case refusesHidden(name):
		os.Open(p) // want request
	case refusesDotted(name):
		os.Open(p)
	case stopsAtEmpty(name):
		os.Open(p) // want request
	case firstTwo(name):
		os.Open(p) // want request
	case eachValid(name) == nil:
		os.Open(p)
	case byCommas(name):
		os.Open(p) // want request
	case bySwitch(name):
		os.Open(p)
	case byIndex(name):
		os.Open(p)
	case skipsSome(name):
		os.Open(p) // want request
	}
}

func SeveralNames(r *http.Request) {
	user, file, other := r.FormValue("u"), r.FormValue("f"), r.FormValue("o")
	for _, name := range []string{user, file} {
		if !filepath.IsLocal(name) {
			return
		}
	}
	os.Open(filepath.Join(uploads, user, file))
	os.Open(filepath.Join(uploads, user, other)) // want request other
}

func staysLow(name string) bool { return !strings.HasPrefix(filepath.Clean(name), "..") }

// Clean makes "/x" of "/../x", which Join does not.
func OnlyTheCleanedFormIsTested(r *http.Request) {
	if name := r.FormValue("f"); !strings.Contains(filepath.Clean(name), "..") {
		os.Open(filepath.Join(uploads, name)) // want request
		os.Open(filepath.Join(uploads, filepath.Clean(name)))
		if !filepath.IsAbs(name) {
			os.Open(filepath.Join(uploads, name))
		}
	}
	if name := r.FormValue("g"); staysLow(name) {
		os.Open(filepath.Join(uploads, name)) // want request
		os.Open(filepath.Join(uploads, filepath.Clean(name)))
	}
	if name := r.FormValue("h"); !strings.HasPrefix(name, "..") {
		os.Open(filepath.Join(uploads, filepath.Clean(name))) // want request
		if name == path.Clean(name) {
			os.Open(filepath.Join(uploads, name))
		}
	}
}

func fromTop(p string) string {
	if !strings.HasPrefix(p, "/") {
		p = "/" + p
	}
	return path.Clean(p)
}

func CleanAndAbsolute(r *http.Request) {
	if name := path.Clean(r.FormValue("f")); path.IsAbs(name) {
		os.Open(filepath.Join(uploads, name))
		os.Open(name) // want request any file
	}
	if name := r.FormValue("g"); path.IsAbs(name) {
		os.Open(filepath.Join(uploads, name)) // want request
		os.Open(filepath.Join(uploads, path.Clean(name)))
	}
	if name := r.FormValue("h"); path.Clean(name) == name {
		os.Open(filepath.Join(uploads, name)) // want request
		if name[0] == '/' {
			os.Open(filepath.Join(uploads, name))
		}
	}
	os.Open(filepath.Join(uploads, fromTop(r.FormValue("i"))))
}

func Repaired(r *http.Request) {
	name, other := r.FormValue("f"), r.FormValue("g")
	if !filepath.IsLocal(name) {
		name = "index"
	}
	os.Open(filepath.Join(uploads, name))
	if !filepath.IsLocal(other) {
		other = r.FormValue("h")
	}
	os.Open(filepath.Join(uploads, other)) // want request
}

func openBelow(p string) {
	if strings.HasPrefix(p, uploads+"/") {
		os.Open(p)
	}
}

func Prefixes(r *http.Request) {
	name := r.FormValue("f")
	openBelow(filepath.Join(uploads, name))
	openBelow(uploads + "/" + name) // want request
	openBelow(name)                 // want request
	if filepath.IsLocal(name) && strings.HasPrefix(name, "conf/") {
		os.Open(name) // want request conf !any
	}
	if fs.ValidPath(name) && strings.HasPrefix(name, "conf/") {
		os.Open(name)
	}
	home := filepath.Join(uploads, r.FormValue("u"))
	if p := filepath.Join(home, name); strings.HasPrefix(p, home+"/") {
		os.Open(p) // want request
	}
}

var (
	upward   = regexp.MustCompile(`(^|/)\.\.(/|$)`)
	atEnds   = regexp.MustCompile(`^\.\.|\.\.$|a/\.\.`)
	dropping = strings.NewReplacer("..", "", "~", "")
)

func EditsProveTheirClaim(r *http.Request) {
	name := r.FormValue("f")
	os.Open(filepath.Join(uploads, dropping.Replace(name))) // want request
	if !upward.MatchString(name) {
		os.Open(filepath.Join(uploads, name))
	}
	if !atEnds.MatchString(name) {
		os.Open(filepath.Join(uploads, name)) // want request
	}
	if !strings.Contains(name, "..") {
		os.Open(filepath.Join(uploads, strings.ReplaceAll(name, " ", ""))) // want request
		os.Open(filepath.Join(uploads, strings.ReplaceAll(name, " ", "-")))
	}
	os.Open(filepath.Join(uploads, strings.ReplaceAll(filepath.Base(name), "_", "/")))   // want request
	os.Open(filepath.Join(uploads, strings.TrimPrefix(path.Clean("/"+name), "/static"))) // want request
	os.Open(filepath.Join(uploads, strings.TrimPrefix(path.Clean("/"+name), "/static/")))
	first, rest, _ := strings.Cut(name, "/")
	os.Open(filepath.Join(uploads, first))
	os.Open(filepath.Join(uploads, rest)) // want request
}

func isToken(text string) bool {
	raw, err := base64.RawURLEncoding.DecodeString(text)
	return err == nil && base64.RawURLEncoding.EncodeToString(raw) == text
}

func Encodings(r *http.Request) {
	name := r.FormValue("f")
	if isToken(name) {
		os.Open(name)
	}
	if _, err := base64.StdEncoding.DecodeString(name); err == nil {
		os.Open(filepath.Join(uploads, name))
		os.Open(name) // want request any file
	}
}

type refusal struct{ cause error }

func (refusal) Error() string { return "refused" }

func refuse(cause error) error {
	if cause == nil {
		return nil
	}
	return refusal{cause}
}

func wrapsFailure(name string) error {
	if err := validate(name); err != nil {
		return refuse(err)
	}
	return nil
}

func wrapsAnything(name string) error {
	if name == "x" {
		return errors.New("reserved name")
	}
	if !filepath.IsLocal(name) {
		return refuse(os.Setenv("last refused", name))
	}
	return nil
}

func ErrorsMayBeNil(r *http.Request) {
	name := r.FormValue("f")
	if wrapsFailure(name) == nil {
		os.Open(filepath.Join(uploads, name))
	}
	if wrapsAnything(name) == nil {
		os.Open(filepath.Join(uploads, name)) // want request
	}
}
