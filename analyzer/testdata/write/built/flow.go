package built

import (
	"errors"
	"os"
	"path/filepath"
)

func Locals(dir, name string) {
	first := filepath.Join(dir, name)
	var second = first
	third := second
	os.Remove(third) // want write dir name @third built:-3
}

func Inline(dir, name string) {
	os.Remove( // the finding sits on the argument's line
		filepath.Join(dir, name), // want write dir name @filepath.Join(dir,name) built:0
	)
}

func Branch(dir, name string, shared bool) {
	p := "/var/shared"
	if !shared {
		p = filepath.Join(dir, name)
	}
	os.Remove(p) // want write dir name built:-2
}

func Overwritten(dir, name string) {
	p := filepath.Join(dir, name)
	println(p)
	p = "fixed"
	os.Remove(p)
}

func BuiltAfterUse(dir, name string) string {
	p := "fixed"
	os.Remove(p)
	p = filepath.Join(dir, name)
	return p
}

func BuiltInEarlierIteration(dir string, names []string) {
	previous := "none"
	for _, name := range names {
		os.Remove(previous) // want write dir name
		previous = filepath.Join(dir, name)
	}
}

func InPlace(dir, name string) {
	name = filepath.Join(dir, name)
	os.Remove(name) // want write dir name
}

func Closure(dir, name string) func() error {
	p := filepath.Join(dir, name)
	return func() error {
		return os.Remove(p) // want write dir name built:-2
	}
}

func Wrapped(dir, name string) {
	p := filepath.Join(dir, name)
	os.MkdirAll(filepath.Dir(p), 0o700) // want write os.MkdirAll dir name @filepath.Dir(p)
	os.Remove(filepath.Clean(p))        // want write dir name
	os.Remove(filepath.FromSlash(p))    // want write dir name
	os.Remove(p + ".tmp")               // want write dir name
	os.Remove(filepath.Join(p, "data")) // want write dir name
	abs, _ := filepath.Abs(p)
	os.Remove(abs) // want write dir name
	p += ".bak"
	os.Remove(p) // want write dir name
}

type job struct{ out string }

func ParkedInLocalStruct(dir, name string) {
	var j job
	j.out = filepath.Join(dir, name)
	os.Remove(j.out) // want write dir name
}

type Upload struct{ spool string }

func NewUpload(dir, name string) *Upload { return &Upload{spool: filepath.Join(dir, name)} }

func (u *Upload) Abort() error {
	return os.Remove(u.spool) // want write os.Remove @u.spool built:-3
}

type Store struct{ baseDir string }

func (s *Store) fullPath(key string) string { return filepath.Join(s.baseDir, key) }

func (s *Store) checkedPath(key string) (string, error) {
	if key == "" {
		return "", errors.New("no key")
	}
	return s.fullPath(key), nil
}

func (s *Store) metaPath(key string) (p string, err error) {
	p, err = s.checkedPath(key)
	p += ".meta"
	return
}

func (s *Store) nested(key string, depth int) string {
	if depth == 0 {
		return s.fullPath(key)
	}
	return s.nested(key, depth-1)
}

func (s *Store) Returned(id string) {
	os.Remove(s.fullPath(id))  // want write s.baseDir id @s.fullPath(id)
	os.Remove(s.nested(id, 2)) // want write s.baseDir id
	if p, err := s.checkedPath(id); err == nil {
		os.Remove(p) // want write s.baseDir id
	}
	if p, err := s.metaPath(id); err == nil {
		os.Remove(p) // want write s.baseDir id
	}
}

func (s *Store) FixedAcrossHelpers() {
	os.Remove(s.fullPath("index"))
	if p, err := s.metaPath("index"); err == nil {
		os.Remove(p)
	}
}

func ReturnedByClosure(dir, name string) {
	under := func(leaf string) string { return filepath.Join(dir, leaf) }
	os.Remove(under(name)) // want write dir name
	os.Remove(under("index"))
}
