package fixes

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// A wrapper is a helper with the callee's signature that checks, then calls.
// The check's error takes the place of the callee's, so the caller stays as it is:
//
//	if exists(p) {   =>   if existsInside(dir, p) {
type wrapper struct {
	d      *draft
	call   *ast.CallExpr
	callee *types.Func
	sig    *types.Signature // as instantiated, without the receiver

	recv     ast.Expr // nil for a function
	asMethod bool     // the wrapper is a method of the same type
	params   []string // the receiver's name first, if there is one
	taken    map[string]bool
	nameable bool
}

// newWrapper returns nil if the callee or one of its types cannot be named outside the function.
func (d *draft) newWrapper(call *ast.CallExpr) *wrapper {
	w := &wrapper{d: d, call: call, callee: flow.Callee(d.info, call), nameable: true}
	w.sig, _ = d.info.TypeOf(call.Fun).(*types.Signature)
	if w.callee == nil || w.sig == nil || d.file.hasComment(call.Pos(), call.Lparen) {
		return nil
	}
	w.taken = map[string]bool{"err": true, "dir": true, "dir2": true, "dir3": true, "os": true, "filepath": true, w.callee.Name(): true}
	if recv := w.callee.Signature().Recv(); recv != nil {
		operands := flow.Operands(d.info, call)
		if len(operands) == len(call.Args) {
			return nil // a method expression
		}
		w.recv = operands[0]
		w.asMethod = w.callee.Pkg() == d.pass.Pkg && w.callee.Signature().RecvTypeParams() == nil
	} else {
		w.qualifier(w.callee.Pkg())
	}
	w.typeText(w.sig)
	if w.recv != nil {
		w.typeText(w.recvType())
	}
	for i, v := range flow.Params(w.callee.Signature()) {
		name := v.Name()
		if name == "" || name == "_" {
			name = "arg" + strconv.Itoa(i+1)
		} else if w.taken[name] && flow.IsText(v.Type()) && !w.taken["name"] {
			name = "name"
		}
		for w.taken[name] {
			name += "Arg"
		}
		w.taken[name], w.params = true, append(w.params, name)
	}
	if !w.nameable {
		return nil
	}
	return w
}

// recvType is the type that the wrapper takes its receiver as.
func (w *wrapper) recvType() types.Type {
	declared := w.callee.Signature().Recv().Type()
	if w.asMethod {
		return declared
	}
	t := w.d.info.TypeOf(w.recv)
	if w.needsAddress() {
		return types.NewPointer(t)
	}
	return t
}

func (w *wrapper) needsAddress() bool {
	t := w.d.info.TypeOf(w.recv)
	return types.NewMethodSet(t).Lookup(w.callee.Pkg(), w.callee.Name()) == nil
}

func (w *wrapper) qualifier(pkg *types.Package) string {
	if pkg == w.d.pass.Pkg {
		return ""
	}
	w.nameable, w.taken[pkg.Name()] = w.nameable && w.d.canImport(pkg.Path()), true
	return "${" + pkg.Path() + " " + pkg.Name() + "}"
}

func (w *wrapper) typeText(t types.Type) string {
	w.nameable = w.nameable && w.canSpell(t, 0)
	return strings.ReplaceAll(types.TypeString(t, w.qualifier), "}.", "}")
}

// canSpell reports whether a type can be written at the top level of this package.
func (w *wrapper) canSpell(t types.Type, depth int) bool {
	all := func(list ...types.Type) bool {
		return depth < 8 && !slices.ContainsFunc(list, func(t types.Type) bool { return !w.canSpell(t, depth+1) })
	}
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid && t.Kind() != types.UnsafePointer
	case *types.TypeParam:
		return false
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		object := t.Obj()
		return (object.Pkg() == nil || flow.IsGlobal(object) && (object.Exported() || object.Pkg() == w.d.pass.Pkg)) && all(slices.Collect(t.TypeArgs().Types())...)
	case *types.Map:
		return all(t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		return all(t.Elem())
	case *types.Signature:
		var list []types.Type
		for _, v := range slices.Concat(slices.Collect(t.Params().Variables()), slices.Collect(t.Results().Variables())) {
			list = append(list, v.Type())
		}
		return all(list...)
	case *types.Interface:
		return t.Empty()
	case *types.Struct:
		return t.NumFields() == 0
	}
	return false
}

