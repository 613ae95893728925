// Package catalog describes what library calls do with file paths: which take
// one, which return a stranger's text, which carry text along and which test it.
// It is data. Detection, fixes and the manual all read these tables.
package catalog

import (
	"go/types"
	"regexp"
	"strings"
)

// Name returns "import/path.Func" or "import/path.Type.Method", and "" for nil.
func Name(fn *types.Func) string {
	if fn == nil || fn.Pkg() == nil {
		return ""
	}
	if recv := fn.Signature().Recv(); recv != nil {
		return TypeName(recv.Type()) + "." + fn.Name()
	}
	return fn.Pkg().Path() + "." + fn.Name()
}

// TypeName returns "import/path.Type" for a named type or a pointer to one.
func TypeName(t types.Type) string {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	if n, ok := types.Unalias(t).(*types.Named); ok && n.Obj().Pkg() != nil {
		return n.Obj().Pkg().Path() + "." + n.Obj().Name()
	}
	return ""
}

var majorVersion = regexp.MustCompile(`[/.]v[0-9]+([/.]|$)`)

// unversioned drops the major version from a name, so that one row serves every version of a module.
func unversioned(name string) string {
	if !strings.Contains(name, "/v") && !strings.Contains(name, ".v") {
		return name
	}
	return majorVersion.ReplaceAllString(name, "$1")
}

// expand returns the names that a row stands for. Each later word replaces the
// last part of the first: "os.Chmod Chown" is os.Chmod and os.Chown.
func expand(row string) []string {
	names := strings.Fields(row)
	prefix := names[0][:strings.LastIndexByte(names[0], '.')+1]
	for i := 1; i < len(names); i++ {
		names[i] = prefix + names[i]
	}
	return names
}
