package helpers

import (
	"errors"
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/directive"
)

// A Set is the helpers of one family that a user's package declares.
type Set struct {
	// Style is how they are written. Its Features are those that their text shows.
	Style
	Decls map[Name]*ast.FuncDecl

	texts  map[Name]string
	edited []Name
}

// Read returns the helpers of a family among some declarations, or nil if there are none.
// text gives a declaration's source, from its comment on, with "\n" for line endings.
func Read(family string, exported bool, decls []*ast.FuncDecl, text func(*ast.FuncDecl) string) *Set {
	s := &Set{Style: Style{Family: family, Exported: exported}, Decls: map[Name]*ast.FuncDecl{}, texts: map[Name]string{}}
	for _, name := range All() {
		if i := slices.IndexFunc(decls, func(d *ast.FuncDecl) bool { return d.Name.Name == s.Spell(name) }); i >= 0 {
			s.Decls[name], s.texts[name] = decls[i], text(decls[i])
		}
	}
	if s.Decls[Base] == nil {
		return nil
	}
	if s.Decls["inRoot"] == nil {
		s.Backend = OnResolve
	}
	if params := s.Decls[Base].Type.Params.List; len(params) > 1 {
		s.Features = Inner
	}
	for _, name := range All() {
		if s.Decls[name] == nil || name == FS || name == Dir { // those two are the same in every style
			continue
		}
		features, known := s.featuresOf(name)
		if s.Features |= features; !known {
			s.edited = append(s.edited, name)
		}
	}
	return s
}

// featuresOf returns the fewest features with which a helper reads as it does.
func (s *Set) featuresOf(name Name) (Features, bool) {
	style := s.Style
	for style.Features = range AllFeatures + 1 {
		if style.Text(name) == s.texts[name] {
			return style.Features, true
		}
	}
	return 0, false
}

// Marked returns the functions of a file that bear the helpers' directive.
func Marked(file *ast.File) (decls []*ast.FuncDecl) {
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Doc != nil && fn.Recv == nil {
			if _, ok := directive.HelperWords(fn.Doc); ok {
				decls = append(decls, fn)
			}
		}
	}
	return decls
}

// An Update is what must change for a package to have some helpers.
type Update struct {
	Style    Style
	Added    []Name
	Replaced []Name
	Removed  []Name // private helpers of the other backend
}

// ErrEdited means that a helper would have to be replaced, and is no longer as rootfix wrote it.
var ErrEdited = errors.New("a helper has been edited")

// Update returns what gives the set, which may be nil, some helpers in a style. It keeps the features that the set has.
func (s *Set) Update(style Style, wanted ...Name) (Update, error) {
	if s == nil {
		return Update{Style: style, Added: style.Needs(wanted...)}, nil
	}
	style.Features |= s.Features
	u, there := Update{Style: style}, []Name(nil)
	for _, name := range All() {
		if s.Decls[name] == nil {
			continue
		}
		switch text := style.Text(name); {
		case text == s.Text(name):
			there = append(there, name)
		case slices.Contains(s.edited, name):
			return Update{}, ErrEdited
		case text == "":
			u.Removed = append(u.Removed, name)
		default:
			u.Replaced, there = append(u.Replaced, name), append(there, name)
		}
	}
	u.Added = slices.DeleteFunc(style.Needs(slices.Concat(wanted, there)...), func(name Name) bool { return s.Decls[name] != nil })
	// A helper that served only the old backend's text would be left unused.
	if style.Backend != s.Backend {
		needed := style.Needs(slices.DeleteFunc(slices.Concat(wanted, there), func(name Name) bool { return !ast.IsExported(string(name)) })...)
		idle := func(name Name) bool { return !slices.Contains(needed, name) }
		for _, name := range there {
			if idle(name) {
				u.Removed = append(u.Removed, name)
			}
		}
		u.Replaced, u.Added = slices.DeleteFunc(u.Replaced, idle), slices.DeleteFunc(u.Added, idle)
	}
	return u, nil
}
