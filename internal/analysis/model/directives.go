package model

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/directive"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// A Mistake is a directive that is misspelt or misplaced, and so does nothing.
type Mistake struct {
	Pos, End token.Pos
	Problem  string
}

// marks holds what directives say of a function.
type marks struct {
	source      bool
	guardsPaths bool // its results are confined
	tree        symbolic.Tree
	guards      []ParamGuard
	sinks       []Sink
}

var noMarks = new(marks)

func (pkg *pkgState) marksOf(object types.Object) *marks {
	if m := pkg.marks[object]; m != nil {
		return m
	}
	return noMarks
}

// summary describes a function without a body by its marks. It is nil if there are none.
func (m *marks) summary(object *types.Func) *Summary {
	if m == noMarks {
		return nil
	}
	s := &Summary{Guards: m.guards, Sinks: m.sinks}
	for i := range object.Signature().Results().Len() {
		if paths := m.result(object, nil); len(paths) > 0 {
			s.Results = append(s.Results, Result{Index: i, Paths: paths})
		}
	}
	return s
}

// result returns the paths of a function's result as its marks amend them.
func (m *marks) result(object *types.Func, paths []path) []path {
	switch {
	case m.source:
		return []path{{Head: symbolic.Origin{Taint: symbolic.From(symbolic.Source{Kind: string(catalog.Declared), Text: object.Name()})}}}
	case m.tree != symbolic.AnyonesTree:
		return []path{{Head: symbolic.Origin{Text: object.Name() + "()", IsRoot: true, Tree: m.tree, Taint: symbolic.Anything()}}}
	case m.guardsPaths:
		return symbolic.Extend(paths, step{Op: symbolic.Checked, Guard: symbolic.Declared})
	}
	return paths
}

func (pkg *pkgState) readDirectives(file *ast.File) {
	var owners map[*ast.CommentGroup][]*ast.Ident
	for _, group := range file.Comments {
		for _, c := range group.List {
			statement, err := directive.Read(c)
			if statement != nil {
				if owners == nil {
					owners = directive.Owners(file)
				}
				err = pkg.apply(statement, owners[group])
			}
			if err != nil {
				pkg.result.Mistakes = append(pkg.result.Mistakes, Mistake{c.Pos(), c.End(), err.Error()})
			}
		}
	}
}

func (pkg *pkgState) apply(s *directive.Statement, names []*ast.Ident) error {
	misplaced := fmt.Errorf("%s has no effect here: put it in the comment of a function, a method, a field or a package's variable", s.Verb)
	if len(names) == 0 {
		return misplaced
	}
	for _, name := range names {
		err := misplaced
		switch object := pkg.Info.Defs[name].(type) {
		case *types.Func:
			err = pkg.markFunction(s, object)
		case *types.Var:
			err = pkg.markVariable(s, object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var trees = map[directive.Verb]symbolic.Tree{directive.OwnersLinks: symbolic.OwnersLinks, directive.StrangersTree: symbolic.StrangersTree, directive.Confine: symbolic.AnyonesTree}

func (pkg *pkgState) markVariable(s *directive.Statement, v *types.Var) error {
	tree, isTree := trees[s.Verb]
	switch {
	case !isTree && s.Verb != directive.Source:
		return fmt.Errorf("%s has no effect here: it describes a function or a method", s.Verb)
	case len(s.Params) > 0:
		return fmt.Errorf("%s names %s, but %s has no parameters; start a remark with //", s.Verb, s.Params[0], v.Name())
	case isTree && !typekind.HoldsText(v.Type()):
		return fmt.Errorf("%s has no effect here: %s is not a string", s.Verb, v.Name())
	case isTree:
		pkg.variable(v).Tree = cmp.Or(tree, pkg.variable(v).Tree)
	default:
		pkg.variable(v).Source = true
	}
	return nil
}

func (pkg *pkgState) markFunction(s *directive.Statement, object *types.Func) error {
	sig := object.Signature()
	params := flow.Params(sig)
	var named, texts []int
	for i, v := range params {
		if typekind.HoldsText(v.Type()) {
			texts = append(texts, i)
		}
	}
	for _, name := range s.Params {
		i := slices.IndexFunc(params, func(v *types.Var) bool { return v.Name() == name })
		if i < 0 {
			return fmt.Errorf("%s names %s, which is no parameter of %s; start a remark with //", s.Verb, name, object.Name())
		}
		if s.Verb != directive.Source && !slices.Contains(texts, i) {
			return fmt.Errorf("%s names %s, which is not a string", s.Verb, name)
		}
		named = append(named, i)
	}
	if pkg.marks[object] == nil {
		pkg.marks[object] = new(marks)
	}
	m := pkg.marks[object]
	returnsText := sig.Results().Len() > 0 && typekind.HoldsText(sig.Results().At(0).Type())

	switch s.Verb {
	case directive.Reads, directive.Writes:
		if named == nil && len(texts) != 1 {
			return fmt.Errorf("%s needs the name of the parameter of %s that is a path", s.Verb, object.Name())
		}
		if named == nil {
			named = texts
		}
		for _, i := range named {
			m.sinks = append(m.sinks, Sink{Write: s.Verb == directive.Writes, Follow: true, Path: paramPath(i, params[i])})
		}
	case directive.Guard:
		if len(texts) == 0 && !returnsText {
			return fmt.Errorf("%s has no effect here: %s neither takes nor returns a string", s.Verb, object.Name())
		}
		if m.guardsPaths = true; named == nil {
			named = texts
		}
		for _, i := range named {
			m.guards = append(m.guards, ParamGuard{i, symbolic.Declared})
		}
	default:
		if named != nil && pkg.byObject[object] == nil {
			return fmt.Errorf("%s has no effect on a parameter of a method without a body", s.Verb)
		}
		for _, i := range named {
			if v := pkg.variable(params[i]); s.Verb == directive.Source {
				v.Source = true
			} else {
				v.Tree = cmp.Or(trees[s.Verb], v.Tree)
			}
		}
		switch {
		case named != nil:
		case s.Verb == directive.Source && sig.Results().Len() > 0:
			m.source = true
		case s.Verb != directive.Source && returnsText:
			m.tree = cmp.Or(trees[s.Verb], m.tree)
		default:
			return fmt.Errorf("%s needs the name of a parameter, since %s returns no string", s.Verb, object.Name())
		}
	}
	return nil
}
