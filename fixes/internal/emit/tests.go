package emit

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/fixes/internal/plan"
)

// checks writes
//
//	                                 if err := p.Check(); err != nil {
//	return other.Save(p)     =>          return err
//	                                 }
//	                                 return other.Save(p.String())
//
// Several share one test, as in cmp.Or(from.Check(), to.CheckFile()).
func (w writer) checks(r plan.Checks) {
	for _, c := range r.All {
		w.Wrap(c.Path, func(path string) string { return w.checkedPath(c, path) })
	}
	w.Wrap(r.N, func(stmt string) string {
		var lines, checks []string
		for _, c := range r.All {
			path := w.Unwrapped(c.Path)
			if c.Hoist != "" {
				lines, path = append(lines, c.Hoist+" := "+path), c.Hoist
			}
			for _, test := range c.Tests {
				checked := path
				if method, text := test.Adding(); method != "" {
					checked += call("."+method, strconv.Quote(text))
				}
				checks = append(checks, checked+call("."+test.Method))
			}
		}
		h := r.All[0].Handler
		if h.Skips() {
			return w.Lines(r.N, append(lines, block("if "+strings.Join(checks, " == nil && ")+" == nil", []string{stmt})...))
		}
		if len(checks) > 1 && r.Together {
			checks = []string{w.std("cmp", r.N) + call("Or", checks...)}
		}
		for _, check := range checks {
			if err := errName(h); h.Quiet || h.Response != "" {
				lines = append(lines, block("if "+check+" != nil", w.handler(h, ""))...)
			} else {
				lines = append(lines, block("if "+err+" := "+check+"; "+err+" != nil", w.handler(h, err))...)
			}
		}
		return w.Lines(r.N, append(lines, stmt))
	})
}

// checkedPath spells what the call gets in place of a path that has been checked.
func (w writer) checkedPath(c plan.Check, path string) string {
	if path = cmp.Or(c.Hoist, path); c.AsText {
		path += ".String()"
	}
	if c.Clean {
		path = w.std("path/filepath", c.Path) + call("Clean", path)
	}
	return path
}

// lexical writes
//
//	                                 if !filepath.IsLocal(f.Name) {
//	out, err := os.Create(f.Name)  =>    return fmt.Errorf("%q is not a local path", f.Name)
//	                                 }
//	                                 out, err := os.Create(f.Name)
func (w writer) lexical(r plan.Lexical) {
	w.testName(r.N, r.Name, r.Fields, r.Hoist, r.Handler, func(name string) ([]fault, func() string) {
		faults := w.leaves(name, r.Joined, r.OldGo, r.N)
		if r.Folder != "" {
			rest := w.std("strings", r.N) + call("TrimPrefix", w.std("path/filepath", r.N)+call("ToSlash", name), strconv.Quote(r.Folder))
			faults = append(faults, w.leaves(rest, true, r.OldGo, r.N)...)
		}
		if r.NotRoot {
			joined := w.std("path/filepath", r.N) + call("Join", `"."`, name)
			faults = append(faults, fault{joined + ` == "."`, joined + ` != "."`})
		}
		return faults, func() string { return w.notLocal(name, r.N) }
	})
}

// entry writes the test below. The name is only tested, so a directory keeps its trailing slash.
// A backslash climbs when the archive is unpacked on Windows, where IsLocal sees to it.
//
//	                                 if !filepath.IsLocal(name) || strings.Contains(filepath.ToSlash(name), `\`) {
//	w, err := zw.Create(name)   =>       return zip.ErrInsecurePath
//	                                 }
//	                                 w, err := zw.Create(name)
func (w writer) entry(r plan.Entry) {
	w.testName(r.N, r.Name, r.Fields, r.Hoist, r.Handler, func(name string) ([]fault, func() string) {
		backslash := w.std("strings", r.N) + call("Contains", w.std("path/filepath", r.N)+call("ToSlash", name), "`\\`")
		return append(w.leaves(name, false, r.OldGo, r.N), faultIf(backslash)), func() string {
			if r.OldGo {
				return w.notLocal(name, r.N)
			}
			return w.std(r.Format, r.N) + "ErrInsecurePath"
		}
	})
}

// A fault is a condition that a name must not meet, with its opposite.
type fault struct{ present, absent string }

func faultIf(call string) fault { return fault{call, "!" + call} }

