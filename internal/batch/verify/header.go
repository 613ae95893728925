package verify

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// A header is what decides whether a file is built. Files with equal headers are built together.
type header struct {
	name       string // stands for the file's own, with the same GOOS and GOARCH
	constraint string // the //go:build line, if any
	cgo        bool
}

// readHeader fails for a file that no configuration can build.
func readHeader(name string, content []byte) (h header, pkg string, ok bool) {
	syntax, err := parser.ParseFile(token.NewFileSet(), name, bytes.NewReader(content), parser.ImportsOnly|parser.ParseComments)
	if err != nil {
		return header{}, "", false
	}
	h.name = "x" + platformSuffix(filepath.Base(name)) + ".go"
	h.cgo = slices.ContainsFunc(syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && comment.Pos() < syntax.Package && h.constraint == "" {
				h.constraint = "//go:build " + expr.String()
			}
		}
	}
	return h, syntax.Name.Name, true
}

// platformSuffix returns the end of a file's name that limits its platform, such as "_linux_arm".
func platformSuffix(name string) (suffix string) {
	name, _, _ = strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(name, "_test"), "_")[1:]
	for _, word := range slices.Backward(words[max(0, len(words)-2):]) {
		if !isPlatform(word) {
			break
		}
		suffix = "_" + word + suffix
	}
	return suffix
}

// isPlatform asks go/build: on no platform, a file is excluded just when its name ends in a GOOS or GOARCH.
func isPlatform(word string) bool {
	return !strings.Contains(word, "_") && !header{name: "x_" + word + ".go"}.builds(platform{}, false, nil)
}

// userTags returns the tags in the constraint that -tags can set.
func (h header) userTags() (tags []string) {
	expr, err := constraint.Parse(h.constraint)
	if err != nil {
		return nil
	}
	expr.Eval(func(tag string) bool { // Eval visits every tag
		if !slices.Contains([]string{"cgo", "gc", "gccgo", "ignore", "unix"}, tag) && !strings.Contains(tag, ".") && !isPlatform(tag) {
			tags = append(tags, tag)
		}
		return false
	})
	return tags
}

func (h header) builds(p platform, cgo bool, tags []string) bool {
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled, context.BuildTags = p.os, p.arch, cgo, tags
	context.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(h.constraint + "\n\npackage p\n")), nil
	}
	match, err := context.MatchFile(".", h.name)
	return match && err == nil && (cgo || !h.cgo)
}
