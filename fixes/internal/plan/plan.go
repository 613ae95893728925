// Package plan decides how the findings of a package are fixed. It writes no
// code: its result is plain data, which package emit turns into edits.
//
// For each finding it follows the path back to where it is built (backward.go)
// and on to where it is used (forward.go). That is the finding's web. Findings
// whose webs meet, or that share a root or a function, form a unit, which gets
// the first form that keeps the promises in docs/fixes.md:
//
//	opened.go      an *os.Root, opened once by a simple operation
//	migration.go   the support code's path type, with a check (check.go) before calls it cannot make
//
// Names with no root (lexical.go) and archive entries (entry.go) get a test instead.
package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/rewriting/support"
)

// A Plan holds a fix, or a reason for none, for each finding.
type Plan struct {
	Units    []*Unit
	Declined map[*model.Site]string
	// Asks holds the parameters of other packages that paths go to, and the results that they come from.
	Asks []rewrite.Parameter
	// Earlier holds the variants that are asked for, and are there already.
	Earlier []Offer
}

// A Unit is a set of findings that are fixed together.
type Unit struct {
	Outcomes []Outcome
	Offers   []Offer
	Rewrites []Rewrite
	Carried  []rewrite.Parameter // the variants of other packages that it calls

	// Home is where the support code lives, and Calls is what the rewrites use of it.
	// A unit that needs none has no Home.
	Home  *Home
	Calls []string
	// NotOpened says why the root is not simply opened.
	NotOpened string
	// Paths holds the variables, results and fields that become paths.
	Paths map[*types.Var]bool
}

// An Outcome says what a unit does for one finding. See rewrite.Fix.
type Outcome struct {
	Site     *model.Site
	Strategy rewrite.Strategy
	Boundary string // the directory that the last name must stay in
	Remains  string
	Caution  string
	NotRoot  string
	NeedsGo  string
}

// A Home is the place of one copy of the support code. It has either File or Own.
type Home struct {
	support.Style
	// File is the file of the package that is edited to hold it.
	File *index.File
	// Have holds the keys, as the package spells them, of the declarations that are there.
	Have map[string]bool
	// Replaced holds the code of another backend, which goes.
	Replaced support.Copy

	// Own is a file that holds only support code, and OwnName is its path.
	Own     *support.File
	OwnName string

	// Import is the path of the package that holds it, if that is another.
	Import string
}

// Decls returns the declarations that a unit changes, each once.
func (u *Unit) Decls(pkg *index.Package) (decls []ast.Decl) {
	seen := map[ast.Decl]bool{}
	for _, r := range u.Rewrites {
		if decl := pkg.DeclAt(r.Node().Pos()); !seen[decl] {
			seen[decl], decls = true, append(decls, decl)
		}
	}
	return decls
}

// Homes returns the homes of the units, each once.
func (p *Plan) Homes() (homes []*Home) {
	for _, u := range p.Units {
		if u.Home != nil && !slices.Contains(homes, u.Home) {
			homes = append(homes, u.Home)
		}
	}
	return homes
}

// Decline takes out the units that pass a test.
func (p *Plan) Decline(reason string, test func(*Unit) bool) {
	p.Units = slices.DeleteFunc(p.Units, func(u *Unit) bool {
		declined := test(u)
		for _, o := range u.Outcomes {
			if declined {
				p.Declined[o.Site] = reason
			}
		}
		return declined
	})
}

func (u *Unit) opensRoot() bool {
	return slices.ContainsFunc(u.Rewrites, func(r Rewrite) bool { _, ok := r.(Open); return ok })
}
