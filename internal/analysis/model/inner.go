package model

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// An os.Root, and a helper that confines its parameter, each keep a path in one directory.
// In Join("public", name) the name can still leave public.

// insideRoot lists the names that a call uses inside an os.Root. No link leads out of that, so only a stranger's ".." counts.
func (b *body) insideRoot(call staticCall, op *catalog.Op, holder ast.Expr, names []ast.Expr) (candidates []*candidate) {
	for _, arg := range op.Args {
		if arg.Index >= len(names) {
			break
		}
		c := b.newCandidate(call, names[arg.Index])
		sink := Sink{Op: op.Name, Write: arg.Write, Follow: arg.Follow, Seen: Hidden, Inner: belowRoot}
		if op.HasFlags && arg.Index+1 < len(names) {
			flags := b.pkg.flags.Read(b.Value(names[arg.Index+1]))
			sink.Write, sink.WriteIf = flags.Write, flags.WriteIf
		}
		if op.Symlink {
			sink.Target = symbolic.TaintOf(b.prover.refined(b.Value(names[arg.Index-1]), call.CallExpr))
		}
		paths := b.namesInRoot(c, &sink)
		sink.Outer = Spell(holder)
		if dirs := b.eval.directoryOf(b.Value(holder)); len(dirs) == 1 {
			sink.Outer = dirs[0].Spelling()
		}
		c.uses, candidates = []use{{Sink: sink, paths: paths}}, append(candidates, c)
	}
	return candidates
}

// namesInRoot returns the paths of a name in an os.Root. It looks through Join(".", name) and Rel(dir, path), and amends the sink to suit.
func (b *body) namesInRoot(c *candidate, sink *Sink) []path {
	v := b.sameFile(c.value)
	if b.about(v).does.Transfer == catalog.TakesDir && len(v.Args) == 1 && b.about(b.sameFile(v.Args[0])).does.Transfer == catalog.Relates {
		v = b.sameFile(v.Args[0])
	}
	transfer := b.about(v).does.Transfer
	isRel := transfer == catalog.Relates && len(v.Args) == 2
	if !isRel && (transfer != catalog.JoinsPath || len(v.Args) != 2 || !isText(v.Args[0], ".")) {
		return b.prover.refined(c.value, c.Call)
	}
	c.value = v.Args[1]
	paths, takesAnyName := b.eval.paths(c.value), c.value.Plain().Kind == flow.Param
	if !isRel {
		paths = b.prover.refined(c.value, c.Call)
	} else if sink.Inner, takesAnyName = belowHead, false; slices.ContainsFunc(paths, path.IsBuilt) {
		dirs := b.eval.paths(v.Args[0])
		paths = symbolic.Map(b.prover.refined(c.value, c.Call), func(p path) path { return below(p, dirs) })
		takesAnyName = !slices.ContainsFunc(paths, func(p path) bool { return p.Elements() != 1 })
	}
	// This is what os.Remove(filepath.Join(dir, name)) becomes, whose callers answer for a directory in the name.
	if takesAnyName {
		sink.Seen = Doubted
	}
	return paths
}

// below returns a built path with the longest of the directories as its head.
func below(p path, dirs []path) path {
	elements := 0
	for _, dir := range dirs {
		elements = max(elements, dir.Elements())
	}
	start := 0
	for start < len(p.Steps) && (path{Steps: p.Steps[:start+1]}).Elements() <= elements {
		start++
	}
	if !p.IsBuilt() {
		return p
	}
	return path{Head: symbolic.Origin{Text: path{Head: p.Head, Steps: p.Steps[:start]}.Spelling(), IsRoot: p.Head.IsRoot}, Steps: p.Steps[start:]}
}

