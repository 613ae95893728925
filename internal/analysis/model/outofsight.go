package model

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// outOfSight lists the arguments by which a call hands unknown code a path that
// escapes elsewhere in the declaration. To fix only those uses would hide this one.
func (j *judge) outOfSight(call staticCall, judged map[ast.Expr]bool) (candidates []*candidate) {
	b := j.fn.body()
	for i, arg := range b.textArgs(call) {
		if judged[arg] || !flow.IsText(b.Info.TypeOf(arg)) || b.grader.index().isGuard[call.CallExpr] {
			continue
		}
		u := j.handledUse(arg, call.CallExpr, call.does.Role == catalog.HandsOut)
		if len(u.paths) == 0 || !b.losesSight(call, i) {
			continue
		} else if b.pkg.handedOutBy(call.object) != 0 && b.followsSuccess(b.Value(arg), call.CallExpr) {
			continue
		}
		c := b.newCandidate(call, arg)
		judged[arg] = true // one list may go to several calls
		c.uses, candidates = []use{u}, append(candidates, c)
	}
	return candidates
}

// workingDirectories lists the stores by which such a path becomes the directory of a command.
func (j *judge) workingDirectories() (candidates []*candidate) {
	b := j.fn.body()
	for _, s := range j.fn.commandDirs {
		if u := j.handledUse(s.dir, s.dir, true); len(u.paths) > 0 {
			c := b.newCandidate(staticCall{knownFunc: unknownFunc}, s.dir)
			c.Target, c.uses, candidates = s.field, []use{u}, append(candidates, c)
		}
	}
	return candidates
}

// A commandDir is a value that is stored in the field Dir of an exec.Cmd.
type commandDir struct {
	dir   ast.Expr
	field *types.Var
}

func isCommandDir(v *types.Var) bool {
	return v != nil && v.Name() == "Dir" && v.IsField() && v.Pkg() != nil && v.Pkg().Path() == "os/exec"
}

// handledUse returns a use of those paths of e that escape elsewhere.
// If a program or a driver gets e, it is enough that a stranger's ".." was joined into it.
func (j *judge) handledUse(e ast.Expr, at ast.Node, handedOut bool) use {
	b := j.fn.body()
	u := use{Sink: Sink{Follow: true, Seen: Doubted, local: true}}
	for _, p := range b.prover.refined(b.Value(e), at) {
		if i := slices.IndexFunc(p.Steps, j.isHandled); i >= 0 {
			u.Write, u.paths = u.Write || j.handled[p.Steps[i].At], append(u.paths, p)
		} else if handedOut && slices.ContainsFunc(p.Steps, joinsStrangers) {
			u.paths = append(u.paths, p)
		}
	}
	return u
}

// joinsStrangers leaves out sums, which as often make a URL or an address.
func joinsStrangers(s step) bool {
	return s.Op == symbolic.Join && s.Taint.Open[symbolic.Up]&symbolic.Stranger != 0
}

// handsOutJoined cheaply tells the functions that may give a program or a driver a stranger's path.
func (fn *function) handsOutJoined() bool {
	return fn.anyCall(func(call staticCall) bool { return call.does.Role == catalog.HandsOut }) && fn.meetsStrangers()
}

func (j *judge) isHandled(s step) bool {
	_, ok := j.handled[s.At]
	return ok && s.Taint.Varies()
}

// textArgs yields the arguments that a call gives to parameters for strings or paths,
// if the callee is this package's, is not known until run time, or hands some out.
func (b *body) textArgs(call staticCall) iter.Seq2[int, ast.Expr] {
	return func(yield func(int, ast.Expr) bool) {
		sig := typekind.SignatureOf(b.Info.TypeOf(call.Fun))
		isHelper := b.pkg.byObject[call.object] != nil || b.pkg.handedOutBy(call.object) != 0
		if sig == nil || !b.isDynamic(call) && !isHelper && call.does.Role != catalog.HandsOut {
			return
		}
		for i, arg := range call.Args {
			i = min(i, sig.Params().Len()-1)
			if i < 0 || !typekind.HoldsText(sig.Params().At(i).Type()) {
				continue
			}
			// A program gets each string of a list, and finds a path after an option. To other callees a list is no path.
			parts := []ast.Expr{arg}
			if isList := !flow.IsText(sig.Params().At(i).Type()); call.does.Role == catalog.HandsOut || isList && isHelper {
				parts = b.partsOf(arg, map[*types.Var]bool{})
			} else if isList {
				continue
			}
			for _, part := range parts {
				if b.Info.Types[part].Value == nil && !yield(i, part) {
					return
				}
			}
		}
	}
}

// partsOf returns the strings that the declaration puts in a list, or after constant text, as in "--out="+path.
func (b *body) partsOf(e ast.Expr, seen map[*types.Var]bool) (parts []ast.Expr) {
	var inner []ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		if b.Info.Types[e.X].Value != nil {
			inner = []ast.Expr{e.Y}
		}
	case *ast.CompositeLit:
		inner = e.Elts
	case *ast.CallExpr:
		if b.aboutCall(e).does.Transfer == catalog.Formats && len(e.Args) == 2 && b.Info.Types[e.Args[0]].Value != nil {
			if format, _ := flow.StringConst(b.Info, e.Args[0]); !strings.HasPrefix(format, "%") && !strings.Contains(format, "/") {
				inner = e.Args[1:]
			}
		} else if b.Info.Types[e.Fun].IsBuiltin() || b.aboutCall(e).does.Transfer == catalog.Concats {
			inner = e.Args
		}
	case *ast.Ident:
		if v := b.Local(e); v != nil && v.Kind() == types.LocalVar && !flow.IsText(v.Type()) {
			for _, d := range b.Defs(v) {
				if d.Rhs != nil && !seen[v] {
					inner = append(inner, d.Rhs)
				}
			}
			if seen[v] = true; inner == nil {
				return nil
			}
		}
	}
	if inner == nil {
		return []ast.Expr{e}
	}
	for _, e := range inner {
		parts = append(parts, b.partsOf(e, seen)...)
	}
	return parts
}

// isDynamic reports whether a call is of a function value or an interface that the catalog does not describe.
func (b *body) isDynamic(call staticCall) bool {
	if call.object == nil {
		return b.Info.Types[call.Fun].IsValue()
	}
	return call.isAbstract() && !b.pkg.IsStandard(call.object) && call.op == nil && call.does.Transfer == catalog.NoTransfer
}
