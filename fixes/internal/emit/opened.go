package emit

import (
	"go/ast"
	"go/token"
	"io/fs"
	"path"

	"github.com/rootfix/rootfix/fixes/internal/plan"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// opened writes the rewrites of this form:
//
//	                                           root, err := os.OpenRoot(filepath.Clean(dir))
//	                                           if err != nil {
//	return save(filepath.Join(dir, name))  =>      return err
//	                                           }
//	                                           defer root.Close()
//	                                           return save(root, filepath.Join(".", name))
//
//	func save(p string) error {                func save(root *os.Root, p string) error {
//		return os.Mkdir(p, mode)           =>      return root.Mkdir(p, mode.Perm())
//	}                                          }
//
// Clean is there because Join took "" for the working directory, and Join(".", name) cleans the name as Join did.
func (w writer) opened(r plan.Rewrite) {
	switch r := r.(type) {
	case plan.Open:
		w.Before(r.N, func() []string { return w.open(r) })
	case plan.Assign:
		w.retoken(r.N, token.ASSIGN)
	case plan.Relative:
		w.Replace(r.N, func() string {
			return w.Between(r.N.Pos(), r.N.Args[0].Pos()) + `"."` + w.Between(r.N.Args[r.Parts-1].End(), r.N.End())
		})
	case plan.Absolute:
		w.Wrap(r.N, func(name string) string {
			dir := r.Root + ".Name()"
			if r.Dir != nil {
				dir = w.Original(r.Dir)
			}
			return w.std("path/filepath", r.N) + call("Join", dir, name)
		})
	case plan.InRoot:
		w.Replace(r.N.Fun, func() string { return r.Root + "." + r.Method })
		if r.Perm != nil {
			w.Wrap(r.Perm, func(mode string) string { return w.permOf(r.Perm, operand(r.Perm, mode)) })
		}
	case plan.TakeRoot:
		w.Replace(r.N, func() string {
			root, typ := r.Root+" *"+w.Qualifier("os", "os", token.NoPos)+"Root, ", " "+w.Text(r.N.Type)
			if r.Index > 0 {
				root = listOf(r.N.Names[:r.Index]) + typ + ", " + root
			}
			return root + listOf(r.N.Names[r.Index:]) + typ
		})
	case plan.PassRoot:
		w.Wrap(r.N, func(name string) string { return r.Root + ", " + name })
	}
}

func (w writer) open(r plan.Open) []string {
	dir := w.Original(r.Dir)
	if text, ok := flow.StringConst(w.pkg.Info, r.Dir); !ok || text != path.Clean(text) {
		dir = w.std("path/filepath", r.N) + call("Clean", dir)
	}
	var lines []string
	os := w.std("os", r.N)
	if r.Make != nil {
		lines = block("if err := "+os+call("MkdirAll", dir, w.Original(r.Make))+"; err != nil", w.handler(r.Handler, "err"))
	}
	open := func(name, how string) {
		lines = append(lines, name+", err := "+how)
		if r.MayBeMissing {
			lines = append(lines, block("if "+os+"IsNotExist(err)", []string{"return nil"})...)
		}
		lines = append(append(lines, block("if err != nil", w.handler(r.Handler, "err"))...), "defer "+name+".Close()")
	}
	if r.Inner == nil {
		open(r.Root, os+call("OpenRoot", dir))
		return lines
	}
	inner := w.Original(r.Inner)
	if text, ok := flow.StringConst(w.pkg.Info, r.Inner); !ok || !fs.ValidPath(text) {
		inner = w.std("path/filepath", r.N) + call("Join", `"."`, inner)
	}
	open(r.Outer, os+call("OpenRoot", dir))
	open(r.Root, r.Outer+call(".OpenRoot", inner))
	return lines
}

// permOf drops the bits of a mode that package os ignores and os.Root refuses.
func (w writer) permOf(mode ast.Expr, text string) string {
	if w.pkg.Info.Types[mode].Value != nil {
		return text + "&0o777"
	}
	return text + ".Perm()"
}
