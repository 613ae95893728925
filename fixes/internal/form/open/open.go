// Package open opens the root once, for the calls of one function.
//
//	                                                   root, err := os.OpenRoot(filepath.Clean(dest))
//	                                                   if err != nil {
//	                                                       return err
//	                                                   }
//	                                                   defer root.Close()
//	for _, f := range z.File {                    =>   for _, f := range z.File {
//	    os.Mkdir(filepath.Join(dest, f.Name), …)           root.Mkdir(filepath.Join(".", f.Name), …)
//
// It needs no helper, but it is only the tidier form: where any of its conditions fails, package onecall serves.
package open

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// An Obstacle says why the root is not simply opened.
type Obstacle string

const (
	Scattered  Obstacle = "the calls are in several functions, or under several directories"
	NoMethod   Obstacle = "os.Root has no method that does the same in this Go version"
	Differs    Obstacle = "the code could tell the result from that of the plain call"
	MayMiss    Obstacle = "a missing root would fail in another way"
	Moves      Obstacle = "the root may be changed or replaced while it is open"
	NoRelative Obstacle = "the name below the root is not at hand"
	Shared     Obstacle = "other functions use the same root, and share the helpers"
)

// A Root is one opened root with the calls that go through it.
type Root struct {
	InLoop bool // it is opened once for a loop

	env    *form.Env
	f      *flow.Func
	paths  []form.Path // in source order
	dir    string
	place  place
	names  []relative
	nameIn map[*types.Var]int // the index in names of the path that a variable holds
}

// Plan returns the root for some paths that package onecall accepts, all those of their calls.
// strangers says that only a stranger chooses the names.
func Plan(env *form.Env, paths []form.Path, strangers bool) (*Root, Obstacle) {
	paths = slices.SortedFunc(slices.Values(paths), func(a, b form.Path) int { return int(a.Expr.Pos() - b.Expr.Pos()) })
	r := &Root{env: env, f: env.At(paths[0].Expr.Pos()), paths: paths, dir: paths[0].Root}
	for _, p := range paths {
		if why := r.admits(p); why != "" {
			return nil, why
		}
	}
	isSet := strangers || paths[0].HasConstants || r.startsWithText() || r.isMade(paths[0].Call)
	if len(paths) == 1 && paths[0].Op.Name == "os.Open" && r.findNames(isSet) && r.names[0].join != nil {
		return r, "" // os.OpenInRoot, which has no place of its own
	}
	if slices.ContainsFunc(paths, func(p form.Path) bool { return r.returnsAsInterface(p.Call) }) {
		return nil, Differs // a missing root would give a nil interface, where callers got one that they could close
	}
	if why := r.findPlace(); why != "" {
		return nil, why
	}
	if !r.findNames(isSet) {
		return nil, NoRelative
	}
	return r, ""
}

func (r *Root) admits(p form.Path) Obstacle {
	_, isAsync := r.env.Parent(p.Call).(*ast.GoStmt)
	isWithFirst := r.env.At(p.Call.Pos()) == r.f && r.f.Enclosing(p.Call) == r.f.Enclosing(r.paths[0].Call)
	mayNameRoot := p.MeansAbove || p.MeansDot && !p.Op.MakesDirs
	showsPath := p.File.Named || r.env.ErrorsInspected
	switch {
	case !isWithFirst || r.f.Enclosing(p.Call) == nil || isAsync:
		return Scattered
	case p.Root != r.dir || len(p.Inner) > 0:
		return Scattered
	case p.Op.Method == "" || p.Op.Method == "FS" || p.Op.Since > r.env.FileAt(p.Call.Pos()).GoMinor() || r.env.Graph.Mode(p.Use).Special:
		return NoMethod
	case mayNameRoot || p.Absolute || showsPath:
		return Differs
	case r.tellsLinkError(p):
		return Differs // a missing root would give a PathError
	case p.Op.Inspects && p.MayBeDot && r.readsName(p.Call), p.Op.Method == "Open" && p.MayBeDot && r.statsAndReadsName():
		return Differs // os.Root calls itself "."
	case p.Op.MakesDirs && slices.ContainsFunc(r.f.Calls, func(call *ast.CallExpr) bool { return failure.KindTested(r.f.Info, call) == "Exist" }):
		return Differs // to os.Root, a file in the way exists
	}
	return ""
}

// returnsAsInterface reports whether a call is returned whole, and its file then becomes an interface:
//
//	func Open(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) }
func (r *Root) returnsAsInterface(call *ast.CallExpr) bool {
	_, isReturned := r.f.Parent(call).(*ast.ReturnStmt)
	own, isTuple := r.f.Info.TypeOf(call).(*types.Tuple)
	return isReturned && isTuple && typekind.IsFile(own.At(0).Type()) && types.IsInterface(r.f.Signature(r.f.Enclosing(call)).Results().At(0).Type())
}

