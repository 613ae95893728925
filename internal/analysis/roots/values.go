package roots

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A value is what an expression can be: one of the heads, with names added to it.
// Taken as mere text, it is made of both.
type value struct {
	heads    []head
	names    []*place
	tested   bool // it has passed through a variable that is tested for ".."
	relative bool // it is a result of Rel
}

// A head is a directory that a value starts with.
type head struct {
	*place
	fixed string // the constants that follow it
	named bool   // a variable name follows those
}

func (h head) isWhole() bool { return h.fixed == "" && !h.named }

func valueOf(p *place) value { return value{heads: []head{{place: p}}} }

func addNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

func (v value) text() []*place {
	text := v.names
	for _, h := range v.heads {
		text = addNew(text, h.place)
	}
	return text
}

func (v value) isNamed() bool {
	return slices.ContainsFunc(v.heads, func(h head) bool { return h.named })
}

// withFixed returns v followed by constant text.
func (v value) withFixed(text string) value {
	v.heads = slices.Clone(v.heads)
	for i, h := range v.heads {
		if !h.named && len(h.fixed) < maxFixed {
			v.heads[i].fixed += text
		}
	}
	return v
}

// These bound a value, so that the work stays linear however values are combined.
const (
	maxParts = 16
	maxFixed = 256
	maxDepth = 1000 // of variables that are assigned from one another
)

// either returns a value that is a or b.
func (c *Collector) either(a, b value) value {
	v := value{addNew(a.heads, b.heads...), addNew(a.names, b.names...), a.tested || b.tested, a.relative || b.relative}
	if len(v.heads) > maxParts {
		merged := head{place: c.step(), named: v.isNamed()}
		for _, h := range v.heads {
			merged.inputs = append(merged.inputs, input{c.below(h.place, h.fixed), same})
		}
		v.heads = []head{merged}
	}
	if len(v.names) > maxParts {
		v.names = []*place{c.step(asText(v.names)...)}
	}
	return v
}

func asText(parts []*place) (inputs []input) {
	for _, p := range parts {
		inputs = append(inputs, input{from: p})
	}
	return inputs
}

// withName returns v followed by a variable name.
func (c *Collector) withName(v, name value) value {
	heads := v.heads
	v.heads = nil
	for _, h := range heads {
		h.named = true
		v.heads = addNew(v.heads, h)
	}
	return c.either(v, value{names: name.text(), tested: name.tested})
}

// join evaluates parts that follow one another, with sep between them.
func (c *Collector) join(parts []ast.Expr, sep string) (v value) {
	for _, part := range parts {
		text, isConst := flow.StringConst(c.info, part)
		switch {
		case len(v.heads) == 0:
			v = c.either(v, c.eval(part, 0))
		case isConst:
			v = v.withFixed(sep + text)
		default:
			v = c.withName(v, c.eval(part, 0))
		}
	}
	return v
}

func (c *Collector) evalAll(list []ast.Expr) (v value) {
	for _, e := range list {
		v = c.either(v, c.eval(e, 0))
	}
	return v
}

func (c *Collector) from(origin Node) value { return value{names: []*place{c.at(origin)}} }

// eval returns one of the values of e.
func (c *Collector) eval(e ast.Expr, result int) value {
	if text, ok := flow.StringConst(c.info, e); ok {
		return c.evalConstant(e, text)
	}
	if t := c.info.Types[e]; t.IsNil() || isNumber(t.Type) {
		return c.from(codeText)
	}
	switch e := e.(type) {
	case *ast.Ident:
		if v, ok := c.info.ObjectOf(e).(*types.Var); ok {
			return c.evalVariable(v)
		}
	case *ast.SelectorExpr:
		return c.evalSelector(e)
	case *ast.ParenExpr:
		return c.eval(e.X, result)
	case *ast.StarExpr:
		return c.eval(e.X, 0)
	case *ast.UnaryExpr:
		return c.eval(e.X, 0)
	case *ast.IndexExpr:
		return c.evalIndex(e)
	case *ast.SliceExpr:
		return c.eval(e.X, 0)
	case *ast.TypeAssertExpr:
		return c.eval(e.X, 0)
	case *ast.KeyValueExpr:
		if _, isField := e.Key.(*ast.Ident); isField && c.info.Types[e.Key].Type == nil {
			return c.eval(e.Value, 0)
		}
		return c.either(c.eval(e.Value, 0), value{names: c.eval(e.Key, 0).text()})
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return c.join(flow.Terms(c.info, e), "")
		}
	case *ast.CompositeLit:
		return c.evalAll(e.Elts)
	case *ast.CallExpr:
		return c.evalCall(c.resolve(e), result)
	}
	return c.from(untracedText)
}

// isNumber reports whether t is a number or a truth value. A rune or a byte may be a part of a name.
func isNumber(t types.Type) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0 && basic.Kind() != types.Rune && basic.Kind() != types.Byte
}

func (c *Collector) evalConstant(e ast.Expr, text string) value {
	if text == "" {
		return c.from(codeText)
	}
	if sel, ok := e.(*ast.SelectorExpr); ok {
		e = sel.Sel
	}
	if name, ok := e.(*ast.Ident); ok {
		if object := c.info.Uses[name]; object != nil && flow.IsGlobal(object) {
			return valueOf(c.at(declaredIn(object.Pkg(), object.Name()), input{c.constant(text), same}))
		}
	}
	return valueOf(c.constant(text))
}

