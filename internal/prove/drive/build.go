package drive

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// A builder writes one drive.
type builder struct {
	Drive
	module   *Module
	pkg      *types.Package
	imported map[*types.Package]bool
	needs    *mentions
	target   *types.Func
	variant
	// constructs reports that it calls a constructor that may fail.
	constructs bool
	names      map[string]bool // of the local variables
	// The variables of the request and its response, once they are declared.
	request, response string
	building          []types.Type // the types whose values are under way
}

// A variant tells apart the drives of one function.
type variant struct {
	body     body
	literals bool // structs are literals, since their constructors may need more than a test has
}

// A place is where a value goes.
type place struct {
	label  string
	origin Origin
	depth  int
	// optional means that the code may have a default for it, as for an option given to a constructor.
	optional bool
}

func (at place) field(v *types.Var) place {
	at.label, at.depth = at.label+"."+v.Name(), at.depth+1
	if !v.Exported() {
		at.origin = Setting
	}
	return at
}

func (p *planner) build(d *decl, v variant) *builder {
	fn := d.function()
	b := &builder{module: p.Module, pkg: p.pkg.Types, needs: p.mentionsOf(d), target: fn, variant: v, names: map[string]bool{}}
	b.Function, b.Inner = strings.TrimPrefix(catalog.Name(fn), b.pkg.Path()+"."), v.literals || p.isInner(d)
	b.File, b.imported = p.fset.File(fn.Pos()).Name(), p.imported
	b.describeArchive()
	callee := Code(fn.Name())
	if recv := fn.Signature().Recv(); recv != nil {
		name := recv.Name()
		if name == "" || name == "_" {
			name = "x"
		}
		value := b.value(recv.Type(), place{label: name, origin: Field})
		if _, isNumber := recv.Type().Underlying().(*types.Basic); value == "nil" || isNumber && !isString(recv.Type()) {
			value = codef("*new(%s)", b.typ(recv.Type()))
		}
		if !b.names[string(value)] {
			value = Code(b.declare(name, value))
		}
		callee = value + "." + callee
	}
	args, shown := b.arguments(fn.Signature(), place{origin: Argument})
	b.Call, b.Shown = codef("%s(%s)", callee, args), codef("%s(%s)", fn.Name(), shown)
	b.finish(fn.Signature())
	own := b.Setup
	b.Setup = nil
	b.settings()
	b.Setup = append(b.Setup, own...)
	b.Words, b.Outward = b.needs.words, b.needs.outward
	return b
}

// finish notes the results. A function that only makes a handler gets a request to it.
func (b *builder) finish(sig *types.Signature) {
	results := slices.Collect(sig.Results().Variables())
	if len(results) > 0 && b.request == "" {
		if method, ok := handlerCall(results[0].Type()); ok {
			handler := b.fresh("handler")
			b.statement(codef("%s%s := %s", handler, strings.Repeat(", _", len(results)-1), b.Call))
			b.Call, results = codef("%s%s(%s, %s)", handler, method, b.newResponse(), b.newRequest()), nil
		}
	}
	for _, v := range results {
		kind := Value
		switch t := v.Type(); {
		case types.Identical(t, types.Universe.Lookup("error").Type()):
			kind = Error
		case types.Identical(t, types.Typ[types.Bool]):
			kind = Bool
		case hasMethod(t, "Read") && types.IsInterface(t), catalog.TypeName(t) == "os.File":
			kind = Reader
		}
		b.Results = append(b.Results, kind)
	}
}

// arguments returns those of a call, and a short form that shows only the strings.
func (b *builder) arguments(sig *types.Signature, at place) (args, shown Code) {
	var all, short []Code
	for i := range sig.Params().Len() {
		v := sig.Params().At(i)
		t := v.Type()
		if sig.Variadic() && i == sig.Params().Len()-1 {
			if t = t.(*types.Slice).Elem(); !isString(t) {
				break
			}
		}
		at.label = cmp.Or(strings.Trim(v.Name(), "_"), "argument")
		slot := len(b.Slots)
		all = append(all, b.value(t, at))
		if isString(t) && len(b.Slots) == slot+1 {
			short = append(short, slotHole(slot))
		} else {
			short = append(short, Code(at.label))
		}
	}
	return join(all), join(short)
}

// settings fills in the environment, and the variables that main would.
func (b *builder) settings() {
	for _, name := range b.needs.env {
		if folderName.MatchString(name) {
			slot := b.slot(Slot{Label: "$" + name, Optional: true})
			b.Setup = append(b.Setup, Statement{Code: slotHole(slot), Optional: slot, Env: name})
		}
	}
	for i := 0; i < len(b.needs.variables); i++ { // a constructor may add to them
		d := b.needs.variables[i]
		if obj := d.obj; obj.Name() != "_" && b.canName(obj) {
			b.variable(b.object(obj), obj.Type(), place{label: obj.Name(), optional: true}, len(d.node.(*ast.ValueSpec).Values) > 0)
		}
	}
}

