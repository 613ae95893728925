package load

import (
	"errors"
	"go/token"
	"go/types"
	"strings"
)

// errCgo accompanies the stand-in for package C. An import error makes the
// type checker accept any other name in C, and keep quiet about what follows.
var errCgo = errors.New("cgo is not run")

// standInForC returns a package C with the functions that bring text into Go,
// so that a name from C can be followed without running a C compiler.
func standInForC() *types.Package {
	pkg := types.NewPackage("C", "C")
	tuple := func(t types.Type) *types.Tuple { return types.NewTuple(types.NewParam(token.NoPos, pkg, "", t)) }
	anything := tuple(types.NewSlice(types.Universe.Lookup("any").Type()))
	for _, name := range []string{"GoString", "GoStringN"} {
		signature := types.NewSignatureType(nil, nil, nil, anything, tuple(types.Typ[types.String]), true)
		pkg.Scope().Insert(types.NewFunc(token.NoPos, pkg, name, signature))
	}
	return pkg
}

// causedByCgo reports whether a type error comes from not knowing C's types.
func causedByCgo(err types.Error) bool {
	return strings.Contains(err.Msg, errCgo.Error()) || strings.Contains(err.Msg, "invalid type")
}
