// Package rooted is the support code that fixes copy into a user's module, one
// declaration at a time, with its comments. It is written for those readers,
// and uses only the standard library.
//
// This file serves both backends, so it keeps to the language of Go 1.13. The
// build tag "resolve" chooses resolve.go in place of root.go.
//
// Package support finds what a declaration needs by its syntax alone, so a
// variable of type Path must be called p, q, to or dir, and no other may be.
package rooted

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// A Path remembers the directories it was joined to, and its methods refuse to
// leave them by ".." or by a symlink. rootfix wrote it, and knows it by the tag.
type Path struct {
	dir  *Path `rootfix:"v1,root"` // nil if the path is not confined
	path string
}

// Join is like filepath.Join, but each name must stay in the directory before it.
func Join(top string, names ...string) Path { return Path{path: top}.Join(names...) }

// Under confines a finished path to a directory.
func Under(top, path string) Path { return Path{&Path{path: filepath.Clean(top)}, path} }

// Unconfined returns a path whose methods do just what package os does.
func Unconfined(path string) Path { return Path{path: path} }

func (p Path) String() string { return p.path }

func (p Path) Join(names ...string) Path {
	for _, name := range names {
		p = Path{&Path{p.dir, filepath.Clean(p.path)}, filepath.Join(p.path, name)}
	}
	return p
}

// Nest joins a relative path to p. Each of its names must stay where it had to.
func (p Path) Nest(q Path) Path {
	if q.name() == "" {
		return p.Join(q.path)
	}
	return p.Nest(*q.dir).Join(q.name())
}

// Extend is like Join, but the names need only stay where p must.
func (p Path) Extend(names ...string) Path {
	return Path{p.dir, filepath.Join(append([]string{p.path}, names...)...)}
}

func (p Path) Append(suffix string) Path { return Path{p.dir, p.path + suffix} }

// Concat is Append for text that may start a new name, which must then stay inside p.
func (p Path) Concat(text string) Path {
	q := Path{p.dir, p.path + text}
	if n := len(p.path); n > 0 && (os.IsPathSeparator(p.path[n-1]) || text != "" && os.IsPathSeparator(text[0])) {
		q.dir = &Path{p.dir, filepath.Clean(p.path)}
	}
	return q
}

// With returns another path that must stay where p must.
func (p Path) With(path string) Path { return Path{p.dir, path} }

// Confine returns a finished path, which must stay inside p.
func (p Path) Confine(path string) Path { return Path{&Path{p.dir, filepath.Clean(p.path)}, path} }

// ConfineResult is Confine for a function that can fail.
func (p Path) ConfineResult(path string, err error) (Path, error) { return p.Confine(path), err }

// For returns p if that is still the path, which a field holds beside it. Any other is not confined.
func (p Path) For(path string) Path {
	if path != p.path {
		return Path{path: path}
	}
	return p
}

func (p Path) Map(f func(string) string) Path { return Path{p.dir, f(p.path)} }

// Convert applies f, such as filepath.Abs, to p and to its directories.
func (p Path) Convert(f func(string) (string, error)) (q Path, err error) {
	if q.path, err = f(p.path); err == nil && p.dir != nil {
		q.dir = new(Path)
		*q.dir, err = p.dir.Convert(f)
	}
	return q, err
}

func (p Path) Dir() Path {
	if p.dir != nil && p.dir.dir != nil && p.dir.path == filepath.Dir(p.path) {
		return *p.dir
	}
	return Path{p.dir, filepath.Dir(p.path)}
}

// AllowDot returns p, or its directory if its last name is "" or ".". Such a name may then remove or replace that.
func (p Path) AllowDot() Path {
	if p.name() == "." {
		return *p.dir
	}
	return p
}

func (p Path) Split() (Path, string) {
	parent, file := filepath.Split(p.path)
	return p.Dir().With(parent), file
}

// name returns p relative to its directory, or "" if it has none.
func (p Path) name() (name string) {
	if p.dir != nil {
		name, _ = filepath.Rel(p.dir.path, p.path)
	}
	return name
}

// checked returns the path that a check has seen: "link/../x" is "x" to it.
func (p Path) checked() string {
	if p.dir == nil {
		return p.path
	}
	return filepath.Clean(p.path)
}

var errEscapes = errors.New("path escapes from parent") // as os.Root words it

// absent makes a refused path look missing, so that it never counts as existing.
func absent(info os.FileInfo, err error) (os.FileInfo, error) {
	if e, ok := err.(*os.PathError); ok && e.Err.Error() == errEscapes.Error() {
		e.Err = syscall.ENOENT
	}
	return info, err
}

// CheckFile is like Check, but also refuses the directory that p must stay in.
func (p Path) CheckFile() error {
	if p.name() == "." {
		return &os.PathError{Op: "open", Path: p.path, Err: errEscapes}
	}
	return p.Check()
}

// CheckParent is like CheckFile, for a call that does not follow a link at the end.
func (p Path) CheckParent() error {
	if name := p.name(); name == "." || name == ".." {
		return p.CheckFile()
	}
	return Path{p.dir, filepath.Dir(filepath.Clean(p.path))}.Check()
}

// CheckLeaf is like CheckParent, but allows the directory that p must stay in, for a call that only sets attributes.
func (p Path) CheckLeaf() error {
	if p.name() == "." {
		return p.Check()
	}
	return p.CheckParent()
}

// StringIfInside returns the path, or "" if it leads outside. To code that reads it, that is a missing file.
func (p Path) StringIfInside() string {
	if p.Check() != nil {
		return ""
	}
	return p.checked()
}

func (p Path) OpenIn(name string) (*os.File, error) { return p.Join(name).Open() }

