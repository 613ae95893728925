package failure

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"sort"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/index"
)

// An Answer is what is known of a condition.
type Answer int

const (
	Maybe Answer = iota
	Yes
	No
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

func (a Answer) not() Answer { return map[Answer]Answer{Yes: No, No: Yes}[a] }

// Failed holds the variables that are known to hold an error.
type Failed map[*types.Var]bool

// Holds evaluates a condition, knowing nothing of the kind of the errors.
func (failed Failed) Holds(f *flow.Func, cond ast.Expr) Answer { return failed.holds(f, cond, nil) }

// holds is Holds, with kind to answer whether an error is one such as "NotExist".
func (failed Failed) holds(f *flow.Func, cond ast.Expr, kind func(string) Answer) Answer {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return failed.holds(f, e.X, kind).not()
		}
	case *ast.BinaryExpr:
		switch e.Op {
		case token.EQL, token.NEQ:
			if failed[f.Local(e.X)] && f.Info.Types[e.Y].IsNil() {
				return answer(e.Op == token.NEQ)
			}
		case token.LAND, token.LOR:
			x, y, decisive := failed.holds(f, e.X, kind), failed.holds(f, e.Y, kind), answer(e.Op == token.LOR)
			if x == decisive || y == decisive {
				return decisive
			} else if x == y {
				return x
			}
		}
	case *ast.CallExpr:
		if tested := KindTested(f.Info, e); tested != "" && kind != nil && failed[f.Local(e.Args[0])] {
			return kind(tested)
		}
	}
	return Maybe
}

// KindTested returns "NotExist" or "Exist" for a call that tests its first argument for that kind of error.
func KindTested(info *types.Info, call *ast.CallExpr) string {
	name := catalog.Name(flow.Callee(info, call))
	if name == "errors.Is" && len(call.Args) == 2 {
		target := ast.Unparen(call.Args[1])
		if sel, ok := target.(*ast.SelectorExpr); ok {
			target = sel.Sel
		}
		if id, ok := target.(*ast.Ident); ok && info.Uses[id] != nil && info.Uses[id].Pkg() != nil {
			name = info.Uses[id].Pkg().Path() + "." + id.Name
		}
	}
	switch name {
	case "os.IsNotExist", "os.ErrNotExist", "io/fs.ErrNotExist", "syscall.ENOENT":
		return "NotExist"
	case "os.IsExist", "os.ErrExist", "io/fs.ErrExist", "syscall.EEXIST":
		return "Exist"
	}
	return ""
}

// LoopsForever reports whether some loop could not end if a call refused its path each time, as in
//
//	for n := 1; exists(name(n)); n++ {}
func LoopsForever(pkg *index.Package, call *ast.CallExpr) bool {
	f := pkg.At(call.Pos())
	assign, err := ErrorOf(f, call)
	if err == nil {
		return false
	}
	if loopsForever(f, assign, err) {
		return true
	}
	if !onlyTestedForAbsence(f, assign, err) {
		return false
	}
	decl, _ := f.Decl.(*ast.FuncDecl)
	return decidesLoop(f, call) || decl != nil && slices.ContainsFunc(pkg.Mentions(f.Info.Defs[decl.Name]), func(id *ast.Ident) bool {
		return decidesLoop(pkg.At(id.Pos()), id)
	})
}

// decidesLoop reports whether n is in the header of a for statement, or in one that has no bound of its own.
func decidesLoop(f *flow.Func, n ast.Node) bool {
	for outer := n; outer != nil && flow.Body(outer) == nil; outer = f.Parent(outer) {
		if loop, ok := outer.(*ast.ForStmt); ok {
			_, isBounded := loop.Cond.(*ast.BinaryExpr)
			return !isBounded || n.Pos() < loop.Body.Pos()
		}
	}
	return false
}

// maxTests is how many uses of a much used err variable can be about one call.
const maxTests = 16

// onlyTestedForAbsence reports whether all that is asked of an error is a negated IsNotExist.
func onlyTestedForAbsence(f *flow.Func, assign *ast.AssignStmt, err *types.Var) (negated bool) {
	uses := f.Uses(err)
	after := sort.Search(len(uses), func(i int) bool { return uses[i].Pos() >= assign.End() })
	for _, use := range uses[after:min(after+maxTests, len(uses))] {
		if !slices.ContainsFunc(f.Reaching(use), func(d *flow.Def) bool { return d.Node == assign }) {
			continue
		}
		test, ok := f.Parent(use).(*ast.CallExpr)
		if !ok || KindTested(f.Info, test) != "NotExist" {
			return false
		}
		// `if IsNotExist(err) { return false }; return true` says the same.
		_, isBranch := f.Parent(test).(*ast.IfStmt)
		results := f.Signature(f.Enclosing(use)).Results()
		negated = negated || !isBranch || results.Len() == 1 && types.Identical(results.At(0).Type(), types.Typ[types.Bool])
	}
	return negated
}

