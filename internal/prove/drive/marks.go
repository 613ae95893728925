package drive

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/prove/agent"
)

// The functions that marked source calls. The test file declares them.
const (
	SawFunc = "_rootfixSaw"
	AtFunc  = "_rootfixAt"
)

// Marks are the calls that a proof adds to a package's source. They change no line's number.
type Marks struct {
	fset       *token.FileSet
	pkg        *Package
	count      int
	byArg      map[ast.Expr]int
	paths      []pathMark
	insertions map[string][]insertion // by file
}

type pathMark struct {
	mark       int
	decl       ast.Node
	call       *ast.CallExpr // nil if the path is only stored
	arg        ast.Expr
	role       agent.Role
	conversion string // the argument's type, unless it is string
}

type insertion struct {
	offset int
	text   string
	order  int // among those at one offset
}

func newMarks(fset *token.FileSet, pkg *Package) *Marks {
	return &Marks{fset: fset, pkg: pkg, byArg: map[ast.Expr]int{}, insertions: map[string][]insertion{}}
}

// path marks an argument, and returns 0 if it is no string that the package can name.
func (m *Marks) path(d *decl, call *ast.CallExpr, arg ast.Expr, role agent.Role) int {
	if mark := m.byArg[arg]; mark != 0 {
		return mark
	}
	p := pathMark{decl: d.node, call: call, arg: arg, role: role}
	t := types.Unalias(m.pkg.Info.TypeOf(arg))
	if t == nil || !isString(t) {
		return 0
	}
	if named, ok := t.(*types.Named); ok {
		if p.conversion = named.Obj().Name(); named.Obj().Pkg() != m.pkg.Types || named.TypeArgs() != nil {
			return 0
		}
	}
	m.count++
	p.mark, m.byArg[arg] = m.count, m.count
	m.paths = append(m.paths, p)
	file := m.fset.File(arg.Pos())
	m.insertions[file.Name()] = append(m.insertions[file.Name()], p.around(file, arg)...)
	return p.mark
}

func (p pathMark) around(file *token.File, arg ast.Expr) []insertion {
	before, after := fmt.Sprintf("%s(%d, %d, ", SawFunc, p.mark, p.role), ")"
	if p.conversion != "" {
		before, after = p.conversion+"("+before+"string(", ")))"
	}
	start, end := file.Offset(arg.Pos()), file.Offset(arg.End())
	return []insertion{{start, before, -end}, {end, after, -file.Size() - 2}}
}

// steps marks each statement that must be passed on the way to one of the goals.
// Reaching a new one tells the search that an input has got past a test.
func (m *Marks) steps(root ast.Node, goals []token.Pos) {
	leads := func(n ast.Node) bool {
		return slices.ContainsFunc(goals, func(goal token.Pos) bool { return n.Pos() <= goal && goal < n.End() })
	}
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil || !leads(n) {
			return false
		}
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		}
		for len(list) > 0 && !leads(list[len(list)-1]) {
			list = list[:len(list)-1]
		}
		for _, statement := range list {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause:
				continue
			}
			m.count++
			file := m.fset.File(statement.Pos())
			step := insertion{file.Offset(statement.Pos()), fmt.Sprintf("%s(%d); ", AtFunc, m.count), -file.Size() - 1}
			m.insertions[file.Name()] = append(m.insertions[file.Name()], step)
		}
		return true
	})
}

// Apply returns a file with its marks.
func (m *Marks) Apply(name string, source []byte) []byte { return insert(source, m.insertions[name]) }

// ApplyFixed marks, in the fixed form of a file, the calls that the fix has
// left in place, and returns their marks too. Those that it has rewritten cannot be watched.
func (m *Marks) ApplyFixed(name string, source []byte) (marked []byte, kept []int) {
	fset := token.NewFileSet()
	fixed, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
	if err != nil {
		return source, nil // the build will say why
	}
	var insertions []insertion
	for _, p := range m.paths {
		old, isFunc := p.decl.(*ast.FuncDecl)
		// A name in a file system may stay as it is, while the fix changes the file system.
		if !isFunc || p.call == nil || p.role == agent.InFS || m.fset.File(old.Pos()).Name() != name {
			continue
		}
		at := slices.IndexFunc(fixed.Decls, func(d ast.Decl) bool {
			fn, ok := d.(*ast.FuncDecl)
			return ok && fn.Name.Name == old.Name.Name && receiverOf(fn) == receiverOf(old)
		})
		index := slices.Index(p.call.Args, p.arg)
		if at < 0 || index < 0 {
			continue
		}
		if before, after := callsLike(p.call, old), callsLike(p.call, fixed.Decls[at]); len(before) == len(after) {
			arg := after[slices.Index(before, p.call)].Args[index]
			insertions, kept = append(insertions, p.around(fset.File(arg.Pos()), arg)...), append(kept, p.mark)
		}
	}
	return insert(source, insertions), kept
}

func receiverOf(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	return types.ExprString(fn.Recv.List[0].Type)
}

// callsLike returns the calls in root that are spelt like call.
func callsLike(call *ast.CallExpr, root ast.Node) (like []*ast.CallExpr) {
	text := types.ExprString(call)
	for n := range ast.Preorder(root) {
		if c, ok := n.(*ast.CallExpr); ok && len(c.Args) == len(call.Args) && types.ExprString(c) == text {
			like = append(like, c)
		}
	}
	return like
}

func insert(source []byte, insertions []insertion) (out []byte) {
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Or(a.offset-b.offset, a.order-b.order) })
	done := 0
	for _, in := range insertions {
		out, done = append(append(out, source[done:in.offset]...), in.text...), in.offset
	}
	return append(out, source[done:]...)
}

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}
