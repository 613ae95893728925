// Package outline finds the top-level declarations of a Go file, and the
// names they mention, from its tokens alone. It builds no syntax tree, so
// a loader can use it to decide what is worth parsing.
package outline

import (
	"go/token"
	"strconv"
)

// A File is the outline of one source file.
type File struct {
	Header  int // the end of the package clause and the imports
	Imports []Import
	Decls   []Decl
}

// An Import is one import spec.
type Import struct {
	Name string // empty unless the spec gives one
	Path string
}

// A Decl is a top-level declaration other than an import. A group is one Decl.
type Decl struct {
	Names    []string
	Receiver string // the name of a method's receiver type
	Alias    bool   // declares a type alias
	Start    int
	Body     int // where a function's body starts, or else where the declaration ends
}

// Scan outlines src. It returns the zero File for source that it cannot follow,
// which is then not valid Go.
func Scan(src []byte) File { return scan(src, true) }

// Header is like Scan, but stops after the imports.
func Header(src []byte) File { return scan(src, false) }

func scan(src []byte, withDecls bool) File {
	var f File
	c := newCursor(src)
	for ; c.tok != token.EOF; c.next() {
		d := Decl{Start: c.start, Body: -1}
		switch {
		case c.tok == token.PACKAGE && f.Header == 0:
			c.skipSpec()
			f.Header = c.end
			continue
		case c.tok == token.IMPORT && f.Decls == nil:
			c.eachSpec(func() { f.Imports = append(f.Imports, c.importSpec()) })
			f.Header = c.end
			continue
		case !withDecls:
			return f
		case c.tok == token.FUNC:
			c.function(&d)
		case c.tok == token.TYPE:
			c.eachSpec(func() {
				d.Names = append(d.Names, c.lit)
				c.next()
				d.Alias = d.Alias || c.tok == token.ASSIGN
			})
		case c.tok == token.VAR || c.tok == token.CONST:
			c.eachSpec(func() { d.Names = c.appendNames(d.Names) })
		default:
			return File{}
		}
		if d.Body < 0 {
			d.Body = c.start
		}
		f.Decls = append(f.Decls, d)
	}
	if c.broken || f.Header == 0 {
		return File{}
	}
	return f
}

// eachSpec calls read at the first token of each spec of a declaration,
// and stops at the declaration's semicolon.
func (c *cursor) eachSpec(read func()) {
	if c.next(); c.tok != token.LPAREN {
		read()
		c.skipSpec()
		return
	}
	for c.next(); c.tok != token.RPAREN && c.tok != token.EOF; {
		read()
		if c.skipSpec(); c.tok == token.SEMICOLON {
			c.next()
		}
	}
	c.broken = c.broken || c.tok != token.RPAREN
	c.next()
}

// skipSpec moves to the semicolon or parenthesis that ends a spec.
func (c *cursor) skipSpec() {
	for ; !c.atSpecEnd(); c.next() {
		c.skipGroup()
	}
}

func (c *cursor) importSpec() Import {
	var spec Import
	if c.tok != token.STRING {
		spec.Name = string(c.src[c.start:min(c.end, len(c.src))])
		c.next()
	}
	path, err := strconv.Unquote(c.lit)
	c.broken = c.broken || err != nil
	spec.Path = path
	return spec
}

func (c *cursor) appendNames(names []string) []string {
	for c.tok == token.IDENT {
		names = append(names, c.lit)
		if c.next(); c.tok != token.COMMA {
			break
		}
		c.next()
	}
	return names
}

func (c *cursor) function(d *Decl) {
	if c.next(); c.tok == token.LPAREN {
		d.Receiver = c.receiver()
	}
	d.Names = []string{c.lit}
	for inType := false; c.tok != token.SEMICOLON && c.tok != token.EOF; c.next() {
		if c.tok == token.LBRACE && !inType {
			d.Body = c.start
		}
		c.skipGroup()
		inType = c.opensType()
	}
}

// receiver returns the type name in a receiver list, and moves past the list.
func (c *cursor) receiver() (name string) {
	for depth := 0; c.tok != token.EOF; c.next() {
		switch c.tok {
		case token.IDENT:
			name = c.lit
		case token.LBRACK:
			c.skipGroup()
		case token.LPAREN:
			depth++
		case token.RPAREN:
			if depth--; depth == 0 {
				c.next()
				return name
			}
		}
	}
	return ""
}

// A Mention is one occurrence of an identifier.
type Mention struct {
	Name     string
	Selected bool   // follows a dot
	Operand  string // x in x.Name, if x is an identifier that follows no dot itself
}

// Mentions calls visit for each identifier of src.
func Mentions(src []byte, visit func(Mention)) {
	operand, afterDot := "", false
	for c := newCursor(src); c.tok != token.EOF; c.next() {
		switch {
		case c.tok == token.IDENT && afterDot:
			visit(Mention{Name: c.lit, Selected: true, Operand: operand})
			operand = ""
		case c.tok == token.IDENT:
			operand = c.lit
			visit(Mention{Name: operand})
		case c.tok != token.PERIOD:
			operand = ""
		}
		afterDot = c.tok == token.PERIOD
	}
}
