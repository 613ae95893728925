package drive

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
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
	c := Call{Follow: arg.Follow, Below: op.Kind != catalog.Plain && op.Kind != catalog.Open, Serves: op.Kind == catalog.Root}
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

// markCalls marks the paths of a declaration. They show the harness which files the code expects.
func (p *planner) markCalls(d *decl) {
	pathArguments(d, func(op *catalog.Op, call *ast.CallExpr, arg ast.Expr, c Call) {
		if op.Kind == catalog.InFS {
			return // its name is not relative to the working directory
		}
		if mark := p.marks.path(d, call, arg); mark != 0 {
			p.Calls[mark] = c
		}
	})
}

// markSite fills in the marks of a finding, or says why it cannot be watched.
func (p *planner) markSite(site *Site, home *decl, arg ast.Expr, call *ast.CallExpr) (reason string) {
	described := Call{Access: Anything, Follow: true, Below: true}
	inFS := false
	if call != nil {
		op, _ := operation(home.pkg.Info, call)
		if op != nil && op.IsArchive() {
			return "it names an entry of an archive, and no file"
		}
		inFS = op != nil && op.Kind == catalog.InFS
		var inside Access
		for _, d := range p.reach(p.targets(typeutil.Callee(home.pkg.Info, call))...) {
			pathArguments(d, func(op *catalog.Op, _ *ast.CallExpr, arg ast.Expr, c Call) {
				inFS = op.Kind == catalog.InFS && (inFS || inside == 0)
				inside |= c.Access
				if mark := p.marks.byArg[arg]; mark != 0 {
					site.Within = append(site.Within, mark)
				}
			})
		}
		if inside != 0 {
			// A helper that does more may not get as far as looking.
			described.Access = cmp.Or(inside&^Inspects, Inspects)
		}
	}
	if !inFS {
		site.Mark = p.marks.path(home, call, arg)
	}
	if site.Mark == 0 && len(site.Within) == 0 {
		site.Within = slices.DeleteFunc(slices.Sorted(maps.Keys(p.Calls)), func(mark int) bool { return !p.Calls[mark].Serves })
	}
	if _, known := p.Calls[site.Mark]; site.Mark != 0 && !known {
		p.Calls[site.Mark] = described
	}
	if site.Mark == 0 && len(site.Within) == 0 {
		return "its path is not a string that a test can watch"
	}
	return ""
}