// testName puts a test of e's fields before a statement. test spells the faults of a name, and the error for any of them.
func (w writer) testName(at ast.Stmt, e ast.Expr, fields, hoist string, h failure.Handler, test func(name string) (faults []fault, err func() string)) {
	if hoist != "" {
		w.Wrap(e, func(string) string { return hoist })
	}
	w.Wrap(at, func(stmt string) string {
		var lines []string
		if hoist != "" {
			lines = []string{hoist + " := " + w.Unwrapped(e)}
		}
		faults, err := test(w.Text(e) + fields)
		var present, absent []string
		for _, f := range faults {
			present, absent = append(present, f.present), append(absent, f.absent)
		}
		if h.Skips() {
			return w.Lines(at, append(lines, block("if "+strings.Join(absent, " && "), []string{stmt})...))
		}
		return w.Lines(at, slices.Concat(lines, block("if "+strings.Join(present, " || "), w.failing(h, err)), []string{stmt}))
	})
}

// leaves spells the ways for a name not to be local. Before Go 1.20 they are
//
//	filepath.IsAbs(name) || strings.HasPrefix(filepath.ToSlash(filepath.Clean(name))+"/", "../")
func (w writer) leaves(name string, joined, oldGo bool, at ast.Node) []fault {
	filepath := w.std("path/filepath", at)
	clean := filepath + call("Clean", name)
	if joined {
		name = filepath + call("Join", `"."`, name)
		clean = name
	}
	if !oldGo {
		local := filepath + call("IsLocal", name)
		return []fault{{"!" + local, local}}
	}
	climbs := faultIf(w.std("strings", at) + call("HasPrefix", filepath+call("ToSlash", clean)+`+"/"`, `"../"`))
	if joined {
		return []fault{climbs}
	}
	return []fault{faultIf(filepath + call("IsAbs", name)), climbs}
}

func (w writer) notLocal(name string, at ast.Node) string {
	return w.std("fmt", at) + call("Errorf", `"%q is not a local path"`, name)
}

func block(header string, body []string) []string {
	lines := []string{header + " {"}
	for _, line := range body {
		lines = append(lines, "\t"+line)
	}
	return append(lines, "}")
}

func errName(h failure.Handler) string {
	if h.Err != nil {
		return h.Err.Name()
	}
	return "err"
}

// handler spells a handler. If it has no body, it returns err.
func (w writer) handler(h failure.Handler, err string) []string {
	if h.Body != nil {
		return []string{w.Between(h.Body[0].Pos(), h.Body[len(h.Body)-1].End())}
	}
	if h.Quiet {
		return []string{"return nil // an error would end the walk unseen"}
	}
	if h.Response != "" {
		http := w.std("net/http", h.Func)
		return []string{http + call("Error", h.Response, `"invalid path"`, http+"StatusBadRequest"), "return"}
	}
	var results []string
	for _, field := range h.Func.Results.List {
		for i := range max(len(field.Names), 1) {
			results = append(results, w.zero(field, i))
		}
	}
	results[len(results)-1] = err
	return []string{"return " + strings.Join(results, ", ")}
}

// failing spells a handler for an error that is in no variable yet.
func (w writer) failing(h failure.Handler, err func() string) []string {
	if h.Quiet || h.Response != "" {
		return w.handler(h, "")
	} else if h.Body == nil {
		return w.handler(h, err())
	}
	var mentions []*ast.Ident
	for _, stmt := range h.Body {
		index.Contains(stmt, func(id *ast.Ident) bool {
			if w.pkg.Info.Uses[id] == h.Err {
				mentions = append(mentions, id)
			}
			return false
		})
	}
	only, isReturn := h.Body[0].(*ast.ReturnStmt)
	switch {
	case len(mentions) == 0:
		return w.handler(h, "")
	case len(mentions) == 1 && isReturn:
		return []string{w.Between(only.Pos(), mentions[0].Pos()) + err() + w.Between(mentions[0].End(), only.End())}
	}
	return slices.Insert(w.handler(h, ""), 0, h.Err.Name()+" := "+err())
}

// zero spells the zero value of one of the results that a field declares.
func (w writer) zero(field *ast.Field, i int) string {
	pos := field.Pos()
	if field.Names != nil {
		pos = field.Names[i].Pos()
	}
	for v := range w.unit.Paths {
		if _, isList := v.Type().(*types.Slice); v.Pos() == pos && !isList {
			return w.support("Path", field) + "{}"
		}
	}
	t := w.pkg.Info.TypeOf(field.Type)
	if _, ok := t.(*types.TypeParam); ok {
		return "*new(" + w.Original(field.Type) + ")"
	}
	switch t := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return w.Original(field.Type) + "{}"
	case *types.Basic:
		switch {
		case t.Info()&types.IsString != 0:
			return `""`
		case t.Info()&types.IsBoolean != 0:
			return "false"
		case t.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}
