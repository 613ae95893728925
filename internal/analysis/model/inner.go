package model

import (
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// An os.Root, like the check that the first release wrote, keeps a path in one
// directory. In Join("public", name) the name can still climb out of public.

// insideRoot lists the names that a call uses inside an os.Root. Whoever opened
// the root has shown care, so only a stranger's name counts.
func (b *body) insideRoot(call staticCall, op *catalog.Op) (candidates []*candidate) {
	operands := flow.Operands(b.Info, call.CallExpr)
	for _, arg := range op.Args {
		if arg.Index+1 >= len(operands) {
			break
		}
		c := b.newCandidate(call, operands[arg.Index+1])
		sink := Sink{Op: op.Name, Write: arg.Write, Follow: arg.Follow, Seen: Hidden, Inner: belowRoot}
		// The name is often spelled Join(".", name), or taken from a whole path by Rel.
		v := b.sameFile(c.value)
		if b.about(v).does.Transfer == catalog.JoinsPath && len(v.Args) == 2 && isText(v.Args[0], ".") {
			c.value = v.Args[1]
		} else if b.about(v).does.Transfer == catalog.Relates && len(v.Args) == 2 {
			c.value, sink.Inner = v.Args[1], belowHead
		}
		paths := b.eval.paths(c.value)
		if sink.Inner == belowRoot || slices.ContainsFunc(paths, path.IsBuilt) {
			paths = b.prover.refined(c.value, call.CallExpr)
		}
		c.uses, candidates = []use{{Sink: sink, paths: paths}}, append(candidates, c)
	}
	return candidates
}

// belowOutermost returns p without the ways of the element that is joined to the outermost directory.
func belowOutermost(p path, inner Inner) path {
	p.Head.Taint = p.Head.Taint.Closed(symbolic.Leaving)
	// How many elements may start before one lies in an inner directory.
	outer := 0
	if inner == belowHead || p.Head.Kind == symbolic.Constant && strings.Trim(p.Head.Text, "./") == "" {
		outer = 1
	}
	return p.MapSteps(func(s step) step {
		if s.Child {
			outer--
		}
		if outer >= 0 {
			s.Taint = s.Taint.Closed(symbolic.Leaving)
		}
		return s
	})
}

// isCheckedTooWidely reports whether an old check of a path's head is all that keeps a name from climbing out of a directory below it.
func (b *body) isCheckedTooWidely(sink Sink, p path, before check) bool {
	if before.guard != symbolic.OldFix || sink.AsRoot || p.Guard().LooksAtLinks() || len(before.call.Args) == 0 {
		return false
	}
	if slices.ContainsFunc(b.eval.paths(b.Value(before.call.Args[0])), path.IsBuilt) {
		return false
	}
	return belowOutermost(p.Exposed().MapTaints(b.asCalled), belowHead).Climbers(sink.op().OnDir) != 0
}
