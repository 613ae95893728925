package model

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Code that looks at a name one character at a time is judged by running it on
// the characters that matter: the dot and the separators.

// closedWithout returns the ways that are closed to text which lacks the characters that refuses picks.
func (pkg *pkgState) closedWithout(refuses func(rune) bool) (ways symbolic.Ways) {
	if refuses('.') {
		ways |= symbolic.Dotted
	}
	if refuses('/') && (!pkg.windows || refuses('\\')) {
		ways |= symbolic.Nesting
	}
	return ways
}

// closedByLoop returns the ways that are closed to a text once a loop has passed all its characters.
func (pkg *pkgState) closedByLoop(loop *ast.RangeStmt) symbolic.Ways {
	name, _ := loop.Value.(*ast.Ident)
	if name == nil {
		return 0
	}
	// The characters after a break are not looked at.
	if slices.ContainsFunc((trial{pkgState: pkg}).run(loop.Body.List), func(e ending) bool { return e.how == token.BREAK }) {
		return 0
	}
	return pkg.closedWithout(func(r rune) bool {
		t := trial{pkg, pkg.pass.TypesInfo.ObjectOf(name), r, 0}
		return !slices.ContainsFunc(t.run(loop.Body.List), func(e ending) bool { return e.how != token.RETURN })
	})
}

// closedByFinder returns the ways that are closed to text in which a function finds no character.
func (pkg *pkgState) closedByFinder(finder ast.Expr) symbolic.Ways {
	return pkg.closedWithout(func(r rune) bool { return isTrue(trial{pkgState: pkg}.call(finder, r)) })
}

// closedByMapping returns the ways that are closed to text whose characters a function has mapped.
func (pkg *pkgState) closedByMapping(mapping ast.Expr) symbolic.Ways {
	return pkg.closedWithout(func(r rune) bool {
		return !slices.ContainsFunc([]rune(`./\ `), func(from rune) bool {
			to := trial{pkgState: pkg}.call(mapping, from)
			return to == nil || runeOf(to) == r
		})
	})
}

// A trial runs code with one variable holding one character. All else is unknown, which a nil value stands for.
type trial struct {
	*pkgState
	variable  types.Object
	character rune
	calls     int
}

// maxTrialCalls bounds the nesting of helpers in a trial, which may be recursive.
const maxTrialCalls = 3

// An ending is one way out of some statements.
type ending struct {
	how    token.Token // RETURN, BREAK, CONTINUE, or ILLEGAL for their end
	result constant.Value
}

// run returns the endings that statements can have.
func (t trial) run(list []ast.Stmt) (endings []ending) {
	for _, stmt := range list {
		own := t.step(stmt)
		goesOn := slices.Contains(own, ending{})
		if endings = append(endings, slices.DeleteFunc(own, func(e ending) bool { return e == ending{} })...); !goesOn {
			return endings
		}
	}
	return append(endings, ending{})
}

func (t trial) step(stmt ast.Stmt) (endings []ending) {
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt:
		if len(stmt.Results) == 1 {
			return []ending{{token.RETURN, t.value(stmt.Results[0])}}
		}
		return []ending{{how: token.RETURN}}
	case *ast.BranchStmt:
		if stmt.Label == nil && (stmt.Tok == token.BREAK || stmt.Tok == token.CONTINUE) {
			return []ending{{how: stmt.Tok}}
		}
		return []ending{{how: token.BREAK}, {how: token.GOTO}}
	case *ast.BlockStmt:
		return t.run(stmt.List)
	case *ast.IfStmt:
		cond := t.value(stmt.Cond)
		if !isFalse(cond) {
			endings = t.run(stmt.Body.List)
		}
		if !isTrue(cond) {
			endings = append(endings, t.step(stmt.Else)...)
		}
		return endings
	case *ast.SwitchStmt:
		endings = t.cases(stmt)
		for i, e := range endings {
			if e.how == token.BREAK {
				endings[i] = ending{}
			}
		}
		return endings
	case *ast.AssignStmt:
		if slices.ContainsFunc(stmt.Lhs, t.isVariable) {
			return []ending{{how: token.GOTO}} // the trial cannot go on
		}
	case *ast.ExprStmt:
		if t.halts(stmt) {
			return []ending{{how: token.RETURN}}
		}
	case nil, *ast.IncDecStmt, *ast.DeclStmt:
	default:
		return []ending{{how: token.GOTO}}
	}
	return []ending{{}}
}

func (t trial) cases(stmt *ast.SwitchStmt) (endings []ending) {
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

func (t trial) isVariable(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && t.variable != nil && t.pass.TypesInfo.ObjectOf(name) == t.variable
}

func (t trial) value(e ast.Expr) constant.Value {
	info := t.pass.TypesInfo
	if c := info.Types[e].Value; c != nil {
		return c
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if t.isVariable(e) {
			return constant.MakeInt64(int64(t.character))
		}
	case *ast.UnaryExpr:
		if x := t.value(e.X); x != nil && e.Op == token.NOT {
			return constant.MakeBool(isFalse(x))
		}
	case *ast.BinaryExpr:
		switch x, y := t.value(e.X), t.value(e.Y); {
		case e.Op == token.LAND && (isFalse(x) || isFalse(y)), e.Op == token.LOR && (isTrue(x) || isTrue(y)):
			return constant.MakeBool(e.Op == token.LOR)
		case x == nil || y == nil || x.Kind() != y.Kind():
		case e.Op == token.LAND || e.Op == token.LOR:
			return x
		case e.Op.Precedence() == token.EQL.Precedence():
			return constant.MakeBool(constant.Compare(x, e.Op, y))
		}
	case *ast.CallExpr:
		if len(e.Args) == 0 {
			break
		}
		r := runeOf(t.value(e.Args[len(e.Args)-1]))
		set, isConst := flow.StringConst(info, e.Args[0])
		switch {
		case r == 0:
		case isConst && t.known(flow.Callee(info, e)).does.Test == catalog.Contains:
			return constant.MakeBool(strings.ContainsRune(set, r))
		case info.Types[e.Fun].IsType() && isNumeric(info.TypeOf(e)):
			return constant.MakeInt64(int64(r))
		case len(e.Args) == 1:
			return t.call(e.Fun, r)
		}
	}
	return nil
}

// call returns the one result that a function of a character gives for r.
func (t trial) call(fun ast.Expr, r rune) constant.Value {
	info := t.pass.TypesInfo
	var node ast.Node = ast.Unparen(fun)
	sig := signatureOf(info.TypeOf(fun))
	if object := namedFunc(info, fun); t.known(object).does.Test == catalog.IsPlainRune && strings.ContainsRune(`./\ `, r) {
		return constant.MakeBool(false)
	} else if fn := t.byObject[object]; fn != nil {
		node, sig = fn.decl, object.Signature()
	}
	if flow.Body(node) == nil || sig == nil || sig.Params().Len() != 1 || t.calls == maxTrialCalls {
		return nil
	}
	endings := trial{t.pkgState, sig.Params().At(0), r, t.calls + 1}.run(flow.Body(node).List)
	if slices.ContainsFunc(endings, func(e ending) bool { return e != endings[0] }) {
		return nil
	}
	return endings[0].result
}

func isTrue(c constant.Value) bool  { return c == constant.MakeBool(true) }
func isFalse(c constant.Value) bool { return c == constant.MakeBool(false) }
