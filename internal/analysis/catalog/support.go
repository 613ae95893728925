package catalog

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// Support describes a copy of the support code that fixes write into a user's
// package: a path type that remembers the directories it must stay in.
//
// The marker is a tag on the type's first field, such as `rootfix:"v1,root"`.
// A tag is part of the type, so importers see it without a fact.
type Support struct {
	Type    *types.TypeName
	Prefix  string // "rooted" for rootedPath and rootedJoin; empty in a package of its own
	Version string
	Backend Backend
}

// A Backend is what the support code rests on.
type Backend string

const (
	OnRoot    Backend = "root"    // os.Root
	OnResolve Backend = "resolve" // EvalSymlinks, because the user chose it
	OnOldGo   Backend = "oldgo"   // EvalSymlinks, because the go line denies os.Root
)

// SupportOf returns the support code that declares t, or nil if t is any other type.
func SupportOf(t types.Type) *Support {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return nil
	}
	fields, ok := named.Underlying().(*types.Struct)
	if !ok || fields.NumFields() == 0 {
		return nil
	}
	version, backend, marked := strings.Cut(reflect.StructTag(fields.Tag(0)).Get("rootfix"), ",")
	prefix, ok := strings.CutSuffix(named.Obj().Name(), "Path")
	if !marked || !ok {
		return nil
	}
	return &Support{named.Obj(), prefix, version, Backend(backend)}
}

// SupportCall returns "Join", "Under" or "Unconfined" for those constructors of the
// support code, ".Name" for a method of its path type, and otherwise "".
func SupportCall(fn *types.Func) string {
	if fn == nil {
		return ""
	}
	sig := fn.Signature()
	if sig.Recv() != nil {
		if SupportOf(sig.Recv().Type()) != nil {
			return "." + fn.Name()
		}
		return ""
	}
	if sig.Results().Len() != 1 {
		return ""
	}
	if s := SupportOf(sig.Results().At(0).Type()); s != nil && s.Type.Pkg() == fn.Pkg() {
		if name, ok := strings.CutPrefix(fn.Name(), s.Prefix); ok && (name == "Join" || name == "Under" || name == "Unconfined") {
			return name
		}
	}
	return ""
}

// supportMethods holds the operations whose method is not named as os.Root's.
var supportMethods = map[string]string{
	"os.ReadDir": "ReadDir", "io/ioutil.ReadDir": "ReadDirInfo", "os.Truncate": "Truncate", "os.CopyFS": "CopyFS",
	"os.CreateTemp": "CreateTemp", "io/ioutil.TempFile": "CreateTemp", "os.MkdirTemp": "MkdirTemp", "io/ioutil.TempDir": "MkdirTemp",
	"path/filepath.Walk": "Walk", "path/filepath.WalkDir": "WalkDir", "path/filepath.Glob": "Glob",
	"os.OpenInRoot": "OpenIn", "os.DirFS": "FS", "net/http.Dir": "HTTPDir", "net/http.ServeFile": "ServeFile",
	"syscall.Unlink": "Unlink", "syscall.Rmdir": "Rmdir", "syscall.Chmod": "ChmodBits",
}

// ImpliesCheck reports whether a method of the support code succeeds only for a path that Check accepts.
func ImpliesCheck(method string) bool {
	return slices.Contains(strings.Fields("MkdirAll Mkdir Stat Open Create ReadFile WriteFile ReadDir"), method)
}

// SupportMethod returns the method of the support code that does what an operation does, or "".
func SupportMethod(op *Op) string {
	if method, ok := supportMethods[strings.Replace(op.Name, "golang.org/x/sys/unix.", "syscall.", 1)]; ok {
		return method
	}
	return op.Method
}

// supportOps maps the methods of the support code that are not named as in package os.
var supportOps = map[string]string{
	"ReadDirInfo":    "io/ioutil.ReadDir",
	"Walk":           "path/filepath.Walk",
	"WalkDir":        "path/filepath.WalkDir",
	"Glob":           "path/filepath.Glob",
	"GlobInside":     "path/filepath.Glob",
	"GlobStrings":    "path/filepath.Glob",
	"ServeFile":      "net/http.ServeFile",
	"Prune":          "os.Remove",
	"OpenIn":         "os.OpenInRoot",
	"WalkStrings":    "path/filepath.Walk",
	"WalkDirStrings": "path/filepath.WalkDir",
	"HTTPDir":        "net/http.Dir",
	"RenameFrom":     "os.Rename",
	"OpenFileAny":    "os.OpenFile",
	"Unlink":         "syscall.Unlink",
	"Rmdir":          "syscall.Rmdir",
	"ChmodBits":      "syscall.Chmod",
	"FS":             "os.DirFS",
}

// SupportOp returns the operation that a method of the support code stands
// for, or nil. call is the result of [SupportCall].
func SupportOp(call string) *Op {
	method, ok := strings.CutPrefix(call, ".")
	if !ok {
		return nil
	}
	if name, ok := supportOps[method]; ok {
		return byName[name]
	}
	return byName["os."+method]
}
