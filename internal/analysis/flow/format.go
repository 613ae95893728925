package flow

import (
	"go/constant"
	"strconv"
	"strings"
)

// A Piece is one term of some text: a value, or else constant text.
type Piece struct {
	Value *Value
	Text  string
	Fixed bool // the value is written as a number or in hex
}

// PiecesOf returns a piece for each value.
func PiecesOf(values []*Value) []Piece {
	pieces := make([]Piece, len(values))
	for i, v := range values {
		pieces[i].Value = v
	}
	return pieces
}

// Formatted returns the pieces of a call of fmt.Sprintf, if its format is known.
func Formatted(call *Value) ([]Piece, bool) {
	format, ok := call.Args[0].Text()
	if !ok || call.Call.Ellipsis.IsValid() {
		return nil, false
	}
	return Format(format, call.Args[1:])
}

// Format splits a format into its text and its operands. It fails for an empty or faulty one.
func Format(format string, operands []*Value) (pieces []Piece, ok bool) {
	for next := 0; format != ""; {
		text, rest, found := strings.Cut(format, "%")
		if text != "" {
			pieces = append(pieces, Piece{Text: text})
		}
		if !found {
			break
		}
		verb := strings.TrimLeft(rest, "+-# .0123456789")
		if index, after, ok := strings.Cut(verb, "]"); ok && verb[0] == '[' {
			next, _ = strconv.Atoi(index[1:])
			next, verb = next-1, after
		}
		if verb == "" || verb[0] == '*' || verb[0] != '%' && (next < 0 || next >= len(operands)) {
			return nil, false
		}
		if format = verb[1:]; verb[0] == '%' {
			pieces = append(pieces, Piece{Text: "%"})
			continue
		}
		operand := Piece{Value: operands[next], Fixed: !strings.Contains("svq", verb[:1])}
		if c := operand.Value.Plain().Const; verb[0] == 'c' && c != nil && c.Kind() == constant.Int {
			r, _ := constant.Int64Val(c)
			operand = Piece{Text: string(rune(r))}
		}
		pieces, next = append(pieces, operand), next+1
	}
	return pieces, len(pieces) > 0
}