func (b *builder) variable(name Code, t types.Type, at place, initialised bool) {
	if p, ok := t.Underlying().(*types.Pointer); ok && initialised {
		if _, isFlag := p.Elem().Underlying().(*types.Basic); isFlag {
			name = "*" + name
		} else if name, ok := types.Unalias(p.Elem()).(*types.Named); !ok || b.module.byPkg[name.Obj().Pkg()] == nil {
			return
		}
		t = p.Elem()
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			if b.needs.objects[field] && b.canName(field) && at.depth < maxDepth {
				at := at.field(field)
				_, isPointer := field.Type().Underlying().(*types.Pointer)
				if !initialised || !isPointer {
					b.variable(name+"."+Code(field.Name()), field.Type(), at, initialised)
				}
			}
		}
	case *types.Basic:
		if initialised && u.Info()&types.IsNumeric != 0 {
			return
		}
		if b.optional(name, t, at) {
			b.Setup[len(b.Setup)-1].Sets = name
		}
	case *types.Pointer, *types.Map, *types.Interface:
		if !initialised {
			if value := b.value(t, at); value != "nil" {
				// An init function may have set it.
				b.Setup = append(b.Setup, Statement{Code: codef("if %s == nil {\n%[1]s = %s\n}", name, value), Optional: -1, Sets: name})
			}
		}
	}
}

// optional adds a statement that may set a variable of a basic type, if a slot can hold one.
func (b *builder) optional(name Code, t types.Type, at place) bool {
	slot := len(b.Slots)
	value := b.value(t, at)
	if len(b.Slots) == slot {
		return false
	}
	b.Slots[slot].Optional = true
	b.Setup = append(b.Setup, Statement{Code: name + " = " + value, Optional: slot})
	return true
}

// These guesses only decide what the search tries first.
var (
	folderName = regexp.MustCompile(`(?i)(dir|directory|root|folder|base|home|dest|destination|out|output|cache|storage|workspace)(_?path)?$`)
	pathName   = regexp.MustCompile(`(?i)(path|location|target|source|prefix)$`)
)

func (b *builder) slot(s Slot) int {
	if s.Kind == Text && s.Origin != Stranger {
		s.Folder = s.Folder || folderName.MatchString(s.Label) || s.Origin != Argument && pathName.MatchString(s.Label)
	}
	b.Slots = append(b.Slots, s)
	return len(b.Slots) - 1
}

func (b *builder) hole(s Slot) Code { return slotHole(b.slot(s)) }

func (b *builder) describeArchive() {
	if formats := b.needs.formats(); formats != nil {
		b.Archive = &Archive{
			Format: b.slot(Slot{Kind: Choice, Choices: formats}),
			Kind:   b.slot(Slot{Kind: Choice, Choices: []string{FileEntry, FolderEntry, LinkEntry, HardLinkEntry}}),
			Name:   b.slot(Slot{Label: "the entry", Origin: Stranger}),
			Target: b.slot(Slot{Label: "the link target", Origin: Stranger}),
		}
	}
}

func (b *builder) statement(code Code) {
	b.Setup = append(b.Setup, Statement{Code: code, Optional: -1})
}

func (b *builder) declare(name string, value Code) string {
	name = b.fresh(name)
	b.statement(codef("%s := %s", name, value))
	return name
}

// Reserved lists the local names that the test around a drive may use.
var Reserved = []string{"t", "in", "tmp", "err", "got", "before", "after", "old"}

// fresh returns a name for a local variable that hides nothing.
func (b *builder) fresh(hint string) string {
	name := hint
	for i := 2; b.names[name] || slices.Contains(Reserved, name) || b.pkg.Scope().Lookup(name) != nil ||
		types.Universe.Lookup(name) != nil || token.IsKeyword(name); i++ {
		name = hint + strconv.Itoa(i)
	}
	b.names[name] = true
	b.Locals = append(b.Locals, name)
	return name
}

func (b *builder) canName(obj types.Object) bool {
	if obj.Pkg() == nil || obj.Pkg() == b.pkg {
		return true
	}
	path := obj.Pkg().Path()
	parent, _, internal := strings.Cut("/"+path+"/", "/internal/")
	return obj.Exported() && b.imported[obj.Pkg()] && (!internal || parent != "" && strings.HasPrefix("/"+b.pkg.Path()+"/", parent+"/"))
}

func (b *builder) object(obj types.Object) Code {
	if obj.Pkg() == b.pkg {
		return Code(obj.Name())
	}
	return packageHole(obj.Pkg().Path()) + "." + Code(obj.Name())
}

func (b *builder) typ(t types.Type) Code {
	return Code(types.TypeString(t, func(p *types.Package) string {
		if p == b.pkg {
			return ""
		}
		return string(packageHole(p.Path()))
	}))
}

// codef is Sprintf for code. Its format may name packages as for [Std].
func codef(format string, args ...any) Code { return Code(fmt.Sprintf(string(Std(format)), args...)) }

func join(items []Code) (all Code) {
	for i, item := range items {
		if i > 0 {
			all += ", "
		}
		all += item
	}
	return all
}

func hasMethod(t types.Type, name string) bool {
	obj, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, ok := obj.(*types.Func)
	return ok
}
