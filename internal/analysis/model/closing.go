package model

import (
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
)

// closing returns the proofs that follow once something is proved of v: for v, and for what it is a plain form of.
func (pr *prover) closing(v *flow.Value, proved texttest.Proved) (proofs []proof) {
	var boundary *flow.Value
	for steps := 0; proved != 0 && steps < symbolic.MaxSteps; steps++ {
		isCleaned := pr.isCleaned(v)
		if isCleaned {
			proved |= texttest.Tidy
		}
		proved = proved.Implied()
		if pr.about(v.Plain()).does.Transfer == catalog.MakesAbs && !proved.Has(texttest.Inside) {
			return proofs // Abs has worked the ".." in
		}
		// Clean(name) and name have one identity, but "/../x" is cleaned to "/x".
		if plain := pr.sameFile(v); isCleaned && !pr.isCleaned(plain) && !proved.Has(texttest.Inside) {
			proofs = append(proofs, proof{id: pr.identity(v), value: v, proved: proved, onlyCleaned: true})
			v, proved = plain, proved.BeforeClean()
		}
		proofs = append(proofs, proof{id: pr.identity(v), value: v, proved: proved, boundary: boundary})
		v = pr.sameFile(v)
		if pieces := pr.piecesOfName(v); len(pieces) > 1 {
			return append(proofs, pr.proofsOfPieces(pieces, proved, isCleaned)...)
		}
		if pr.about(v).does.Transfer == catalog.Relates && len(v.Args) == 2 {
			boundary = v.Args[0]
		}
		v, proved = pr.ofOperand(v, proved)
	}
	return proofs
}

// ofOperand returns the text that v is made of, and what is proved of that if proved holds of v.
func (pr *prover) ofOperand(v *flow.Value, proved texttest.Proved) (*flow.Value, texttest.Proved) {
	if len(v.Args) == 0 {
		return nil, 0
	}
	first, last, climbing := v.Args[0], v.Args[len(v.Args)-1], texttest.Closing(symbolic.Climbing)
	switch transfer := pr.about(v).does.Transfer; {
	case transfer == catalog.Relates && proved.Has(texttest.Closing(symbolic.Up.Set())):
		return last, texttest.StaysInside&^climbing | proved&climbing
	case transfer == catalog.Relates && proved&climbing != 0:
		return last, texttest.Inside | proved&climbing
	case transfer == catalog.ResolvesLinks && proved.Has(texttest.Inside):
		return first, proved & texttest.StaysInside
	case transfer == catalog.TakesDir && proved.Has(texttest.Inside) && pr.isCleaned(first):
		return first, proved & texttest.StaysInside
	case transfer == catalog.NoTransfer && proved.Has(texttest.Inside) && pr.resolvedBy(v) != nil:
		return pr.resolvedBy(v), proved & texttest.StaysInside
	case transfer == catalog.JoinsPath && len(v.Args) == 2 && isText(first, "."):
		return last, proved & texttest.Local
	case transfer == catalog.Rewrites, transfer == catalog.Respells && len(v.Args) == 1: // ToLower, TrimSpace
		return first, proved
	case transfer == catalog.Replaces && len(v.Args) > 2 && isText(v.Args[1], `\`) && isText(v.Args[2], "/"):
		return first, proved
	case transfer == catalog.TrimsStart && isText(last, "/"):
		return first, proved & (texttest.Closing(symbolic.Dotted) | texttest.Local)
	}
	if field := pr.fieldBehind(v); field != nil {
		return field, proved
	}
	return nil, 0
}

// isCleaned reports whether v is known to be as filepath.Clean leaves it.
func (pr *prover) isCleaned(v *flow.Value) bool {
	if pr.about(pr.sameFile(v)).does.Transfer == catalog.Relates {
		return true
	}
	paths := pr.eval.paths(v)
	return pr.pkg.holds(pr.about(v.Plain()).does) && slices.ContainsFunc(paths, path.IsClean) && !slices.ContainsFunc(paths, func(p path) bool { return !p.IsClean() && !p.IsEmpty() })
}

// within notes the directory that proofs compare a path with.
func within(boundary *flow.Value, proofs []proof) []proof {
	for i := range proofs {
		proofs[i].boundary = boundary
	}
	return proofs
}
