package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/fixes/internal/effects"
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
func (p *Planner) callsOf(fn ast.Node) (calls []*ast.CallExpr) {
	for _, mention := range p.mentionsOf(fn) {
		if call, ok := p.Parent(mention).(*ast.CallExpr); ok && call.Fun == mention {
			calls = append(calls, call)
		}
	}
	return calls
}

// walksCalling returns the calls of filepath.Walk and WalkDir that are given a function.
func (p *Planner) walksCalling(fn ast.Node) (walks []*ast.CallExpr) {
	for _, mention := range p.mentionsOf(fn) {
		if call, ok := p.Parent(mention).(*ast.CallExpr); ok && p.isWalk(call) && call.Args[1] == mention {
			walks = append(walks, call)
		}
	}
	return walks
}

func (p *Planner) isWalk(call *ast.CallExpr) bool {
	sink := p.sinkAt(call)
	return sink != nil && sink.Kind == catalog.Walk && len(call.Args) == 2
}

// walkedParameter returns the parameter that gets a walk's paths, if its type can change, and otherwise nil.
func (p *Planner) walkedParameter(call *ast.CallExpr) *types.Var {
	if p.isWalk(call) {
		if fn := p.functionOf(call.Args[1]); fn != nil && p.obstacleToChanging(fn) == "" {
			return p.At(fn.Pos()).Signature(fn).Params().At(0)
		}
	}
	return nil
}

// isSupport reports whether a function belongs to the support code.
func (p *Planner) isSupport(fn ast.Node) bool {
	decl, ok := fn.(*ast.FuncDecl)
	return ok && catalog.SupportCall(p.Info.Defs[decl.Name].(*types.Func)) != ""
}

// obstacleToChanging says why a function's signature must stay as it is, or returns "".
func (p *Planner) obstacleToChanging(fn ast.Node) string {
	reason, ok := p.obstacles[fn]
	if !ok {
		reason = p.examineFunction(fn)
		p.obstacles[fn] = reason
	}
	return reason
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

// isPublished reports whether a directive, such as go:linkname or export, gives the function to other code.
func (p *Planner) isPublished(decl *ast.FuncDecl) bool {
	if p.published == nil {
		p.published = map[string]bool{}
		for _, file := range p.Files {
			for _, group := range file.Syntax.Comments {
				for _, c := range group.List {
					if rest, ok := strings.CutPrefix(c.Text, "//go:linkname "); ok && len(strings.Fields(rest)) > 0 {
						p.published[strings.Fields(rest)[0]] = true
					}
				}
			}
		}
	}
	return p.published[decl.Name.Name]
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

// splitName names the function that takes over a body.
func (p *Planner) splitName(decl *ast.FuncDecl, taken func(string) bool) string {
	old := []rune(decl.Name.Name)
	// Lower the first word, which may be an initialism: URLPath gives urlPath.
	for i := 0; i < len(old) && unicode.IsUpper(old[i]) && (i == 0 || i+1 == len(old) || !unicode.IsLower(old[i+1])); i++ {
		old[i] = unicode.ToLower(old[i])
	}
	return FirstFree(func(name string) bool {
		if decl.Recv != nil {
			return !taken(name) && p.isFreeMember(p.Info.TypeOf(decl.Recv.List[0].Type), name)
		}
		return !taken(name) && !p.HasName(name) && !p.Outside().Mentions[name] && !p.isImported(name) && types.Universe.Lookup(name) == nil && name != "init"
	}, string(old), string(old)+"Rooted")
}

// isFreeMember reports whether a type can get a field or method of a name.
func (p *Planner) isFreeMember(t types.Type, name string) bool {
	object, _, _ := types.LookupFieldOrMethod(t, true, p.Pass.Pkg, name)
	owner := catalog.TypeName(t)
	// The new member could hide, or be hidden by, one of a struct that embeds the type.
	isEmbedded := p.HasMember(owner[strings.LastIndexByte(owner, '.')+1:])
	return object == nil && !p.HasAbstract(name) && !p.Outside().Members[name] && !(isEmbedded && p.HasMember(name))
}

func (p *Planner) isImported(name string) bool {
	return slices.ContainsFunc(p.Pass.Pkg.Imports(), func(imported *types.Package) bool { return imported.Name() == name })
}

// walkRootIn names the start of a walk inside a callback that must keep its
// signature, if every walk hands it over: to the function that returns the
// callback, or in the receiver of a method.
//
//	filepath.Walk(src, visitor(src, out))
//	filepath.Walk(r.dir, r.visit)
func (p *Planner) walkRootIn(fn ast.Node, param *types.Var) (root Root, ok bool) {
	f := p.At(fn.Pos())
	decl, isFunc := f.Decl.(*ast.FuncDecl)
	_, isReturned := f.Parent(fn).(*ast.ReturnStmt)
	if !isFunc || fn != decl && !isReturned || f.Signature(fn).Params().At(0) != param || len(f.Defs(param)) > 1 {
		return Root{}, false
	}
	for _, mention := range p.mentionsOf(decl) {
		callback, operands := mention, []ast.Expr(nil)
		if maker, isCall := p.Parent(mention).(*ast.CallExpr); isReturned && isCall && maker.Fun == mention {
			callback, operands = maker, flow.Operands(p.Info, maker)
		} else if method, isMethod := mention.(*ast.SelectorExpr); isMethod && !isReturned {
			operands = []ast.Expr{method.X}
		}
		walk, _ := p.Parent(callback).(*ast.CallExpr)
		if walk == nil || !p.isWalk(walk) {
			return Root{}, false
		}
		handed, found := p.handedOver(walk.Args[0], operands, f)
		if !found || ok && (handed.Expr != root.Expr || handed.Fields != root.Fields) {
			return Root{}, false
		}
		root, ok = handed, true
	}
	return root, ok
}

// handedOver spells e by the parameter of f that gets it, or that gets the struct which holds it.
func (p *Planner) handedOver(e ast.Expr, operands []ast.Expr, f *flow.Func) (Root, bool) {
	for i, operand := range operands[:min(len(operands), len(f.Params))] {
		fields, ok := strings.CutPrefix(types.ExprString(e), types.ExprString(operand))
		param := f.Params[i]
		if !ok || !effects.Simple(e) || fields != "" && fields[0] != '.' || param.Name() == "_" || param.Name() == "" || len(f.Defs(param)) > 1 {
			continue
		}
		if field := p.lastField(param.Type(), fields); field != nil && p.isEverAssigned(field) {
			continue // it may change during the walk
		}
		names := p.declarationOf(param).(*ast.Field).Names
		return Root{Expr: names[slices.IndexFunc(names, func(id *ast.Ident) bool { return id.Pos() == param.Pos() })], Fields: fields}, true
	}
	return Root{}, false
}

func (p *Planner) isEverAssigned(field *types.Var) bool {
	return slices.ContainsFunc(p.Mentions(field.Origin()), func(id *ast.Ident) bool {
		_, inLiteral := p.Parent(id).(*ast.KeyValueExpr)
		return !inLiteral && p.isAssigned(p.Named(id))
	})
}
