package model

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// proofsOfTest returns the ways that one test, which is no && or ||, closes by its outcome.
func (pr *prover) proofsOfTest(test ast.Expr, outcome bool) []proof {
	switch e := test.(type) {
	case *ast.BinaryExpr:
		if call, ok := ast.Unparen(e.X).(*ast.CallExpr); ok && pr.saysAbsent(e, outcome) {
			return pr.proofsOfCall(call, false)
		}
		if isEqual(e, outcome) {
			return append(pr.proofsOfEqual(e.X, e.Y), pr.proofsOfEqual(e.Y, e.X)...)
		}
		if text, _ := flow.StringConst(pr.Info, e.Y); text == ".." && isEqual(e, !outcome) {
			return pr.closing(pr.Value(e.X), symbolic.Dots.Set())
		}
	case *ast.IndexExpr:
		if outcome && !pr.hasStrangersKeys(pr.Value(e.X)) {
			return pr.closing(pr.Value(e.Index), isHarmless) // found in a set of allowed names
		}
	case *ast.CallExpr:
		return pr.proofsOfCall(e, outcome)
	}
	return nil
}

func (pr *prover) hasStrangersKeys(set *flow.Value) bool {
	return symbolic.TaintOf(pr.eval.key(&flow.Value{Args: []*flow.Value{set}})).Who(symbolic.Leaving)&symbolic.Stranger != 0
}

// saysAbsent reports whether a comparison shows that strings.Index, or the like, found nothing.
func (pr *prover) saysAbsent(e *ast.BinaryExpr, outcome bool) bool {
	call, _ := ast.Unparen(e.X).(*ast.CallExpr)
	bound := pr.Info.Types[e.Y].Value
	if test := pr.aboutCall(call).does.Test; bound == nil || test != catalog.Index && test != catalog.IndexAny {
		return false
	}
	switch e.Op.String() + " " + bound.String() {
	case "< 0", "== -1":
		return outcome
	case ">= 0", "!= -1", "> -1":
		return !outcome
	}
	return false
}

