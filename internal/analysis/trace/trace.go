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
	"strings"
)

// A Node is a place that can hold a name, such as a parameter or a field.
// Every package spells it alike.
type Node string

// Member returns the node of a chain of fields (".a.b") of the struct that n holds, or n if name is empty.
func (n Node) Member(name string) Node {
	if name == "" {
		return n
	}
	return n + "|" + Node(name)
}

func (n Node) split() (whole Node, member string) {
	text, member, _ := strings.Cut(string(n), "|")
	return Node(text), member
}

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
	// Whole means that the value is handed on as it is, so a name in one of its fields stays there.
	Whole bool
	// Indirect means that the name travels through a field, a callback or an interface, where no summary follows it.
	Indirect bool
	// Needs lists the methods of the interface that the name is passed to, and Offers those
	// of the type whose method takes it. Both are sorted. Offers is empty if it is not known.
	Needs, Offers []string
	// AfterIndirect means that the edge continues only one that is itself indirect.
	AfterIndirect bool
	// Links means that the name is the target of a link, which is made in the tree that To stands for.
	Links bool
}

// follows reports whether a name that came by one edge can go on by e.
func (e *Edge) follows(before *Edge) bool {
	if e.AfterIndirect && !before.Indirect {
		return false
	}
	return len(e.Offers) == 0 || !slices.ContainsFunc(before.Needs, func(method string) bool {
		_, found := slices.BinarySearch(e.Offers, method)
		return !found
	})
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
	// Indirect means that only an indirect way counts, since a direct one is reported where it starts.
	Indirect bool
}

// A Share is what one package knows. It can be encoded with gob.
type Share struct {
	Edges   []Edge
	Targets []Target
}

// A Rise says why a finding is high.
type Rise struct {
	Source   string
	Steps    []Step // from the source to the call
	Indirect bool   // some edge on the way is
	Links    bool   // the source chooses the targets of links there
}

// Clause is what the rise adds to the finding's problem.
func (r Rise) Clause() string {
	if r.Links {
		return ", among links from " + r.Source
	}
	return ", which comes from " + r.Source
}

// Solve returns the findings that the shares raise, each by a shortest way.
// Of equally short ways it takes the first, so give the shares in a fixed order.
func Solve(shares ...Share) map[Key]Rise {
	ways := Follow(shares...)
	rises := map[Key]Rise{}
	for _, share := range shares {
		for _, target := range share.Targets {
			if rise, ok := ways.To(target.Inputs, target.Indirect); ok {
				rise.Steps = append(rise.Steps, target.Steps...)
				rises[target.Key] = rise
			}
		}
	}
	return rises
}

// Ways holds how a stranger's name first arrives in each node.
// They are listed by the whole that the node is a member of, nearest first.
type Ways map[Node][]*arrival

type arrival struct {
	member   string
	indirect bool // some edge on the way is
	edge     *Edge
	from     *arrival // nil at the source
}

func (a *arrival) repeats(earlier *arrival) bool {
	return a.member == earlier.member && a.indirect == earlier.indirect && a.edge.Indirect == earlier.edge.Indirect && slices.Equal(a.edge.Needs, earlier.edge.Needs)
}

// overlaps reports whether two parts of one struct share a field. The empty name is all of it.
func overlaps(a, b string) bool {
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".")
}

// maxDepth bounds a chain of fields, which a recursive call could lengthen for ever.
const maxDepth = 8

// Follow searches breadth first from the sources.
func Follow(shares ...Share) Ways {
	leaving := map[Node][]*Edge{}
	for _, share := range shares {
		for i, edge := range share.Edges {
			whole, _ := edge.From.split()
			leaving[whole] = append(leaving[whole], &share.Edges[i])
		}
	}
	type visit struct {
		node Node
		*arrival
	}
	ways := Ways{}
	for queue := []visit{{}}; len(queue) > 0; queue = queue[1:] {
		here, held := queue[0], ""
		if here.arrival != nil {
			held = here.member
		}
		for _, edge := range leaving[here.node] {
			_, taken := edge.From.split()
			to, member := edge.To.split()
			if rest, ok := strings.CutPrefix(held, taken); ok && edge.Whole && strings.Count(member+rest, ".") <= maxDepth {
				member += rest
			}
			if to == "" || !overlaps(held, taken) || here.arrival != nil && !edge.follows(here.edge) {
				continue
			}
			next := &arrival{member, edge.Indirect || here.arrival != nil && here.indirect, edge, here.arrival}
			if !slices.ContainsFunc(ways[to], next.repeats) {
				ways[to], queue = append(ways[to], next), append(queue, visit{to, next})
			}
		}
	}
	return ways
}

// To returns the way to the first of the nodes that is reached. If indirect is set, so must the way be.
func (w Ways) To(nodes []Node, indirect bool) (rise Rise, ok bool) {
	for _, node := range nodes {
		whole, member := node.split()
		if i := slices.IndexFunc(w[whole], func(a *arrival) bool { return overlaps(a.member, member) && (a.indirect || !indirect) }); i >= 0 {
			rise.Indirect, rise.Links = w[whole][i].indirect, w[whole][i].edge.Links
			for a := w[whole][i]; a != nil; a = a.from {
				rise.Source, rise.Steps = a.edge.Source, slices.Concat(a.edge.Steps, rise.Steps)
			}
			return rise, true
		}
	}
	return Rise{}, false
}
