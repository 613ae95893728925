package outline

import "bytes"

// Hollow returns a declaration of variables with its outermost literals
// emptied, since a table's elements do not affect its type. What is left keeps
// its lines. Any other declaration is returned as it is.
func Hollow(decl []byte) []byte {
	l := &lexer{src: decl}
	if l.next(); !l.is("var") {
		return decl
	}
	var text []byte
	done := 0
	l.eachSpec(func() {
		inType, counted := false, false
		for ; l.kind != ';' && l.kind != ')' && l.kind != endOfFile; l.next() {
			kind, inside := l.kind, l.end
			if kind == '(' || kind == '[' || kind == '{' {
				l.skipGroup()
			}
			switch {
			case kind == '[':
				counted = counted || bytes.Contains(decl[inside:l.start], []byte("...")) // the elements give the array its length
			case kind == '{' && !inType && !counted:
				text = append(text, decl[done:inside]...)
				text = append(text, bytes.Repeat([]byte("\n"), bytes.Count(decl[inside:l.start], []byte("\n")))...)
				done = l.start
			}
			inType = l.is("struct") || l.is("interface")
		}
	})
	return append(text, decl[done:]...)
}
