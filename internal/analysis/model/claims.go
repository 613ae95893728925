package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A claim is what the outcome of a condition can prove about a value.
type claim uint8

const (
	staysLocal claim = iota // the text cannot climb with ".."
	notALink                // the directory entry is not a symlink
	isConstant              // the text equals a constant
)

// A proof names the value that a claim holds for.
type proof struct {
	id    flow.ID
	value *flow.Value
}

// gatesProving returns, for each value, the branches of the declaration that prove the claim.
func (ev *evaluator) gatesProving(c claim) map[flow.ID][]flow.Gate {
	if ev.claims[c] != nil {
		return ev.claims[c]
	}
	gates := map[flow.ID][]flow.Gate{}
	ev.claims[c] = gates
	for n := range ast.Preorder(ev.Decl) {
		if flow.Body(n) == nil {
			continue
		}
		for _, cond := range ev.Conditions(n) {
			for _, outcome := range []bool{true, false} {
				for _, p := range ev.proofsOfBranch(c, cond, outcome) {
					gates[p.id], ev.claimed[p.id] = append(gates[p.id], flow.Gate{Node: cond, Branch: true, Outcome: outcome}), p.value
				}
			}
		}
	}
	for _, list := range gates {
		slices.SortStableFunc(list, func(a, b flow.Gate) int { return int(a.Node.Pos() - b.Node.Pos()) })
	}
	return gates
}

// proofsOfBranch is proofs for a condition that may be a case of a switch on a value.
func (ev *evaluator) proofsOfBranch(c claim, cond ast.Expr, outcome bool) []proof {
	if _, isCase := ev.Parent(cond).(*ast.CaseClause); isCase {
		if tag := ev.Parent(ev.Parent(ev.Parent(cond))).(*ast.SwitchStmt).Tag; tag != nil {
			cond = &ast.BinaryExpr{X: tag, Op: token.EQL, Y: cond}
		}
	}
	return ev.proofs(c, cond, outcome)
}

// proofs returns the values that the claim holds for once cond has had the given outcome.
func (ev *evaluator) proofs(c claim, cond ast.Expr, outcome bool) []proof {
	defer ev.fn.pkg.descend()()
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return ev.proofs(c, e.X, !outcome)
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			left, right := ev.proofs(c, e.X, outcome), ev.proofs(c, e.Y, outcome)
			if outcome == (e.Op == token.LAND) {
				return append(left, right...)
			}
			return slices.DeleteFunc(left, func(p proof) bool {
				return !slices.ContainsFunc(right, func(q proof) bool { return p.id == q.id })
			})
		}
	case *ast.Ident:
		if d := ev.OnlyDef(e); d != nil && d.Rhs.End() <= e.Pos() {
			return ev.proofs(c, d.Rhs, outcome)
		}
	}
	switch c {
	case notALink:
		return ev.testedEntry(ast.Unparen(cond), outcome)
	case isConstant:
		if test, ok := ast.Unparen(cond).(*ast.BinaryExpr); ok && isEqual(test, outcome) && ev.isName(test.Y) {
			return []proof{{ev.ID(ev.Value(test.X)), ev.Value(test.X)}}
		}
		return nil
	}
	switch e := ast.Unparen(cond).(type) {
	case *ast.BinaryExpr:
		if isEqual(e, outcome) {
			return append(ev.proofsOfEqual(e.X, e.Y), ev.proofsOfEqual(e.Y, e.X)...)
		}
	case *ast.IndexExpr:
		if outcome {
			return ev.local(ev.Value(e.Index)) // found in a set of allowed names
		}
	case *ast.CallExpr:
		return ev.proofsOfCall(e, outcome)
	}
	return nil
}

// isName reports whether e is a constant that names something inside a directory.
func (ev *evaluator) isName(e ast.Expr) bool {
	text, _ := flow.StringConst(ev.Info, e)
	return strings.Trim(text, separators+".") != "" && !strings.Contains(text, "..")
}

func isEqual(e *ast.BinaryExpr, outcome bool) bool {
	return e.Op == token.EQL && outcome || e.Op == token.NEQ && !outcome
}

// testedEntry returns the directory entry that a test has shown not to be a symlink.
func (ev *evaluator) testedEntry(test ast.Expr, outcome bool) []proof {
	var entry ast.Expr
	switch e := test.(type) {
	case *ast.BinaryExpr:
		// A walk reports an error only for its root, a directory or an entry that is gone.
		if err := ev.Value(e.X).Plain(); err.Kind == flow.Param && err.Index > 0 && flow.IsError(err.Type) && isEqual(e, !outcome) && ev.Info.Types[e.Y].IsNil() {
			v := &flow.Value{Kind: flow.Param, Var: ev.Params[err.Index-1]}
			return []proof{{ev.ID(v), v}}
		}
		mask, ok := ast.Unparen(e.X).(*ast.BinaryExpr)
		if !ok || mask.Op != token.AND {
			return nil
		}
		name := LastName(mask.Y)
		isZero := types.ExprString(e.Y) == "0"
		if isZero && isEqual(e, outcome) && (ev.mentionsModeSymlink(mask.Y) || name != nil && name.Name == "ModeType") ||
			ev.mentionsModeSymlink(e.Y) && isEqual(e, !outcome) {
			entry = mask.X
		}
	case *ast.CallExpr:
		switch ev.fn.pkg.nameOf(flow.Callee(ev.Info, e)) {
		case "io/fs.DirEntry.IsDir", "io/fs.FileInfo.IsDir", "io/fs.FileMode.IsDir", "io/fs.FileMode.IsRegular":
			if operands := flow.Operands(ev.Info, e); outcome && len(operands) == 1 {
				entry = operands[0]
			}
		}
	}
	if entry == nil {
		return nil
	}
	v := ev.describedEntry(ev.Value(entry))
	return []proof{{ev.ID(v), v}}
}

