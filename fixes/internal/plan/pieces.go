package plan

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"
	"strings"
)

const separators = `/\`

// pieceOf returns a string operand. A constant that holds a separator becomes
// text, since it is cut there, unless it comes first and so names the root.
func (p *Planner) pieceOf(e ast.Expr, first bool) Piece {
	text, isConst := p.constant(e)
	if _, isLiteral := ast.Unparen(e).(*ast.BasicLit); isLiteral {
		return Piece{Text: text}
	} else if isConst && !first && strings.ContainsAny(text, separators) {
		return Piece{Text: text, Spelled: e}
	}
	return Piece{Expr: e}
}

// sumPieces appends the terms of e, which may be just one, to pieces.
func (p *Planner) sumPieces(pieces []Piece, e ast.Expr) []Piece {
	var terms []ast.Expr
	for sum, ok := e.(*ast.BinaryExpr); ok && sum.Op == token.ADD; sum, ok = e.(*ast.BinaryExpr) {
		terms, e = append(terms, sum.Y), sum.X
	}
	for _, term := range slices.Backward(append(terms, e)) {
		pieces = append(pieces, p.pieceOf(term, pieces == nil))
	}
	return pieces
}

// listPieces reads strings.Join([]string{a, b}, "/").
func (p *Planner) listPieces(call *ast.CallExpr) (pieces []Piece) {
	list, _ := call.Args[0].(*ast.CompositeLit)
	separator, ok := p.constant(call.Args[1])
	if list == nil || !ok {
		return nil
	}
	for i, e := range list.Elts {
		if !isString(p.Info.TypeOf(e)) {
			return nil
		} else if i > 0 {
			pieces = append(pieces, Piece{Text: separator})
		}
		pieces = append(pieces, p.pieceOf(e, i == 0))
	}
	return pieces
}

// formatPieces reads a call of Sprintf that uses each operand once, in order. at is the index of its format.
func (p *Planner) formatPieces(call *ast.CallExpr, at int) (pieces []Piece) {
	format, ok := p.constant(call.Args[at])
	operands := call.Args[at+1:]
	for ok = ok && !call.Ellipsis.IsValid(); ok && format != ""; {
		text, rest, found := strings.Cut(format, "%")
		if text != "" {
			pieces = append(pieces, Piece{Text: text})
		}
		if !found {
			break
		}
		letter := strings.TrimLeft(rest, "+-# .0123456789")
		if letter == "" || letter[0] == '*' || letter[0] == '[' || letter[0] != '%' && len(operands) == 0 {
			return nil
		}
		verb := "%" + rest[:len(rest)-len(letter)+1]
		if format = letter[1:]; letter[0] == '%' {
			pieces = append(pieces, Piece{Text: "%"})
			continue
		}
		pieces, operands = append(pieces, p.formatted(operands[0], verb, pieces == nil)), operands[1:]
	}
	if !ok || len(operands) > 0 {
		return nil
	}
	return pieces
}

func (p *Planner) formatted(operand ast.Expr, verb string, first bool) Piece {
	if c := p.Info.Types[operand].Value; verb == "%c" && c != nil && c.Kind() == constant.Int {
		r, _ := constant.Int64Val(c)
		return Piece{Text: string(rune(r))}
	}
	if (verb == "%s" || verb == "%v") && isString(p.Info.TypeOf(operand)) {
		return p.pieceOf(operand, first)
	}
	return Piece{Expr: operand, Verb: verb}
}

// elements cuts pieces at their separators. The first element is what comes
// before any, and may be empty; a separator at the end leaves an empty last one.
func elements(pieces []Piece) [][]Piece {
	cut := [][]Piece{nil}
	for _, piece := range pieces {
		texts := strings.Split(strings.ReplaceAll(piece.Text, `\`, "/"), "/")
		for i, text := range texts {
			if i > 0 {
				cut = append(cut, nil)
			}
			if part := (Piece{Text: text, Expr: piece.Expr, Verb: piece.Verb}); part != (Piece{}) {
				cut[len(cut)-1] = append(cut[len(cut)-1], part)
			}
		}
	}
	return cut
}

func (p *Planner) varies(pieces []Piece) bool { return slices.ContainsFunc(pieces, p.isVariable) }

func (p *Planner) isVariable(piece Piece) bool { return piece.Expr != nil && !p.isConstant(piece.Expr) }

// isVariableSeparator reports whether a piece is a variable that is known to hold a separator.
func (p *Planner) isVariableSeparator(piece Piece) bool {
	if !p.isVariable(piece) || p.placeOf(piece.Expr) == nil {
		return false
	}
	text, _ := p.At(piece.Expr.Pos()).Value(piece.Expr).Text()
	return text != "" && strings.Trim(text, separators) == ""
}

// A layout is a concatenation as a root and the names below it.
type layout struct {
	root  []Piece
	names [][]Piece
	// glued means that variable text follows the root with no separator in
	// sight, as in dir + name, so that only the result shows where the name starts.
	glued bool
	first []Piece // then, that text
	// beside means that constant text comes between them, as in file + "." + version. The name
	// cannot then start an element, so its directory is the root's parent, unless that ends in a separator.
	beside bool
}

// layoutOf finds the root of a concatenation, and reports whether it has one.
func (p *Planner) layoutOf(pieces []Piece) (l layout, ok bool) {
	head, rest := pieces[0], pieces[1:]
	if head.Expr == nil {
		// "logs/app-" + name is built in "logs/".
		i := strings.LastIndexAny(head.Text, separators) + 1
		if i == 0 {
			return l, false
		}
		head, rest = Piece{Text: head.Text[:i]}, append([]Piece{{Text: "/" + head.Text[i:]}}, rest...)
	} else if text, _ := p.constant(head.Expr); text != "" && strings.ContainsAny(text[len(text)-1:], separators) {
		rest = append([]Piece{{Text: "/"}}, rest...)
	}
	cut := elements(rest)
	l.root, l.glued = append([]Piece{head}, cut[0]...), p.varies(cut[0])
	l.names = slices.DeleteFunc(cut[1:], func(name []Piece) bool { return len(name) == 0 })
	if l.glued {
		l.root, l.first, l.beside = l.root[:1], cut[0], !p.varies(cut[0][:1]) && cut[0][0] != Piece{}
		return l, head.Expr != nil && head.Verb == "" && p.effects.Pure(head.Expr)
	}
	return l, len(l.names) > 0 && !slices.ContainsFunc(l.names, func(name []Piece) bool { return name[0].Text == ".." })
}
