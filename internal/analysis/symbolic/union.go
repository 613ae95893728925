package symbolic

import "slices"

// Beyond these sizes paths are merged: findings stay, detail goes.
const (
	MaxSteps        = 24
	MaxAlternatives = 24
)

// Folded returns p with its steps summed up in one. What keeps p from being reported stays.
func (p Path) Folded() Path {
	if len(p.Steps) == 0 {
		return p
	}
	sum := Step{Op: Append, Child: p.StartsBelowHead(), Taint: p.Tail().Nested(), At: p.Steps[0].At}
	if hostile := p.Hostile(false); hostile >= 0 {
		sum.Text = p.Name(hostile)
	}
	steps := []Step{sum}
	if guard := p.Guard(); guard != Unguarded {
		steps = append(steps, Step{Op: Checked, Guard: guard})
	}
	for _, kept := range []StepOp{WorkingDir, FS, Enter} {
		if p.Has(kept) {
			steps = append(steps, Step{Op: kept})
		}
	}
	p.Steps = steps
	return p
}

// Summed is like Folded, but forgets the spelling too, so that many paths become one.
func (p Path) Summed() Path {
	nests := p.IsDeep()
	p = p.Folded()
	if len(p.Steps) > 0 {
		sum := &p.Steps[0]
		sum.Text, sum.At, sum.Taint.Field = "", Span{}, 0
		if !nests {
			sum.Taint = sum.Taint.Closed(Slash.Set())
		}
	}
	return p
}

// SameAs reports whether p and q differ at most in where their steps are taken, and in the spelling of an unknown head.
func (p Path) SameAs(q Path) bool {
	return p.sameHead(q) && slices.EqualFunc(p.Steps, q.Steps, func(a, b Step) bool {
		a.At, a.Inner = b.At, b.Inner
		return a == b
	})
}

func (p Path) sameHead(q Path) bool {
	if p.Head.Kind == Computed && !p.Head.IsRoot {
		q.Head.Text = p.Head.Text
	}
	return p.In == q.In && p.Head == q.Head
}

// Union drops repeated alternatives, and merges them if there are too many.
func Union(paths []Path) []Path {
	if len(paths) < 2 {
		return paths
	}
	var out []Path
	for _, p := range paths {
		if slices.ContainsFunc(out, func(q Path) bool { return p.sameHead(q) && slices.Equal(p.Steps, q.Steps) }) {
			continue
		}
		if out = append(out, p); len(out) > MaxAlternatives {
			return merged(paths)
		}
	}
	return out
}

// merged keeps one alternative for each distinct root.
func merged(paths []Path) []Path {
	type key struct {
		head  Origin
		in    string
		steps int
		child bool
		guard Guard
	}
	var out []Path
	index := map[key]int{}
	for _, p := range paths {
		p = p.Folded()
		if p.Head.Kind == Constant {
			p.Head = Origin{Text: Text(p.Head.Text).Spelling()}
		}
		k := key{in: p.In, steps: len(p.Steps), child: p.StartsBelowHead(), guard: p.Guard()}
		if p.Head.IsRoot || p.Head.Kind == Parameter {
			k.head = p.Head
			k.head.Taint = Taint{}
		}
		i, ok := index[k]
		if !ok {
			index[k] = len(out)
			out = append(out, p)
			continue
		}
		q := &out[i]
		q.Head.Taint = q.Head.Taint.Plus(p.Head.Taint)
		if len(p.Steps) > 0 {
			q.Steps[0].Taint = q.Steps[0].Taint.Plus(p.Steps[0].Taint)
		}
	}
	return out
}

// TaintOf describes text that is any of the paths.
func TaintOf(paths []Path) (t Taint) {
	for _, p := range paths {
		if t = t.Plus(p.Taint()); p.IsBuilt() {
			t = t.Nested()
		}
	}
	return t
}

// Map returns the paths with f applied to each.
func Map(paths []Path, f func(Path) Path) []Path {
	out := make([]Path, len(paths))
	for i, p := range paths {
		out[i] = f(p)
	}
	return out
}

// Extend returns the paths, each followed by a step.
func Extend(paths []Path, s Step) []Path {
	return Map(paths, func(p Path) Path { return p.Then(s) })
}