func (ev *evaluator) local(v *flow.Value) []proof {
	if !flow.IsText(v.Type) {
		return nil
	}
	proofs := []proof{{ev.identity(v), v}}
	if same := ev.sameFile(v); ev.fn.pkg.nameOf(same.Func) == "path/filepath.Rel" && len(same.Args) == 2 {
		proofs = append(proofs, proof{ev.identity(same.Args[1]), same.Args[1]})
	}
	return proofs
}

func (ev *evaluator) proofsOfEqual(x, y ast.Expr) []proof {
	t := ev.Info.TypeOf(x)
	switch {
	case flow.IsError(t) && ev.Info.Types[y].IsNil():
		if v := ev.Value(x).Plain(); v.Kind == flow.Call {
			return ev.proofsOfCall(v.Call, true)
		}
	case flow.IsText(t) && ev.Info.Types[x].Value == nil:
		// Equal to its own base name, to a constant, or to the root.
		if other := ev.taint(ev.Value(y)); !other.has(climbs) && other.Raw&ev.taint(ev.Value(x)).Raw == 0 || ev.isHeadOf(y, x) {
			return ev.local(ev.Value(x))
		}
	}
	return nil
}

func (ev *evaluator) isHeadOf(root, path ast.Expr) bool {
	v := ev.sameFile(ev.Value(path))
	return len(v.Args) > 1 && ev.identity(v.Args[0]) == ev.identity(ev.Value(root))
}

// proofsOfCall returns what a call proves by returning outcome; true also stands for a nil error.
func (ev *evaluator) proofsOfCall(call *ast.CallExpr, outcome bool) []proof {
	operands := flow.Operands(ev.Info, call)
	if len(operands) == 0 {
		return nil
	}
	first, last := operands[0], operands[len(operands)-1]
	switch ev.fn.pkg.nameOf(flow.Callee(ev.Info, call)) {
	case "path/filepath.IsLocal", "io/fs.ValidPath", "path/filepath.Localize", "slices.Contains":
		if outcome {
			return ev.local(ev.Value(last))
		}
	case "strings.Contains", "strings.ContainsAny":
		if text, _ := ev.Value(last).Text(); !outcome && (text == ".." || text == "/" || text == `/\` || text == `\/`) {
			return ev.local(ev.Value(first))
		}
	case "strings.HasPrefix":
		return ev.proofsOfPrefix(ev.Value(first), ev.Value(last), outcome)
	case "regexp.Regexp.MatchString":
		if outcome && ev.matchesOneElement(ev.Value(first)) {
			return ev.local(ev.Value(last))
		}
	default:
		return ev.proofsOfHelper(call, outcome)
	}
	return nil
}

func (ev *evaluator) proofsOfHelper(call *ast.CallExpr, outcome bool) (proofs []proof) {
	if c := ev.callTo(call); c != nil {
		for param := range c.vets().when(outcome).all {
			for _, arg := range c.args(param) {
				proofs = append(proofs, ev.local(ev.Value(arg))...)
			}
		}
	}
	return proofs
}

// proofsOfPrefix accepts the two prefix tests that are right. Both need a cleaned path.
func (ev *evaluator) proofsOfPrefix(text, prefix *flow.Value, outcome bool) []proof {
	if sum := text.Plain(); sum.Kind == flow.Binary && len(sum.Args) == 2 {
		if suffix, _ := sum.Args[1].Text(); len(suffix) == 1 && endsInSeparator(suffix) {
			text = sum.Args[0]
		}
	}
	all := func(v *flow.Value, test func(Path) bool) bool {
		return !slices.ContainsFunc(ev.paths(v), func(p Path) bool { return !test(p) })
	}
	constant, _ := prefix.Text()
	up := strings.TrimRight(constant, separators) == ".."
	if outcome == up || outcome && !all(prefix, Path.endsInSeparator) {
		return nil
	}
	// A helper cannot see whether its parameter was cleaned; its callers are trusted to.
	cleaned := func(p Path) bool {
		return p.IsClean() || p.IsEmpty() || p.Head.Kind == parameter && len(p.Steps) == 0 && outcome
	}
	if ev.fn.pkg.nameOf(ev.sameFile(text).Func) == "path/filepath.Rel" || all(text, cleaned) {
		return ev.local(text)
	}
	return nil
}

// matchesOneElement reports whether a regular expression accepts only whole strings without a slash.
func (ev *evaluator) matchesOneElement(re *flow.Value) bool {
	if re = re.Plain(); re.Kind == flow.Global {
		if re = ev.fn.pkg.initializer(re.Var); re == nil {
			return false
		}
	}
	if re = re.Plain(); ev.fn.pkg.nameOf(re.Func) != "regexp.MustCompile" || len(re.Args) != 1 {
		return false
	}
	pattern, _ := re.Args[0].Text()
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && parsed.Op == syntax.OpConcat &&
		parsed.Sub[0].Op == syntax.OpBeginText && parsed.Sub[len(parsed.Sub)-1].Op == syntax.OpEndText && !admitsSlash(parsed)
}

func admitsSlash(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '/')
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if bounds[0] <= '/' && '/' <= bounds[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(re.Sub, admitsSlash)
}
