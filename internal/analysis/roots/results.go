package roots

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// fromSource returns the text that the catalog says a source gives. Who wrote what is stored is not known.
func (c *Collector) fromSource(source catalog.Source) value {
	if source == catalog.Program || source == catalog.Database || source == catalog.RootedFile {
		return c.from(untracedText)
	}
	return c.from(strangerText)
}

// decodedBy returns what a call stores through the pointers that it is given.
func (c *Collector) decodedBy(call call) value {
	switch does := call.does; {
	case does.Source != "":
		return c.fromSource(does.Source)
	case call.fn != nil && catalog.IsOperators(call.fn):
		return c.from(operatorText)
	case catalog.ReadsContent(call.name):
		return c.contentOf(call.Args[0])
	case does.Fills != 0 && len(call.operands) > 0:
		return value{names: c.eval(call.operands[0], 0).text()}
	}
	return c.from(untracedText)
}

// contentOf returns the text in a file.
func (c *Collector) contentOf(file ast.Expr) value {
	content := c.step(input{from: c.at(fileText)})
	for _, h := range c.eval(file, 0).heads {
		if !h.named {
			c.files[content] = append(c.files[content], c.below(h.place, h.fixed))
		}
	}
	return value{names: []*place{content}}
}

func (c *Collector) evalCall(call call, result int) value {
	fun := c.info.Types[call.Fun]
	switch {
	case fun.IsType(), fun.IsBuiltin():
		return c.evalAll(slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool { return c.info.Types[arg].IsType() }))
	case call.fn == nil:
		if sig := c.functionIn(call.Fun); sig != nil && result < sig.Results().Len() {
			return c.contents(sig.Results().At(result))
		}
	case c.decls[call.fn] != nil && result < call.fn.Signature().Results().Len():
		returned := call.fn.Signature().Results().At(result)
		if c.declaredResults[returned] {
			return valueOf(c.placeOf(returned))
		}
		return c.given(c.contents(returned), call)
	case c.isHelper(call.fn), call.name == "os.OpenRoot", call.name == "os.Root.OpenRoot", call.name == "os.Root.FS":
		return c.join(call.operands[:min(1, len(call.operands))], "")
	case catalog.IsSurrounding(call.name):
		return valueOf(c.ambient(call.name, input{from: c.at(operatorText)}))
	case catalog.IsOperators(call.fn):
		if key, ok := c.constantArg(call); ok && call.fn.Pkg().Path() == "os" {
			return valueOf(c.ambient("env:"+key, input{from: c.at(operatorText)}))
		}
		return c.computed(call, c.at(operatorText))
	case catalog.ReadsContent(call.name):
		return c.contentOf(call.Args[0])
	default:
		if v, ok := c.evalLibrary(call, result); ok {
			return v
		}
		if results := call.fn.Signature().Results(); c.inModule(call.fn.Pkg()) && !call.isAbstract() && result < results.Len() {
			return c.evalForeign(call, results.At(result))
		}
	}
	return c.computed(call, c.at(untracedText))
}

func (c *Collector) constantArg(call call) (string, bool) {
	if len(call.Args) == 0 {
		return "", false
	}
	return flow.StringConst(c.info, call.Args[0])
}

// evalForeign evaluates a call of another package's function. Given text, it may add that to
// a directory, look it up as a key or only tidy it, so each such call yields a directory of its own.
func (c *Collector) evalForeign(call call, result *types.Var) value {
	c.own(call.fn)
	args := slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool { return !holdsText(c.info.TypeOf(arg)) })
	if len(args) == 0 {
		return valueOf(c.placeOf(result))
	}
	given := c.evalAll(args)
	mayTidy := len(call.operands) == 1 && !given.isNamed() // as ExpandHome(dir) does
	isNew := c.results[call.CallExpr] == nil
	v := c.computed(call, given.text()...)
	if p := v.heads[0].place; isNew {
		p.callee, p.inputs = call.fn, append(p.inputs, input{c.placeOf(result), varName})
		for i := 0; mayTidy && i < len(given.heads) && c.info.Types[args[0]].Value == nil; i++ {
			p.inputs = append(p.inputs, input{c.below(given.heads[i].place, given.heads[i].fixed), same})
		}
	}
	if mayTidy {
		return c.either(v, value{names: given.text()})
	}
	return c.withName(v, given)
}