// Prune is Remove for a parent that has become empty, which may be the directory that p must stay in.
func (p Path) Prune() error {
	if p.name() == "." {
		return p.dir.Prune()
	}
	return p.Remove()
}

// Walk is like filepath.Walk. What it finds must stay inside p.
func (p Path) Walk(visit func(Path, os.FileInfo, error) error) error {
	top := p.Join(".")
	var walk func(Path) error
	walk = func(q Path) error {
		info, err := q.Lstat()
		if err != nil || !info.IsDir() {
			if stop := visit(q, info, err); err == nil || stop != filepath.SkipDir {
				return stop
			}
			return nil
		}
		entries, readErr := q.ReadDir()
		err = visit(q, info, readErr)
		for ; err == nil && readErr == nil && len(entries) > 0; entries = entries[1:] {
			err = walk(Path{top.dir, filepath.Join(q.path, entries[0].Name())})
		}
		if err == filepath.SkipDir {
			return nil
		}
		return err
	}
	if err := walk(p); err != filepath.SkipDir && err != filepath.SkipAll {
		return err
	}
	return nil
}

// WalkDir is like filepath.WalkDir. What it finds must stay inside p.
func (p Path) WalkDir(visit func(Path, fs.DirEntry, error) error) error {
	top := p.Join(".")
	var walk func(Path, fs.DirEntry) error
	walk = func(q Path, entry fs.DirEntry) error {
		err := visit(q, entry, nil)
		if err == nil && entry.IsDir() {
			entries, readErr := q.ReadDir()
			if readErr != nil {
				err = visit(q, entry, readErr)
			}
			for ; err == nil && len(entries) > 0; entries = entries[1:] {
				err = walk(Path{top.dir, filepath.Join(q.path, entries[0].Name())}, entries[0])
			}
		}
		if err == filepath.SkipDir && entry.IsDir() {
			return nil
		}
		return err
	}
	info, err := p.Lstat()
	if err != nil {
		err = visit(p, nil, err)
	} else {
		err = walk(p, fs.FileInfoToDirEntry(info))
	}
	if err == filepath.SkipDir || err == filepath.SkipAll {
		return nil
	}
	return err
}

// WalkStrings is Walk for a callback that only needs the text of each path.
func (p Path) WalkStrings(visit filepath.WalkFunc) error {
	return p.Walk(func(q Path, info os.FileInfo, err error) error { return visit(q.path, info, err) })
}

// WalkDirStrings is WalkDir for a callback that only needs the text of each path.
func (p Path) WalkDirStrings(visit fs.WalkDirFunc) error {
	return p.WalkDir(func(q Path, entry fs.DirEntry, err error) error { return visit(q.path, entry, err) })
}

// Glob is like filepath.Glob, but leaves out what lies outside.
func (p Path) Glob() (found []Path, err error) {
	if p.dir == nil {
		matches, err := filepath.Glob(p.path)
		for _, match := range matches {
			found = append(found, Path{path: match})
		}
		return found, err
	}
	if _, err := filepath.Match(p.path, ""); err != nil {
		return nil, err
	}
	parents, err := p.dir.Glob()
	for _, dir := range parents {
		matches, _ := filepath.Glob(filepath.Join(globEscaper.Replace(dir.path), p.name()))
		for _, match := range matches {
			q := Path{dir.Join(".").dir, match}
			if _, err := q.Lstat(); err == nil {
				found = append(found, q)
			}
		}
	}
	return found, err
}

// GlobInside is Glob without the links that lead outside.
func (p Path) GlobInside() (inside []Path, err error) {
	found, err := p.Glob()
	for _, q := range found {
		if q.Check() == nil {
			inside = append(inside, q)
		}
	}
	return inside, err
}

// GlobStrings is GlobInside for code that keeps the matches as text.
func (p Path) GlobStrings() (matches []string, err error) {
	inside, err := p.GlobInside()
	for _, q := range inside {
		matches = append(matches, q.path)
	}
	return matches, err
}

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// ReadDirInfo is like ioutil.ReadDir.
func (p Path) ReadDirInfo() ([]os.FileInfo, error) {
	entries, err := p.ReadDir()
	if err != nil {
		return nil, err
	}
	infos := make([]os.FileInfo, 0, len(entries))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		} else if !os.IsNotExist(err) {
			return nil, err
		}
	}
	return infos, nil
}

// Unlink is like syscall.Unlink.
func (p Path) Unlink() error {
	if info, err := p.Lstat(); err == nil && info.IsDir() {
		return syscall.EISDIR
	}
	return errors.Unwrap(p.Remove())
}

// Rmdir is like syscall.Rmdir.
func (p Path) Rmdir() error {
	if info, err := p.Lstat(); err == nil && !info.IsDir() {
		return syscall.ENOTDIR
	}
	return errors.Unwrap(p.Remove())
}

// ChmodBits is like syscall.Chmod.
func (p Path) ChmodBits(bits uint32) error {
	mode := os.FileMode(bits).Perm()
	for bit, flag := range map[uint32]os.FileMode{04000: os.ModeSetuid, 02000: os.ModeSetgid, 01000: os.ModeSticky} {
		if bits&bit != 0 {
			mode |= flag
		}
	}
	return errors.Unwrap(p.Chmod(mode))
}

// HTTPDir is like http.Dir, but no symlink leads out of it.
func (p Path) HTTPDir() http.FileSystem { return httpDir{p} }

type httpDir struct{ dir Path }

func (d httpDir) Open(name string) (http.File, error) {
	return d.dir.Join(path.Clean("/" + name)[1:]).serve()
}

// serve opens p for net/http, which answers 404 only for a missing file.
func (p Path) serve() (http.File, error) {
	f, err := p.Open()
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, os.ErrNotExist
	} else if _, err := absent(nil, err); err != nil {
		return nil, err
	}
	return f, nil
}
