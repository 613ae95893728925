package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// mentionsOf returns the expressions that stand for a function declaration or literal.
func (p *Planner) mentionsOf(fn ast.Node) (mentions []ast.Expr) {
	if lit, ok := fn.(*ast.FuncLit); ok {
		return p.At(fn.Pos()).MentionsOf(lit)
	}
	for _, id := range p.Mentions(p.Info.Defs[fn.(*ast.FuncDecl).Name]) {
		mentions = append(mentions, p.Named(id))
	}
	return mentions
}

// callsOf returns the calls that name a function.
func (p *Planner) callsOf(fn ast.Node) []*ast.CallExpr {
	return remember(p, "calls", fn, func() []*ast.CallExpr {
		return p.callsAround(fn, func(call *ast.CallExpr, mention ast.Expr) bool { return call.Fun == mention })
	})
}

func (p *Planner) callsAround(fn ast.Node, test func(call *ast.CallExpr, mention ast.Expr) bool) (calls []*ast.CallExpr) {
	for _, mention := range p.mentionsOf(fn) {
		if call, ok := p.Parent(mention).(*ast.CallExpr); ok && test(call, mention) {
			calls = append(calls, call)
		}
	}
	return calls
}

// isSupport reports whether a function belongs to the support code.
func (p *Planner) isSupport(fn ast.Node) bool {
	decl, ok := fn.(*ast.FuncDecl)
	return ok && catalog.SupportCall(p.Info.Defs[decl.Name].(*types.Func)) != ""
}

// obstacleToChanging says why a function's signature must stay as it is, or returns "".
func (p *Planner) obstacleToChanging(fn ast.Node) string {
	return remember(p, "change", fn, func() string { return p.examineFunction(fn) })
}

func (p *Planner) examineFunction(fn ast.Node) string {
	name := "a function literal"
	if decl, ok := fn.(*ast.FuncDecl); ok {
		name = decl.Name.Name
		switch {
		case decl.Name.IsExported(), p.isPublished(decl), decl.Recv != nil && p.HasAbstract(name):
			return "the signature of " + name + " is not the package's alone to change"
		case !p.can.Fresh:
			return "a file of another build may come to call " + name + "; rootfix -fix can tell"
		case decl.Recv == nil && p.Outside().Mentions[name], decl.Recv != nil && p.Outside().Members[name]:
			return "a test or a file of another build uses " + name
		}
	} else if p.hasDeclaredType(fn.(*ast.FuncLit)) {
		return "the path goes through a closure whose type is declared"
	}
	mentions := p.mentionsOf(fn)
	if len(p.callsOf(fn))+len(p.walksCalling(fn)) < len(mentions) || slices.ContainsFunc(p.callsOf(fn), p.takesResults) {
		return "the path goes through " + name + ", which is used as a value"
	}
	for _, mention := range mentions {
		if reason := p.obstacleAt(mention.Pos()); reason != "" {
			return reason
		}
	}
	return ""
}

func (p *Planner) hasDeclaredType(lit *ast.FuncLit) bool {
	switch holder := p.Parent(lit).(type) {
	case *ast.AssignStmt:
		return holder.Tok != token.DEFINE || len(holder.Lhs) != 1
	case *ast.ValueSpec:
		return holder.Type != nil
	}
	return false
}

// isPublished reports whether a go:linkname directive gives the function to other code.
func (p *Planner) isPublished(decl *ast.FuncDecl) bool {
	return remember(p, "published", nil, func() map[string]bool {
		names := map[string]bool{}
		for _, file := range p.Files {
			for _, group := range file.Syntax.Comments {
				for _, c := range group.List {
					if words := strings.Fields(c.Text); len(words) > 1 && words[0] == "//go:linkname" {
						names[words[1]] = true
					}
				}
			}
		}
		return names
	})[decl.Name.Name]
}

// canSplit reports whether a function's body can move to a new function that the old one calls.
func (p *Planner) canSplit(fn ast.Node) bool {
	decl, ok := fn.(*ast.FuncDecl)
	if !ok {
		return false
	}
	// Another build may have a twin of the function, which would lack the new one.
	if p.FileAt(decl.Pos()).Constrained() && slices.ContainsFunc(p.callsOf(fn), func(call *ast.CallExpr) bool { return p.FileAt(call.Pos()) != p.FileAt(decl.Pos()) }) {
		return false
	}
	isUnnamed := func(v *types.Var) bool { return (v.Name() == "" || v.Name() == "_") && v.Kind() != types.RecvVar }
	recovers := func(id *ast.Ident) bool {
		return p.Info.Uses[id] == types.Universe.Lookup("recover") && p.At(decl.Pos()).Enclosing(id) == fn
	}
	return !slices.ContainsFunc(flow.Params(p.At(decl.Pos()).Signature(fn)), isUnnamed) && !index.Contains(decl.Body, recovers)
}
