package texttest

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Code judges the loops and functions of one package that look at text one
// character at a time. It runs them on the characters that matter.
type Code struct {
	Separators
	Info  *types.Info
	Decl  func(*types.Func) *ast.FuncDecl // nil for a function of another package
	Halts func(ast.Stmt) bool
}

// A Loop is the body of a loop over every character or element of something.
type Loop struct {
	Body  *ast.BlockStmt
	Label types.Object // of the loop, or nil
}

// Characters returns the ways that are closed to text once a loop has passed all its characters.
// isCharacter picks the expressions that stand for the current one.
func (c Code) Characters(loop Loop, isCharacter func(ast.Expr) bool) symbolic.Ways {
	if c.mayStopEarly(loop) {
		return 0
	}
	return c.without(func(r rune) bool {
		return c.Refuses(loop, func(e ast.Expr) constant.Value {
			if isCharacter(e) {
				return character(r)
			}
			return nil
		})
	})
}

// Refuses reports whether the code after a loop is never reached if the loop meets a
// certain element. given returns the value that an expression has for that element, or nil.
func (c Code) Refuses(loop Loop, given func(ast.Expr) constant.Value) bool {
	t := c.newTrial(loop.Body, given)
	t.label = loop.Label
	return !slices.ContainsFunc(t.run(loop.Body.List), func(e ending) bool { return e.how != leaves }) && !c.mayStopEarly(loop)
}

// mayStopEarly reports whether the code after a loop can be reached with elements not yet looked at.
func (c Code) mayStopEarly(loop Loop) bool {
	t := c.newTrial(loop.Body, nil)
	t.label = loop.Label
	return slices.ContainsFunc(t.run(loop.Body.List), func(e ending) bool { return e.how == breaks || e.how == jumps })
}

// Finder returns the ways that are closed to text in which a function finds no character.
func (c Code) Finder(finder ast.Expr) symbolic.Ways {
	return c.without(func(r rune) bool {
		return isTrue(only(c.newTrial(nil, nil).call(finder, character(r))))
	})
}

// Mapping describes [strings.Map] with a function.
func (c Code) Mapping(mapping ast.Expr) Edit {
	t := c.newTrial(nil, nil)
	results := t.call(mapping, nil) // the constants among these are what any character can become
	var e Edit
	for _, result := range results {
		switch r, ok := runeOf(result); {
		case ok && r < 0:
			e = c.putting(e, "")
		case ok:
			e = c.putting(e, string(r))
		}
	}
	e.Closes = c.without(func(r rune) bool {
		mayBe := func(result constant.Value) bool {
			got, ok := runeOf(result)
			return !ok || got == r
		}
		return !slices.Contains(results, character(r)) && !slices.ContainsFunc(t.call(mapping, character(r)), mayBe)
	})
	return e
}

// A trial runs code of which some values are given. All else is unknown, which nil stands for.
type trial struct {
	Code
	given   func(ast.Expr) constant.Value
	locals  map[types.Object]constant.Value
	changed map[types.Object]bool // assigned after their declaration, so never known
	label   types.Object
	depth   int
}

// maxDepth bounds the nesting of helpers in a trial, which may be recursive.
const maxDepth = 3

func (c Code) newTrial(body *ast.BlockStmt, given func(ast.Expr) constant.Value) *trial {
	t := &trial{Code: c, given: given, locals: map[types.Object]constant.Value{}, changed: map[types.Object]bool{}}
	if body == nil {
		return t
	}
	change := func(targets ...ast.Expr) {
		for _, target := range targets {
			if name, ok := ast.Unparen(target).(*ast.Ident); ok && c.Info.Uses[name] != nil {
				t.changed[c.Info.Uses[name]] = true
			}
		}
	}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			change(n.Lhs...)
		case *ast.IncDecStmt:
			change(n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				change(n.X)
			}
		}
	}
	return t
}

// An ending is one way out of some statements.
type ending struct {
	how    exit
	result constant.Value
}

type exit uint8

const (
	goesOn    exit = iota // to the next statement
	continues             // with the next element
	breaks
	leaves // the function, or this turn of an outer loop
	jumps  // to a place that is not followed
)

