package boundary

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A Name is the variable text between one boundary of a path and the next.
type Name struct {
	// Build is the expression of the path's own function that adds it, and Inner the Join or sum that does, in any function.
	Build, Inner ast.Expr
	// Expr is the name itself, if Build has it as one operand.
	Expr ast.Expr
	// Before spells it, as arguments of Join, so that it can be evaluated just before a node. It returns nil if nothing does.
	Before func(ast.Node) []string
	// MayBeDot says that it ends the path, and that "." would make the path name its boundary, which is not meant.
	MayBeDot bool
}

// Names returns the names that must not climb out of their directories.
// With hostile set it gives them even where the code hints that ".." is meant.
func (r *Resolver) Names(path ast.Expr, hostile bool) (names []Name, why reason.Reason) {
	shapes := r.shapesOf(path)
	for _, s := range shapes {
		levels, why := s.levels(false)
		if why == reason.Sibling && hostile { // the test holds whether or not a separator follows the root
			levels, why = []level{{name: 1 + slices.IndexFunc(s.pieces[1:], func(p piece) bool { return p.kind == variable })}}, ""
		}
		isGuessed := slices.ContainsFunc(s.pieces, func(p piece) bool { return p.meansUp }) || len(levels) > 0 && (s.pieces[0].isDir || s.pieces[0].mayBeEmpty)
		isWholePath := len(levels) == 0 && why == "" && s.pieces[0].kind == variable && !slices.ContainsFunc(shapes, s.isRootOf)
		switch {
		case why != "":
			return nil, why
		case isGuessed && !hostile:
			return nil, reason.Reference
		case len(levels) > 0 && !hostile && r.hasDecodedRoot(s):
			return nil, reason.DecodedRoot
		case isWholePath && len(shapes) > 1 && !hostile:
			return nil, reason.SeveralRoots // a whole path passes on another branch, so ".." may be meant on this one
		}
		for i, l := range levels {
			run := s.pieces[l.name:]
			if i+1 < len(levels) {
				run = s.pieces[l.name:levels[i+1].name]
			}
			if len(run) == 1 && run[0].isBase && !hostile {
				return nil, reason.Reference // as in copying "." into a directory
			}
			if name, ok := r.nameIn(run); ok {
				name.MayBeDot = i == len(levels)-1 && !s.endsInName() && !run[0].meansDot
				names = append(names, name)
			}
		}
	}
	return names, ""
}

// isRootOf reports whether s is spelled as the first piece of another shape is.
func (s shape) isRootOf(other shape) bool {
	return len(s.pieces) == 1 && len(other.pieces) > 1 && s.pieces[0].sameText(other.pieces[0])
}

// nameIn returns the name that starts a run of pieces. A listed entry cannot climb, and a setting
// or a name that may be a whole path is allowed to, so none of these is one.
func (r *Resolver) nameIn(run []piece) (name Name, ok bool) {
	if i := slices.IndexFunc(run, func(p piece) bool { return p.kind == parent || p.afterClean && p.added.expr == nil }); i >= 0 {
		run = run[:i]
	}
	for len(run) > 0 && (run[len(run)-1].kind != variable || run[len(run)-1].listed) {
		run = run[:len(run)-1]
	}
	if len(run) == 0 || run[len(run)-1].added.expr == nil || run[len(run)-1].isSetting || run[len(run)-1].isWhole {
		return Name{}, false
	}
	added := run[len(run)-1].added
	name = Name{Build: added.in.lift(added.expr), Inner: added.expr}
	if t := run[0].text; len(run) == 1 && t != nil && t.expr != nil {
		name.Expr = r.asPassed(t.site)
	}
	name.Before = func(at ast.Node) (code []string) {
		for _, arg := range arguments(nil, run) {
			if code = append(code, speller{r, at, run[0].oldest}.spell(arg)); code[len(code)-1] == "" {
				return nil
			}
		}
		return code
	}
	return name, true
}

// asPassed returns the expression of the use's own function that a name is, or that is passed for it as it is. It may be nil.
func (r *Resolver) asPassed(name site) ast.Expr {
	for name.in.call != nil {
		param, isVariable := name.expr.(*ast.Ident)
		if !isVariable {
			return nil
		}
		given, ok := speller{Resolver: r}.definition(param, name.in)
		if !ok || !slices.Contains(name.in.call.Args, given.expr) || !flow.IsText(r.pkg.Info.TypeOf(given.expr)) {
			return nil
		}
		name = given
	}
	return name.expr
}
