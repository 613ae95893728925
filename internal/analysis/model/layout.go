package model

import (
	"fmt"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
)

// A test of composed text says little of one piece, but holds wherever the same pieces stand together again:
//
//	if filepath.IsLocal(filepath.Join(".", "user-"+id)) {
//		os.Open(dir + "/user-" + id)
//	}

// piecesOfName returns the pieces of a sum, a Sprintf or a Join, and nil for any other value.
func (pr *prover) piecesOfName(v *flow.Value) (pieces []flow.Piece) {
	switch transfer := pr.about(v).does.Transfer; {
	case v.Kind == flow.Binary && flow.IsText(v.Type):
		return flow.PiecesOf(v.Args)
	case transfer == catalog.Formats:
		return formatted(v.Args, v.Call)
	case transfer == catalog.JoinsPath:
		for _, arg := range v.Args {
			if len(pieces) > 0 {
				pieces = append(pieces, flow.Piece{Text: "/"})
			}
			if !isText(arg, ".") {
				pieces = append(pieces, flow.Piece{Value: arg})
			}
		}
	}
	return pieces
}

func constantOf(p flow.Piece) (string, bool) {
	if p.Value == nil {
		return p.Text, true
	}
	return p.Value.Text()
}

// layoutOf spells pieces so that the same ones give the same text, however they were put together.
func (pr *prover) layoutOf(pieces []flow.Piece) string {
	var layout strings.Builder
	for _, p := range pieces {
		if text, ok := constantOf(p); ok {
			layout.WriteString(text)
		} else {
			fmt.Fprintf(&layout, "\x00%d\x00", pr.identity(p.Value))
		}
	}
	return layout.String()
}

// proofsOfPieces returns what follows for the pieces of text, given what is proved of the whole.
//
// If that cannot climb, it stops at the first directory, which the next name can still leave: "a" and
// "../b" are local together. The directory of a file is no such boundary, since a reference beside a file may climb.
func (pr *prover) proofsOfPieces(pieces []flow.Piece, whole texttest.Proved, isCleaned bool) (proofs []proof) {
	var lacks texttest.Proved // the characters that the whole lacks, each piece does
	if !isCleaned && whole.Closed().Has(symbolic.DotPair) {
		lacks |= texttest.Closing(symbolic.Dotted)
	}
	if !isCleaned && whole.Closed().Has(symbolic.Slash) {
		lacks |= texttest.Closing(symbolic.Nesting)
	}
	layout, staysBelow, inDirectory := pr.layoutOf(pieces), whole.Has(texttest.Local) && !whole.Has(texttest.Inside), false
	for i, p := range pieces {
		if text, isConst := constantOf(p); isConst {
			inDirectory = inDirectory || symbolic.HasName(text)
			staysBelow = staysBelow && !(inDirectory && strings.ContainsAny(text, symbolic.Separators))
			continue
		}
		if lacks != 0 {
			proofs = append(proofs, pr.closing(p.Value, lacks)...)
		}
		if staysBelow {
			proofs = append(proofs, proof{id: pr.identity(p.Value), value: p.Value, proved: texttest.Local.Implied(), layout: layout, leads: i == 0})
		}
		inDirectory = inDirectory || pr.about(p.Value.Plain()).does.Transfer != catalog.TakesDir
	}
	return proofs
}
