package outline

import (
	"bytes"
	"go/scanner"
	"go/token"
)

// A cursor steps through the tokens of Go source, and knows where each lies.
type cursor struct {
	src     []byte
	file    *token.File
	scanner scanner.Scanner

	tok        token.Token
	lit        string
	start, end int  // of the current token; a semicolon is empty, and lies at the end of the token before it
	broken     bool // a token is malformed, or a bracket was left open
}

// newCursor returns a cursor at the first token.
func newCursor(src []byte) *cursor {
	c := &cursor{src: src, file: token.NewFileSet().AddFile("", -1, len(src))}
	c.scanner.Init(c.file, src, func(token.Position, string) { c.broken = true }, 0)
	c.next()
	return c
}

func (c *cursor) next() {
	var pos token.Pos
	switch pos, c.tok, c.lit = c.scanner.Scan(); {
	case c.tok == token.SEMICOLON:
		// The scanner puts it at the line break, which may be inside a comment.
		c.start = c.end
	case c.tok == token.STRING && c.lit[0] == '`':
		// The scanner drops carriage returns from the literal.
		c.start = int(pos) - c.file.Base()
		c.end = c.start + 2 + bytes.IndexByte(c.src[c.start+1:], '`')
	case c.lit == "" && c.tok != token.EOF:
		c.start = int(pos) - c.file.Base()
		c.end = c.start + len(c.tok.String())
	default:
		c.start = int(pos) - c.file.Base()
		c.end = c.start + len(c.lit)
	}
}

// atSpecEnd reports whether the token ends one spec of a declaration.
func (c *cursor) atSpecEnd() bool {
	return c.tok == token.SEMICOLON || c.tok == token.RPAREN || c.tok == token.EOF
}

// opensType reports whether a brace after the token would start a type's members, not a body or a literal.
func (c *cursor) opensType() bool { return c.tok == token.STRUCT || c.tok == token.INTERFACE }

// skipGroup moves from an opening bracket to its partner. At any other token it stays.
func (c *cursor) skipGroup() {
	for depth := 0; ; c.next() {
		switch c.tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		case token.EOF:
			c.broken = true
			return
		}
		if depth <= 0 {
			return
		}
	}
}