// param spells a site's path inside the wrapper. It fails for one of several variadic arguments.
func (w *wrapper) param(site *model.Site) (string, bool) {
	i := slices.Index(flow.Operands(w.d.info, w.call), site.Arg)
	if i < 0 || w.sig.Variadic() && i >= len(w.params)-1 {
		return "", false
	}
	text := w.params[i] + site.Fields
	if !isPlainString(w.d.fieldType(w.d.info.TypeOf(site.Arg), site.Fields)) {
		text = "string(" + text + ")"
	}
	return text, true
}

// use writes the wrapper and makes the call go to it. dirs are its first arguments.
func (w *wrapper) use(suffix, purpose string, checks, dirs []string) {
	d, names := w.d, w.params
	var params, results []string
	for i := range dirs {
		params = append(params, dirParam(i)+" string")
	}
	receiver, target, shown := "", "", w.callee.Name()
	if w.recv == nil {
		if target = w.qualifier(w.callee.Pkg()); target != "" {
			shown = w.callee.Pkg().Name() + "." + shown
		}
	} else {
		if own := names[0] + " " + w.typeText(w.recvType()); w.asMethod {
			receiver = "(" + own + ") "
		} else {
			params = append(params, own)
		}
		target, names = names[0]+".", names[1:]
	}
	args := strings.Join(names, ", ")
	for i, name := range names {
		text := w.typeText(w.sig.Params().At(i).Type())
		if w.sig.Variadic() && i == len(names)-1 {
			text, args = "..."+text[2:], args+"..."
		}
		params = append(params, name+" "+text)
	}
	for v := range w.sig.Results().Variables() {
		results = append(results, w.typeText(v.Type()))
	}
	call, result := target+w.callee.Name()+"("+args+")", strings.Join(results, ", ")
	if len(results) > 1 {
		result = "(" + result + ")"
	}
	if len(results) > 0 {
		call, result = "return "+call, result+" "
	}
	helper := template{unexported(w.callee.Name()) + suffix, fmt.Sprintf("// ${self} is %s for %s.\nfunc %s${self}(%s) %s{\n\t%s\n}",
		shown, purpose, receiver, joinParams(params), result, strings.Join(append(checks, call), "\n\t"))}

	switch {
	case w.recv == nil:
		d.callHelper(w.call, helper, dirs...)
	case w.asMethod:
		d.replace(ast.Unparen(w.call.Fun).(*ast.SelectorExpr).Sel, d.helper(helper))
		d.prependArgs(w.call, dirs)
	default:
		opening := d.helper(helper) + "(" + strings.Join(append(dirs, ""), ", ")
		if w.needsAddress() {
			opening += "&"
		}
		d.replaceRange(w.call.Pos(), w.recv.Pos(), opening)
		if len(w.call.Args) == 0 {
			d.replaceRange(w.recv.End(), w.call.Rparen, "")
		} else if d.file.Line(w.call.Lparen) == d.file.Line(w.call.Args[0].Pos()) {
			d.replaceRange(w.recv.End(), w.call.Lparen+1, ", ")
		} else {
			d.replaceRange(w.recv.End(), w.call.Lparen+1, ",")
		}
	}
}

func dirParam(i int) string { return "dir" + strings.TrimPrefix(strconv.Itoa(i+1), "1") }

// joinParams writes "a, b string" for neighbours of one type.
func joinParams(params []string) string {
	for i := range len(params) - 1 {
		name, t, _ := strings.Cut(params[i], " ")
		if _, next, _ := strings.Cut(params[i+1], " "); t == next {
			params[i] = name
		}
	}
	return strings.Join(params, ", ")
}

func unexported(name string) string {
	letters := []rune(name)
	for i := 0; i < len(letters) && unicode.IsUpper(letters[i]) && (i == 0 || i+1 == len(letters) || !unicode.IsLower(letters[i+1])); i++ {
		letters[i] = unicode.ToLower(letters[i])
	}
	return string(letters)
}

func block(header string, body []string) []string {
	lines := []string{header + " {"}
	for _, line := range body {
		lines = append(lines, "\t"+line)
	}
	return append(lines, "}")
}
