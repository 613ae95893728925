package outline

import "bytes"

// Kinds of token. Any other token is its own first byte.
const (
	endOfFile = 0
	word      = 'a' // an identifier, a keyword or a run of a number's characters
	quoted    = '"' // a string or rune literal
)

// A lexer splits Go source more coarsely than go/scanner, and allocates nothing.
type lexer struct {
	src        []byte
	start, end int  // of the current token
	kind       byte // of the current token
	broken     bool // a literal, comment or bracket was left open
}

var isWordByte, matters = func() (wordByte, special [256]bool) {
	for c := range 256 {
		wordByte[c] = c >= 0x80 || c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	for _, c := range []byte("()[]{}\"'`/") {
		special[c] = true
	}
	return wordByte, special
}()

func (l *lexer) text() []byte { return l.src[l.start:l.end] }

func (l *lexer) is(keyword string) bool { return l.kind == word && string(l.text()) == keyword }

// next moves to the next token. A line break that ends a statement is a ';'.
func (l *lexer) next() {
	for i := l.end; i < len(l.src); {
		c := l.src[i]
		end := i + 1
		switch {
		case c == ' ' || c == '\t' || c == '\r':
			i++
			continue
		case c == '\n' || c == '/' && l.commentAt(i):
			if c == '/' {
				end = l.skipComment(i)
			}
			if l.endsStatement() && bytes.IndexByte(l.src[i:end], '\n') >= 0 {
				l.kind, l.start, l.end = ';', i, end
				return
			}
			i = end
			continue
		case isWordByte[c]:
			for end < len(l.src) && isWordByte[l.src[end]] {
				end++
			}
			if '0' <= c && c <= '9' && end < len(l.src) && l.src[end] == '.' {
				end++ // "1." can end a statement
			}
			c = word
		case c == '"' || c == '\'' || c == '`':
			c, end = quoted, l.skipLiteral(i)
		}
		l.kind, l.start, l.end = c, i, end
		return
	}
	l.kind, l.start, l.end = endOfFile, len(l.src), len(l.src)
}

func (l *lexer) endsStatement() bool {
	switch l.kind {
	case quoted, ')', ']', '}':
		return true
	case word:
		switch string(l.text()) {
		case "chan", "const", "func", "import", "interface", "map", "package", "struct", "type", "var":
			return false
		}
		return true
	}
	return false
}

// skipGroup moves from an opening bracket to its partner.
func (l *lexer) skipGroup() {
	src, depth := l.src, 0
	for i := l.start; i < len(src); i++ {
		if !matters[src[i]] {
			continue
		}
		switch c := src[i]; c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				l.kind, l.start, l.end = c, i, i+1
				return
			}
		case '/':
			if l.commentAt(i) {
				i = l.skipComment(i) - 1
			}
		default:
			i = l.skipLiteral(i) - 1
		}
	}
	l.kind, l.start, l.end, l.broken = endOfFile, len(src), len(src), true
}

func (l *lexer) commentAt(i int) bool {
	return i+1 < len(l.src) && (l.src[i+1] == '/' || l.src[i+1] == '*')
}

// skipComment returns the end of the comment at i, less a line comment's line break.
func (l *lexer) skipComment(i int) int {
	rest := l.src[i+2:]
	if l.src[i+1] == '/' {
		if n := bytes.IndexByte(rest, '\n'); n >= 0 {
			return i + 2 + n
		}
		return len(l.src)
	}
	if n := bytes.Index(rest, []byte("*/")); n >= 0 {
		return i + 2 + n + 2
	}
	l.broken = true
	return len(l.src)
}

// skipLiteral returns the end of the string or rune literal at i.
func (l *lexer) skipLiteral(i int) int {
	quote := l.src[i]
	for i++; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == quote:
			return i + 1
		case c == '\\' && quote != '`':
			i++
		}
	}
	l.broken = true
	return len(l.src)
}
