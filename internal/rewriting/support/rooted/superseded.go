//go:build ignore

// This file keeps the declarations of resolve.go that a release wrote and that
// have changed since. An upgrade replaces only code that it knows to be unedited.

package rooted

import (
	"os"
	"path/filepath"
	"strings"
)

func (p Path) Check() error {
	if p.dir == nil {
		return nil
	}
	name := p.name()
	if name == "" || strings.HasPrefix(filepath.ToSlash(name)+"/", "../") {
		return &os.PathError{Op: "open", Path: p.path, Err: errEscapes}
	}
	for ; name != "."; name = filepath.Dir(name) {
		link := filepath.Join(p.dir.path, name)
		if _, err := os.Readlink(link); err != nil {
			continue
		}
		if target, err := filepath.EvalSymlinks(link); err != nil {
			return &os.PathError{Op: "open", Path: p.path, Err: cause(err)}
		} else if !p.dir.holds(target) {
			return &os.PathError{Op: "open", Path: p.path, Err: errEscapes}
		}
	}
	return p.dir.Check()
}
