package model

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// An Anchor spells a directory that a path was built in: Expr, Pkg.Var or
// Const, followed by Fields.
type Anchor struct {
	Expr              ast.Expr
	Pkg, PkgName, Var string
	Named             bool // Pkg.Var and Fields lead to a type other than string
	Const             string
	Fields            string
	At                ast.Node // where the path was built

	// Respelled is set if the path was later made absolute or resolved,
	// so that it may no longer start with the directory.
	Respelled bool
}

// Key is equal for anchors that are spelled alike.
func (a Anchor) Key() string {
	if a.Expr != nil {
		return types.ExprString(ast.Unparen(a.Expr)) + a.Fields
	}
	return a.Pkg + "\x00" + a.Var + a.Fields + "\x00" + a.Const
}

// Anchors returns the directories that p is meant to stay in, outermost first.
// Each is reached without a variable name. leaves reports whether one was
// ruled out because p climbs out of it on purpose.
func (p Path) Anchors() (anchors []Anchor, leaves bool) {
	for i, s := range p.Steps {
		rest := Path{Steps: p.Steps[i:]}
		if s.base != nil && (rest.startsBelowHead() || !slices.ContainsFunc(rest.Steps, Step.adds) && !rest.has(Dir)) {
			if rest.staysBelow() {
				a := *s.base
				a.Respelled = rest.has(Abs) || rest.has(Resolve)
				anchors = append(anchors, a)
			} else {
				leaves = true
			}
		}
		if s.Taint.varies() {
			break
		}
	}
	return anchors, leaves
}

// HeadAnchors counts the first of p's anchors that are its head, cleaned or not. It is at least 1.
func (p Path) HeadAnchors() int {
	end := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Op != Clean })
	anchors, _ := Path{Steps: p.Steps[:end+1]}.Anchors()
	return max(len(anchors), 1)
}

func (p Path) staysBelow() bool {
	depth := 0
	for _, s := range p.Steps {
		if s.Child {
			depth++
		} else if s.Op == Dir {
			depth--
		}
		if depth < 0 || s.climbsByDesign() {
			return false
		}
	}
	return true
}

// FileSystem returns the call of os.DirFS, or the conversion to http.Dir,
// through which this function reads p, or nil.
func (p Path) FileSystem() *ast.CallExpr {
	for _, s := range p.Steps {
		if call, ok := s.at.(*ast.CallExpr); ok && s.Op == FS && !s.from.IsValid() && s.base != nil && flowsInto(s.base.Expr, call) {
			return call
		}
	}
	return nil
}

func flowsInto(arg ast.Expr, call *ast.CallExpr) bool {
	return len(call.Args) == 1 && call.Args[0] == arg
}

// IsParked reports whether p was built by another function and read from a field.
func (p Path) IsParked() bool { return len(p.Steps) > 0 && p.Steps[0].at == nil }

// IsTemp reports whether p names a file made by os.CreateTemp.
func (p Path) IsTemp() bool { return p.has(Temp) }

// IsWalked reports whether p is handed out by a walk, whose first path is its root.
func (p Path) IsWalked() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.entry != nil && s.entry.Kind == flow.Param })
}

// FromArchive reports whether p holds the name of an archive entry, which is often "./".
func (p Path) FromArchive() bool { return p.tail().has(archive) }

// IsSibling reports whether p starts by adding variable text to the head's own name.
func (p Path) IsSibling() bool {
	return len(p.Steps) > 0 && p.Steps[0].Op == Append && !p.Steps[0].Child && p.Steps[0].Taint.varies()
}

// Climbs reports whether the steps lead above the directory of the path they start from.
func Climbs(steps []Step) bool {
	return !Path{Steps: append([]Step{{Op: Join, Child: true}}, steps...)}.staysBelow()
}

// StaysWith reports whether p is a parameter, or is made from one without
// leaving its directory or changing how that is spelled.
func (p Path) StaysWith(param int) bool {
	return p.Head.Kind == parameter && p.Head.Param == param && p.Head.Fields == "" && !p.Head.Inexact &&
		!Climbs(p.Steps) && !p.has(Abs) && !p.has(Resolve)
}

// IsBare reports whether p is just its head.
func (p Path) IsBare() bool {
	return !slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Op != Clean })
}

// SharesHead reports whether p and q start from one value. Two elements of a
// list look alike, so they count only if one step has taken both.
func (p Path) SharesHead(q Path) bool {
	return p.Head == q.Head && (!p.Head.Inexact || len(p.Steps) > 0 && len(q.Steps) > 0 && p.Steps[0] == q.Steps[0] && p.Steps[0].base != nil)
}

// IsAnchoredAtHead reports whether the first of p's anchors is its head.
func (p Path) IsAnchoredAtHead() bool {
	return p.startsBelowHead() && p.Steps[0].base != nil && p.staysBelow()
}
