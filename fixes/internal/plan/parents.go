package plan

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// isParent reports whether e can be the Dir of another path.
func (p *Planner) isParent(e ast.Expr) bool {
	return slices.ContainsFunc(p.At(e.Pos()).Value(e).Leaves(), takesParent)
}

// isConfinedParent reports whether e can be the Dir of a path that has a boundary. The Dir of plain text has none to offer a name.
func (m *migration) isConfinedParent(e ast.Expr) bool {
	return slices.ContainsFunc(m.At(e.Pos()).Value(e).Leaves(), func(v *flow.Value) bool {
		return takesParent(v) && m.yields(valueOf(v.Call))
	})
}

// isSiblingName reports whether a name is made only of fixed text and the last elements of paths.
// Beside a file such a name is no reference that is meant to climb, as in Join(Dir(p), "."+Base(p)+".part").
func (p *Planner) isSiblingName(name ast.Expr) bool {
	isSibling := true
	flow.Walk(p.At(name.Pos()).Value(name), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		text, isConst := v.Text()
		switch callee := catalog.Name(v.Func); {
		case isConst:
			isSibling = isSibling && !symbolic.HasDotDot(text)
		case v.Kind == flow.Binary, v.Kind == flow.Choice && len(v.Args) > 0, callee == "fmt.Sprintf", strings.HasPrefix(callee, "strings."):
			return true
		default:
			isSibling = isSibling && (isNumber(v.Type) || takesLastElement(v))
		}
		return false
	})
	return isSibling
}

func takesLastElement(v *flow.Value) bool {
	name := catalog.Name(v.Func)
	splits := derivations[name] == "Split" || catalog.SupportCall(v.Func) == ".Split"
	return splits && v.Index == 1 || slices.Contains([]string{"path/filepath.Base", "path/filepath.Ext", "path.Base", "path.Ext", "io/fs.DirEntry.Name", "io/fs.FileInfo.Name"}, name)
}

func takesParent(v *flow.Value) bool {
	method := derivations[catalog.Name(v.Func)]
	return method == "Dir" || method == "Split" && v.Index == 0 || catalog.SupportCall(v.Func) == ".Dir"
}

// isParentOfName reports whether e can be a parent that an honest name makes the boundary itself.
// Dir(Join(root, name, "index")) is none: it is Join(root, name), which only a name such as "." makes the root.
func (p *Planner) isParentOfName(e ast.Expr) bool {
	return slices.ContainsFunc(p.At(e.Pos()).Value(e).Leaves(), func(v *flow.Value) bool {
		return takesParent(v) && !(len(v.Args) == 1 && p.alwaysJoins(v.Args[0], p.endInFileOfName))
	})
}

// alwaysJoins reports whether v is a Join on every branch, of parts that pass the test.
func (p *Planner) alwaysJoins(v *flow.Value, test func(parts []ast.Expr) bool) bool {
	return !slices.ContainsFunc(v.Leaves(), func(leaf *flow.Value) bool {
		if leaf.Call == nil {
			return true
		}
		s := p.shapeOf(valueOf(leaf.Call))
		return s.kind != joined || s.spread || len(s.parts) < 2 || !test(s.parts)
	})
}

// endInFileOfName reports whether the last part is fixed, and follows a name.
func (p *Planner) endInFileOfName(parts []ast.Expr) bool {
	folder := parts[:len(parts)-1]
	if file, _ := p.constant(parts[len(folder)]); !symbolic.HasName(file) || symbolic.HasDotDot(file) {
		return false
	}
	if len(folder) == 1 {
		return p.alwaysJoins(p.At(folder[0].Pos()).Value(folder[0]), p.endInName)
	}
	return p.endInName(folder)
}

// endInName reports whether the last part varies, and is not meant to be "" or ".".
func (p *Planner) endInName(parts []ast.Expr) bool {
	name := parts[len(parts)-1]
	return !p.isConstant(name) && !p.isParent(name) && !p.mayBeEmpty(name)
}
