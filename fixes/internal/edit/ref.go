package edit

import (
	"go/token"
	"go/types"
	"path"
	"strings"
)

// New code is put together before its file is known, and with that the names of its imports.
// So a member of another package is written as a reference, between two bytes that Go source cannot hold.
const refStart, refEnd = "\x00", "\xff"

// Ref returns a reference to a member of a standard package, for [Draft.Expand].
func Ref(importPath, member string) string {
	return refStart + importPath + " " + path.Base(importPath) + refEnd + member
}

// RefTo is Ref for a member of any package.
func RefTo(object types.Object) string {
	return refStart + object.Pkg().Path() + " " + object.Pkg().Name() + refEnd + object.Name()
}

// Expand returns code with its references spelled as they must be just before pos.
func (d *Draft) Expand(code string, pos token.Pos) string {
	return expand(code, func(importPath, name string) string { return d.Qualifier(importPath, name, pos) })
}

// Plain returns code with its references spelled in the usual way, for a message.
func Plain(code string) string {
	return expand(code, func(_, name string) string { return name + "." })
}

func expand(code string, qualifier func(importPath, name string) string) string {
	parts := strings.Split(code, refStart)
	for i, part := range parts[1:] {
		ref, rest, _ := strings.Cut(part, refEnd)
		importPath, name, _ := strings.Cut(ref, " ")
		parts[i+1] = qualifier(importPath, name) + rest
	}
	return strings.Join(parts, "")
}
