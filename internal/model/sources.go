package model

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/flow"
	"github.com/rootfix/rootfix/internal/ops"
)

// fieldSource returns request or archive if a stranger fills the field.
func fieldSource(holder types.Type, field string) Traits {
	if holder == nil {
		return 0
	}
	switch ops.TypeName(holder) {
	case "net/http.Request":
		if slices.Contains([]string{"URL", "RequestURI", "Header", "Trailer", "Form", "PostForm", "MultipartForm"}, field) {
			return request
		}
	case "archive/tar.Header", "archive/zip.File", "archive/zip.FileHeader":
		if field == "Name" || field == "Linkname" {
			return archive
		}
	}
	return 0
}

// readsRequest reports whether a call returns text that the client chose.
func (ev *evaluator) readsRequest(name string, v *flow.Value) bool {
	if method, ok := strings.CutPrefix(name, "net/http.Request."); ok {
		return slices.Contains([]string{"FormValue", "PostFormValue", "FormFile", "PathValue", "Cookie", "Cookies",
			"CookiesNamed", "Referer", "UserAgent", "BasicAuth", "MultipartReader"}, method)
	}
	// Routers keep path values in the request's context, out of a summary's sight.
	if name := v.Func.Name(); name == "Vars" || name == "URLParam" {
		return slices.ContainsFunc(v.Args, func(arg *flow.Value) bool { return arg.Type != nil && ops.TypeName(arg.Type) == "net/http.Request" })
	}
	return false
}

// walked evaluates the path parameter of a filepath.Walk or WalkDir callback.
func (ev *evaluator) walked(param *types.Var) ([]Path, bool) {
	defs := ev.Defs(param)
	if len(defs) == 0 {
		return nil, false
	}
	lit, ok := defs[0].Node.(*ast.FuncLit)
	if !ok || ev.Signature(lit).Params().Len() != 3 || ev.Signature(lit).Params().At(0) != param {
		return nil, false
	}
	for _, use := range ev.mentionsOf(lit) {
		call, ok := ev.Parent(use).(*ast.CallExpr)
		if !ok || len(call.Args) != 2 {
			continue
		}
		if op := ev.fn.pkg.opOf(flow.Callee(ev.Info, call)); op != nil && op.Kind == ops.Walk {
			start := ev.Value(call.Args[0])
			entry := &flow.Value{Kind: flow.Param, Var: ev.Signature(lit).Params().At(1)}
			step := Step{Op: Join, Child: true, Text: param.Name(), Taint: Taint{Traits: listed}, at: call, entry: entry}
			if use == lit {
				step.base = anchorAt(start, call)
			} else if len(ev.mentionsOf(lit)) == 1 {
				step.base = anchorAt(start, ev.Parent(lit))
			}
			return extended(ev.paths(start), step), true
		}
	}
	return nil, false
}

// mentionsOf returns the uses of the variable that holds a literal, or else the literal.
func (ev *evaluator) mentionsOf(lit *ast.FuncLit) []ast.Expr {
	var holder ast.Expr
	switch p := ev.Parent(lit).(type) {
	case *ast.AssignStmt:
		if i := slices.Index(p.Rhs, ast.Expr(lit)); i >= 0 && i < len(p.Lhs) {
			holder = p.Lhs[i]
		}
	case *ast.ValueSpec:
		if i := slices.Index(p.Values, ast.Expr(lit)); i >= 0 && i < len(p.Names) {
			holder = p.Names[i]
		}
	}
	if holder == nil || ev.Local(holder) == nil {
		return []ast.Expr{lit}
	}
	var mentions []ast.Expr
	for _, use := range ev.Uses(ev.Local(holder)) {
		if use != holder {
			mentions = append(mentions, use)
		}
	}
	return mentions
}

// entryOf returns e if name is e.Name() for an entry e of the listing of dir.
func (ev *evaluator) entryOf(name, dir *flow.Value) *flow.Value {
	name = name.Plain()
	if called := ev.fn.pkg.nameOf(name.Func); called != "io/fs.DirEntry.Name" && called != "io/fs.FileInfo.Name" || len(name.Args) != 1 {
		return nil
	}
	entry := ev.describedEntry(name.Args[0])
	if entry.Kind != flow.Element {
		return nil
	}
	for _, listing := range entry.Args[0].Leaves() {
		switch ev.fn.pkg.nameOf(listing.Func) {
		case "os.File.ReadDir", "os.File.Readdir":
			listing = listing.Args[0].Plain()
		}
		// A helper that takes just the directory and returns entries is taken to list it.
		if listing.Kind != flow.Call || len(listing.Args) == 0 || ev.identity(listing.Args[len(listing.Args)-1]) != ev.identity(dir) {
			return nil
		}
	}
	return entry
}

// describedEntry looks through e.Info(), e.Type() and e.Mode() to the entry e.
func (ev *evaluator) describedEntry(v *flow.Value) *flow.Value {
	for {
		v = v.Plain()
		switch ev.fn.pkg.nameOf(v.Func) {
		case "io/fs.DirEntry.Info", "io/fs.DirEntry.Type", "io/fs.FileInfo.Mode", "io/fs.FileMode.Type":
			if len(v.Args) == 1 && v.Args[0].Plain() != v {
				v = v.Args[0]
				continue
			}
		}
		return v
	}
}
