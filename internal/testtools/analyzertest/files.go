// Package analyzertest runs the analyzers and their fixes on modules held in
// memory. Unlike analysistest, it rejects overlapping edits, leaves imports as
// the fixes wrote them, and type-checks the result.
package analyzertest

import (
	"fmt"
	"io/fs"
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

// Read returns every file of fsys.
func Read(fsys fs.FS) (Files, error) {
	files := Files{}
	return files, fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files[name] = string(data)
		return err
	})
}

// WithGo returns a copy whose go.mod declares DefaultModule at a version such as "1.24".
func (f Files) WithGo(version string) Files {
	files := maps.Clone(f)
	files["go.mod"] = fmt.Sprintf("module %s\n\ngo %s\n", DefaultModule, version)
	return files
}

// ChangedFrom returns the files whose text differs from that in old.
func (f Files) ChangedFrom(old Files) Files {
	changed := maps.Clone(f)
	maps.DeleteFunc(changed, func(name, text string) bool { return old[name] == text })
	return changed
}

// WithoutHelpers keeps a message short, by cutting each file where its helpers start.
func (f Files) WithoutHelpers() Files {
	short := Files{}
	for name, text := range f {
		short[name], _, _ = strings.Cut(text, "//rootfix:helper")
	}
	return short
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
