package drive

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/prove/agent"
)

// pathArguments calls visit for each path that a declaration gives to a library.
func pathArguments(d *decl, visit func(op *catalog.Op, call *ast.CallExpr, arg ast.Expr, c Call)) {
	for n := range ast.Preorder(d.node) {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		op, operands := operation(d.pkg.Info, call)
		if op == nil || op.IsArchive() {
			continue
		}
		for _, arg := range op.Args {
			if arg.Index < len(operands) {
				visit(op, call, operands[arg.Index], callOf(op, arg))
			}
		}
	}
}

// operation returns the catalog's entry for a call, and its operands with the receiver first.
func operation(info *types.Info, call *ast.CallExpr) (*catalog.Op, []ast.Expr) {
	if t := info.Types[call.Fun]; t.IsType() {
		return catalog.Lookup(catalog.TypeName(t.Type)), call.Args
	}
	fn, _ := typeutil.Callee(info, call).(*types.Func)
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && fn != nil && fn.Signature().Recv() != nil {
		return catalog.Lookup(catalog.Name(fn)), append([]ast.Expr{selector.X}, call.Args...)
	}
	return catalog.Lookup(catalog.Name(fn)), call.Args
}

func callOf(op *catalog.Op, arg catalog.Arg) Call {
	c := Call{Follow: arg.Follow, Below: op.Kind != catalog.Plain && op.Kind != catalog.Open}
	c.Role = map[catalog.Kind]agent.Role{catalog.Root: agent.Serves, catalog.InFS: agent.InFS}[op.Kind]
	name := op.Name[strings.LastIndexByte(op.Name, '.')+1:]
	begins := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	switch {
	case op.Inspects:
		c.Access = Inspects
	case op.Kind == catalog.Walk:
		c.Access = Inspects | Reads
	case !arg.Write:
		c.Access = Reads
	case begins("Remove", "Unlink", "Rmdir"):
		c.Access = Removes
	case begins("Mkdir"):
		c.Access = MakesDir
	case begins("Rename"), op.Kind == catalog.Root, op.Kind == catalog.Tree:
		c.Access = Anything
	case op.HasFlags:
		c.Access = Reads | Writes
	default:
		c.Access = Writes
	}
	return c
}

// markCalls marks the paths of the package. They show the harness which files the code expects.
func (p *planner) markCalls() {
	// Unless the package makes one for a folder, a file system such as afero's is taken to be the machine's.
	serves := false
	for _, d := range p.byPkg[p.pkg.Types] {
		pathArguments(d, func(op *catalog.Op, _ *ast.CallExpr, _ ast.Expr, c Call) {
			serves = serves || c.Role == agent.Serves && strings.HasPrefix(op.Name, "github.com/")
		})
	}
	for _, d := range p.byPkg[p.pkg.Types] {
		pathArguments(d, func(op *catalog.Op, call *ast.CallExpr, arg ast.Expr, c Call) {
			if op.Kind == catalog.Virtual && serves {
				c.Role = agent.InFS
			}
			if mark := p.marks.path(d, call, arg, c.Role); mark != 0 {
				p.Calls[mark] = c
			}
		})
	}
}

// markSite fills in the marks of a finding, or says why it cannot be watched.
func (p *planner) markSite(site *Site, home *decl, arg ast.Expr, call *ast.CallExpr) (reason string) {
	described := Call{Access: Anything, Follow: true, Below: true}
	if call != nil {
		if op, _ := operation(home.pkg.Info, call); op != nil && op.IsArchive() {
			return "it names an entry of an archive, and no file"
		}
		var inside Access
		for _, d := range p.reach(p.targets(typeutil.Callee(home.pkg.Info, call))...) {
			pathArguments(d, func(_ *catalog.Op, _ *ast.CallExpr, arg ast.Expr, c Call) {
				if mark := p.marks.byArg[arg]; mark != 0 {
					site.Within, c = append(site.Within, mark), p.Calls[mark]
				}
				if inside == 0 && c.Role == agent.InFS {
					described.Role = agent.InFS
				}
				inside |= c.Access
			})
		}
		if inside != 0 {
			// A helper that does more may not get as far as looking.
			described.Access = cmp.Or(inside&^Inspects, Inspects)
		}
	}
	site.Mark = p.marks.path(home, call, arg, described.Role)
	if _, known := p.Calls[site.Mark]; site.Mark != 0 && !known {
		p.Calls[site.Mark] = described
	}
	if site.Mark == 0 && len(site.Within) == 0 {
		// As in http.FileServer(http.Dir(dir)).
		for n := range ast.Preorder(home.node) {
			if e, ok := n.(ast.Expr); ok && p.Calls[p.marks.byArg[e]].Role == agent.Serves {
				site.Within = append(site.Within, p.marks.byArg[e])
			}
		}
	}
	if site.Mark == 0 && len(site.Within) == 0 {
		return "its path is not a string that a test can watch"
	}
	return ""
}
