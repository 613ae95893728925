package plan

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/failure"
	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// An operation is a call that a method of the path type can make.
type operation struct {
	*catalog.Op
	method string
	// notRoot says why the method may only check the path, even on os.Root.
	notRoot string
}

// sinkAt returns the catalog's row for a call, or for a conversion such as http.Dir, or nil.
func (p *Planner) sinkAt(call *ast.CallExpr) *catalog.Op {
	if old := p.oldRoots[call]; old != nil {
		return old.calls[call]
	} else if fun := p.Info.Types[call.Fun]; fun.IsType() {
		return catalog.Lookup(catalog.TypeName(fun.Type))
	} else if p.lacksArguments(call) {
		return nil
	}
	return catalog.Lookup(p.calleeName(call))
}

// lacksArguments reports whether a call is still being typed.
func (p *Planner) lacksArguments(call *ast.CallExpr) bool {
	callee := flow.Callee(p.Info, call)
	return callee != nil && len(call.Args) < callee.Signature().Params().Len() && !callee.Signature().Variadic() && !p.takesResults(call)
}

// operationAt returns how the path type makes a call, or says why it cannot.
func (p *Planner) operationAt(call *ast.CallExpr) (*operation, string) {
	sink := p.sinkAt(call)
	if sink == nil || catalog.SupportMethod(sink) == "" || p.takesResults(call) {
		return nil, "os.Root has nothing like " + types.ExprString(call.Fun)
	}
	op := &operation{Op: sink, method: catalog.SupportMethod(sink)}
	if reason := p.hazardAt(call); reason != "" {
		return nil, reason
	}
	first := sink.Args[0].Index
	switch {
	case sink.Perm != 0 && p.mentionsAny(call.Args[sink.Perm], "ModeSetuid", "ModeSetgid", "ModeSticky"):
		return nil, "os.Root refuses the setuid, setgid and sticky bits"
	case first > 0 && p.oldRoots[call] == nil && !p.effects.Pure(call.Args[first]) && slices.ContainsFunc(call.Args[:first], func(e ast.Expr) bool { return !p.effects.Pure(e) }):
		return nil, "the arguments would be evaluated in another order"
	case sink.Kind == catalog.Glob:
		if list := p.takerOf(value{call, 0}); list == nil || p.obstacleToRetyping(list) != "" {
			op.method = "GlobStrings"
		}
	case op.method == "HTTPDir" && !p.onlyNeedsInterface(call):
		return nil, "the code needs the type http.Dir"
	case sink.HasFlags:
		if names, known := p.flagNames(call.Args[first+1]); !known || slices.ContainsFunc(names, isUnportable) {
			op.method = "OpenFileAny"
			if slices.ContainsFunc(names, isUnportable) {
				op.notRoot = "os.Root treats the flag " + names[slices.IndexFunc(names, isUnportable)] + " in its own way"
			}
		}
	}
	return op, ""
}

func isUnportable(flag string) bool {
	return !slices.Contains(strings.Fields("O_RDONLY O_WRONLY O_RDWR O_APPEND O_CREATE O_CREAT O_EXCL O_SYNC O_TRUNC"), flag)
}

// flagNames lists the named constants that open flags are made of, and reports whether that is all there is.
func (p *Planner) flagNames(flags ast.Expr) (names []string, known bool) {
	known = true
	flow.Walk(p.At(flags.Pos()).Value(flags), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		if v.Kind != flow.Const {
			known = known && (v.Kind == flow.Choice || v.Kind == flow.Binary)
			return true
		}
		before := len(names)
		if v.Expr != nil {
			index.Contains(v.Expr, func(id *ast.Ident) bool {
				if c, ok := p.Info.Uses[id].(*types.Const); ok && strings.HasPrefix(c.Name(), "O_") && c.Pkg() != p.Pass.Pkg {
					names = append(names, c.Name())
				} else if ok {
					known = false
				}
				return false
			})
		}
		known = known && (len(names) > before || v.Const == nil || constant.Sign(v.Const) == 0)
		return false
	})
	return names, known
}

// mentionsAny reports whether e, or a local variable that it reads, names one of package os's constants.
func (p *Planner) mentionsAny(e ast.Expr, names ...string) (found bool) {
	flow.Walk(p.At(e.Pos()).Value(e), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		found = found || v.Expr != nil && p.names(v.Expr, names...)
		return !found
	})
	return found
}

// names reports whether n mentions one of some names of the standard library.
func (p *Planner) names(n ast.Node, names ...string) bool {
	return index.Contains(n, func(id *ast.Ident) bool {
		object := p.Info.Uses[id]
		return slices.Contains(names, id.Name) && object != nil && (object.Pkg() == nil || isStandard(object.Pkg()))
	})
}

func isStandard(pkg *types.Package) bool {
	return slices.Contains(strings.Fields("errors fmt io io/fs io/ioutil log net/http net/url os path path/filepath strconv strings syscall"), pkg.Path())
}

// hazardAt says how a call's refusal would break the code around it, or returns "".
func (p *Planner) hazardAt(call *ast.CallExpr) string {
	return remember(p, "hazard", call, func() string { return p.findHazard(call) })
}

func (p *Planner) findHazard(call *ast.CallExpr) string {
	f, sink := p.At(call.Pos()), p.sinkAt(call)
	if reason := failure.Hazard(f, call, sink != nil && (sink.Method == "Stat" || sink.Method == "Lstat")); reason != "" {
		return reason
	}
	if p.endsDroppedWalk(call) && p.skipOf(call, call.Args[sink.Args[0].Index]) == nil {
		return droppedWalk
	}
	return ""
}
