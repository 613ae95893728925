package slip

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

func isPlain(c rune) bool {
	return 'a' <= c && c <= 'z' || unicode.IsDigit(c) || strings.ContainsRune("-_", c)
}

func allPlain(name string) bool {
	for _, c := range name {
		if !isPlain(c) {
			return false
		}
	}
	return true
}

func oneElement(name string) bool {
	for _, c := range []byte(name) {
		switch c {
		case '/', '\\':
			return false
		}
	}
	return true
}

func noDigits(name string) bool {
	for _, c := range name {
		if c >= '0' && c <= '9' {
			return false
		}
	}
	return true
}

func printable(name string) bool {
	for _, c := range name {
		if c < '!' || c > 'z' {
			return false
		}
	}
	return true
}

func plainUpToColon(name string) bool {
	for _, c := range name {
		if c == ':' {
			break
		}
		if !isPlain(c) {
			return false
		}
	}
	return true
}

func startsPlain(name string) bool {
	for i, c := range name {
		if i == 0 && !isPlain(c) {
			return false
		}
	}
	return true
}

func CharacterLoops(r *http.Request) {
	name := r.FormValue("f")
	if allPlain(name) {
		os.RemoveAll(filepath.Join(uploads, name))
	}
	if oneElement(name) {
		os.Create(filepath.Join(uploads, name))
		os.RemoveAll(filepath.Join(uploads, name)) // want request
	}
	if noDigits(name) {
		os.Create(filepath.Join(uploads, name)) // want request
	}
	if printable(name) {
		os.Create(filepath.Join(uploads, name)) // want request
	}
	if plainUpToColon(name) {
		os.Create(filepath.Join(uploads, name)) // want request
	}
	if startsPlain(name) {
		os.Create(filepath.Join(uploads, name)) // want request
	}
}

func CharacterFinders(r *http.Request) {
	name := r.FormValue("f")
	if !strings.ContainsFunc(name, func(c rune) bool { return !isPlain(c) }) {
		os.RemoveAll(filepath.Join(uploads, name))
	}
	if strings.IndexFunc(name, unicode.IsControl) < 0 {
		os.Create(filepath.Join(uploads, name)) // want request
	}
}

func dash(c rune) rune {
	if isPlain(c) {
		return c
	}
	return '-'
}

func CharacterMappings(r *http.Request) {
	os.RemoveAll(filepath.Join(uploads, strings.Map(dash, r.FormValue("f"))))
	os.Create(filepath.Join(uploads, strings.Map(unicode.ToLower, r.FormValue("f")))) // want request
}
