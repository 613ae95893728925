package roots

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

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
	if !ok || !field.IsField() {
		return c.eval(e.Sel, 0)
	}
	if catalog.MayBeSourceField(field.Name()) {
		if source := catalog.SourceField(catalog.TypeName(c.info.TypeOf(e.X)), field.Name()).Source; source != "" {
			return c.fromSource(source)
		}
	}
	if c.isStandard(field.Pkg()) {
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
	if c.memo[v] = self; isParamOf(c.owners[v], v) || len(c.stores[v]) == 0 {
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