// run returns the endings that statements can have.
func (t *trial) run(list []ast.Stmt) (endings []ending) {
	for _, stmt := range list {
		own := t.step(stmt)
		reachesNext := slices.Contains(own, ending{})
		if endings = append(endings, slices.DeleteFunc(own, func(e ending) bool { return e.how == goesOn })...); !reachesNext {
			return endings
		}
	}
	return append(endings, ending{})
}

func (t *trial) step(stmt ast.Stmt) (endings []ending) {
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt:
		if len(stmt.Results) == 1 {
			return []ending{{leaves, t.value(stmt.Results[0])}}
		}
		return []ending{{how: leaves}}
	case *ast.BranchStmt:
		return []ending{{how: t.branch(stmt)}}
	case *ast.BlockStmt:
		return t.run(stmt.List)
	case *ast.IfStmt:
		t.step(stmt.Init)
		cond := t.value(stmt.Cond)
		if !isFalse(cond) {
			endings = t.run(stmt.Body.List)
		}
		if !isTrue(cond) {
			endings = append(endings, t.step(stmt.Else)...)
		}
		return endings
	case *ast.SwitchStmt:
		t.step(stmt.Init)
		endings = t.cases(stmt)
		for i, e := range endings {
			if e.how == breaks {
				endings[i] = ending{}
			}
		}
		return endings
	case *ast.AssignStmt:
		for i, target := range stmt.Lhs {
			if name, ok := target.(*ast.Ident); ok && t.Info.Defs[name] != nil && len(stmt.Lhs) == len(stmt.Rhs) {
				t.locals[t.Info.Defs[name]] = t.value(stmt.Rhs[i])
			}
		}
	case *ast.ExprStmt:
		if t.Halts(stmt) {
			return []ending{{how: leaves}}
		}
	case nil, *ast.IncDecStmt, *ast.DeclStmt:
	default:
		return unfollowed(stmt)
	}
	return []ending{{}}
}

func (t *trial) branch(stmt *ast.BranchStmt) exit {
	switch {
	case stmt.Tok == token.CONTINUE && (stmt.Label == nil || t.Info.Uses[stmt.Label] == t.label):
		return continues
	case stmt.Tok == token.CONTINUE:
		return leaves
	case stmt.Tok == token.BREAK && stmt.Label == nil:
		return breaks
	}
	return jumps
}

// unfollowed returns every ending that a statement such as an inner loop may have.
func unfollowed(stmt ast.Stmt) []ending {
	endings := []ending{{}, {how: continues}}
	for n := range ast.Preorder(stmt) {
		if branch, ok := n.(*ast.BranchStmt); ok && branch.Label != nil {
			return append(endings, ending{how: jumps})
		}
	}
	return endings
}

func (t *trial) cases(stmt *ast.SwitchStmt) (endings []ending) {
	var otherwise []ast.Stmt
	for _, clause := range stmt.Body.List {
		clause := clause.(*ast.CaseClause)
		if clause.List == nil {
			otherwise = clause.Body
		}
		for _, cond := range clause.List {
			if stmt.Tag != nil {
				cond = &ast.BinaryExpr{X: stmt.Tag, Op: token.EQL, Y: cond}
			}
			matches := t.value(cond)
			if !isFalse(matches) {
				endings = append(endings, t.run(clause.Body)...)
			}
			if isTrue(matches) {
				return endings
			}
		}
	}
	return append(endings, t.run(otherwise)...)
}

// only returns the one value that all the results are, or nil.
func only(results []constant.Value) constant.Value {
	if slices.ContainsFunc(results, func(v constant.Value) bool { return v != results[0] }) {
		return nil
	}
	return results[0]
}

func character(r rune) constant.Value { return constant.MakeInt64(int64(r)) }

func runeOf(c constant.Value) (rune, bool) {
	if c == nil || c.Kind() != constant.Int {
		return 0, false
	}
	r, ok := constant.Int64Val(c)
	return rune(r), ok
}

func isTrue(c constant.Value) bool  { return c == constant.MakeBool(true) }
func isFalse(c constant.Value) bool { return c == constant.MakeBool(false) }
