package drive

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// A Range is the path argument of a finding, in bytes.
type Range struct {
	File       string
	Start, End int
}

// How many functions of each sort are tried for one finding.
const maxEntries, maxInner = 4, 3

// A planner is the state of one call of [Module.Plan].
type planner struct {
	*Module
	*Plan
	pkg   *Package
	marks *Marks
	// imported holds all that the package depends on. Any other import could make a cycle.
	imported map[*types.Package]bool
	callers  map[*decl][]use // here "of" is the caller
	drives   map[*decl][]int
}

// Plan finds the ways to the findings of one package, and the marks to put in its source.
func (m *Module) Plan(pkg *Package, findings []Range) (*Plan, *Marks) {
	p := &planner{
		Module: m, Plan: &Plan{Calls: map[int]Call{}}, pkg: pkg, marks: newMarks(m.fset, pkg),
		callers: map[*decl][]use{}, drives: map[*decl][]int{}, imported: map[*types.Package]bool{},
	}
	p.addImports(pkg.Types)
	for _, d := range m.byPkg[pkg.Types] {
		for _, u := range m.usesOf(d) {
			if u.of != d {
				p.callers[u.of] = append(p.callers[u.of], use{d, u.at, u.called})
			}
		}
	}
	p.markCalls()
	onTheWay := map[*decl][]token.Pos{}
	for i, r := range findings {
		p.Sites = append(p.Sites, Site{})
		site := &p.Sites[i]
		home, arg, call := p.find(r)
		if arg == nil {
			site.Reason = "it is in no function"
			continue
		}
		if site.Reason = p.markSite(site, home, arg, call); site.Reason != "" {
			continue
		}
		above := p.above(home)
		onTheWay[home] = append(onTheWay[home], arg.Pos())
		for _, d := range above {
			for _, u := range p.callers[d] {
				onTheWay[u.of] = append(onTheWay[u.of], u.at)
			}
		}
		for _, d := range p.entries(above) {
			for _, index := range p.drivesOf(d) {
				if site.Drives = append(site.Drives, index); d == home {
					p.Drives[index].Direct = append(p.Drives[index].Direct, i)
				}
			}
		}
		isInner := func(index int) bool { return p.Drives[index].Inner }
		inner := slices.DeleteFunc(slices.Clone(site.Drives), func(index int) bool { return !isInner(index) })
		if site.Drives = append(slices.DeleteFunc(site.Drives, isInner), inner...); len(site.Drives) == 0 {
			site.Reason = "no function that a test can call leads to it"
		}
	}
	for _, d := range m.byPkg[pkg.Types] {
		p.marks.steps(d.node, onTheWay[d])
	}
	return p.Plan, p.marks
}

func (p *planner) addImports(pkg *types.Package) {
	for _, dep := range pkg.Imports() {
		if !p.imported[dep] {
			p.imported[dep] = true
			p.addImports(dep)
		}
	}
}

// find returns the expression at r, its declaration, and the call that it is an operand of, if any.
func (p *planner) find(r Range) (home *decl, arg ast.Expr, call *ast.CallExpr) {
	for _, d := range p.byPkg[p.pkg.Types] {
		file := p.fset.File(d.node.Pos())
		if file.Name() != r.File || r.End > file.Size() || !d.holds(file.Pos(r.Start)) {
			continue
		}
		start, end := file.Pos(r.Start), file.Pos(r.End)
		ast.Inspect(d.node, func(n ast.Node) bool {
			if n == nil || arg != nil || n.Pos() > start || n.End() < end {
				return false
			}
			if e, ok := n.(ast.Expr); ok && n.Pos() == start && n.End() == end {
				arg = e
			} else if c, ok := n.(*ast.CallExpr); ok {
				call = c
			} else if _, ok := n.(*ast.SelectorExpr); !ok {
				call = nil
			}
			return true
		})
		return d, arg, call
	}
	return nil, nil, nil
}

// above returns d and its callers in the package, nearest first.
func (p *planner) above(d *decl) []*decl {
	all, seen := []*decl{d}, map[*decl]bool{d: true}
	for i := 0; i < len(all); i++ {
		for _, u := range p.callers[all[i]] {
			if !seen[u.of] {
				seen[u.of], all = true, append(all, u.of)
			}
		}
	}
	return all
}

// entries picks the functions to drive: the nearest that the outside calls, and then inner ones.
func (p *planner) entries(above []*decl) []*decl {
	var outer, inner []*decl
	for _, d := range above {
		switch {
		case !isCallable(d):
		case p.isInner(d):
			inner = append(inner, d)
		default:
			outer = append(outer, d)
		}
	}
	inner = inner[:min(len(inner), maxInner)]
	slices.Reverse(inner)
	return append(outer[:min(len(outer), maxEntries)], inner...)
}

// isInner reports whether only this package's own code chooses d's arguments. What main
// passes comes from the command line, and what a registered handler gets from a stranger.
func (p *planner) isInner(d *decl) bool {
	fn := d.function()
	if fn.Exported() && (p.pkg.Types.Name() != "main" || len(p.callers[d]) == 0) {
		return false
	}
	return slices.ContainsFunc(p.callers[d], func(u use) bool {
		return !isStart(u.of) && (u.called || !takesRequest(fn.Signature()))
	})
}

func isStart(d *decl) bool {
	fn := d.function()
	return fn != nil && fn.Signature().Recv() == nil && (fn.Name() == "init" || fn.Name() == "main" && fn.Pkg().Name() == "main")
}

func takesRequest(sig *types.Signature) bool {
	return slices.ContainsFunc(slices.Collect(sig.Params().Variables()), func(v *types.Var) bool {
		name := catalog.TypeName(v.Type())
		return name == "net/http.Request" || name == ginContext || isEchoContext(name)
	})
}

// drivesOf returns the drives of a function, one for each variant that makes a difference.
func (p *planner) drivesOf(d *decl) []int {
	indexes, done := p.drives[d]
	add := func(b *builder) { indexes, p.Drives = append(indexes, len(p.Drives)), append(p.Drives, b.Drive) }
	if !done {
		for _, body := range p.mentionsOf(d).bodies() {
			b := p.build(d, variant{body: body})
			if add(b); b.constructs {
				add(p.build(d, variant{body: body, literals: true}))
			}
			if b.request == "" {
				break
			}
		}
	}
	p.drives[d] = indexes
	return indexes
}

func isGeneric(sig *types.Signature) bool {
	return sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
}

func isCallable(d *decl) bool {
	fn := d.function()
	return fn != nil && !isStart(d) && fn.Name() != "_" && !isGeneric(fn.Signature())
}
