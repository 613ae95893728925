package model

import (
	"slices"
)

func (p Path) sameAs(q Path, sameStep func(a, b Step) bool) bool {
	if p.Head.Kind == computed && !p.Head.IsRoot {
		q.Head.Text = p.Head.Text
	}
	return p.In == q.In && p.Head == q.Head && slices.EqualFunc(p.Steps, q.Steps, sameStep)
}

// union drops repeated alternatives, and merges them if there are too many.
func union(paths []Path) []Path {
	if len(paths) < 2 {
		return paths
	}
	var out []Path
	for _, p := range paths {
		if !slices.ContainsFunc(out, func(q Path) bool { return p.sameAs(q, func(a, b Step) bool { return a == b }) }) {
			if out = append(out, p); len(out) > maxAlternatives {
				return merged(paths)
			}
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
	}
	var out []Path
	index := map[key]int{}
	for _, p := range paths {
		p = p.folded()
		if p.Head.Kind == constant {
			p.Head = Origin{Text: p.Root()}
		}
		k := key{p.Head, p.In, len(p.Steps), p.startsBelowHead()}
		if k.head.Taint = (Taint{}); !p.Head.IsRoot && p.Head.Kind != parameter {
			k.head = Origin{}
		}
		i, ok := index[k]
		if !ok {
			index[k] = len(out)
			out = append(out, p)
			continue
		}
		q := &out[i]
		if q.Head.Taint = q.Head.Taint.plus(p.Head.Taint); len(p.Steps) > 0 {
			q.Steps[0].Taint = q.Steps[0].Taint.plus(p.Steps[0].Taint)
			if p.Steps[0].base == nil || p.Head.Text != q.Head.Text {
				q.Steps[0].base = nil
			}
		}
	}
	return out
}

func taintOf(paths []Path) (t Taint) {
	for _, p := range paths {
		if t = t.plus(p.taint()); t.varies() && p.built() {
			t = t.with(nested)
		}
	}
	return t
}

func mapPaths(paths []Path, f func(Path) Path) []Path {
	out := make([]Path, len(paths))
	for i, p := range paths {
		out[i] = f(p)
	}
	return out
}

func extended(paths []Path, s Step) []Path {
	return mapPaths(paths, func(p Path) Path { return p.then(s) })
}
