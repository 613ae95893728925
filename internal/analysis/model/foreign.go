package model

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// ForeignCalls describes a package's calls of other packages' functions that take or return paths.
type ForeignCalls struct {
	// Reaches holds what the callee does with each argument that is a whole path to it.
	Reaches map[ast.Expr][]Reach
	// Builders holds the results in which the callee has joined every variable name.
	Builders map[CallResult]bool
	// Paths says how, for the calls that build their path in just one way.
	Paths map[symbolic.Span]*ForeignPath
	// Extenders holds the calls that return their only argument, at most with another ending.
	Extenders map[*ast.CallExpr]bool
}

// A CallResult is one result of a call.
type CallResult struct {
	Call  *ast.CallExpr
	Index int
}

func newForeignCalls() ForeignCalls {
	return ForeignCalls{map[ast.Expr][]Reach{}, map[CallResult]bool{}, map[symbolic.Span]*ForeignPath{}, map[*ast.CallExpr]bool{}}
}

// addsAllNames reports whether the callee is another package's, and adds every variable name of the paths that it returns.
func (c *boundCall) addsAllNames(paths []path) bool {
	if c.fact == nil {
		return false
	}
	isCallers := func(s step) bool { return s.Taint.Varies() && s.At != spanOf(c.call) }
	return slices.ContainsFunc(paths, path.HasVariableName) &&
		!slices.ContainsFunc(paths, func(p path) bool { return p.In != "" || slices.ContainsFunc(p.Steps, isCallers) })
}

// A ForeignPath says where a function of another package builds the path that it returns.
type ForeignPath struct {
	Call *ast.CallExpr
	// The root is Operand or Global, followed by Fields (".a.b"), or else Const.
	Operand ast.Expr
	Global  string // "import/path.Name"
	Fields  string
	Const   string
	Getter  Getter // names the root, or a directory below it, where those are hidden

	// RootVaries means that Operand has a variable name of its own.
	RootVaries bool

	Dirs    []Element // what lies between the root and the last variable name
	HasDirs bool      // they can all be spelled, and the root read, before the call
	IsClean bool
}

// An Element is one name of a path: constant text, or an argument of the call that adds it.
type Element struct {
	Text string
	Arg  ast.Expr
}

// noteForeign records how a function of another package builds the path that a call returns, if in just one way.
func (c *boundCall) noteForeign() {
	built, ok := onlyPath(c.results())
	if c.fact == nil || !ok || !built.HasVariableName() {
		return
	}
	foreign := &ForeignPath{Call: c.call, Fields: built.Head.Fields, Getter: c.fact.Getter, IsClean: built.IsClean()}
	switch args := c.headArgs(built); {
	case len(args) == 1:
		_, roots := c.held(args[0], built.Head.Fields)
		foreign.Operand, foreign.RootVaries = args[0], slices.ContainsFunc(roots, func(p path) bool { return p.Exposed().HasVariableName() })
	case built.Head.Kind == symbolic.Global:
		foreign.Global = built.Head.Var
	case built.Head.Kind == symbolic.Constant:
		foreign.Const = built.Head.Text
	default:
		return
	}
	if !c.fact.SetsRoot {
		foreign.Dirs, foreign.HasDirs = c.directoriesOf(built)
	}
	c.caller.pkg.Foreign.Paths[spanOf(c.call)] = foreign
}

// foreignPath returns the call that adds the first variable name of a site's one path, if that is another package's.
func (b *body) foreignPath(c *candidate) *ForeignPath {
	paths := slices.DeleteFunc(slices.Clone(b.eval.paths(c.value)), path.IsEmpty)
	if len(paths) != 1 {
		return nil
	}
	for _, s := range paths[0].Steps {
		if s.Taint.Varies() {
			return cmp.Or(b.pkg.Foreign.Paths[s.At], b.pkg.Foreign.Paths[s.Inner])
		}
	}
	return nil
}

// onlyPath returns the path that a function gives as its first result, if there is just one.
func onlyPath(results []Result) (path, bool) {
	if len(results) != 1 || results[0].Index != 0 || len(results[0].Paths) != 1 {
		return path{}, false
	}
	p := results[0].Paths[0]
	return p, p.In == "" && !p.Head.Inexact
}

// directoriesOf spells the elements before the last variable name of a path that the callee builds.
// It fails if one is neither constant nor a whole argument.
func (c *boundCall) directoriesOf(built path) ([]Element, bool) {
	elements, ok := elementsOf(built.Steps)
	var dirs []Element
	last := -1
	for _, s := range elements {
		args := c.args(s.Param - 1)
		switch {
		case s.Const:
			dirs = append(dirs, Element{Text: s.Text})
		case c.joinsList(s), len(args) == 1 && !c.call.Ellipsis.IsValid():
			for _, arg := range args {
				if c.caller.Info.Types[arg].Value == nil {
					last = len(dirs)
				}
				dirs = append(dirs, Element{Arg: arg})
			}
		case c.holdsList(s):
			return nil, false
		default:
			last, dirs = len(dirs), append(dirs, Element{})
		}
	}
	if !ok || last < 0 || slices.Contains(dirs[:last], Element{}) {
		return nil, false
	}
	return dirs[:last], true
}

// holdsList reports whether a step is made of several operands of a variadic parameter, which may be directories of each other.
func (c *boundCall) holdsList(s step) bool {
	for param := range s.Taint.Whole.Params() {
		if len(c.args(param)) > 1 || c.call.Ellipsis.IsValid() && param == c.first+c.count-1 {
			return true
		}
	}
	return false
}

// elementsOf gathers steps into one for each element. It fails if they do more than add elements.
func elementsOf(steps []step) (elements []step, ok bool) {
	afterSeparator := false
	for _, s := range steps {
		if s.Op == symbolic.Clean || s.Op == symbolic.Checked {
			continue
		}
		starts := s.Child || afterSeparator
		if afterSeparator = s.Const && s.Op == symbolic.Append && symbolic.EndsInSeparator(s.Text); s.Const {
			s.Text = strings.Trim(s.Text, symbolic.Separators)
		}
		switch last := len(elements) - 1; {
		case !s.Adds() || !starts && last < 0:
			return nil, false
		case s.Const && s.Text == "":
		case starts:
			elements = append(elements, s)
		default:
			before := elements[last]
			elements[last] = step{Text: before.Text + s.Text, Const: before.Const && s.Const, Taint: before.Taint.Plus(s.Taint)}
		}
	}
	return elements, true
}