// rootCall returns what a call does inside an os.Root, with the root and the operands from the first name on. op is nil for other calls.
func (fn *function) rootCall(call staticCall) (op *catalog.Op, root ast.Expr, names []ast.Expr) {
	if call.inRoot == nil && (call.op == nil || call.op.Kind != catalog.InFS) {
		return nil, nil, nil
	}
	info := fn.pkg.Info
	operands := flow.Operands(info, call.CallExpr)
	if len(operands) < 2 {
		return nil, nil, nil
	}
	if call.inRoot != nil {
		return call.inRoot, operands[0], operands[1:]
	}
	// fs.ReadDir(root.FS(), name)
	if opener, ok := operands[0].(*ast.CallExpr); ok && catalog.Name(flow.Callee(info, opener)) == "os.Root.FS" {
		return catalog.Lookup("os." + call.object.Name()), flow.Operands(info, opener)[0], operands[1:]
	}
	return nil, nil, nil
}

// belowOutermost returns p with the element that is joined to the outermost directory taken as fixed.
func belowOutermost(p path, sink Sink) path {
	if sink.Inner == inHelper {
		p.Head.Taint = p.Head.Taint.Closed(symbolic.Leaving)
		return p.MapSteps(func(s step) step {
			if !s.Taint.HidesBoundary() {
				s.Taint = taint{}
			}
			return s
		})
	}
	if sink.Inner != belowHead {
		// The path is a name, and gets the directory that it is used in.
		first := step{Op: symbolic.Join, Child: true, Const: p.Head.Kind == symbolic.Constant, Text: p.Head.Text, Taint: p.Head.Taint}
		if p.Head = (symbolic.Origin{Text: sink.Outer, IsRoot: true}); !first.Const || strings.Trim(first.Text, "./") != "" {
			p.Steps = slices.Concat([]step{first}, p.Steps)
		}
	}
	p.Head.Taint = p.Head.Taint.Closed(symbolic.Leaving)
	elements := 0
	return p.MapSteps(func(s step) step {
		if s.Child {
			elements++
		}
		if elements <= 1 && !s.Taint.HidesBoundary() {
			s.Taint = taint{}
		}
		return s
	})
}

// wholeNames returns a use for each parameter that p takes as one name, and that is settled as
// one. A caller may have made it of a directory and a name of its own:
//
//	store.Load("public/" + name)
func (b *body) wholeNames(sink Sink, p path) (uses []Sink) {
	for i, s := range p.Steps {
		for param := range (s.Taint.Whole & s.Taint.InnerClimbers()).Params() {
			if v := b.Params[param]; flow.IsText(v.Type()) {
				uses = append(uses, Sink{
					Op: sink.Op, Write: sink.Write, WriteIf: sink.WriteIf, Follow: sink.Follow,
					Path: paramPath(param, v), Seen: Doubted, Inner: belowName, Outer: p.Boundary(i),
				})
			}
		}
	}
	return uses
}

// takesAsItIs reports whether on some branch a site uses a parameter under no root.
func (c *candidate) takesAsItIs(param symbolic.Origin) bool {
	return slices.ContainsFunc(c.uses, func(u use) bool {
		return u.Inner == anyBoundary && slices.ContainsFunc(u.paths, func(p path) bool {
			return p.Head.Kind == symbolic.Parameter && p.Head.Param == param.Param
		})
	})
}

// boundedBelow returns the trait Bounded, if what is left of p without its start holds a variable name below a directory.
func (ev *evaluator) boundedBelow(p path, start *flow.Value) symbolic.Traits {
	if start == nil {
		return 0
	}
	isElement := func(s step) bool { return s.Child && s.Adds() }
	for _, q := range ev.paths(start) {
		if q.Head.Text != p.Head.Text || p.Guard().StopsClimbing() {
			continue
		}
		elements := 0
		for _, s := range q.Steps {
			if isElement(s) && !s.IsSeparator() {
				elements--
			}
		}
		for _, s := range p.Steps {
			if isElement(s) {
				elements++
			}
			if elements > 1 && s.Taint.Varies() {
				return symbolic.Bounded
			}
		}
	}
	return 0
}