// evalLibrary evaluates a call that the catalog describes.
func (c *Collector) evalLibrary(call call, result int) (_ value, ok bool) {
	does, operands := call.does, call.operands
	if does.Source != "" {
		return c.fromSource(does.Source), true
	}
	if op := catalog.Lookup(call.name); op != nil && op.Kind == catalog.Temp {
		return c.computed(call, c.at(codeText)), true
	}
	if does.Transfer == catalog.NoTransfer || len(operands) == 0 {
		return c.from(codeText), does.Transfer == catalog.Fixed
	}
	switch does.Transfer {
	case catalog.Fixed, catalog.EncodesURL, catalog.EntryName:
		return c.from(codeText), true
	case catalog.JoinsPath:
		if call.Ellipsis.IsValid() {
			return c.joinList(call.Args[0]), true
		}
		return c.join(call.Args, "/"), true
	case catalog.Formats:
		return c.evalFormat(call), true
	case catalog.SplitsPath:
		if result == 0 {
			return c.eval(operands[0], 0), true
		}
	case catalog.CleansPath, catalog.TakesDir, catalog.MakesAbs, catalog.ResolvesLinks, catalog.KeepsPath, catalog.Matches, catalog.TrimsEnd, catalog.Respells:
		return c.eval(operands[0], 0), true
	case catalog.Replaces, catalog.Rewrites:
		// Most often it only changes separators or case.
		return c.either(c.eval(call.Args[0], 0), value{names: c.evalAll(call.Args[1:]).text()}), true
	case catalog.OpensFS, catalog.PicksOne, catalog.Concats:
		return c.evalAll(call.Args), true
	case catalog.EntersFS:
		return c.join(call.Args, "/"), true
	case catalog.BuiltText:
		return c.from(untracedText), true
	case catalog.Relates:
		to := c.eval(operands[len(operands)-1], 0)
		if !to.isNamed() {
			to.names = to.text()
		}
		return value{names: to.names, tested: to.tested, relative: true}, true
	}
	all := c.evalAll(operands)
	v := c.computed(call, all.text()...)
	v.tested = all.tested
	return v, true
}

// joinList evaluates Join(list...). Any element may be a name, unless the list shows its start: append([]string{dir}, names...).
func (c *Collector) joinList(list ast.Expr) value {
	if grown, ok := list.(*ast.CallExpr); ok && c.info.Types[grown.Fun].IsBuiltin() && len(grown.Args) > 1 {
		if start, ok := grown.Args[0].(*ast.CompositeLit); ok && len(start.Elts) > 0 {
			return c.join(slices.Concat(start.Elts, grown.Args[1:]), "/")
		}
	}
	v := c.eval(list, 0)
	return c.withName(v, v)
}

// evalFormat evaluates Sprintf. The path starts with the first operand, unless a constant comes before it.
func (c *Collector) evalFormat(call call) value {
	operands := make([]*flow.Value, len(call.Args)-1)
	for i, arg := range call.Args[1:] {
		operands[i] = &flow.Value{Expr: arg}
	}
	format, _ := c.constantArg(call)
	pieces, ok := flow.Format(format, operands)
	if !ok {
		return c.computed(call, c.evalAll(call.Args).text()...)
	}
	var names []ast.Expr
	for _, p := range pieces[1:] {
		if p.Value != nil {
			names = append(names, p.Value.Expr)
		}
	}
	if pieces[0].Value == nil {
		return c.withName(valueOf(c.constant(pieces[0].Text)), c.evalAll(names))
	}
	v := c.eval(pieces[0].Value.Expr, 0)
	if len(pieces) > 1 {
		v = v.withFixed(pieces[1].Text)
	}
	if len(names) > 0 {
		v = c.withName(v, c.evalAll(names))
	}
	return v
}

// computed returns the result of a call as a directory of its own, whose text is made of the given parts.
// It is named after the variable that takes it, or else after the callee.
func (c *Collector) computed(call call, parts ...*place) value {
	p := c.results[call.CallExpr]
	if p == nil {
		p = c.step(asText(parts)...)
		c.results[call.CallExpr], p.pos, p.label = p, call.Pos(), ":call"
		if holder := c.holders[call.CallExpr]; holder != nil {
			p.label = "." + holder.Name()
		} else if call.fn != nil {
			p.label = ":" + call.fn.Name()
		}
	}
	return valueOf(p)
}

// given restates a value of the callee's in the caller's terms, so that the callers of one helper stay apart.
func (c *Collector) given(v value, call call) value {
	params := flow.Params(call.fn.Signature())
	argOf := func(p *place) (value, bool) {
		i := slices.Index(params, p.v)
		if i < 0 {
			return value{}, false
		}
		return c.evalArgs(call, i), true
	}
	out := value{tested: v.tested, relative: v.relative}
	for _, h := range v.heads {
		arg, ok := argOf(h.place)
		switch {
		case ok:
		case len(call.Args) > 0 && h.v == nil && h.label != "":
			// What the callee works out may depend on its arguments, as with setting("out") and setting("in").
			arg = valueOf(c.picked(h.place, call.CallExpr, call.fn.Name()))
		default:
			arg = valueOf(h.place)
		}
		if arg = arg.withFixed(h.fixed); h.named {
			arg = c.withName(arg, value{})
		}
		out = c.either(out, arg)
	}
	for _, name := range v.names {
		arg, ok := argOf(name)
		if !ok {
			arg = valueOf(name)
		}
		out = c.either(out, value{names: arg.text(), tested: arg.tested})
	}
	return out
}

// evalArgs returns what a call passes for one parameter. It remembers, since nested calls would be evaluated again and again.
func (c *Collector) evalArgs(call call, index int) value {
	key := argument{call.CallExpr, index}
	v, ok := c.arguments[key]
	if !ok {
		v = c.evalAll(call.args(index))
		c.arguments[key] = v
	}
	return v
}

type argument struct {
	call  *ast.CallExpr
	index int
}