// closing returns the proofs that follow once the ways are closed to v: for v, and for what it is a plain form of.
func (pr *prover) closing(v *flow.Value, ways symbolic.Ways) (proofs []proof) {
	if plain := v.Plain(); pr.about(plain).does.Transfer == catalog.MakesAbs && !ways.Has(inside) {
		return nil // Abs has worked the ".." in
	}
	for steps := 0; ways != 0 && steps < symbolic.MaxSteps; steps++ {
		proofs = append(proofs, proof{id: pr.identity(v), value: v, ways: ways})
		v = pr.sameFile(v)
		switch transfer := pr.about(v).does.Transfer; {
		case len(v.Args) == 0:
			return proofs
		case transfer == catalog.Relates && ways.Has(symbolic.Up):
			v, ways = v.Args[len(v.Args)-1], staysInside
		case transfer == catalog.JoinsPath && len(v.Args) == 2 && isText(v.Args[0], "."):
			v, ways = v.Args[1], ways&symbolic.Climbing
		case ways.Has(symbolic.Up) && len(pr.piecesOfName(v)) > 1:
			return append(proofs, pr.proofsOfPieces(pr.piecesOfName(v))...)
		case transfer == catalog.Rewrites, transfer == catalog.Respells:
			v = v.Args[0]
		case transfer == catalog.Replaces && len(v.Args) > 2 && isText(v.Args[1], `\`) && isText(v.Args[2], "/"):
			v = v.Args[0]
		case transfer == catalog.TrimsStart && isText(v.Args[len(v.Args)-1], "/"):
			v, ways = v.Args[0], ways&symbolic.Dotted
		default:
			return proofs
		}
	}
	return proofs
}

func isText(v *flow.Value, want string) bool {
	text, ok := v.Text()
	return ok && text == want
}

func (pr *prover) proofsOfEqual(x, y ast.Expr) []proof {
	t := pr.Info.TypeOf(x)
	switch {
	case flow.IsError(t) && pr.Info.Types[y].IsNil():
		if v := pr.Value(x).Plain(); v.Kind == flow.Call {
			return pr.proofsOfCall(v.Call, true)
		}
	case flow.IsText(t) && pr.Info.Types[x].Value == nil:
		own, other := pr.eval.taint(pr.Value(x)), pr.eval.taint(pr.Value(y))
		if text, _ := pr.Value(y).Text(); symbolic.HasDotDot(text) {
			return nil
		}
		if dir := pr.Value(x).Plain(); pr.about(dir).does.Transfer == catalog.TakesDir && pr.isCleanedBelow(dir.Args[0], other) {
			return pr.closing(dir.Args[0], staysInside)
		}
		// It equals a name that someone else chose, or its own root.
		if !other.IsStrangers() && other.By&own.By == 0 || pr.isHeadOf(y, x) {
			return pr.closing(pr.Value(x), isHarmless)
		}
		// It equals a form of itself, such as its base name.
		return pr.closing(pr.Value(x), other.ClosedWays())
	}
	return nil
}

// isCleanedBelow reports whether v is a cleaned path whose names are chosen by none of those who choose dir.
func (pr *prover) isCleanedBelow(v *flow.Value, dir taint) bool {
	return !slices.ContainsFunc(pr.eval.paths(v), func(p path) bool {
		return !p.IsClean() || !p.IsBuilt() || p.Tail().By&dir.By&^symbolic.Unknown != 0
	})
}

// isHeadOf reports whether a path was joined to root.
func (pr *prover) isHeadOf(root, joined ast.Expr) bool {
	v, id := pr.sameFile(pr.Value(joined)), pr.identity(pr.Value(root))
	return len(v.Args) > 1 && pr.identity(v.Args[0]) == id
}

// proofsOfCall returns what a call proves by returning outcome; true also stands for a nil error.
func (pr *prover) proofsOfCall(call *ast.CallExpr, outcome bool) []proof {
	operands := flow.Operands(pr.Info, call)
	does := pr.aboutCall(call).does
	if len(operands) == 0 {
		return nil
	}
	if does.Test == catalog.NoTest {
		return pr.proofsOfHelper(call, outcome)
	}
	first, last := pr.Value(operands[0]), pr.Value(operands[len(operands)-1])
	switch does.Test {
	case catalog.IsLocal:
		if outcome && pr.pkg.holds(does) {
			return pr.closing(last, symbolic.Leaving)
		}
	case catalog.IsAbs:
		if !outcome {
			return pr.closing(last, symbolic.Absolute.Set())
		}
	case catalog.IsMember:
		if list := first.Plain(); !outcome && isText(last, "..") && pr.about(list).does.Role == catalog.Splits {
			return pr.proofsOfParts(list)
		}
		if outcome && pr.eval.taint(first).Who(symbolic.Leaving)&symbolic.Stranger == 0 {
			return pr.closing(last, isHarmless)
		}
	case catalog.Parses:
		if outcome {
			return pr.closing(last, isHarmless)
		}
	case catalog.Contains, catalog.Index, catalog.ContainsAny, catalog.IndexAny:
		if text, ok := constText(last); ok && !outcome {
			return pr.closing(first, pr.closedByAbsence(text, does.Test == catalog.ContainsAny || does.Test == catalog.IndexAny))
		}
		if finder := last.Plain(); !outcome && signatureOf(finder.Type) != nil && finder.Expr != nil {
			return pr.closing(first, pr.pkg.closedByFinder(finder.Expr))
		}
	case catalog.HasPrefix:
		return pr.proofsOfPrefix(first, last, outcome)
	case catalog.MatchesText:
		if pattern, ok := pr.patternOf(first); ok {
			return pr.closing(last, closedByMatch(pattern, outcome, pr.pkg.windows))
		}
	}
	return nil
}

// closedByAbsence returns the ways that need text, or one of its characters.
// On Windows a test for the backslash is taken to stand beside one for the slash.
func (pr *prover) closedByAbsence(text string, anyOf bool) (ways symbolic.Ways) {
	separator := "/"
	if pr.pkg.windows {
		separator = `\`
	}
	if text == separator || anyOf && strings.Contains(text, separator) {
		ways |= symbolic.Nesting
	}
	if text == "." || text == ".." || anyOf && strings.Contains(text, ".") {
		ways |= symbolic.Dotted
	}
	if text == ".."+separator && !anyOf {
		ways |= symbolic.Up.Set()
	}
	return ways
}

func (pr *prover) proofsOfHelper(call *ast.CallExpr, outcome bool) (proofs []proof) {
	c := pr.callTo(call)
	if c == nil {
		return nil
	}
	vetted := c.vets().when(outcome)
	for param := range vetted.params().Params() {
		for _, arg := range c.args(param) {
			v, ways := pr.Value(arg), vetted.of(param)
			if c.vets().Cleaned&symbolic.Param(param) != 0 && !pr.passesAsClean(v) {
				ways &= symbolic.Absolute.Set()
			}
			for _, p := range pr.closing(v, ways) {
				p.fields = c.vets().Fields
				proofs = append(proofs, p)
			}
		}
	}
	return proofs
}

// passesAsClean reports whether v will do for a helper that takes its parameter to be cleaned. Only a stranger's text is known not to be.
func (pr *prover) passesAsClean(v *flow.Value) bool {
	paths := pr.eval.paths(v)
	pr.trust(paths)
	return !slices.ContainsFunc(paths, func(p path) bool { return !p.IsClean() && p.Taint().Open[symbolic.Up]&symbolic.Stranger != 0 })
}

func (pr *prover) trust(paths []path) {
	for _, p := range paths {
		if p.Head.Kind == symbolic.Parameter && len(p.Steps) == 0 {
			pr.trusted |= symbolic.Param(p.Head.Param)
		}
	}
}

// proofsOfPrefix accepts the prefix tests that are right. Those about ".." need a cleaned path.
func (pr *prover) proofsOfPrefix(text, prefix *flow.Value, outcome bool) []proof {
	if sum := text.Plain(); sum.Kind == flow.Binary && len(sum.Args) == 2 {
		if suffix, _ := sum.Args[1].Text(); len(suffix) == 1 && symbolic.EndsInSeparator(suffix) {
			text = sum.Args[0]
		}
	}
	all := func(v *flow.Value, test func(path) bool) bool {
		return !slices.ContainsFunc(pr.eval.paths(v), func(p path) bool { return !test(p) })
	}
	// A helper cannot see whether its parameter was cleaned; its callers are trusted to.
	isCleaned := pr.about(pr.sameFile(text)).does.Transfer == catalog.Relates || all(text, func(p path) bool {
		return p.IsClean() || p.IsEmpty() || p.Head.Kind == symbolic.Parameter && len(p.Steps) == 0 && outcome
	})
	constant, _ := prefix.Text()
	switch refusesUp := strings.TrimRight(constant, symbolic.Separators) == ".."; {
	case !outcome && constant == "/":
		return pr.closing(text, symbolic.Absolute.Set())
	case !outcome && refusesUp && isCleaned && constant != "..":
		return pr.closing(text, symbolic.Up.Set()) // ".." itself passes
	case !outcome && refusesUp && isCleaned:
		return pr.closing(text, symbolic.Climbing)
	case !outcome && constant == ".":
		if isCleaned {
			return pr.closing(text, symbolic.Climbing)
		}
		return pr.closing(text, symbolic.Dots.Set())
	case outcome && !refusesUp && constant != "/" && all(prefix, path.EndsInSeparator):
		if isCleaned {
			pr.trust(pr.eval.paths(text))
			return pr.closing(text, staysInside)
		}
		return pr.closing(text, symbolic.Absolute.Set())
	}
	return nil
}

// proofsOfParts returns what is proved of a text once none of the parts that it splits into is "..".
func (pr *prover) proofsOfParts(split *flow.Value) []proof {
	if len(split.Args) < 2 {
		return nil
	}
	// A function that finds the separators is trusted to know them.
	if separator, isConst := split.Args[1].Text(); isConst && pr.closedByAbsence(separator, false) != symbolic.Nesting {
		return nil
	}
	return pr.closing(split.Args[0], symbolic.Climbing)
}

// proofsOfLoop returns what holds after a loop that returns on meeting a bad part, or a bad character.
func (pr *prover) proofsOfLoop(loop *ast.RangeStmt) []proof {
	list := pr.Value(loop.X)
	if flow.IsText(list.Type) || list.Kind == flow.Choice && flow.IsText(list.Plain().Type) { // also as []byte(name)
		return pr.closing(list, pr.pkg.closedByLoop(loop))
	}
	var returns, dotDot bool
	for n := range ast.Preorder(loop.Body) {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			returns = true
		case *ast.BasicLit:
			dotDot = dotDot || n.Value == `".."`
		}
	}
	if returns && dotDot && pr.about(list.Plain()).does.Role == catalog.Splits {
		return pr.proofsOfParts(list.Plain())
	}
	return nil
}