// tellsLinkError reports whether a call fails with an os.LinkError, and the package knows that type.
func (r *Root) tellsLinkError(p form.Path) bool {
	linkError := flow.Callee(r.f.Info, p.Call).Pkg().Scope().Lookup("LinkError")
	return (len(p.Op.Args) == 2 || p.Op.Symlink) && linkError != nil && slices.ContainsFunc(r.env.Mentions(linkError), func(id *ast.Ident) bool {
		_, makesOne := r.env.Parent(r.env.Named(id)).(*ast.CompositeLit)
		return !makesOne
	})
}

// statsAndReadsName reports whether the function may ask an open file's Stat for its name.
func (r *Root) statsAndReadsName() bool {
	return slices.ContainsFunc(r.f.Calls, func(call *ast.CallExpr) bool {
		return catalog.Name(flow.Callee(r.f.Info, call)) == "os.File.Stat" && r.readsName(call)
	})
}

// readsName reports whether anything may ask the result of a Stat for its name.
func (r *Root) readsName(stat *ast.CallExpr) bool {
	if catalog.TypeName(r.f.Value(stat).Type) != "io/fs.FileInfo" {
		return false
	}
	assign, ok := r.f.Parent(stat).(*ast.AssignStmt)
	if !ok {
		return true
	}
	if id, ok := assign.Lhs[0].(*ast.Ident); !ok || id.Name == "_" {
		return !ok
	}
	return r.f.Local(assign.Lhs[0]) == nil || slices.ContainsFunc(r.f.Uses(r.f.Local(assign.Lhs[0])), func(use *ast.Ident) bool {
		method, ok := r.f.Parent(use).(*ast.SelectorExpr)
		return use != assign.Lhs[0] && (!ok || method.Sel.Name == "Name")
	})
}

// Step returns the step that writes the root and its calls.
func (r *Root) Step() form.Step {
	step := form.Step{At: r.paths[0].Call, Write: r.write, Effects: []rewrite.Effect{rewrite.RewordsErrors}}
	if r.InLoop {
		step.Effects = append(step.Effects, rewrite.OpensRootFirst)
	}
	if slices.ContainsFunc(r.paths, func(p form.Path) bool { return p.Reach.AsFile && p.Reach.Writes && p.MayBeDot }) {
		step.Effects = append(step.Effects, rewrite.RefusesBoundary)
	}
	return step
}

// startsWithText reports whether the root starts with a literal, and so is not empty.
func (r *Root) startsWithText() bool { return strings.HasPrefix(r.dir, `"`) && r.dir != `""` }

// cleanDir returns the directory to open. os.OpenRoot("") fails where Join meant the working directory.
func (r *Root) cleanDir() string {
	if r.paths[0].Unclean || strings.HasPrefix(r.dir, edit.Ref("path/filepath", "Join")) || r.startsWithText() {
		return r.dir
	}
	return form.Call(edit.Ref("path/filepath", "Clean"), r.dir)
}

func (r *Root) write(w *form.Writer) {
	first := r.paths[0].Call
	if r.place.stmt == nil {
		r.names[0].write(w)
		w.Surround(first, func() string { return w.Std("os", "OpenInRoot", first) }, []string{r.cleanDir()}, nil)
		return
	}
	root, err := w.Names.Fresh(r.place.stmt, "root", "dirRoot"), r.errName(w)
	var rels []func() string
	for _, name := range r.names {
		if rel := name.write(w); rel != nil {
			rels = append(rels, rel)
		}
	}
	for i, p := range r.paths {
		if i == 0 || r.paths[i-1].Call != p.Call {
			w.Replace(p.Call.Fun, func() string { return root + "." + p.Op.Method })
			if !r.env.Graph.Mode(p.Use).Plain {
				r.maskMode(w, p.Call.Args[p.Op.Perm])
			}
		}
	}
	at := r.place.stmt
	w.Before(at, func() (lines []string) {
		dir := w.Expand(r.cleanDir(), at.Pos())
		handle := func() []string { return w.Handle(r.place.handler, at, func() string { return err }) }
		if r.place.perm != "" {
			mkdir := form.Call(w.Std("os", "MkdirAll", at), dir, w.Expand(r.place.perm, at.Pos()))
			lines = form.Block("if "+err+" := "+mkdir+"; "+err+" != nil", handle()...)
		}
		lines = append(lines, root+", "+err+" := "+form.Call(w.Std("os", "OpenRoot", at), dir))
		if r.place.missingIsDone {
			lines = append(lines, form.Block("if "+form.Call(w.Std("os", "IsNotExist", at), err), "return nil")...)
		}
		lines = append(lines, form.Block("if "+err+" != nil", handle()...)...)
		lines = append(lines, "defer "+root+".Close()")
		for _, rel := range rels {
			name, path, _ := strings.Cut(rel(), " := ")
			lines = append(lines, name+", "+err+" := "+form.Call(w.Std("path/filepath", "Rel", at), w.Expand(r.dir, at.Pos()), path))
			lines = append(lines, form.Block("if "+err+" != nil", handle()...)...)
		}
		return lines
	})
}

