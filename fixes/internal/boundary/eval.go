package boundary

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Facts is what a Resolver is told by others.
type Facts struct {
	// Summary says what a function of another package does, or returns nil.
	Summary func(*types.Func) *model.Summary
	// MeansDot reports whether code shows that a field may hold ".".
	MeansDot func(*types.Var) bool
	// Taint returns what the analysis has found of a name, if it has met it.
	Taint func(ast.Expr) (_ symbolic.Taint, ok bool)
	// Inherited, if set, returns the boundary that callers hand over with a parameter, or nil.
	Inherited func(*types.Var) *Boundary
}

// A Resolver finds the boundaries of one package's paths.
type Resolver struct {
	pkg     *index.Package
	effects *effects.Analysis
	facts   Facts
	emptied map[types.Type]bool // see isMadeEmpty
	tops    map[*flow.Func]*frame
	shapes  map[valueIn][]shape
	decoded map[types.Type]bool // see hasDecodedRoot
	inlined int                 // calls followed for the path at hand

	takenWhole map[*flow.Func]map[flow.ID]bool // see isTakenWhole
}

type valueIn struct {
	v  *flow.Value
	in *frame
}

// New returns a resolver.
func New(pkg *index.Package, effects *effects.Analysis, facts Facts) *Resolver {
	return &Resolver{pkg: pkg, effects: effects, facts: facts, tops: map[*flow.Func]*frame{}, shapes: map[valueIn][]shape{}}
}

// shapesOf returns the ways in which an expression is made, but for the "" that stands for no path.
func (r *Resolver) shapesOf(e ast.Expr) []shape {
	f := r.pkg.At(e.Pos())
	if r.inlined = 0; r.tops[f] == nil {
		r.tops[f] = &frame{Func: f}
	}
	return slices.DeleteFunc(slices.Clone(r.eval(f.Value(e), r.tops[f])), func(s shape) bool { return s.isEmpty() || s.cycle })
}

func (r *Resolver) eval(v *flow.Value, fr *frame) []shape {
	key := valueIn{v, fr}
	if known, ok := r.shapes[key]; ok {
		return known
	}
	r.shapes[key] = []shape{{cycle: true}}
	shapes := r.named(v, fr, distinct(r.made(v, fr)))
	if len(shapes) > maxShapes {
		shapes = faulty(reason.SeveralRoots)
	}
	r.shapes[key] = shapes
	return shapes
}

// named adds to the shapes of a value how the code spells it. Where they hold no
// name below a directory, their differences do not matter, and they become one piece.
func (r *Resolver) named(v *flow.Value, fr *frame, shapes []shape) []shape {
	if held := fr.Variable(v); held != nil && fr.call == nil {
		shapes = mapped(shapes, func(s shape) shape { return s.heldIn(held.Pos()) })
	}
	if v.Expr == nil || !flow.IsText(v.Type) && len(shapes) > 0 {
		if len(shapes) == 0 && v.Kind != flow.Const && v.Kind != flow.Composite {
			return []shape{{pieces: []piece{{}}}}
		}
		return shapes
	}
	if v.Kind == flow.Const && v.Const == nil {
		return nil // the zero value
	}
	own := &text{site: site{v.Expr, fr}}
	if _, isTuple := fr.Info.TypeOf(v.Expr).(*types.Tuple); isTuple {
		own = nil
	}
	if isOnePiece(v, shapes) {
		shapes = only(merged(shapes))
	}
	return mapped(shapes, func(s shape) shape {
		if len(s.pieces) == 1 && own != nil {
			s = s.withLast(func(p *piece) {
				if p.text = own; p.kind != variable {
					return
				}
				taint, isKnown := r.facts.Taint(v.Expr)
				p.isWhole = (p.isWhole || r.isTakenWhole(fr.Func, v)) && !taint.IsStrangers()
				if p.isSetting = (p.isSetting || isSetting(v)) && !taint.IsStrangers(); isKnown && !taint.Varies() {
					p.kind = fixed
				}
			})
		}
		if own == nil {
			return s
		}
		return s.spelledAs(own)
	})
}

// isOnePiece reports whether nothing is known of how a text is made, or it is one of several that hold no name below a directory.
func isOnePiece(v *flow.Value, shapes []shape) bool {
	if len(shapes) == 1 || slices.ContainsFunc(shapes, shape.hasNames) {
		return false
	}
	// Inside a loop, only a variable can stand for what it held on an earlier turn.
	return v.Kind == flow.Choice || !slices.ContainsFunc(shapes, func(s shape) bool { return s.cycle })
}

// merged returns the one piece that stands for any of some shapes without names.
func merged(shapes []shape) piece {
	all := piece{kind: fixed, traits: traits{listed: true}}
	for _, s := range shapes {
		for _, p := range s.pieces {
			if p.kind == variable {
				all.kind = variable
			}
			isConstant := p.kind == constant && len(s.pieces) == 1
			all.listed = all.listed && p.listed
			all.isDir, all.hasDir, all.isSetting = all.isDir || p.isDir, all.hasDir || p.hasDir, all.isSetting || p.isSetting
			all.isWhole = all.isWhole || p.isWhole
			all.meansDot = all.meansDot || p.meansDot || isConstant && symbolic.IsDot(p.value)
			all.meansUp = all.meansUp || p.meansUp || isConstant && symbolic.HasDotDot(p.value)
		}
	}
	if len(shapes) == 0 {
		return piece{}
	}
	return all
}

