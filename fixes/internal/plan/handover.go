package plan

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/boundary"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/form/onecall"
	"github.com/rootfix/rootfix/fixes/internal/pathflow"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// A handover carries the boundaries of one group's paths into the private functions that they are passed to.
type handover struct {
	env        *form.Env
	at         func(path ast.Expr, use ast.Node) *boundary.Boundary
	signatures map[*ast.FuncDecl]*onecall.Signature
	order      []*onecall.Signature
	received   map[*types.Var]*boundary.Boundary
	asked      map[*types.Var]bool
	passed     map[*types.Var][]*pathflow.Use
}

// canGainParameter reports whether the function of a parameter can be given another.
func (p *Planner) canGainParameter(param *types.Var) bool {
	decl, ok := p.env.DeclAt(param.Pos()).(*ast.FuncDecl)
	if !ok || param == p.env.Info.Defs[decl.Name].(*types.Func).Signature().Recv() {
		return false
	}
	return onecall.NewSignature(&p.env, decl, p.opts.Host.Can()) != nil
}

func (c *cover) newHandover() *handover {
	h := &handover{
		env: c.env, signatures: map[*ast.FuncDecl]*onecall.Signature{}, received: map[*types.Var]*boundary.Boundary{},
		asked: map[*types.Var]bool{}, passed: map[*types.Var][]*pathflow.Use{},
		at: func(path ast.Expr, use ast.Node) *boundary.Boundary {
			b, _ := c.env.Resolver.At(path, use, c.strangersTree)
			return b
		},
	}
	for _, param := range c.params {
		h.passed[param] = nil
		if decl := c.env.DeclAt(param.Pos()).(*ast.FuncDecl); h.signatures[decl] == nil {
			h.signatures[decl] = onecall.NewSignature(c.env, decl, c.opts.Host.Can())
			h.order = append(h.order, h.signatures[decl])
		}
	}
	for _, u := range c.uses {
		if _, ok := h.passed[u.Param]; ok && !c.isLeft(u) {
			h.passed[u.Param] = append(h.passed[u.Param], u)
		}
	}
	return h
}

// boundaryOf returns that of a parameter, or nil unless every call of its function passes a path that the group confines.
func (h *handover) boundaryOf(param *types.Var) *boundary.Boundary {
	uses, ok := h.passed[param]
	if !ok || h.asked[param] {
		return h.received[param] // nil for a function that calls itself with the path
	}
	h.asked[param] = true
	decl := h.env.DeclAt(param.Pos()).(*ast.FuncDecl)
	signature := h.signatures[decl]
	if len(uses) != len(signature.Calls) {
		return nil
	}
	var given []*boundary.Boundary
	for i, call := range signature.Calls {
		j := slices.IndexFunc(uses[i:], func(u *pathflow.Use) bool { return u.Call == call })
		if j < 0 || flow.Contains(decl, call) {
			return nil
		}
		b := h.at(uses[i+j].Expr, call)
		if b == nil || b.Root == "" {
			return nil
		}
		given = append(given, b)
	}
	h.received[param] = signature.Receive(h.env, param, given)
	return h.received[param]
}

func (h *handover) steps() (steps []form.Step) {
	for _, signature := range h.order {
		steps = append(steps, signature.Steps(h.env)...)
	}
	return steps
}
