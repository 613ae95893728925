package boundary

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// An operand is one argument of a Join, or a list of them whose length is not known.
type operand struct {
	valueIn
	isList bool
}

// operands returns the arguments of a Join, with a list that is spread written out where that can be done.
func (r *Resolver) operands(join *flow.Value, fr *frame) []operand {
	return spreadLast(join.Args, join.Call.Ellipsis.IsValid(), fr)
}

func spreadLast(args []*flow.Value, isSpread bool, fr *frame) (all []operand) {
	for i, arg := range args {
		if isSpread && i == len(args)-1 {
			return append(all, spread(arg, fr)...)
		}
		all = append(all, operand{valueIn: valueIn{arg, fr}})
	}
	return all
}

// spread writes out a literal, an append, or the variadic parameter of a function whose call is known.
func spread(list *flow.Value, fr *frame) []operand {
	plain := list.Plain()
	switch call, isAppend := plain.Expr.(*ast.CallExpr); {
	case plain.Kind == flow.Composite && isAppend:
		return append(spread(plain.Args[0], fr), spreadLast(plain.Args[1:], call.Ellipsis.IsValid(), fr)...)
	case plain.Kind == flow.Composite:
		return spreadLast(plain.Args, false, fr)
	case plain.Kind == flow.Param && fr.call != nil && fr.Defs(plain.Var)[0].Node == fr.fn:
		position := plain.Index - fr.FirstParam(fr.fn)
		args := mapped(fr.arguments(position), fr.caller.Value)
		isVariadic := fr.Signature(fr.fn).Variadic() && position == len(flow.Params(fr.Signature(fr.fn)))-1
		return spreadLast(args, !isVariadic || fr.call.Ellipsis.IsValid(), fr.caller)
	}
	return []operand{{valueIn{list, fr}, true}}
}

func (r *Resolver) join(operands []operand, at site) []shape {
	if len(operands) == 0 || operands[0].isList {
		return nil // the root is somewhere in the list
	}
	shapes := r.asBase(operands[0].v, operands[0].in)
	for _, o := range operands[1:] {
		var name []piece
		if o.isList {
			name = []piece{{text: &text{join: true, spread: true, args: []*text{{site: site{o.v.Expr, o.in}}}}}}
			// In Join(dir, Join(parts...)) the parts are one name, but the callers of Join(dir, parts...) may mean each as a directory.
			if list := o.v.Plain(); list.Kind == flow.Param && o.in.call == nil {
				name[0].hasDir = r.givenTo(list.Var, 2).hasDir
			}
		} else {
			name = r.asName(o.v, o.in)
		}
		shapes = mapped(shapes, func(s shape) shape { return s.adding(name, true, at) })
	}
	return mapped(shapes, func(s shape) shape {
		s.clean = true
		return s
	})
}

func (r *Resolver) sum(terms []flow.Piece, at site) (shapes []shape) {
	for i, term := range terms {
		name := []piece{{kind: constant, value: term.Text}}
		switch {
		case term.Value == nil:
		case term.Fixed || isScalar(term.Value.Type) && !flow.IsText(term.Value.Type):
			name = []piece{{kind: fixed}}
		case !flow.IsText(term.Value.Type):
			name = []piece{{}} // its text is what a method makes of it
		case i == 0:
			shapes = r.asBase(term.Value, at.in)
			continue
		default:
			name = r.asName(term.Value, at.in)
		}
		if i == 0 {
			shapes = []shape{{pieces: name}}
			continue
		}
		shapes = mapped(shapes, func(s shape) shape { return s.adding(name, false, at) })
	}
	return shapes
}

// joinedText returns the terms of strings.Join([]string{a, b}, sep).
func joinedText(call *flow.Value) (terms []flow.Piece, ok bool) {
	list := call.Args[0].Plain()
	if _, isLiteral := list.Expr.(*ast.CompositeLit); !isLiteral || list.Kind != flow.Composite || len(list.Args) == 0 {
		return nil, false
	}
	for _, element := range list.Args {
		terms = append(terms, flow.Piece{Value: call.Args[1]}, flow.Piece{Value: element})
	}
	return terms[1:], true
}

// asBase returns the shapes of a value that names are added to. If it is a directory
// as it was given on one branch and made absolute on another, it is one root:
//
//	if !filepath.IsAbs(dir) {
//		dir = filepath.Join(wd, dir)
//	}
func (r *Resolver) asBase(v *flow.Value, fr *frame) []shape {
	shapes := r.eval(v, fr)
	given := slices.IndexFunc(shapes, func(s shape) bool { return len(s.pieces) == 1 && s.pieces[0].kind == variable })
	isOther := func(s shape) bool {
		return len(s.pieces) == 0 || len(s.pieces) > 1 && !s.pieces[len(s.pieces)-1].isSpelledIn(shapes[given].pieces[0])
	}
	if given < 0 || len(shapes) == 1 || v.Expr == nil || slices.ContainsFunc(shapes, isOther) {
		return shapes
	}
	own := &text{site: site{v.Expr, fr}}
	return only(piece{text: own, upto: []*text{own}})
}

// asName returns the pieces of a value that is added to a directory.
// A name such as user+"/"+key gives several, so that its own boundary is kept.
func (r *Resolver) asName(v *flow.Value, fr *frame) []piece {
	shapes := r.eval(v, fr)
	whole := piece{}
	if v.Expr != nil {
		whole.text = &text{site: site{v.Expr, fr}}
	}
	if len(shapes) != 1 || len(shapes[0].pieces) == 0 {
		return []piece{whole}
	}
	s := shapes[0]
	// Clean("/"+name) cannot climb, so its parts say nothing of where it lands.
	if first := s.pieces[0]; s.clean && first.kind == constant && first.value == "/" && len(s.pieces) > 1 {
		whole.hasSlash = true
		return []piece{whole}
	}
	// The parts of a whole path, such as a walk's, are not those of a name.
	if s.absolute || s.pieces[0].inherited != nil || slices.ContainsFunc(s.pieces, func(p piece) bool { return p.kind == parent || p.isWalked }) {
		whole.isDir, whole.meansDot = s.pieces[len(s.pieces)-1].kind == parent, true
		return []piece{whole}
	}
	return mapped(s.pieces, func(p piece) piece {
		p.upto = nil // those spell only the name
		return p
	})
}

// adding returns s with a name, as an argument of Join or as a term of a sum.
func (s shape) adding(name []piece, joined bool, at site) shape {
	name = slices.Clone(name)
	for i := range name {
		name[i].added = at
	}
	name[0].joined, name[0].afterClean = joined, !joined && s.clean
	if !joined && slices.ContainsFunc(name, func(p piece) bool { return p.joined }) {
		// The parts of dir + "/" + Join(a, b) are no arguments of one Join, so no prefix can be made of them.
		for i := range name[1:] {
			name[i+1].afterClean = true
		}
	}
	s = s.then(name...)
	s.clean = s.clean && !slices.ContainsFunc(name, func(p piece) bool {
		return !joined && (p.kind == variable || strings.ContainsAny(p.value, symbolic.Separators))
	})
	return s
}

// isBuilt reports whether some name of s lies below a directory.
func (s shape) isBuilt() bool {
	_, why := s.levels(false)
	return why != reason.Sibling && why != reason.NoRoot
}

func lastSeparator(value string) int { return strings.LastIndexAny(value, symbolic.Separators) }
