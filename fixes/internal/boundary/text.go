package boundary

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A text is a way to write a string: as the code does, or put together from other texts.
type text struct {
	site          // the code's own expression
	code   string // or finished code
	args   []*text
	join   bool   // args are those of filepath.Join, or else the terms of a sum
	spread bool   // the one argument is a list
	fields string // ".A.B", of the one argument
}

func (p piece) asText() *text {
	if p.text == nil && p.kind == constant {
		return &text{code: strconv.Quote(p.value)}
	}
	return p.text
}

// sameText reports whether the code spells two pieces alike at some point.
func (p piece) sameText(other piece) bool {
	return slices.ContainsFunc(p.upto, func(a *text) bool {
		return slices.ContainsFunc(other.upto, func(b *text) bool {
			return a != nil && a.expr != nil && b.expr != nil && types.ExprString(a.expr) == types.ExprString(b.expr)
		})
	})
}

// isSpelledIn reports whether a name's own text is one of the ways in which the code spells another piece.
func (p piece) isSpelledIn(other piece) bool { return piece{upto: []*text{p.text}}.sameText(other) }

// arguments groups pieces into the arguments of a Join, after start, which may be nil.
func arguments(start *text, pieces []piece) (args []*text) {
	if start != nil {
		args = append(args, &text{args: []*text{start}})
	}
	for _, p := range pieces {
		if p.joined || args == nil {
			args = append(args, new(text))
		}
		sum := args[len(args)-1]
		sum.args = append(sum.args, p.asText())
	}
	return args
}

// spellLevel returns code for a directory of a shape, or "". It prefers a variable or a call that the code has for it.
func (r *Resolver) spellLevel(s shape, l level, at ast.Node) string {
	pieces := slices.Clone(s.pieces[:l.end])
	if extra := l.extra; extra != "" {
		cut := piece{kind: constant, value: extra}
		if l.end < len(s.pieces) && s.pieces[l.end].kind == constant {
			cut.joined, cut.afterClean = s.pieces[l.end].joined, s.pieces[l.end].afterClean
			if s.pieces[l.end].value == extra {
				cut = s.pieces[l.end]
			}
		}
		// In base + "/" + name an empty base means "/", so only a Join can do without the separator.
		isJoined := cut.joined || slices.ContainsFunc(pieces, func(p piece) bool { return p.joined })
		if s.clean && isJoined {
			cut = piece{kind: constant, value: strings.TrimRight(extra, symbolic.Separators), joined: cut.joined, afterClean: cut.afterClean}
		}
		if cut.value != "" {
			pieces = append(pieces, cut)
		}
	}
	w := speller{r, at, s.pieces[l.name].oldest}
	for n := len(pieces); n >= 0; n-- {
		rest := pieces[n:]
		starts := []*text{nil}
		if n > 0 {
			starts = pieces[n-1].upto
		}
		for _, start := range starts {
			args := arguments(start, rest)
			whole := &text{join: true, args: args}
			if len(args) == 1 {
				whole = args[0]
			}
			if code := w.spell(whole); code != "" {
				return code
			}
		}
		if n > 0 && (pieces[n-1].kind == parent || pieces[n-1].afterClean && !symbolic.StartsWithSeparator(pieces[n-1].value)) {
			break // what is before it does not give the same text when it is joined anew
		}
	}
	return ""
}
