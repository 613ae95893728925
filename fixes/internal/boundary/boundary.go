package boundary

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A Boundary is where a path must stay. Its directories are code for [edit.Draft.Expand].
type Boundary struct {
	Root  string // "" if the path has no variable name, and so needs no fix
	Inner []string
	// Names counts the variable parts below the root.
	Names int

	// MeansDot says that the code shows that the path can be the last of these directories itself.
	MeansDot bool
	// MayBeDot says that nothing rules that out.
	MayBeDot bool
	// MayBeAbove says that the path is the Dir of such a path, and so may be that directory's parent.
	MayBeAbove bool
	// MeansAbove says that the code shows that it can be.
	MeansAbove bool
	// Unclean says that the path can hold "link/..". Unless Exact is set too, helpers take it as if it were cleaned.
	Unclean, Exact bool
	// Absolute says that the path was made absolute after its root was read.
	Absolute bool
	// Split says that a directory was found inside one of the names.
	Split bool
	// Guessed says that the root is only the Dir of a file, or that the code passes ".." itself, or "" for the root.
	Guessed bool
	// HasConstants says that constants after the path's first part belong to the root.
	HasConstants bool
}

// Dirs returns the root and the inner directories.
func (b *Boundary) Dirs() []string { return append([]string{b.Root}, b.Inner...) }

// Add makes b hold for the paths of another boundary too.
func (b *Boundary) Add(other *Boundary) {
	b.MeansDot = b.MeansDot || other.MeansDot
	b.MayBeDot = b.MayBeDot || other.MayBeDot
	b.MayBeAbove = b.MayBeAbove || other.MayBeAbove
	b.MeansAbove = b.MeansAbove || other.MeansAbove
	b.Names = max(b.Names, other.Names)
	b.Exact = (b.Exact || !b.Unclean) && (other.Exact || !other.Unclean)
	b.Unclean = b.Unclean || other.Unclean
	b.Absolute = b.Absolute || other.Absolute
	b.Split = b.Split || other.Split
	b.Guessed = b.Guessed || other.Guessed
	b.HasConstants = b.HasConstants || other.HasConstants
}

// shape returns that of a parameter whose callers hand over b.
func (b *Boundary) shape() shape {
	s := shape{clean: !b.Unclean, absolute: b.Absolute}
	for _, dir := range b.Dirs() {
		t := &text{code: dir}
		s.pieces = append(s.pieces, piece{joined: len(s.pieces) > 0, upto: []*text{t}, traits: traits{inherited: b}})
	}
	s.pieces = append(s.pieces, piece{joined: true, traits: traits{meansDot: b.MeansDot, listed: !b.MayBeDot, inherited: b}})
	return s
}

// At returns the boundary of a path, spelled so that it can be evaluated just before the node at.
func (r *Resolver) At(path ast.Expr, at ast.Node, strangersTree bool) (*Boundary, reason.Reason) {
	var all *Boundary
	var unbuilt []shape
	for _, s := range r.shapesOf(path) {
		b, why := r.boundaryOf(s, at, strangersTree)
		switch {
		case why != "":
			return nil, why
		case b.Root == "":
			unbuilt = append(unbuilt, s)
		case all == nil:
			all = b
		case !slices.Equal(all.Dirs(), b.Dirs()):
			return nil, reason.SeveralRoots
		default:
			all.Add(b)
		}
	}
	if all == nil {
		// Text of which nothing is known may be a path that was built where the way back ends.
		if slices.ContainsFunc(unbuilt, func(s shape) bool { return len(s.pieces) == 1 && s.pieces[0].kind == variable && s.through == nil }) {
			return nil, reason.KeptPath
		}
		return new(Boundary), ""
	}
	// The root itself may stand beside the names below it.
	for _, s := range unbuilt {
		whole := level{end: len(s.pieces), name: len(s.pieces) - 1}
		if r.spellLevel(s, whole, at) != all.Root || len(all.Inner) > 0 {
			return nil, reason.SeveralRoots
		}
		all.MeansDot, all.MayBeDot = true, true
	}
	return all, ""
}

