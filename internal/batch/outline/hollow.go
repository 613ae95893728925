package outline

import (
	"bytes"
	"go/token"
)

// Hollow returns a declaration of variables with its outermost literals
// emptied, since a table's elements do not affect its type. What is left keeps
// its lines. Any other declaration is returned as it is.
func Hollow(decl []byte) []byte {
	if !bytes.HasPrefix(decl, []byte("var")) {
		return decl
	}
	var text []byte
	done, c := 0, newCursor(decl)
	c.eachSpec(func() {
		inType, counted := false, false
		for ; !c.atSpecEnd(); c.next() {
			opening, inside := c.tok, c.end
			switch c.skipGroup(); {
			case opening == token.LBRACK:
				counted = counted || bytes.Contains(decl[inside:c.start], []byte("...")) // the elements give the array its length
			case opening == token.LBRACE && !inType && !counted:
				text = append(text, decl[done:inside]...)
				text = append(text, bytes.Repeat([]byte("\n"), bytes.Count(decl[inside:c.start], []byte("\n")))...)
				done = c.start
			}
			inType = c.opensType()
		}
	})
	return append(text, decl[done:]...)
}
