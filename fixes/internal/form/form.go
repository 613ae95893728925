// Package form holds what the forms of a fix have in common.
// Each package below it decides whether one form applies, and writes it.
package form

import (
	"go/ast"
	"maps"
	"slices"
	"strconv"

	"github.com/rootfix/rootfix/fixes/internal/boundary"
	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/files"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// An Env is what a form can ask about a package.
type Env struct {
	*files.Package
	Effects  *effects.Analysis
	Graph    *pathflow.Graph
	Resolver *boundary.Resolver
	Names    *Names
	// ErrorsInspected means that some package of the module looks at the details of errors, which may be this one's.
	ErrorsInspected bool
}

// A Step is one change to one declaration. Once it is planned, writing it cannot fail.
type Step struct {
	At       ast.Node
	Helpers  []helpers.Name
	Features helpers.Features
	Raced    reason.Reason // why it is a check, which can be raced, if it is one
	Effects  []rewrite.Effect
	Write    func(*Writer)
}

// A Path is a use of a path, with its boundary as it is spelled there.
type Path struct {
	*pathflow.Use
	*boundary.Boundary
}

// FeaturesOf returns what helpers need for a boundary.
func FeaturesOf(b *boundary.Boundary) (features helpers.Features) {
	if len(b.Inner) > 0 {
		features |= helpers.Inner
	}
	if b.Unclean && b.Exact {
		features |= helpers.Unclean
	}
	if b.Absolute {
		features |= helpers.Absolute
	}
	return features
}

// Names hands out identifiers for new variables.
type Names struct {
	pkg     *files.Package
	base    *Names
	given   map[declared]bool
	tried   map[declared]int // how many numbers after a name have been tried
	adopted map[*Names]bool
}

type declared struct {
	decl ast.Decl
	name string
}

// NewNames returns a source of names that are free in a package, and that base, which may be nil, has not given out.
func NewNames(pkg *files.Package, base *Names) *Names {
	return &Names{pkg, base, map[declared]bool{}, map[declared]int{}, map[*Names]bool{}}
}

// Fresh returns the first of the wishes, or else the last with a number, that means nothing yet in the declaration around at.
func (n *Names) Fresh(at ast.Node, wishes ...string) string {
	decl := n.pkg.DeclAt(at.Pos())
	take := func(name string) bool {
		key := declared{decl, name}
		isFree := !n.pkg.Identifiers(decl)[name] && !n.given[key] && (n.base == nil || !n.base.given[key]) && n.pkg.Lookup(name, at.Pos()) == nil
		if isFree {
			n.given[key] = true
		}
		return isFree
	}
	if i := slices.IndexFunc(wishes, take); i >= 0 {
		return wishes[i]
	}
	for last := (declared{decl, wishes[len(wishes)-1]}); ; {
		n.tried[last]++
		if name := last.name + strconv.Itoa(n.tried[last]+1); take(name) {
			return name
		}
	}
}

// Adopt notes that the names of another source are given out too.
func (n *Names) Adopt(other *Names) {
	if other == nil || n.adopted[other] {
		return
	}
	n.adopted[other] = true
	maps.Copy(n.given, other.given)
}
