package drive

import (
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// Bounds on the size of a drive.
const (
	maxDepth   = 4
	maxSlots   = 60
	maxChoices = 6
)

// value returns a simple value of a type. It may add slots and statements.
func (b *builder) value(t types.Type, at place) Code {
	if code := b.libraryValue(t, at); code != "" {
		return code
	}
	if basic, ok := t.Underlying().(*types.Basic); ok {
		return b.basic(t, basic, at)
	}
	if at.depth > maxDepth || len(b.Slots) > maxSlots || !b.canNameType(t) ||
		slices.ContainsFunc(b.building, func(outer types.Type) bool { return types.Identical(outer, t) }) {
		return b.zero(t)
	}
	b.building = append(b.building, t)
	defer func() { b.building = b.building[:len(b.building)-1] }()
	if code := b.constructed(t, at); code != "" {
		return code
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return b.literal(t, u, at)
	case *types.Pointer:
		if s, ok := u.Elem().Underlying().(*types.Struct); ok {
			return "&" + b.literal(u.Elem(), s, at)
		}
		return codef("&[]%s{%s}[0]", b.typ(u.Elem()), b.value(u.Elem(), at))
	case *types.Slice:
		if types.Identical(u.Elem(), types.Typ[types.Byte]) {
			return codef("%s(%s)", b.typ(t), b.data(at))
		}
		if item := b.value(u.Elem(), at); item != "nil" {
			return codef("%s{%s}", b.typ(t), item)
		}
	case *types.Map:
		if at.origin == Argument && isString(u.Key()) {
			return codef("%s{%s: %s}", b.typ(t), b.value(u.Key(), at), b.value(u.Elem(), at))
		}
		return b.typ(t) + "{}"
	case *types.Chan:
		return codef("make(chan %s, 64)", b.typ(u.Elem()))
	case *types.Signature:
		if !at.optional {
			return b.stub(u, at)
		}
	case *types.Interface:
		return b.implementation(u, at)
	}
	return b.zero(t)
}

func (b *builder) zero(t types.Type) Code {
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return b.typ(t) + "{}"
	case *types.Basic:
		switch {
		case isString(t):
			return `""`
		case u.Info()&types.IsBoolean != 0:
			return "false"
		case u.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}

func (b *builder) canNameType(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return b.canName(t.Obj())
	case interface{ Elem() types.Type }:
		return b.canNameType(t.Elem())
	}
	return true
}

var (
	limitName = regexp.MustCompile(`(?i)max|limit|size|cap|quota|bytes`)
	modeName  = regexp.MustCompile(`(?i)(perm|perms|mode)$`)
)

func (b *builder) basic(t types.Type, basic *types.Basic, at place) Code {
	s := Slot{Label: at.label, Origin: at.origin}
	// The constants of a named type are what its users pass.
	var choices []string
	for _, c := range b.needs.constants {
		if _, plain := t.(*types.Basic); !plain && types.Identical(c.Type(), t) && len(choices) < maxChoices {
			if isString(t) {
				choices = appendNew(choices, constant.StringVal(c.Val()))
			} else if n, exact := constant.Int64Val(constant.ToInt(c.Val())); exact {
				choices = appendNew(choices, constant.MakeInt64(n).String())
			}
		}
	}
	switch info := basic.Info(); {
	case !b.canNameType(t) || info&(types.IsString|types.IsBoolean|types.IsInteger) == 0:
		return b.zero(t)
	case info&types.IsInteger != 0:
		s.Kind, s.Type, s.Choices = Number, b.typ(t), append(choices, "1", "0")
		switch name := catalog.TypeName(t); {
		case name == "io/fs.FileMode" || choices == nil && modeName.MatchString(at.label):
			s.Choices = []string{"0755"}
		case name == "time.Duration":
			s.Choices = []string{"0", "1000000000"}
		case at.label == "flag" || at.label == "flags":
			s.Choices = append(s.Choices, "66") // O_CREATE|O_RDWR
		case limitName.MatchString(at.label) && basic.Kind() != types.Uint8 && basic.Kind() != types.Int8:
			s.Choices = []string{"30000", "0"}
		}
		return b.hole(s)
	case info&types.IsBoolean != 0:
		s.Kind = Flag
	case choices != nil:
		s.Kind, s.Choices = Choice, choices
	}
	if _, plain := t.(*types.Basic); plain {
		return b.hole(s)
	}
	// A receiver that is a string, as in "type Dir string", is most often the root.
	s.Folder = at.origin == Field && at.depth == 0
	return codef("%s(%s)", b.typ(t), b.hole(s))
}

func (b *builder) data(at place) Code { return b.hole(Slot{Label: at.label, Kind: Data}) }

// literal sets the fields that the code looks at.
func (b *builder) literal(t types.Type, s *types.Struct, at place) Code {
	var fields []Code
	for field := range s.Fields() {
		if b.needs.objects[field] && b.canName(field) && b.canNameType(field.Type()) {
			if value := b.value(field.Type(), at.field(field)); value != b.zero(field.Type()) {
				fields = append(fields, codef("%s: %s", field.Name(), value))
			}
		}
	}
	return codef("%s{%s}", b.typ(t), join(fields))
}

// stub returns a function that does nothing, or hands its argument back.
func (b *builder) stub(sig *types.Signature, at place) Code {
	var params, kinds, results []Code
	var names []Code
	for i := range sig.Params().Len() {
		t, name := sig.Params().At(i).Type(), codef("p%d", i)
		kind := b.typ(t)
		if sig.Variadic() && i == sig.Params().Len()-1 {
			kind = "..." + b.typ(t.(*types.Slice).Elem())
		}
		params, names = append(params, name+" "+kind), append(names, name)
	}
	for v := range sig.Results().Variables() {
		result := b.zero(v.Type())
		passed := slices.IndexFunc(slices.Collect(sig.Params().Variables()), func(p *types.Var) bool { return types.Identical(p.Type(), v.Type()) })
		if result == "false" {
			result = b.value(v.Type(), at)
		} else if passed >= 0 {
			result = names[passed]
		}
		kinds, results = append(kinds, b.typ(v.Type())), append(results, result)
	}
	if results == nil {
		return codef("func(%s) {}", join(params))
	}
	return codef("func(%s) (%s) { return %s }", join(params), join(kinds), join(results))
}

// implementation returns a value of the first of the package's types that fits an interface.
func (b *builder) implementation(iface *types.Interface, at place) Code {
	if iface.Empty() {
		return `&map[string]interface{}{"key": "value"}`
	}
	for _, name := range b.pkg.Scope().Names() {
		obj, ok := b.pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok || obj.IsAlias() || types.IsInterface(obj.Type()) || obj.Type().(*types.Named).TypeParams() != nil || at.optional {
			continue
		}
		for _, t := range []types.Type{obj.Type(), types.NewPointer(obj.Type())} {
			if types.Implements(t, iface) {
				for _, method := range b.module.byPkg[b.pkg] {
					if fn := method.function(); fn != nil && fn.Signature().Recv() != nil && deref(fn.Signature().Recv().Type()) == obj.Type() {
						b.needs.add(b.module, method)
					}
				}
				at.depth++
				return b.value(t, at)
			}
		}
	}
	return "nil"
}

// constructed returns the result of a type's constructor, if it has one and the drive may use it.
func (b *builder) constructed(t types.Type, at place) Code {
	named, ok := types.Unalias(deref(t)).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return ""
	}
	fn := b.constructor(named)
	if fn == nil {
		return ""
	}
	mayFail := fn.Signature().Params().Len() > 0 && b.module.decls[fn] != nil || at.depth == 0 && at.origin == Field
	if mayFail && b.literals {
		return ""
	}
	if d := b.module.decls[fn]; d != nil {
		b.needs.add(b.module, d)
	}
	b.constructs = b.constructs || mayFail
	args, _ := b.arguments(fn.Signature(), place{origin: min(at.origin, Field), depth: at.depth + 1, optional: true})
	results := fn.Signature().Results()
	value := codef("%s(%s)", b.object(fn), args)
	_, gives := results.At(0).Type().(*types.Pointer)
	_, wanted := types.Unalias(t).(*types.Pointer)
	var folders []*types.Var
	if s, ok := named.Underlying().(*types.Struct); ok && args == "" && b.module.decls[fn] != nil {
		// A constructor without arguments gives defaults, which its caller then changes.
		folders = slices.DeleteFunc(slices.Collect(s.Fields()), func(v *types.Var) bool {
			return !v.Exported() || !b.needs.objects[v] || !isString(v.Type())
		})
	}
	if results.Len() > 1 || wanted && !gives || len(folders) > 0 {
		name := b.fresh(strings.ToLower(named.Obj().Name()[:1]) + named.Obj().Name()[1:])
		b.statement(codef("%s%s := %s", name, strings.Repeat(", _", results.Len()-1), value))
		value = Code(name)
		for _, field := range folders {
			b.optional(value+"."+Code(field.Name()), field.Type(), place{label: at.label + "." + field.Name()})
		}
	}
	switch {
	case wanted && !gives:
		return "&" + value
	case gives && !wanted:
		return "*" + value
	}
	return value
}

var constructorName = regexp.MustCompile(`^(New|new|Open|open|Default|default|Make|make)`)

// constructor prefers an exported function, and then the shortest name.
// Of another module's it takes only one without parameters, such as a logger's.
func (b *builder) constructor(t *types.Named) (best *types.Func) {
	scope := t.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		fn, ok := scope.Lookup(name).(*types.Func)
		if !ok || !constructorName.MatchString(name) || !b.canName(fn) || fn == b.target {
			continue
		}
		sig := fn.Signature()
		required := sig.Params().Len()
		if sig.Variadic() {
			required--
		}
		if isGeneric(sig) || sig.Results().Len() == 0 || !types.Identical(deref(sig.Results().At(0).Type()), t) || required > 0 && b.module.decls[fn] == nil {
			continue
		}
		if best == nil || fn.Exported() == best.Exported() && len(name) < len(best.Name()) {
			best = fn
		}
	}
	return best
}
