package plan

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/form/check"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// proofs holds the points past which a path is known to be inside its boundary, as a check there would show.
type proofs struct {
	gates map[pathIn][]proof
	calls map[*ast.CallExpr]pathIn // whose errors tell the same
}

type pathIn struct {
	f  *flow.Func
	id flow.ID
}

type proof struct {
	flow.Gate
	check.Mode
}

func identify(f *flow.Func, path ast.Expr) pathIn { return pathIn{f, f.ID(f.Value(path))} }

func (p *proofs) add(f *flow.Func, path ast.Expr, call *ast.CallExpr, mode check.Mode) {
	if mode.Follows {
		p.calls[call] = identify(f, path)
	}
	if gate, ok := f.SuccessOf(call); ok {
		p.gates[identify(f, path)] = append(p.gates[identify(f, path)], proof{gate, mode})
	}
}

// addOperation notes what the success of a confined call shows. What a call has just made, or renamed into place, is no link.
func (p *proofs) addOperation(env *form.Env, u *pathflow.Use) {
	makes := u.Op.HasFlags || u.Op.Method == "Mkdir" || u.Op.Method == "Rename"
	p.add(env.At(u.Call.Pos()), u.Expr, u.Call, check.Mode{Follows: u.Reach.Follows || makes, RefusesRoot: u.Reach.AsFile})
}

// addHelper is addOperation for the call of a helper that an earlier fix wrote, which only its name describes.
func (p *proofs) addHelper(env *form.Env, u *pathflow.Use) {
	name := strings.ToLower(flow.Callee(env.Info, u.Call).Name())
	hasPrefix := func(prefixes string) bool {
		return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	mode := check.Mode{
		Follows:     !hasPrefix("checkentry lstat lchown readlink remove symlink link"),
		RefusesRoot: hasPrefix("checkbelow checkentrybelow createin writefile readfile rename"),
	}
	p.add(env.At(u.Call.Pos()), u.Expr, u.Call, mode)
}

func (p *proofs) addCheck(f *flow.Func, path ast.Expr, mode check.Mode) {
	// The path is evaluated whenever its statement starts.
	p.gates[identify(f, path)] = append(p.gates[identify(f, path)], proof{flow.Gate{Node: path}, mode})
}

// show reports whether every way to a path has shown what a check of the mode would.
func (p *proofs) show(f *flow.Func, path ast.Expr, mode check.Mode) bool {
	var gates []flow.Gate
	for _, known := range flow.Near(p.gates[identify(f, path)], path, func(p proof) ast.Node { return p.Node }) {
		if known.Covers(mode) {
			if known.Node == path {
				return true
			}
			gates = append(gates, known.Gate)
		}
	}
	return f.Passes(path, gates)
}

// isReturnedWithError reports whether a path is returned with a new error, or with that of a confined call on it:
//
//	return p, os.WriteFile(p, data, 0o600)
func (p *proofs) isReturnedWithError(env *form.Env, u *pathflow.Use) bool {
	f := env.At(u.Expr.Pos())
	ret, ok := f.Parent(u.Expr).(*ast.ReturnStmt)
	if !ok || !flow.IsError(f.Info.TypeOf(ret.Results[len(ret.Results)-1])) {
		return false
	}
	return !slices.ContainsFunc(f.Value(ret.Results[len(ret.Results)-1]).Leaves(), func(err *flow.Value) bool {
		return p.calls[err.Call] != identify(f, u.Expr) && catalog.Describe(catalog.Name(err.Func), "").Role != catalog.MakesError
	})
}
