package home

import (
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Write gives the draft of the home's File the helpers that it lacks, and renews those that lack a feature.
func (h *Home) Write(d *edit.Draft, names []helpers.Name, features helpers.Features) {
	style := h.Style
	style.Features = features
	u, _ := h.Set.Update(style, names...) // Finder.For has tried it
	text := func(name helpers.Name) string {
		isUsual := true
		for _, importPath := range u.Style.Imports(name) {
			isUsual = d.Qualifier(importPath, helpers.PackageName(importPath), token.NoPos) == helpers.PackageName(importPath)+"." && isUsual
		}
		if isUsual {
			return u.Style.Text(name)
		}
		return helpers.Requalify(u.Style.Text(name), func(importPath string) string {
			return d.Qualifier(importPath, helpers.PackageName(importPath), token.NoPos)
		})
	}
	for _, name := range u.Replaced {
		d.ReplaceDecl(h.Set.Decls[name], text(name))
	}
	for _, name := range u.Removed {
		d.ReplaceDecl(h.Set.Decls[name], "")
	}
	for _, name := range u.Added {
		d.Append(text(name))
	}
}

// Request returns the request for some helpers in the home's own file, which several packages may extend.
func (h *Home) Request(pkgName string, names []helpers.Name, features helpers.Features) *rewrite.HelperFile {
	file := helpers.File{Style: h.Style, Header: h.header, Package: pkgName}
	if h.Import != "" {
		file.Package = path.Base(h.Import)
	}
	// The features travel among the calls, as "+N".
	calls := []string{"+" + strconv.Itoa(int(features))}
	for _, name := range names {
		calls = append(calls, string(name))
	}
	return &rewrite.HelperFile{Name: h.Path, Calls: calls, Extend: func(old []byte, calls []string) ([]byte, error) {
		all, wanted := file, []helpers.Name(nil)
		for _, call := range calls {
			if number, ok := strings.CutPrefix(call, "+"); ok {
				features, _ := strconv.Atoi(number) // written above
				all.Features |= helpers.Features(features)
			} else if !slices.Contains(wanted, helpers.Name(call)) {
				wanted = append(wanted, helpers.Name(call))
			}
		}
		return all.Extend(old, wanted...)
	}}
}
