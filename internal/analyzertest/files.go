// Package analyzertest runs the analyzers and their fixes on modules held in
// memory. Unlike analysistest, it rejects overlapping edits, leaves imports as
// the fixes wrote them, and type-checks the result.
package analyzertest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// DefaultModule is the path of a module that has no go.mod.
const DefaultModule = "example.com/m"

// Files maps the slash-separated names of a module's files to their text.
// Without a go.mod, the module is DefaultModule at Go 1.25.
type Files map[string]string

// Parse returns the files of a txtar archive.
func Parse(archive string) Files {
	files := Files{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

// WithGo returns a copy whose go.mod declares DefaultModule at a version such as "1.24".
func (f Files) WithGo(version string) Files {
	files := maps.Clone(f)
	files["go.mod"] = fmt.Sprintf("module %s\n\ngo %s\n", DefaultModule, version)
	return files
}

// Names returns the file names in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// String returns the files as a txtar archive.
func (f Files) String() string {
	var b strings.Builder
	for _, name := range f.Names() {
		fmt.Fprintf(&b, "-- %s --\n%s", name, f[name])
		if !strings.HasSuffix(f[name], "\n") {
			b.WriteByte('\n')
		}
	}
	return b.String()
}
