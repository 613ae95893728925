// Package trace follows a stranger's name from function to function, down to
// the findings that it raises to level high.
//
// Facts flow only from a package to its importers, and a name flows the other
// way. So each package describes its share of the way as plain data, and
// whoever holds the shares of several packages joins them.
package trace

import (
	"go/token"
	"slices"
)

// A Node is a place that can hold a name, such as a parameter or a field.
// Every package spells it alike.
type Node string

// A Step is one stop on a name's way.
type Step struct {
	Start, End token.Position // in the file itself, whatever //line directives say
	Message    string
}

// StepAt returns the step for a range of source.
func StepAt(fset *token.FileSet, pos, end token.Pos, message string) Step {
	return Step{fset.PositionFor(pos, false), fset.PositionFor(end, false), message}
}

// KeyAt returns the key of the finding that starts at pos.
func KeyAt(fset *token.FileSet, pos token.Pos) Key {
	at := fset.PositionFor(pos, false)
	return Key{at.Filename, at.Offset}
}

// An Edge says that a name arrives in To, still able to climb. It comes from
// another node or, if From is empty, from Source.
type Edge struct {
	From, To Node
	Source   string // such as `a request (r.FormValue("name"))`
	Steps    []Step
	// Indirect means that the name travels through a field or a callback, where no summary follows it.
	Indirect bool
}

// A Key identifies a finding by where it starts.
type Key struct {
	File   string
	Offset int
}

// A Target is a finding that is high once a stranger's name is in one of its inputs.
type Target struct {
	Key    Key
	Inputs []Node
	Steps  []Step // from the function's start to the call
}

// A Share is what one package knows. It can be encoded with gob or JSON.
type Share struct {
	Edges   []Edge
	Targets []Target
}

// A Rise says why a finding is high.
type Rise struct {
	Source   string
	Steps    []Step // from the source to the call
	Indirect bool   // some edge on the way is
}

// Clause is what the rise adds to the finding's problem.
func (r Rise) Clause() string { return ", which comes from " + r.Source }

// Solve returns the findings that the shares raise, each by a shortest way.
// Of equally short ways it takes the first, so give the shares in a fixed order.
func Solve(shares ...Share) map[Key]Rise {
	ways := Follow(shares...)
	rises := map[Key]Rise{}
	for _, share := range shares {
		for _, target := range share.Targets {
			if rise, ok := ways.To(target.Inputs); ok {
				rise.Steps = append(rise.Steps, target.Steps...)
				rises[target.Key] = rise
			}
		}
	}
	return rises
}

// Ways holds, for each node that a stranger's name reaches, the edge by which it first does.
type Ways map[Node]*Edge

// Follow searches breadth first from the sources.
func Follow(shares ...Share) Ways {
	from := map[Node][]*Edge{}
	for _, share := range shares {
		for i, edge := range share.Edges {
			from[edge.From] = append(from[edge.From], &share.Edges[i])
		}
	}
	ways := Ways{}
	for queue := []Node{""}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range from[queue[0]] {
			if ways[edge.To] == nil && edge.To != "" {
				ways[edge.To], queue = edge, append(queue, edge.To)
			}
		}
	}
	return ways
}

// To returns the way to the first of the nodes that is reached.
func (w Ways) To(nodes []Node) (rise Rise, ok bool) {
	for _, node := range nodes {
		for edge := w[node]; edge != nil; edge = w[edge.From] {
			rise.Source, rise.Steps = edge.Source, slices.Concat(edge.Steps, rise.Steps)
			rise.Indirect = rise.Indirect || edge.Indirect
		}
		if w[node] != nil {
			return rise, true
		}
	}
	return Rise{}, false
}
