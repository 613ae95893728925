package fixes

import (
	"fmt"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// dependencies returns the helpers that other helpers call.
func dependencies(key string, goMinor int) template {
	switch key {
	case "checkInside":
		return checkInside(goMinor)
	case "checkParentInside":
		return checkParentInside
	case "rootFS":
		return rootFS
	}
	return rootHelper(catalog.Lookup(key), byPath)
}

// checkInside looks at every link on the way, not only the deepest, so that
// one check also serves the calls that act on a parent.
func checkInside(goMinor int) template {
	leaves := func(name string) string {
		if goMinor < 20 {
			return fmt.Sprintf(`${strings}HasPrefix(${path/filepath}ToSlash(%s)+"/", "../")`, name)
		}
		return "!${path/filepath}IsLocal(" + name + ")"
	}
	return template{"checkInside", `// ${self} fails if path, or a symlink on the way to it, leads out of dir.
// The caller acts after the check, so ` + model.RaceDisclosure + `.
func ${self}(dir, path string) error {
	escapes := &${os}PathError{Op: "resolve", Path: path, Err: ${os}ErrPermission}
	name, err := ${path/filepath}Rel(dir, path)
	if err != nil || ` + leaves("name") + ` {
		return escapes
	}
	resolve := func(p string) (string, error) {
		if !${path/filepath}IsAbs(p) {
			wd, err := ${os}Getwd()
			if err != nil {
				return "", err
			}
			p = wd + string(${path/filepath}Separator) + p // Join would cancel ".." against a link in wd
		}
		return ${path/filepath}EvalSymlinks(p)
	}
	for ; name != "."; name = ${path/filepath}Dir(name) {
		link := ${path/filepath}Join(dir, name)
		if info, err := ${os}Lstat(link); err != nil || info.Mode()&${os}ModeSymlink == 0 {
			continue
		}
		top, err := resolve(${path/filepath}Clean(dir))
		if err != nil {
			return err
		}
		target, err := resolve(link)
		if err != nil {
			return err
		}
		if rel, err := ${path/filepath}Rel(top, target); err != nil || ` + leaves("rel") + ` {
			return escapes
		}
	}
	return nil
}`}
}

var checkParentInside = template{"checkParentInside", `// ${self} is ${#checkInside} for a call that does not follow the last
// element of path, and ` + model.RaceDisclosure + ` too.
func ${self}(dir, path string) error {
	if path = ${path/filepath}Clean(path); path == ${path/filepath}Clean(dir) {
		return nil
	}
	if ${path/filepath}Base(path) == ".." {
		return ${#checkInside}(dir, path)
	}
	return ${#checkInside}(dir, ${path/filepath}Dir(path))
}`}

// sameRoot serves a path that was made absolute or resolved after it was built.
var sameRoot = template{"rootOf", `// ${self} returns dir as path spells it: as it is, absolute, or with symlinks resolved.
func ${self}(dir, path string) string {
	abs, _ := ${path/filepath}Abs(dir)
	resolved, _ := ${path/filepath}EvalSymlinks(dir)
	absResolved, _ := ${path/filepath}EvalSymlinks(abs)
	for _, form := range []string{dir, abs, resolved, absResolved} {
		if name, err := ${path/filepath}Rel(form, path); form != "" && err == nil && ${path/filepath}IsLocal(name) {
			return form
		}
	}
	return dir
}`}

var rootFS = template{"rootFS", `// ${self} is like os.DirFS, but no symlink leads out of the directory.
type ${self} string

func (dir ${self}) Open(name string) (${io/fs}File, error) {
	root, err := dir.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.FS().Open(name)
}

func (dir ${self}) Stat(name string) (${io/fs}FileInfo, error) {
	root, err := dir.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return ${io/fs}Stat(root.FS(), name)
}

func (dir ${self}) open() (*${os}Root, error) {
	if dir == "" {
		return nil, ${io/fs}ErrInvalid
	}
	return ${os}OpenRoot(string(dir))
}`}

var checkedFS = template{"checkedFS", `// ${self} is like os.DirFS, but checks that no symlink leads out of the directory.
type ${self} string

func (dir ${self}) Open(name string) (${io/fs}File, error) {
	if dir == "" || !${io/fs}ValidPath(name) {
		return nil, &${io/fs}PathError{Op: "open", Path: name, Err: ${io/fs}ErrInvalid}
	}
	path := ${path/filepath}Join(string(dir), ${path/filepath}FromSlash(name))
	if err := ${#checkInside}(string(dir), path); err != nil {
		return nil, err
	}
	f, err := ${os}Open(path)
	if err != nil {
		return nil, err
	}
	return f, nil
}`}

var serveFileUnder = template{"serveFileUnder", `// ${self} is http.ServeFile for a path that must not lead out of dir.
func ${self}(dir string, w ${net/http}ResponseWriter, r *${net/http}Request, path string) {
	name, err := ${path/filepath}Rel(dir, path)
	if err != nil || !${path/filepath}IsLocal(name) {
		${net/http}NotFound(w, r)
		return
	}
	${net/http}ServeFileFS(w, r, ${#rootFS}(${path/filepath}Clean(dir)), ${path/filepath}ToSlash(name))
}`}