// maskMode drops the bits of a mode that package os ignores and os.Root refuses.
func (r *Root) maskMode(w *form.Writer, perm ast.Expr) {
	w.Wrap(perm, func(text string) string {
		if _, isOperation := perm.(*ast.BinaryExpr); isOperation {
			text = "(" + text + ")"
		}
		if r.f.Info.Types[perm].Value != nil {
			return text + "&0o777"
		}
		return text + ".Perm()"
	})
}

// errName returns a name for the error of os.OpenRoot. That is the function's usual one, if declaring
// it at the place neither hides nor overwrites a value that is read later.
func (r *Root) errName(w *form.Writer) string {
	name, at := form.ErrName(r.place.handler), r.place.stmt
	block := r.f.Parent(at)
	var later []ast.Node // the declarations of that name that follow in the block
	isFree := true
	for _, stmt := range index.Statements(block) {
		if stmt.Pos() < at.Pos() {
			continue
		}
		for n := range ast.Preorder(stmt) {
			if id, ok := n.(*ast.Ident); ok && id.Name == name {
				isFree = isFree && !r.needsEarlierValue(id, at)
				if defined := r.f.Info.Defs[id]; defined != nil && (r.f.Parent(id) == stmt || r.f.Parent(r.f.Parent(r.f.Parent(id))) == stmt && isDecl(stmt)) {
					isFree, later = isFree && flow.IsError(defined.Type()) && !isDecl(stmt), append(later, stmt)
				}
			}
		}
	}
	if old, ok := r.env.Lookup(name, at.Pos()).(*types.Var); !isFree || ok && (!flow.IsError(old.Type()) || r.isReadUnseen(old)) {
		return w.Names.Fresh(at, "rootErr")
	}
	// err := f() would now declare nothing.
	for _, stmt := range later {
		assign := stmt.(*ast.AssignStmt)
		if !slices.ContainsFunc(assign.Lhs, func(lhs ast.Expr) bool {
			id := lhs.(*ast.Ident)
			return id.Name != name && id.Name != "_" && r.f.Info.Defs[id] != nil
		}) {
			w.Replace(assign, func() string {
				return w.Between(assign.Pos(), assign.TokPos) + w.Between(assign.TokPos+1, assign.End())
			})
		}
	}
	return name
}

func isDecl(stmt ast.Stmt) bool {
	_, ok := stmt.(*ast.DeclStmt)
	return ok
}

// needsEarlierValue reports whether a mention after the place is of a variable from before it,
// and either lies in a block that would hide that or reads what it held then.
func (r *Root) needsEarlierValue(id *ast.Ident, at ast.Stmt) bool {
	v, ok := r.f.Info.Uses[id].(*types.Var)
	if !ok || v.IsField() || v.Pos() > at.Pos() {
		return false
	}
	if flow.IsGlobal(v) || !r.isOfBlock(v) {
		return true
	}
	if assign, ok := r.f.Parent(id).(*ast.AssignStmt); ok && slices.Contains(assign.Lhs, ast.Expr(id)) {
		return false
	}
	return slices.ContainsFunc(r.f.Reaching(id), func(d *flow.Def) bool { return d.Node.Pos() < at.Pos() })
}

// isOfBlock reports whether v is declared in the block of the place, so that := assigns it.
func (r *Root) isOfBlock(v *types.Var) bool {
	block := r.f.Parent(r.place.stmt)
	if fn := r.f.Enclosing(r.place.stmt); flow.Body(fn) == block {
		block = failure.TypeOf(fn)
	}
	return v.Parent() == r.f.Info.Scopes[block]
}

// isReadUnseen reports whether a variable from before the place can be read where no mention
// after it shows: by a closure, through a pointer, or by a bare return.
func (r *Root) isReadUnseen(v *types.Var) bool {
	fn, at := r.f.Enclosing(r.place.stmt), r.place.stmt.Pos()
	hasBareReturn := slices.ContainsFunc(r.f.Returns(fn), func(ret *ast.ReturnStmt) bool { return ret.Results == nil && r.f.Signature(fn).Results().Len() > 0 })
	if !r.isOfBlock(v) {
		return hasBareReturn
	}
	isShared := slices.ContainsFunc(r.f.Uses(v), func(use *ast.Ident) bool {
		_, isAddressed := r.f.Parent(use).(*ast.UnaryExpr)
		return use.Pos() < at && (isAddressed || r.f.Enclosing(use) != fn)
	})
	if isResult := v.Pos() < flow.Body(fn).Pos(); isResult {
		// It starts as nil, which is what a root that opens leaves in it.
		isSet := slices.ContainsFunc(r.f.Defs(v), func(d *flow.Def) bool { return d.Rhs != nil && d.Node.Pos() < at && r.f.Enclosing(d.Node) == fn })
		return isSet && (isShared || hasBareReturn)
	}
	return isShared
}
