package boundary

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

func only(p piece) []shape { return []shape{{pieces: []piece{p}}} }

// call returns the shapes of a call's result.
func (r *Resolver) call(v *flow.Value, fr *frame) []shape {
	if !flow.IsText(v.Type) && isScalar(v.Type) || lacksOperands(v) {
		return nil
	}
	if fn, body := r.callee(v, fr); body != nil {
		return r.inline(v, &frame{Func: fn, fn: body, call: v.Call, caller: fr})
	}
	name, at := catalog.Name(v.Func), site{v.Call, fr}
	if op := catalog.Lookup(name); op != nil && op.Kind == catalog.Temp {
		return r.temporary(v, fr)
	}
	if catalog.Describe(name, "").Role == catalog.ReadsLink {
		return only(piece{traits: traits{meansUp: true}}) // an honest link often leads to "../sibling"
	}
	switch catalog.Describe(name, "").Transfer {
	case catalog.JoinsPath:
		if v.Func.Signature().Recv() == nil && v.Func.Name() == "Join" {
			return r.join(r.operands(v, fr), at)
		}
	case catalog.Formats:
		if pieces, ok := flow.Formatted(v); ok {
			return r.sum(pieces, at)
		}
	case catalog.JoinsText:
		if pieces, ok := joinedText(v); ok {
			return r.sum(pieces, at)
		}
	case catalog.KeepsPath:
		return r.eval(v.Args[0], fr)
	case catalog.PicksOne:
		return r.made(&flow.Value{Kind: flow.Choice, Args: v.Args}, fr)
	case catalog.CleansPath, catalog.MakesAbs:
		return mapped(r.eval(v.Args[0], fr), func(s shape) shape {
			s = s.then()
			s.clean, s.absolute = true, s.absolute || v.Func.Name() == "Abs" && s.hasNames()
			if v.Func.Name() == "Abs" && !s.hasNames() {
				return shape{pieces: []piece{{}}} // only the result spells it
			}
			return s
		})
	case catalog.TakesDir:
		return mapped(r.eval(v.Args[0], fr), parentOf)
	case catalog.SplitsPath:
		if v.Index == 0 {
			return mapped(r.eval(v.Args[0], fr), parentOf)
		}
		return nil
	case catalog.TrimsEnd:
		return r.trimmed(v, fr)
	case catalog.NamesFile:
		return r.nameOf(v.Args[0], fr)
	case catalog.Fixed:
		return only(piece{kind: fixed})
	case catalog.EntryName:
		return only(piece{traits: traits{listed: true}})
	case catalog.Relates:
		return only(piece{traits: traits{meansDot: true}})
	case catalog.TrimsStart:
		// What is left of a walk's path without its start is "" for the start itself.
		meansDot := slices.ContainsFunc(r.eval(v.Args[0], fr), func(s shape) bool { return len(s.pieces) > 0 && s.pieces[len(s.pieces)-1].meansDot })
		return only(piece{traits: traits{meansDot: meansDot}})
	case catalog.Extension:
		return only(piece{kind: fixed})
	case catalog.LastElement:
		return only(piece{traits: traits{isBase: true}})
	case catalog.Escapes:
		return nil
	}
	if summary := r.facts.Summary(v.Func); summary != nil {
		if i := slices.IndexFunc(summary.Results, func(result model.Result) bool { return result.Index == v.Index }); i >= 0 {
			return r.summarised(summary.Results[i].Paths, v, fr)
		}
	}
	return r.reshaped(v.Args, fr)
}

// lacksOperands reports whether a call is of the form f(g()), or is unfinished.
func lacksOperands(call *flow.Value) bool {
	if call.Func == nil {
		return false
	}
	needed := len(flow.Params(call.Func.Signature()))
	if call.Func.Signature().Variadic() {
		needed--
	}
	return len(call.Args) < needed
}

func isScalar(t types.Type) bool {
	if t == nil {
		return false // in code that does not compile
	}
	_, ok := t.Underlying().(*types.Basic)
	return ok
}

// callee returns the function of the package, or the literal, that a call runs.
func (r *Resolver) callee(v *flow.Value, fr *frame) (*flow.Func, ast.Node) {
	if decl := r.pkg.DeclOf(v.Func); decl != nil {
		return r.pkg.At(decl.Pos()), decl
	}
	if fun := fr.Value(v.Call.Fun).Plain(); v.Func == nil && fun.Kind == flow.Closure {
		return fr.Func, fun.Expr
	}
	return nil, nil
}

// inline returns the shapes that a function returns for one call.
func (r *Resolver) inline(v *flow.Value, fr *frame) (shapes []shape) {
	depth := 0
	for outer := fr.caller; outer != nil; outer = outer.caller {
		if depth++; outer.fn == fr.fn || depth > maxFrames {
			return r.reshaped(v.Args, fr.caller)
		}
	}
	if r.inlined++; r.inlined > maxInlined {
		return faulty(reason.OutOfReach)
	}
	for _, ret := range fr.Returns(fr.fn) {
		for _, s := range r.eval(fr.Returned(ret, v.Index), fr) {
			if !s.isEmpty() {
				s.through = append(slices.Clip(s.through), Build{v.Call, v.Index})
				shapes = append(shapes, s)
			}
		}
	}
	return shapes
}