type pick struct {
	from *place
	by   ast.Expr
}

// picked returns the place of one of several directories that from can hold. They share its links and its text, and nothing else.
func (c *Collector) picked(from *place, by ast.Expr, label string) *place {
	key := pick{from, by}
	if c.picks[key] == nil {
		p := c.step(input{from, varName})
		c.picks[key], p.pos, p.label = p, by.Pos(), ":"+asWord(label)
	}
	return c.picks[key]
}

// evalIndex gives each element that is picked from a list a place of its own: os.Args[1] and os.Args[2] are two directories.
func (c *Collector) evalIndex(e *ast.IndexExpr) value {
	v := c.eval(e.X, 0)
	if _, isList := c.info.TypeOf(e.X).(*types.Slice); !isList {
		return v
	}
	v.heads = slices.Clone(v.heads)
	for i, h := range v.heads {
		// A field's elements may be built paths, which [Collector.lookThrough] must find.
		if h.isWhole() && (h.v == nil || !h.v.IsField()) {
			v.heads[i].place = c.picked(h.place, e, types.ExprString(e.X))
		}
	}
	return v
}

func (c *Collector) evalSelector(e *ast.SelectorExpr) value {
	field, ok := c.info.Uses[e.Sel].(*types.Var)
	switch {
	case !ok || !field.IsField():
		return c.eval(e.Sel, 0)
	case catalog.MayBeSourceField(field.Name()) && catalog.SourceField(catalog.TypeName(c.info.TypeOf(e.X)), field.Name()).Source != "":
		return c.from(strangerText)
	case c.isStandard(field.Pkg()):
		return value{names: c.eval(e.X, 0).text()} // the paths of all URLs have nothing to do with each other
	}
	return valueOf(c.placeOf(field.Origin()))
}

// evalVariable looks through a local variable. Any other stands for itself, and edges say what it gets.
func (c *Collector) evalVariable(v *types.Var) value {
	if catalog.IsOperators(v) {
		return valueOf(c.ambient(v.Pkg().Name()+"."+v.Name(), input{from: c.at(operatorText)}))
	}
	if flow.IsGlobal(v) {
		return valueOf(c.placeOf(v))
	}
	return c.contents(v)
}

// contents returns all that a function stores in a variable or result of its own. A parameter also holds its argument.
func (c *Collector) contents(v *types.Var) value {
	if known, ok := c.memo[v]; ok {
		return known
	}
	if c.depth == maxDepth {
		return c.from(untracedText)
	}
	c.depth++
	defer func() { c.depth-- }()
	var all value
	// In p = Clean(p), the inner p stands for itself.
	self := value{heads: []head{{place: c.placeOf(v)}}, tested: c.tested[v]}
	if c.memo[v] = self; c.owners[v] != nil && v.Kind() != types.ResultVar || len(c.stores[v]) == 0 {
		all = self
	}
	for _, s := range c.stores[v] {
		if s.how == appended {
			all = c.withName(all, c.eval(s.expr, s.result))
		} else {
			all = c.either(all, c.evalStore(s))
		}
	}
	if others := slices.DeleteFunc(slices.Clone(all.heads), func(h head) bool { return h == self.heads[0] }); isLocal(v) && len(others) > 0 {
		all.heads = others
	}
	all.tested = all.tested || self.tested
	c.memo[v] = all
	return all
}

func (c *Collector) evalStore(s store) value {
	switch s.how {
	case appended:
		return value{names: c.eval(s.expr, s.result).text()}
	case walked:
		return c.withName(c.eval(s.expr, 0), c.from(codeText))
	case typed:
		return c.from(operatorText)
	case filled:
		if e, ok := s.expr.(*ast.CallExpr); ok {
			return c.decodedBy(c.resolve(e))
		}
		return c.from(untracedText)
	}
	return c.eval(s.expr, s.result)
}

// decodedBy returns what a call stores through the pointers that it is given.
func (c *Collector) decodedBy(call call) value {
	switch does := call.does(); {
	case does.Source != "":
		return c.from(strangerText)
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
	does, operands := call.does(), call.operands
	if does.Source != "" {
		return c.from(strangerText), true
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
		v := c.join(call.Args, "/")
		if call.Ellipsis.IsValid() {
			v = c.withName(v, v)
		}
		return v, true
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

// evalFormat evaluates Sprintf. The path starts with the first operand, unless a constant comes before it.
func (c *Collector) evalFormat(call call) value {
	format, isConst := c.constantArg(call)
	start, _, _ := strings.Cut(format, "%")
	if !isConst || start == "" && len(call.Args) == 1 {
		return c.computed(call, c.evalAll(call.Args).text()...)
	}
	if start != "" {
		return c.withName(valueOf(c.constant(start)), c.evalAll(call.Args[1:]))
	}
	fixed, _, _ := strings.Cut(format[min(len("%s"), len(format)):], "%")
	v := c.eval(call.Args[1], 0).withFixed(fixed)
	if len(call.Args) > 2 {
		v = c.withName(v, c.evalAll(call.Args[2:]))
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
