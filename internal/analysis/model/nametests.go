package model

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/texttest"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// proofsOfTest returns what one test, which is no && or ||, proves by its outcome.
func (pr *prover) proofsOfTest(test ast.Expr, outcome bool) []proof {
	switch e := test.(type) {
	case *ast.BinaryExpr:
		if call, ok := ast.Unparen(e.X).(*ast.CallExpr); ok && pr.saysAbsent(e, outcome) {
			return pr.proofsOfCall(call, false)
		}
		if e.Op == token.EQL || e.Op == token.NEQ {
			return slices.Concat(pr.proofsOfComparison(e.X, e.Y, isEqual(e, outcome)), pr.proofsOfComparison(e.Y, e.X, isEqual(e, outcome)))
		}
	case *ast.IndexExpr:
		if outcome && !pr.hasStrangersKeys(pr.Value(e.X)) {
			return pr.closing(pr.Value(e.Index), texttest.Everything) // found in a set of allowed names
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

func isText(v *flow.Value, want string) bool {
	text, ok := v.Text()
	return ok && text == want
}

// proofsOfComparison returns what is proved of x once it is known to equal y, or to differ.
func (pr *prover) proofsOfComparison(x, y ast.Expr, equal bool) []proof {
	t, constant := pr.Info.TypeOf(x), pr.Info.Types[y].Value
	if first, ok := ast.Unparen(x).(*ast.IndexExpr); ok && flow.IsText(pr.Info.TypeOf(first.X)) && pr.isZero(first.Index) && constant != nil {
		return pr.closing(pr.Value(first.X), pr.pkg.separators().Prefix(string(flow.RuneOf(constant)), equal)) // name[0] == '/'
	}
	switch {
	case pr.Info.Types[x].Value != nil:
	case !equal:
		if text, _ := flow.StringConst(pr.Info, y); text == ".." {
			return pr.closing(pr.Value(x), texttest.Closing(symbolic.Dots.Set()))
		}
	case flow.IsError(t) && pr.Info.Types[y].IsNil():
		if v := pr.Value(x).Plain(); v.Kind == flow.Call {
			return pr.proofsOfCall(v.Call, true)
		}
	case flow.IsText(t):
		return pr.proofsOfEqual(pr.Value(x), pr.Value(y))
	case pr.isZero(y) && pr.lengthOf(x) != nil && flow.IsText(pr.Info.TypeOf(pr.lengthOf(x))):
		return pr.closing(pr.Value(pr.lengthOf(x)), texttest.Everything)
	}
	return nil
}

func (b *body) isZero(e ast.Expr) bool {
	c := b.Info.Types[e].Value
	return c != nil && c.String() == "0"
}

// lengthOf returns the x of len(x), or nil.
func (b *body) lengthOf(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && b.Info.Uses[flow.LastName(call.Fun)] == types.Universe.Lookup("len") {
		return call.Args[0]
	}
	return nil
}

// proofsOfEqual returns what is proved of text that equals other text.
func (pr *prover) proofsOfEqual(x, y *flow.Value) []proof {
	own, other := pr.eval.taint(x), pr.eval.taint(y)
	if text, _ := y.Text(); symbolic.HasDotDot(text) {
		return nil
	}
	if dir := x.Plain(); pr.about(dir).does.Transfer == catalog.TakesDir && pr.isChosenApart(dir.Args[0], other) {
		if pr.isCleaned(dir.Args[0]) {
			return pr.closing(dir.Args[0], texttest.StaysInside)
		}
		return pr.closing(dir.Args[0], texttest.StaysInside&^texttest.Closing(symbolic.Dots.Set())) // "dir/.." has the same Dir
	}
	// It equals a name that someone else chose, or its own root.
	if !other.IsStrangers() && other.By&own.By == 0 || pr.isHeadOf(y, x) {
		return pr.closing(x, texttest.Everything)
	}
	// It equals a form of itself, such as its base name.
	proved := texttest.Closing(other.ClosedWays())
	if pr.isCleaned(y) {
		proved |= texttest.Tidy
	}
	return pr.closing(x, proved)
}

// isChosenApart reports whether the names in v, or all of v if it is not built, are chosen by none of those who choose dir.
func (pr *prover) isChosenApart(v *flow.Value, dir taint) bool {
	return !slices.ContainsFunc(pr.eval.paths(v), func(p path) bool {
		if !p.IsBuilt() {
			return dir.IsStrangers() || p.Taint().By&dir.By != 0
		}
		return p.Tail().By&dir.By&^symbolic.Unknown != 0
	})
}

// isHeadOf reports whether a path was joined to root.
func (pr *prover) isHeadOf(root, joined *flow.Value) bool {
	v := pr.sameFile(joined)
	return len(v.Args) > 1 && pr.identity(v.Args[0]) == pr.identity(root)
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
			proved := texttest.Local | texttest.Closing(symbolic.Absolute.Set())
			if does.WantsClean {
				proved |= texttest.Tidy
			}
			return pr.closing(last, proved)
		}
	case catalog.IsAbs:
		if outcome {
			return pr.closing(last, texttest.Rooted)
		}
		return pr.closing(last, texttest.Closing(symbolic.Absolute.Set()))
	case catalog.IsMember:
		if text := pr.splitText(first); !outcome && isText(last, "..") && text != nil {
			return pr.closing(text, texttest.Closing(symbolic.Climbing))
		}
		if outcome && pr.eval.taint(first).Who(symbolic.Leaving)&symbolic.Stranger == 0 {
			return pr.closing(last, texttest.Everything)
		}
	case catalog.Parses:
		if !flow.IsText(last.Type) {
			last = first // the others say how to parse it
		}
		if outcome && does.Transfer == catalog.Decodes && len(operands) > 1 && !isURLEncoding(first) {
			return pr.closing(last, texttest.Closing(symbolic.Dotted)) // plain base64 has the slash
		} else if outcome {
			return pr.closing(last, texttest.Everything)
		}
	case catalog.Contains, catalog.Index, catalog.ContainsAny, catalog.IndexAny:
		if text, ok := flow.ConstText(last); ok && !outcome {
			return pr.closing(first, pr.pkg.separators().Absent(text, does.Test == catalog.ContainsAny || does.Test == catalog.IndexAny))
		}
		if finder := last.Plain(); !outcome && typekind.SignatureOf(finder.Type) != nil {
			return pr.closing(first, texttest.Closing(pr.pkg.code().Finder(finder.Expr)))
		}
	case catalog.HasPrefix:
		return pr.proofsOfPrefix(first, last, outcome)
	case catalog.MatchesText:
		if pattern, ok := pr.patternOf(first); ok && outcome {
			return pr.closing(last, texttest.Closing(pr.pkg.separators().Matched(pattern)))
		} else if ok {
			return pr.closing(last, texttest.Closing(pr.pkg.separators().Unmatched(pattern)))
		}
	}
	return nil
}

// proofsOfPrefix returns what follows from text starting with a prefix, or not.
func (pr *prover) proofsOfPrefix(text, prefix *flow.Value, starts bool) []proof {
	var proved texttest.Proved
	if constant, ok := prefix.Text(); ok {
		proved = pr.pkg.separators().Prefix(constant, starts)
	} else if starts && pr.endsInSeparator(prefix) {
		proved = texttest.Prefixed
	}
	// With a separator added, the directory itself has the prefix too.
	if sum := text.Plain(); sum.Kind == flow.Binary && len(sum.Args) == 2 {
		if suffix, _ := sum.Args[1].Text(); len(suffix) == 1 && symbolic.EndsInSeparator(suffix) {
			if text = sum.Args[0]; proved.Has(texttest.NoLeadingUp) {
				proved |= texttest.Closing(symbolic.Dots.Set())
			}
		}
	}
	if !starts {
		return pr.closing(text, proved)
	}
	return within(prefix, pr.closing(text, proved))
}

// endsInSeparator reports whether a prefix does, so that "/srv/data-old" does not pass for "/srv/data".
func (b *body) endsInSeparator(prefix *flow.Value) bool {
	paths := b.eval.paths(prefix)
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(p path) bool { return !p.EndsInSeparator() })
}

// patternOf returns the source of a regular expression, compiled or not.
func (b *body) patternOf(v *flow.Value) (string, bool) {
	if v = b.pkg.initial(v); b.about(v).does.Role == catalog.Compiles && len(v.Args) == 1 {
		v = b.pkg.initial(v.Args[0])
	}
	return v.Text()
}

func (pkg *pkgState) separators() texttest.Separators {
	if pkg.windows {
		return texttest.Windows
	}
	return texttest.Unix
}

func (pkg *pkgState) code() texttest.Code {
	return texttest.Code{Separators: pkg.separators(), Info: pkg.Info, Halts: pkg.halts, Decl: func(object *types.Func) *ast.FuncDecl {
		if fn := pkg.byObject[object]; fn != nil {
			return fn.decl.(*ast.FuncDecl)
		}
		return nil
	}}
}
