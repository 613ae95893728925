package verify

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/patch"
)

// maxTags bounds the search for a configuration, which doubles with each tag.
const maxTags = 6

// configurationsOf returns base, and enough others to build each edited file
// with each file that base excludes, where a helper could clash, and without
// each other edited file, where a helper could go missing.
func configurationsOf(p *patch.Patch, base configuration) []configuration {
	var edited, excluded []*header
	for _, f := range p.Files {
		if h := readHeader(f.Name, f.New); h != nil {
			edited = append(edited, h)
		}
	}
	for _, name := range p.Package.IgnoredFiles {
		if h := readHeader(name, nil); h != nil && strings.TrimSuffix(h.pkg, "_test") == p.Package.Name {
			excluded = append(excluded, h)
		}
	}

	chosen := []configuration{base}
	cover := func(file, other *header, together bool) {
		suits := func(c configuration) bool { return other.builds(c) == together && file.builds(c) }
		if slices.ContainsFunc(chosen, suits) {
			return
		}
		all := candidates(base, slices.Concat(other.tags, file.tags))
		if i := slices.IndexFunc(all, suits); i >= 0 {
			chosen = append(chosen, all[i])
		}
	}
	for _, file := range edited {
		for _, other := range excluded {
			cover(file, other, true)
		}
		for _, other := range edited {
			if other != file {
				cover(file, other, false)
			}
		}
	}
	return chosen
}

// candidates returns the configurations to try, those nearest to base first.
func candidates(base configuration, tags []string) []configuration {
	tags = slices.Compact(slices.Sorted(slices.Values(tags)))
	tagged := []configuration{base}
	for _, tag := range tags[:min(len(tags), maxTags)] {
		for _, c := range tagged {
			tagged = append(tagged, c.toggle(tag))
		}
	}
	var all []configuration
	for _, p := range slices.Concat([]platform{base.platform}, platforms) {
		for _, c := range tagged {
			all = append(all, configuration{p, base.cgo, c.tags}, configuration{p, !base.cgo, c.tags})
		}
	}
	return all
}

// A header is what decides whether a file is built.
type header struct {
	name, pkg  string
	constraint string   // the //go:build line, if any
	tags       []string // those in it that -tags can set
	cgo        bool
	answers    map[configuration]bool
}

// readHeader reads the named file if content is nil. It returns nil for a
// file that no configuration can build.
func readHeader(name string, content any) *header {
	syntax, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly|parser.ParseComments)
	if err != nil {
		return nil
	}
	h := &header{name: filepath.Base(name), pkg: syntax.Name.Name, answers: map[configuration]bool{}}
	h.cgo = slices.ContainsFunc(syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < syntax.Package && h.constraint == "" {
				h.constraint = "//go:build " + expr.String()
				expr.Eval(func(tag string) bool { // Eval visits every tag
					if isUserTag(tag) {
						h.tags = append(h.tags, tag)
					}
					return false
				})
			}
		}
	}
	return h
}

func (h *header) builds(c configuration) bool {
	answer, ok := h.answers[c]
	if !ok {
		answer = (c.cgo || !h.cgo) && matches(c, h.name, h.constraint)
		h.answers[c] = answer
	}
	return answer
}

func matches(c configuration, name, constraint string) bool {
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled, context.BuildTags = c.os, c.arch, c.cgo, c.tagList()
	context.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(constraint + "\n\npackage p\n")), nil
	}
	match, err := context.MatchFile(".", name)
	return match && err == nil
}

func isUserTag(tag string) bool {
	if slices.Contains([]string{"cgo", "gc", "gccgo", "ignore", "unix"}, tag) || strings.Contains(tag, ".") {
		return false
	}
	// On no platform, a file is excluded just when its name ends in a GOOS or GOARCH.
	return strings.Contains(tag, "_") || matches(configuration{}, "x_"+tag+".go", "")
}
