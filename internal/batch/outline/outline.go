// Package outline finds the top-level declarations of a Go file, and the
// names they mention, without parsing it. It is many times faster than
// go/parser, so a loader can use it to decide what is worth parsing.
package outline

import (
	"bytes"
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
	Names      []string
	Receiver   string // the name of a method's receiver type
	Alias      bool   // declares a type alias
	Start, End int
	Body       int // where a function's body starts; End if there is none
}

// Scan outlines src. It returns false for source that it cannot follow,
// which is then not valid Go.
func Scan(src []byte) (File, bool) {
	const byteOrderMark = "\ufeff"
	l := &lexer{src: src}
	if bytes.HasPrefix(src, []byte(byteOrderMark)) {
		l.end = len(byteOrderMark)
	}
	var f File
	for l.next(); l.kind != endOfFile; l.next() {
		d := Decl{Start: l.start, Body: -1}
		switch {
		case l.is("package") && f.Header == 0:
			l.skipSpec()
			f.Header = l.end
			continue
		case l.is("import") && f.Decls == nil:
			l.eachSpec(func() { f.Imports = append(f.Imports, l.importSpec()) })
			f.Header = l.end
			continue
		case l.is("func"):
			l.function(&d)
		case l.is("type"):
			l.eachSpec(func() {
				d.Names = append(d.Names, string(l.text()))
				l.next()
				d.Alias = d.Alias || l.kind == '='
			})
		case l.is("var") || l.is("const"):
			l.eachSpec(func() { d.Names = l.appendNames(d.Names) })
		default:
			return File{}, false
		}
		d.End = l.start
		if d.Body < 0 {
			d.Body = d.End
		}
		f.Decls = append(f.Decls, d)
	}
	return f, !l.broken && f.Header > 0 && l.start == len(src)
}

// eachSpec calls read at the first token of each spec of a declaration,
// and stops at the declaration's semicolon.
func (l *lexer) eachSpec(read func()) {
	if l.next(); l.kind != '(' {
		read()
		l.skipSpec()
		return
	}
	for l.next(); l.kind != ')' && l.kind != endOfFile; {
		read()
		if l.skipSpec(); l.kind == ';' {
			l.next()
		}
	}
	l.broken = l.broken || l.kind != ')'
	l.next()
}

// skipSpec moves to the semicolon or parenthesis that ends a spec.
func (l *lexer) skipSpec() {
	for ; l.kind != ';' && l.kind != ')' && l.kind != endOfFile; l.next() {
		if l.kind == '(' || l.kind == '[' || l.kind == '{' {
			l.skipGroup()
		}
	}
}

func (l *lexer) importSpec() Import {
	var spec Import
	if l.kind != quoted {
		spec.Name = string(l.text())
		l.next()
	}
	path, err := strconv.Unquote(string(l.text()))
	l.broken = l.broken || err != nil
	spec.Path = path
	return spec
}

func (l *lexer) appendNames(names []string) []string {
	for l.kind == word {
		names = append(names, string(l.text()))
		if l.next(); l.kind != ',' {
			break
		}
		l.next()
	}
	return names
}

func (l *lexer) function(d *Decl) {
	if l.next(); l.kind == '(' {
		d.Receiver = l.receiver()
	}
	d.Names = []string{string(l.text())}
	for inType := false; l.kind != ';' && l.kind != endOfFile; l.next() {
		if l.kind == '{' && !inType {
			d.Body = l.start
		}
		if l.kind == '(' || l.kind == '[' || l.kind == '{' {
			l.skipGroup()
		}
		inType = l.is("struct") || l.is("interface")
	}
}

// receiver returns the type name in a receiver list, and moves past the list.
func (l *lexer) receiver() string {
	var name []byte
	for depth := 0; l.kind != endOfFile; l.next() {
		switch l.kind {
		case word:
			name = l.text()
		case '[':
			l.skipGroup()
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				l.next()
				return string(name)
			}
		}
	}
	return ""
}

// A Mention is one occurrence of an identifier or keyword.
type Mention struct {
	Name     []byte
	Selected bool   // follows a dot
	Operand  []byte // x in x.Name, if x is an identifier that follows no dot itself
}

// Mentions calls visit for each word of src outside literals and comments.
func Mentions(src []byte, visit func(Mention)) {
	l := &lexer{src: src}
	var operand []byte
	dots := 0
	for l.next(); l.kind != endOfFile; l.next() {
		switch {
		case l.kind == '.':
			dots++
			continue
		case l.kind == word && dots == 1:
			visit(Mention{Name: l.text(), Selected: true, Operand: operand})
			operand = nil
		case l.kind == word:
			operand = l.text()
			visit(Mention{Name: operand})
		default:
			operand = nil
		}
		dots = 0
	}
}
