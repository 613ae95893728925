// Package nametest refuses a name that climbs out of its directory, and leaves links alone.
//
//	                                      if !filepath.IsLocal(filepath.Join(".", name)) {
//	p := filepath.Join(dir, name)   =>        return fmt.Errorf("%q is not a local path", name)
//	                                      }
//	                                      p := filepath.Join(dir, name)
//
// The Join is there because IsLocal alone refuses "/a" and "", which are honest under a root.
package nametest

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/fixes/internal/effects"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A Kind is what a name is used as.
type Kind uint8

const (
	UnderRoot Kind = iota // it is joined to a directory
	Whole                 // it is the whole path, and so must not be absolute either
	Entry                 // it names an archive's entry, where a backslash climbs once that is unpacked on Windows
)

// A Name is some text to test.
type Name struct {
	Kind Kind
	At   ast.Expr // the test goes before the statement of this
	// Code spells it as arguments of Join. If that is empty, Expr is moved to a variable.
	Code []string
	Expr ast.Expr
	// RefusesDot asks that a name which stands for its directory be refused too.
	RefusesDot bool
	// OnlyDot says that an earlier test has refused "..".
	OnlyDot bool
	// Archive is the import path of the format, for an Entry.
	Archive string
}

// A Test is the test of some names before one statement.
type Test struct {
	Stmt    ast.Stmt
	Handler failure.Handler

	names []Name
	oldGo bool // filepath.IsLocal came with Go 1.20
}

// readsThrough matches code such as *prefix or args[0]. Any call may change its value, so a test of it proves nothing later.
var readsThrough = regexp.MustCompile(`\*|\[[^:\]]*\]`)

// Settle finds the statement that a test of a name goes before, and how the name is spelled there. It returns nil if there is none.
// before spells the name just before a node, or returns nil.
func Settle(env *form.Env, name Name, before func(ast.Node) []string) (Name, ast.Stmt) {
	f := env.At(name.At.Pos())
	stmt := failure.StatementOf(f, name.At)
	if stmt == nil {
		return name, nil
	}
	name.Code = before(stmt)
	if slices.ContainsFunc(name.Code, readsThrough.MatchString) && !IsTested(env, name, stmt) {
		name.Code = nil
	}
	// A variable reads better than an expression that stands three times, and the analysis sees that it is what was tested.
	isMovable := name.Expr != nil && flow.Contains(stmt, name.Expr) && env.Effects.RunsFirst(name.Expr, stmt) && !f.HasGoto()
	if isMovable && !effects.Simple(name.Expr) && !IsTested(env, name, stmt) {
		name.Code = nil
	} else if name.Code == nil {
		return name, nil
	}
	return name, stmt
}

// IsTested reports whether a test like the one that this package writes stands before a statement already.
func IsTested(env *form.Env, name Name, stmt ast.Stmt) bool {
	f := env.At(stmt.Pos())
	return name.Code != nil && slices.ContainsFunc(flow.Near(f.Calls, stmt, func(call *ast.CallExpr) ast.Node { return call }), func(call *ast.CallExpr) bool {
		outer, _ := f.Parent(call).(*ast.CallExpr)
		isJoin := catalog.Name(flow.Callee(f.Info, call)) == "path/filepath.Join" && len(call.Args) == len(name.Code)+1
		if outer == nil || !isJoin || !guards(f, outer, stmt) {
			return false
		}
		test, args := catalog.Name(flow.Callee(f.Info, outer)), []string(nil)
		for _, arg := range call.Args[1:] {
			args = append(args, env.Resolver.Spell(arg, stmt))
		}
		return (test == "path/filepath.IsLocal" || test == "path/filepath.ToSlash") && slices.Equal(args, name.Code)
	})
}

// guards reports whether a statement runs only for the names that a call in the condition of an if statement lets through:
//
//	if !filepath.IsLocal(...) { return err }; stmt
//	if filepath.IsLocal(...) { stmt }
func guards(f *flow.Func, call *ast.CallExpr, stmt ast.Stmt) bool {
	var n ast.Node = call
	for _, isExpr := n.(ast.Expr); isExpr; _, isExpr = n.(ast.Expr) {
		n = f.Parent(n)
	}
	test, ok := n.(*ast.IfStmt)
	if !ok || len(test.Body.List) == 0 {
		return false
	}
	leaves := failure.Leaves(f, test.Body.List[len(test.Body.List)-1])
	// AlwaysBefore knows nothing in a function with a goto, where a fix still puts its test in the statement's block.
	isEarlier := f.AlwaysBefore(call, stmt) || test.End() <= stmt.Pos() && flow.Contains(f.Parent(test), stmt)
	return flow.Contains(test.Body, stmt) || leaves && isEarlier
}