// loopsForever reports whether a call stands in a loop that does not run out,
// and which can be left now but could not if the call always failed.
func loopsForever(f *flow.Func, assign *ast.AssignStmt, err *types.Var) bool {
	var loop *ast.ForStmt
	for n := f.Parent(assign); n != nil && flow.Body(n) == nil && loop == nil; n = f.Parent(n) {
		if _, ok := n.(*ast.RangeStmt); ok {
			return false
		}
		loop, _ = n.(*ast.ForStmt)
	}
	if loop == nil {
		return false
	}
	retries := loop.Cond != nil && Failed{err: true}.Holds(f, loop.Cond) == Yes // for err != nil
	if loop.Cond != nil && !retries && flagOf(loop.Cond) == nil {
		return false
	}
	exits := func(failed Failed) bool {
		kind := func(string) Answer { return No }
		can, _ := exitFinder{f, loop, assign, failed, kind}.list(loop.Body.List)
		return can
	}
	return (retries || exits(nil)) && !exits(Failed{err: true})
}

// flagOf returns the name in a condition such as `true` or `!done`, or nil.
func flagOf(cond ast.Expr) *ast.Ident {
	if not, ok := ast.Unparen(cond).(*ast.UnaryExpr); ok && not.Op == token.NOT {
		cond = not.X
	}
	flag, _ := ast.Unparen(cond).(*ast.Ident)
	return flag
}

// An exitFinder looks for a way out of a loop that a failed call leaves open.
type exitFinder struct {
	f      *flow.Func
	loop   *ast.ForStmt
	call   ast.Node
	failed Failed
	kind   func(string) Answer
}

// list reports whether the statements can leave the loop, and whether control can get past them.
func (x exitFinder) list(stmts []ast.Stmt) (exits, passes bool) {
	for _, stmt := range stmts {
		if exits, passes = x.statement(stmt); exits || !passes {
			return exits, passes
		}
	}
	return false, true
}

func (x exitFinder) statement(stmt ast.Stmt) (exits, passes bool) {
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		return x.list(stmt.List)
	case *ast.BranchStmt:
		return x.isExit(stmt), false
	case *ast.IfStmt:
		known := Maybe
		if stmt.Cond.Pos() > x.call.Pos() {
			known = x.failed.holds(x.f, stmt.Cond, x.kind)
		}
		if isRefusal(x.f, stmt) {
			return false, true
		}
		if known != No {
			exits, passes = x.list(stmt.Body.List)
		}
		if known == Yes || stmt.Else == nil {
			return exits, passes || known != Yes
		}
		elseExits, elsePasses := x.statement(stmt.Else)
		return exits || elseExits, passes || elsePasses
	}
	return index.Contains(stmt, x.isExit), true
}

var checkHelper = regexp.MustCompile(`^[cC]heck(Entry)?(In|Below)[A-Z]`)

// isRefusal reports whether a statement is a test of a name or a check, as a fix writes them.
// Its return says nothing of how the code around it may end, or a second run would decide otherwise than the first.
func isRefusal(f *flow.Func, stmt *ast.IfStmt) bool {
	tests := func(call *ast.CallExpr) bool {
		callee := flow.Callee(f.Info, call)
		return callee != nil && (catalog.Name(callee) == "path/filepath.IsLocal" || checkHelper.MatchString(callee.Name()))
	}
	leaves := stmt.Else == nil && len(stmt.Body.List) > 0 && Leaves(f, stmt.Body.List[len(stmt.Body.List)-1])
	return leaves && (index.Contains(stmt.Cond, tests) || stmt.Init != nil && index.Contains(stmt.Init, tests))
}

func (x exitFinder) isExit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.ReturnStmt:
		return x.f.Enclosing(n) == x.f.Enclosing(x.loop)
	case *ast.BranchStmt:
		return n.Label != nil || n.Tok == token.BREAK
	case *ast.CallExpr:
		return x.f.Halts(n)
	case *ast.AssignStmt:
		flag := flagOf(x.loop.Cond)
		return flag != nil && slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return x.f.Local(e) != nil && x.f.Local(e) == x.f.Local(flag) })
	}
	return false
}

// Dropped reports whether nothing takes a call's only result.
func Dropped(f *flow.Func, call *ast.CallExpr) bool {
	switch parent := f.Parent(call).(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	case *ast.AssignStmt:
		id, ok := parent.Lhs[len(parent.Lhs)-1].(*ast.Ident)
		return ok && id.Name == "_"
	}
	return false
}

// Returned reports whether a call's error can become the result of the function around it.
func Returned(f *flow.Func, call *ast.CallExpr) bool {
	_, err := ErrorOf(f, call)
	return slices.ContainsFunc(f.Returns(f.Enclosing(call)), func(ret *ast.ReturnStmt) bool {
		return flow.Contains(ret, call) || err != nil && ret.Pos() > call.Pos() && mentions(f, ret, err)
	})
}
