// Package boundary finds the directories that a path must stay in, and spells
// them as Go code that means the same where the path is used.
//
// It works back from a use to the shapes that the path can have, through
// variables and into the functions that return it:
//
//	func (s *Store) path(user, key string) string { return filepath.Join(s.dir, "users", user, key) }
//
//	os.Remove(store.path(u, k))
//
// has the root filepath.Join(store.dir, "users") and the inner boundary filepath.Join(store.dir, "users", u).
package boundary

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A frame is a function whose body is being read, and the call that led there.
type frame struct {
	*flow.Func
	fn     ast.Node      // the declaration or literal that was called
	call   *ast.CallExpr // nil in the function of the use
	caller *frame
}

// lift returns the node of the use's own function during which n, of this frame, is evaluated.
func (fr *frame) lift(n ast.Expr) ast.Expr {
	for ; fr.call != nil; fr = fr.caller {
		if flow.Contains(fr.fn, n) {
			n = fr.call
		}
	}
	return n
}

// A site is an expression of a frame.
type site struct {
	expr ast.Expr
	in   *frame
}

type pieceKind uint8

const (
	variable pieceKind = iota
	constant           // value holds its text
	fixed              // text that nobody chooses, such as a digest
	parent             // filepath.Dir of all before it
)

// A piece is one part of a path's text.
type piece struct {
	kind  pieceKind
	value string
	text  *text // nil if it cannot be spelled
	// joined means that it starts an argument of Join. Any other piece is added to the one before.
	joined bool
	// afterClean means that it is added to the result of a Join, and so not to that call's last argument.
	afterClean bool
	// upto holds the ways in which the code spells the path as far as this piece, the best first.
	upto []*text
	// added is the Join or the sum that puts it below a directory.
	added site
	// oldest is the earliest declaration of a variable that the path has been in since then.
	oldest token.Pos
	traits
}

// traits are what is known of a variable piece.
type traits struct {
	listed     bool       // the name of a directory entry
	isDir      bool       // the Dir of a name, so that a ".." after it is meant
	meansDot   bool       // the code shows that it can be "" or "."
	meansUp    bool       // the code gives it a constant with "..", or the target of a link
	mayBeEmpty bool       // the package passes "" for it, which as a root leaves the name a whole path
	hasDir     bool       // the package passes for it a name with a directory of its own
	isBase     bool       // the last element of a path, which is "." or ".." where that is such a path
	isShard    bool       // such as id[:2], which is one name with the next
	isSetting  bool       // the operator chooses it, and may mean ".." or a link
	isWhole    bool       // the code takes it for the whole path if it is absolute, so ".." is meant too
	isWalked   bool       // an entry of a walk, which has the boundary of the start
	holder     types.Type // of the field that it is
	hasSlash   bool       // it starts with a separator
	inherited  *Boundary
}

// A shape is one way in which a path is made.
type shape struct {
	pieces   []piece
	clean    bool
	absolute bool          // filepath.Abs was applied to all of it
	fault    reason.Reason // why its boundary cannot be known
	cycle    bool          // it stands for the value that is being worked out
	through  []Build       // the calls that return it
}

// Past these limits a path gets no fix, which keeps the work linear.
const (
	maxPieces  = 24
	maxShapes  = 8
	maxFrames  = 8
	maxInlined = 200
)

func faulty(why reason.Reason) []shape { return []shape{{fault: why}} }

// hasNames reports whether a variable name is added to the first piece.
func (s shape) hasNames() bool {
	return s.fault != "" || len(s.pieces) > 1 && slices.ContainsFunc(s.pieces[1:], func(p piece) bool { return p.kind == variable })
}

func (s shape) isEmpty() bool {
	return len(s.pieces) == 1 && s.pieces[0].kind == constant && s.pieces[0].value == ""
}

// then returns s with more pieces.
func (s shape) then(more ...piece) shape {
	switch {
	case s.fault != "":
	case s.cycle || len(s.pieces)+len(more) > maxPieces:
		return shape{fault: reason.Guess}
	default:
		s.pieces = slices.Concat(s.pieces, more)
	}
	return s
}

// withLast returns s with its last piece changed.
func (s shape) withLast(change func(*piece)) shape {
	if len(s.pieces) > 0 {
		s.pieces = slices.Clone(s.pieces)
		change(&s.pieces[len(s.pieces)-1])
	}
	return s
}

// spelledAs notes that t is a way to write all of s.
func (s shape) spelledAs(t *text) shape {
	const keep = 4
	return s.withLast(func(p *piece) { p.upto = append([]*text{t}, p.upto[:min(len(p.upto), keep)]...) })
}

// heldIn notes that s has been in a variable that is declared at pos.
func (s shape) heldIn(pos token.Pos) shape {
	s.pieces = slices.Clone(s.pieces)
	for i := range s.pieces {
		if p := &s.pieces[i]; !p.oldest.IsValid() || pos < p.oldest {
			p.oldest = pos
		}
	}
	return s
}

// lastElement returns the pieces since the last place at which an element surely starts.
func (s shape) lastElement() []piece {
	for i, p := range slices.Backward(s.pieces) {
		if p.joined || p.kind == parent || p.kind == constant && lastSeparator(p.value) >= 0 {
			return s.pieces[i:]
		}
	}
	return s.pieces
}

// endsInName reports whether the path is sure to name something below its last boundary, if it stays inside.
func (s shape) endsInName() bool {
	last := s.lastElement()
	for i, p := range slices.Backward(last) {
		switch {
		case p.meansDot:
			return false
		case p.kind == fixed, p.listed:
			return true
		case p.kind == constant && symbolic.HasName(p.value[lastSeparator(p.value)+1:]):
			return i == len(last)-1 // in "img_"+name, the name can be "/.."
		}
	}
	return false
}

// distinct leaves out the shapes that have come by several ways from the same code.
func distinct(shapes []shape) (all []shape) {
	for _, s := range shapes {
		i := slices.IndexFunc(all, func(other shape) bool {
			return s.fault == other.fault && s.cycle == other.cycle && slices.EqualFunc(s.pieces, other.pieces, func(a, b piece) bool {
				return a.text == b.text && a.added == b.added && a.value == b.value
			})
		})
		if i < 0 {
			all = append(all, s)
		} else if len(s.pieces) > 0 && s.pieces[0].oldest.IsValid() {
			all[i] = all[i].heldIn(s.pieces[len(s.pieces)-1].oldest)
		}
	}
	return all
}

func mapped[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, each := range list {
		out[i] = f(each)
	}
	return out
}