// New returns an empty test before a statement, whose refusal takes the way of call's error if it can. call may be nil.
func New(env *form.Env, stmt ast.Stmt, call *ast.CallExpr) (*Test, reason.Reason) {
	h, why := failure.For(env.Package.Package, stmt, call)
	if why != "" {
		return nil, why
	}
	return &Test{Stmt: stmt, Handler: h, oldGo: env.FileAt(stmt.Pos()).GoMinor() < 20}, ""
}

// Add has the test cover a name.
func (t *Test) Add(name Name) {
	i := slices.IndexFunc(t.names, func(known Name) bool {
		return known.Kind == name.Kind && slices.Equal(known.Code, name.Code) && (name.Code != nil || known.Expr == name.Expr)
	})
	if i < 0 {
		t.names = append(t.names, name)
	} else {
		known := &t.names[i]
		known.RefusesDot, known.OnlyDot = known.RefusesDot || name.RefusesDot, known.OnlyDot && name.OnlyDot
	}
}

// Step returns the step that writes the test.
func (t *Test) Step() form.Step {
	step := form.Step{At: t.Stmt, Write: t.write, Effects: []rewrite.Effect{rewrite.RefusesDots}}
	for _, name := range t.names {
		if name.RefusesDot {
			step.Effects = append(step.Effects, rewrite.RefusesBoundary)
		}
		if name.Kind != UnderRoot {
			step.Effects = append(step.Effects, rewrite.RefusesAbsoluteNames)
		}
		if name.Kind == Entry {
			step.Effects = append(step.Effects, rewrite.RefusesBackslashes)
		}
	}
	return step
}

func (t *Test) write(w *form.Writer) {
	names := slices.Clone(t.names)
	var declarations []func() string
	for i, name := range names {
		if name.Code == nil {
			wishes := map[bool][]string{false: {"name", "file"}, true: {"entry", "name"}}[name.Kind == Entry]
			variable, declare := w.Hoist(name.Expr, wishes...)
			if _, isBasic := types.Unalias(w.Info.TypeOf(name.Expr)).(*types.Basic); !isBasic {
				variable = form.Call("string", variable)
			}
			names[i].Code, declarations = []string{variable}, append(declarations, declare)
		}
	}
	w.Wrap(t.Stmt, func(stmt string) string {
		var lines, passes []string
		for _, declare := range declarations {
			lines = append(lines, declare())
		}
		for _, name := range names {
			var faults []string
			for _, f := range t.faults(name) {
				faults, passes = append(faults, f.present), append(passes, f.absent)
			}
			if !t.Handler.Skips() {
				refuse := w.Handle(t.Handler, t.Stmt, func() string { return w.Expand(t.refusal(name), t.Stmt.Pos()) })
				lines = append(lines, form.Block("if "+w.Expand(strings.Join(faults, " || "), t.Stmt.Pos()), refuse...)...)
			}
		}
		if t.Handler.Skips() {
			return w.Lines(t.Stmt, append(lines, form.Block("if "+w.Expand(strings.Join(passes, " && "), t.Stmt.Pos()), stmt)...))
		}
		return w.Lines(t.Stmt, append(lines, stmt))
	})
}

// A fault is a condition that a name must not meet, with its opposite.
type fault struct{ present, absent string }

func faultIf(call string) fault { return fault{call, "!" + call} }

func filepath(function string, args ...string) string {
	return form.Call(edit.Ref("path/filepath", function), args...)
}

func (t *Test) faults(name Name) (faults []fault) {
	text, clean := name.Code[0], filepath("Clean", name.Code[0])
	if name.Kind == UnderRoot {
		text = filepath("Join", append([]string{`"."`}, name.Code...)...)
		clean = text
	}
	switch {
	case name.OnlyDot:
	case !t.oldGo:
		faults = append(faults, fault{"!" + filepath("IsLocal", text), filepath("IsLocal", text)})
	default:
		if name.Kind != UnderRoot {
			faults = append(faults, faultIf(filepath("IsAbs", text)))
		}
		faults = append(faults, faultIf(form.Call(edit.Ref("strings", "HasPrefix"), filepath("ToSlash", clean)+`+"/"`, `"../"`)))
	}
	if name.RefusesDot {
		faults = append(faults, fault{clean + ` == "."`, clean + ` != "."`})
	}
	if name.Kind == Entry {
		faults = append(faults, faultIf(form.Call(edit.Ref("strings", "Contains"), filepath("ToSlash", text), "`\\`")))
	}
	return faults
}

func (t *Test) refusal(name Name) string {
	if name.Archive != "" && !t.oldGo {
		return edit.Ref(name.Archive, "ErrInsecurePath")
	}
	return form.Call(edit.Ref("fmt", "Errorf"), `"%q is not a local path"`, name.Code[len(name.Code)-1])
}