func (r *Resolver) boundaryOf(s shape, at ast.Node, strangersTree bool) (*Boundary, reason.Reason) {
	levels, why := s.levels(strangersTree)
	if why != "" || len(levels) == 0 {
		return new(Boundary), why
	}
	if slices.ContainsFunc(s.pieces[1:], func(p piece) bool { return p.hasDir }) {
		return nil, reason.HiddenDir
	} else if slices.ContainsFunc(s.pieces[1:], func(p piece) bool { return p.kind == variable && p.isSetting }) {
		return nil, reason.Setting
	} else if slices.ContainsFunc(s.pieces[1:], func(p piece) bool { return p.kind == variable && p.isWhole }) {
		return nil, reason.MayBeAbsolute
	} else if r.hasDecodedRoot(s) {
		return nil, reason.DecodedRoot
	}
	var dirs []string
	for _, l := range levels {
		if dirs = append(dirs, r.spellLevel(s, l, at)); dirs[len(dirs)-1] == "" {
			return nil, reason.OutOfReach
		}
	}
	last, end := levels[len(levels)-1], len(s.pieces)
	b := &Boundary{Root: dirs[0], Inner: dirs[1:], Absolute: s.absolute, Unclean: !s.clean, MayBeDot: !s.endsInName()}
	b.HasConstants = levels[0].end > 1 || levels[0].end == 1 && symbolic.HasName(levels[0].extra)
	b.Split = len(levels) > 1 || b.HasConstants || s.addsDirectoryLater()
	b.MeansDot = b.MayBeDot && !slices.ContainsFunc(s.pieces[last.name:], func(p piece) bool { return p.kind == variable && !p.meansDot })
	if i := slices.IndexFunc(s.pieces, func(p piece) bool { return p.kind == parent }); i >= 0 {
		b.MayBeAbove = !(shape{pieces: s.pieces[:i]}).endsInName()
		b.MeansAbove = b.MayBeAbove && s.pieces[i-1].meansDot
		// The parent of a name is the boundary whenever the name has one element.
		b.MeansDot = i == end-1 && !(s.pieces[i-1].joined && s.pieces[i-1].kind != variable) || b.MeansDot
	} else if s.pieces[last.name].meansDot && s.hasSuffixAfter(last.name) {
		b.MayBeAbove, b.MeansAbove = true, true // p+".gz", where a walk starts at a file
	}
	// The helpers keep the rest of a sum as it is, if they are given the text that it starts with.
	b.Exact = last.extra != "" && !s.pieces[last.name].hasSlash
	for i, p := range s.pieces {
		if i > 0 && p.kind == variable {
			b.Names++
		}
		b.Guessed = b.Guessed || p.meansUp || i == 0 && (p.isDir || p.mayBeEmpty)
	}
	if given := s.pieces[0].inherited; given != nil {
		b.Names += given.Names
		b.MayBeAbove, b.Exact = b.MayBeAbove || given.MayBeAbove, b.Exact || given.Exact && len(b.Inner) == len(given.Inner)
	}
	return b, ""
}

// A Build is one result of an expression.
type Build struct {
	Expr   ast.Expr
	Result int
}

// Builds returns the expressions, in any function, that put the variable names of a path below a directory,
// and the calls through which it is returned from there.
func (r *Resolver) Builds(path ast.Expr) (builds []Build) {
	for _, s := range r.shapesOf(path) {
		for _, p := range s.pieces {
			isCall := func(b Build) bool { return b.Expr == p.added.expr }
			if p.kind == variable && p.added.expr != nil && !slices.ContainsFunc(s.through, isCall) {
				builds = append(builds, Build{Expr: p.added.expr})
			}
		}
		builds = append(builds, s.through...)
	}
	return builds
}

// RootOf returns the root of a path where the path stands, or "" if it has none.
func (r *Resolver) RootOf(path ast.Expr) string {
	if shapes := r.shapesOf(path); len(shapes) > 0 {
		if levels, _ := shapes[0].levels(false); len(levels) > 0 {
			return r.spellLevel(shapes[0], levels[0], path)
		}
	}
	return ""
}

// IsBuilt reports whether a variable name is added to a path on some way to it.
func (r *Resolver) IsBuilt(path ast.Expr) bool {
	return slices.ContainsFunc(r.shapesOf(path), shape.hasNames)
}
