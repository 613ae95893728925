package fixes

import (
	"go/ast"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// rootPerCall replaces the callee by a helper that opens the root for that
// one call. Nothing around the call changes, so this suits any control flow:
//
//	os.Remove(filepath.Join(dir, name))  =>  removeInRoot(dir, name)
//	os.Remove(path)                      =>  removeUnder(dir, path)
func (d *draft) rootPerCall(t *target) {
	site, op := t.first(), t.first().Op
	dir := t.dirs[site]
	if op.Kind == catalog.Serve {
		d.callHelper(t.call, serveFileUnder, d.dirText(dir, t.call))
		return
	}
	parts, inline := d.inlineName(site, dir)
	switch inline = inline && op.Args[0].Index == 0 && site.Peer == nil && (dir.onceOnly || !d.mayNameRoot(site)); {
	case inline && op.Method == "Open" && d.canName(t.call, "os", "path/filepath"):
		d.replace(t.call.Fun, d.qualifier("os", t.call)+"OpenInRoot")
		d.replace(site.Arg, d.cleanDirText(dir, t.call)+", "+d.joined(parts(), t.call))
	case inline:
		d.replace(t.call.Fun, d.helper(rootHelper(op, byName)))
		name := parts()
		if call, callee := d.calleeName(site.Arg); callee == "path.Join" && len(call.Args) > 2 {
			name = d.copy(call.Fun) + "(" + name + ")"
		}
		d.replace(site.Arg, d.dirText(dir, t.call)+", "+name)
	default:
		d.callHelper(t.call, rootHelper(op, byPath), d.dirText(dir, t.call))
	}
}

// callHelper makes a call go to a helper that takes more arguments first.
func (d *draft) callHelper(call *ast.CallExpr, helper template, extra ...string) {
	d.replace(call.Fun, d.helper(helper))
	d.prependArgs(call, extra)
}

func (d *draft) prependArgs(call *ast.CallExpr, extra []string) {
	switch {
	case len(extra) == 0:
	case len(call.Args) == 0:
		d.insert(call.Rparen, strings.Join(extra, ", "))
	default:
		d.insert(call.Args[0].Pos(), strings.Join(extra, ", ")+", ")
	}
}

// A pathForm is how a helper is given the file.
type pathForm bool

const (
	byName pathForm = false // relative to the directory
	byPath pathForm = true  // in full
)

// methodShapes holds what follows the path in the parameters of each Root method, and its first result.
var methodShapes = map[string]struct{ params, args, result, zero string }{
	"WriteFile": {params: ", data []byte, perm ${os}FileMode", args: ", data, perm"},
	"Create":    {result: "*${os}File", zero: "nil"},
	"OpenFile":  {", flag int, perm ${os}FileMode", ", flag, perm", "*${os}File", "nil"},
	"Mkdir":     {params: ", perm ${os}FileMode", args: ", perm"},
	"MkdirAll":  {params: ", perm ${os}FileMode", args: ", perm"},
	"Chmod":     {params: ", mode ${os}FileMode", args: ", mode"},
	"Chown":     {params: ", uid, gid int", args: ", uid, gid"},
	"Lchown":    {params: ", uid, gid int", args: ", uid, gid"},
	"Chtimes":   {params: ", atime, mtime ${time}Time", args: ", atime, mtime"},
	"Open":      {result: "*${os}File", zero: "nil"},
	"ReadFile":  {result: "[]byte", zero: "nil"},
	"FS":        {result: "[]${os}DirEntry", zero: "nil"},
	"Stat":      {result: "${os}FileInfo", zero: "nil"},
	"Lstat":     {result: "${os}FileInfo", zero: "nil"},
	"Readlink":  {result: "string", zero: `""`},
}

// rootHelper writes the helper for one operation.
func rootHelper(op *catalog.Op, form pathForm) template {
	shape, method := methodShapes[op.Method], op.Method
	if method == "FS" {
		method = "ReadDir"
	}
	results, failure := "error", "return err"
	if shape.result != "" {
		results, failure = "("+shape.result+", error)", "return "+shape.zero+", err"
	}
	var body []string
	add := func(lines ...string) { body = append(body, lines...) }
	onError := func() { add("if err != nil {", "\t"+failure, "}") }

	name, what, params, names := strings.ToLower(method[:1])+method[1:], "", "", `${path/filepath}Join(".", name)`
	switch {
	case form == byName:
		name, what, params = name+"InRoot", "a name that must not lead out of dir", "dir, name"
	case len(op.Args) == 2:
		name, what, params, names = name+"Under", "paths that must not lead out of dir", "dir, oldpath, newpath", "oldname, newname"
		add("oldname, err := ${path/filepath}Rel(dir, oldpath)")
		onError()
		add("newname, err := ${path/filepath}Rel(dir, newpath)")
		onError()
	default:
		name, what, params, names = name+"Under", "a path that must not lead out of dir", "dir, path", "name"
		add("name, err := ${path/filepath}Rel(dir, path)")
		onError()
		switch method {
		case "Symlink":
			params, names = "dir, target, path", "target, name"
			add(`if name == "." {`, "\treturn ${os}Symlink(target, ${path/filepath}Clean(dir))", "}")
		case "MkdirAll":
			add(`if name == ".." { // the parent of dir itself`, "\treturn ${os}MkdirAll(${path/filepath}Dir(${path/filepath}Clean(dir)), perm)", "}")
		default:
			add(`if name == "." { // dir itself, which may be a file or missing`, "\treturn ${os}"+method+"(${path/filepath}Clean(dir)"+shape.args+")", "}")
		}
	}
	if method == "MkdirAll" {
		add("if err := ${os}MkdirAll(${path/filepath}Clean(dir), perm); err != nil {", "\t"+failure, "}")
	}
	add("root, err := ${os}OpenRoot(${path/filepath}Clean(dir))")
	if method == "RemoveAll" {
		add("if ${os}IsNotExist(err) {", "\treturn nil", "}")
	}
	onError()
	add("defer root.Close()")
	if method == "ReadDir" {
		add("return ${io/fs}ReadDir(root.FS(), ${path/filepath}ToSlash(" + names + "))")
	} else {
		add("return root." + method + "(" + names + strings.Replace(shape.args, "perm", "perm.Perm()", 1) + ")")
	}
	return template{name, "// ${self} is os." + method + " for " + what + ".\n" +
		"func ${self}(" + params + " string" + shape.params + ") " + results + " {\n\t" + strings.Join(body, "\n\t") + "\n}"}
}