// made returns the shapes of a value, or none if nothing is known of how it is made.
func (r *Resolver) made(v *flow.Value, fr *frame) (shapes []shape) {
	switch v.Kind {
	case flow.Const:
		if value, ok := v.Text(); ok {
			return []shape{{pieces: []piece{{kind: constant, value: value}}}}
		}
	case flow.Param:
		return r.parameter(v, fr)
	case flow.Field:
		if !flow.IsText(v.Type) {
			return nil
		}
		return only(piece{traits: r.ofField(v)})
	case flow.Choice, flow.Composite:
		if _, isField := v.Expr.(*ast.SelectorExpr); isField || flow.StructOf(v.Type) != nil {
			return nil // any method may have assigned it since
		}
		for _, arg := range v.Args {
			shapes = append(shapes, r.eval(arg, fr)...)
		}
	case flow.Element:
		return r.elements(v.Args[0], fr)
	case flow.Slice:
		if !flow.IsText(v.Type) {
			return r.eval(v.Args[0], fr)
		}
		slice, _ := v.Expr.(*ast.SliceExpr)
		if slice != nil && slice.Low == nil {
			shapes = r.reshaped(v.Args, fr)
		}
		if shapes == nil && slice != nil && fr.Info.Types[slice.High].Value != nil {
			return only(piece{traits: traits{isShard: true}})
		}
	case flow.Binary:
		if v.Op == token.ADD {
			return r.sum(flow.PiecesOf(v.Args), site{v.Expr, fr})
		}
	case flow.Call:
		return r.call(v, fr)
	}
	return shapes
}

// elements returns the shapes of what a list holds. The list's own spelling is no spelling of those.
func (r *Resolver) elements(list *flow.Value, fr *frame) []shape {
	shapes := r.eval(list, fr)
	if flow.IsText(list.Type) || !slices.ContainsFunc(shapes, shape.hasNames) {
		return nil
	}
	return shapes
}

// reshaped is for text that is made of some operands in a way that is not followed.
func (r *Resolver) reshaped(operands []*flow.Value, fr *frame) []shape {
	for _, operand := range operands {
		if flow.IsText(operand.Type) && slices.ContainsFunc(r.eval(operand, fr), func(s shape) bool { return s.hasNames() && s.isBuilt() }) {
			return faulty(reason.Guess)
		}
	}
	return nil
}

func (r *Resolver) parameter(v *flow.Value, fr *frame) (shapes []shape) {
	owner := fr.Defs(v.Var)[0].Node
	for fr.call != nil && fr.fn != owner && fr.caller.Func == fr.Func {
		fr = fr.caller // a literal has captured it
	}
	position := v.Index - fr.FirstParam(owner)
	if fr.fn == owner {
		for _, arg := range fr.arguments(position) {
			shapes = append(shapes, r.eval(fr.caller.Value(arg), fr.caller)...)
		}
		return shapes
	}
	if lit, ok := owner.(*ast.FuncLit); ok {
		return r.ofLiteral(lit, position, fr)
	}
	if r.facts.Inherited != nil {
		if b := r.facts.Inherited(v.Var); b != nil {
			return []shape{b.shape()}
		}
	}
	return []shape{{pieces: []piece{{traits: r.givenTo(v.Var, 2)}}}}
}

// arguments returns what the frame's call passes for a parameter: several for a variadic one.
func (fr *frame) arguments(position int) []ast.Expr {
	operands, sig := flow.Operands(fr.Info, fr.call), fr.Signature(fr.fn)
	if count := len(flow.Params(sig)); sig.Variadic() && position == count-1 {
		return operands[min(position, len(operands)):]
	} else if len(operands) < count && !sig.Variadic() || position >= len(operands) {
		return nil // f(g())
	}
	return operands[position : position+1]
}

// ofLiteral returns what a function literal is given: by its calls, or by the walk that it is the callback of.
func (r *Resolver) ofLiteral(lit *ast.FuncLit, position int, fr *frame) (shapes []shape) {
	param := fr.Params[fr.FirstParam(lit)+position]
	for _, mention := range fr.MentionsOf(lit) {
		call, _ := fr.Parent(mention).(*ast.CallExpr)
		if call == nil || fr.Signature(lit).Variadic() {
			return nil
		}
		op := catalog.Lookup(catalog.Name(flow.Callee(fr.Info, call)))
		switch {
		case call.Fun == mention && position < len(call.Args):
			shapes = append(shapes, r.eval(fr.Value(call.Args[position]), fr)...)
		case op != nil && op.Kind == catalog.Walk && position == 0:
			entry := piece{joined: true, added: site{call.Args[0], fr}, traits: traits{listed: true, meansDot: true, isWalked: true}}
			for _, start := range r.eval(fr.Value(call.Args[0]), fr) {
				start.clean = true
				shapes = append(shapes, start.then(entry))
			}
		default:
			return nil
		}
	}
	return mapped(shapes, func(s shape) shape {
		if call, ok := fr.Parent(lit).(*ast.CallExpr); ok && call.Fun != lit {
			return s // a callback runs during its call
		}
		return s.heldIn(param.Pos())
	})
}
