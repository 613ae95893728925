// Package directive finds the comments that silence findings, and those that
// tell the analysis about a declaration.
package directive

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/internal/rewriting/source"
)

// Ignore starts rootfix's own directive.
const Ignore = "//rootfix:ignore"

// Placeholder is what the editor's action writes after [Ignore]. It is no reason.
const Placeholder = "TODO: say why this path is safe"

// A Directive is one silencing comment.
type Directive struct {
	*ast.Comment
	LacksReason bool
	Used        bool
}

// Parse reports whether a comment is a directive, and if so whether it lacks a reason.
// Only rootfix's own form needs one.
func Parse(comment string) (ok, lacksReason bool) {
	if rest, ok := strings.CutPrefix(comment, Ignore); ok {
		if rest != "" && strings.TrimLeftFunc(rest, unicode.IsSpace) == rest {
			return false, false
		}
		// Another comment on the line is not a reason.
		reason, _, _ := strings.Cut(rest, " //nolint")
		reason = strings.Replace(reason, Placeholder, "", 1)
		return true, !strings.ContainsFunc(reason, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	}
	if !strings.HasPrefix(comment, "//") {
		return false, false
	}
	linters, ok := strings.CutPrefix(strings.TrimLeft(comment, "/ "), "nolint:")
	linters, _, _ = strings.Cut(linters, "//")
	return ok && slices.ContainsFunc(strings.Split(linters, ","), func(name string) bool {
		words := strings.Fields(name)
		return len(words) > 0 && words[0] == "rootfix"
	}), false
}

// Any reports whether a file holds a directive.
func Any(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if ok, _ := Parse(c.Text); ok {
				return true
			}
		}
	}
	return false
}

// A Set holds the directives of one file.
type Set struct {
	All     []*Directive
	byLine  map[int][]*Directive
	byGroup map[*ast.CommentGroup][]*Directive
}

// Find collects the directives of a file. One that follows code is for its own
// line, and any other is for the line below its block of comments.
// text may be nil, as it is for the files that cgo makes.
func Find(fset *token.FileSet, file *ast.File, text *source.File) *Set {
	s := &Set{byLine: map[int][]*Directive{}, byGroup: map[*ast.CommentGroup][]*Directive{}}
	for _, group := range file.Comments {
		for _, c := range group.List {
			ok, lacksReason := Parse(c.Text)
			if !ok {
				continue
			}
			d := &Directive{Comment: c, LacksReason: lacksReason}
			s.All, s.byGroup[group] = append(s.All, d), append(s.byGroup[group], d)
			own := fset.PositionFor(c.Pos(), false).Line
			s.byLine[own] = append(s.byLine[own], d)
			if text == nil || text.StartsLine(c.Pos()) {
				last := fset.PositionFor(group.End(), false).Line
				if closing := group.End(); text == nil || text.EndsLine(closing) {
					last++ // otherwise the block ends on the code's own line
				}
				s.byLine[last] = append(s.byLine[last], d)
			}
		}
	}
	return s
}

// Silences reports whether a directive covers the declaration or one of the lines, and marks those that do.
func (s *Set) Silences(decl ast.Decl, lines ...int) bool {
	var covering []*Directive
	if fn, ok := decl.(*ast.FuncDecl); ok {
		covering = append(covering, s.byGroup[fn.Doc]...)
	}
	for _, line := range lines {
		covering = append(covering, s.byLine[line]...)
	}
	for _, d := range covering {
		d.Used = true
	}
	return len(covering) > 0
}