func parentOf(s shape) shape {
	if !s.hasNames() && !s.cycle {
		return shape{pieces: []piece{{traits: traits{isDir: true, meansDot: true}}}}
	}
	s = s.then(piece{kind: parent})
	s.clean = true
	return s
}

// trimmed follows strings.TrimSuffix(p, ".gz"), which leaves a path in its directory.
func (r *Resolver) trimmed(v *flow.Value, fr *frame) []shape {
	suffix, isConstant := v.Args[1].Text()
	isExtension := catalog.Describe(catalog.Name(v.Args[1].Plain().Func), "").Transfer == catalog.Extension
	shapes := r.eval(v.Args[0], fr)
	if !slices.ContainsFunc(shapes, shape.hasNames) || !isExtension && (!isConstant || lastSeparator(strings.TrimRight(suffix, symbolic.Separators)) >= 0) {
		return r.reshaped(v.Args[:1], fr)
	}
	return mapped(shapes, func(s shape) shape { return s.then(piece{afterClean: true}) })
}

// temporary returns the path of what os.CreateTemp or os.MkdirTemp makes.
func (r *Resolver) temporary(v *flow.Value, fr *frame) []shape {
	dirs := r.eval(v.Args[0], fr)
	if !slices.ContainsFunc(dirs, shape.hasNames) {
		return only(piece{})
	}
	return mapped(dirs, func(s shape) shape { return s.then(piece{kind: fixed, joined: true}) })
}

// nameOf returns the shapes of file.Name().
func (r *Resolver) nameOf(file *flow.Value, fr *frame) (shapes []shape) {
	for _, leaf := range file.Leaves() {
		op := catalog.Lookup(catalog.Name(leaf.Func))
		switch {
		case leaf.Kind == flow.Const:
		case op == nil:
			return nil
		case op.Kind == catalog.Temp:
			shapes = append(shapes, r.temporary(leaf, fr)...)
		default:
			shapes = append(shapes, r.eval(leaf.Args[0], fr)...)
		}
	}
	if held := fr.Variable(file); held != nil && fr.call == nil {
		return mapped(shapes, func(s shape) shape { return s.heldIn(held.Pos()) })
	}
	return shapes
}

// summarised restates the result of another package's function for one call.
func (r *Resolver) summarised(paths []symbolic.Path, v *flow.Value, fr *frame) (shapes []shape) {
	for _, p := range paths {
		if p.IsEmpty() || p.In != "" {
			continue
		}
		for _, s := range r.summarisedHead(p.Head, v, fr) {
			for _, step := range p.Steps {
				s = r.summarisedStep(s, step, v, fr)
			}
			s.through = append(slices.Clip(s.through), Build{v.Call, v.Index})
			shapes = append(shapes, s)
		}
	}
	return shapes
}

func (r *Resolver) summarisedHead(head symbolic.Origin, v *flow.Value, fr *frame) []shape {
	isOperand := head.Kind == symbolic.Parameter && !head.Inexact && head.Param < len(v.Args) && !v.Func.Signature().Variadic()
	switch {
	case head.Kind == symbolic.Constant:
		return only(piece{kind: constant, value: head.Text})
	case isOperand && head.Fields == "":
		return r.eval(v.Args[head.Param], fr)
	case isOperand && !slices.ContainsFunc(strings.Split(head.Fields, ".")[1:], func(name string) bool { return !token.IsExported(name) }):
		return only(piece{text: &text{fields: head.Fields, args: []*text{{site: site{v.Args[head.Param].Expr, fr}}}}})
	case head.Kind == symbolic.Computed && r.reshaped(v.Args, fr) != nil:
		return faulty(reason.Guess)
	}
	return only(piece{})
}

func (r *Resolver) summarisedStep(s shape, step symbolic.Step, v *flow.Value, fr *frame) shape {
	var added []piece
	switch {
	case step.Op == symbolic.Clean, step.Op == symbolic.Checked:
		return s
	case step.Op == symbolic.Dir:
		return parentOf(s)
	case step.Op != symbolic.Join && step.Op != symbolic.Append:
		return shape{fault: reason.Guess}
	case step.Const:
		added = []piece{{kind: constant, value: step.Text}}
	case step.Param > 0 && step.Param <= len(v.Args) && !v.Func.Signature().Variadic():
		added = r.asName(v.Args[step.Param-1], fr)
	case step.Taint.Varies():
		added = []piece{{}}
	default:
		added = []piece{{kind: fixed}}
	}
	return s.adding(added, step.Op == symbolic.Join, site{v.Call, fr})
}
