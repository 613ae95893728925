// Package patch turns the fixes of a package into new file contents and diffs.
package patch

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A Patch is all the fixes of one package.
type Patch struct {
	Package *scan.Package
	// Files puts a file that gains a helper before the files that call it.
	Files []*File
	Fixed map[rewrite.Strategy]int // findings
}

// A File is one file before and after the fixes.
type File struct {
	Name     string
	Old, New []byte
	edits    []udiff.Edit
}

// New applies a package's fixes in memory. It returns nil if there are none.
func New(fset *token.FileSet, p *scan.Package) (*Patch, error) {
	patch := &Patch{Package: p, Fixed: map[rewrite.Strategy]int{}}
	var changes []*rewrite.Change
	for _, f := range p.Findings {
		if len(f.Fixes) > 0 {
			changes = append(changes, f.Fixes[0].Change)
			patch.Fixed[f.Fixes[0].Strategy]++
		}
	}
	if changes == nil {
		return nil, nil
	}

	files := map[*token.File]*File{}
	for _, edit := range rewrite.Edits(changes...) {
		in := fset.File(edit.Pos)
		end := max(edit.Pos, edit.End) // an insertion may leave End unset
		if in == nil || fset.File(end) != in {
			return nil, fmt.Errorf("a fix has an edit outside any one file")
		}
		if files[in] == nil {
			content, err := editable(p, in.Name())
			if err != nil {
				return nil, err
			}
			files[in] = &File{Name: in.Name(), Old: content}
		}
		files[in].add(udiff.Edit{Start: in.Offset(edit.Pos), End: in.Offset(end), New: string(edit.NewText)})
	}
	for _, in := range writeOrder(fset, changes) {
		f := files[in]
		var err error
		if f.New, err = udiff.ApplyBytes(f.Old, f.edits); err != nil {
			return nil, fmt.Errorf("the fixes for %s conflict: %w", filepath.Base(f.Name), err)
		}
		patch.Files = append(patch.Files, f)
	}
	return patch, nil
}

// add appends an edit, unless it repeats the last one, as other batch drivers allow.
func (f *File) add(edit udiff.Edit) {
	if len(f.edits) == 0 || f.edits[len(f.edits)-1] != edit {
		f.edits = append(f.edits, edit)
	}
}

// editable returns the content of a file that a fix may edit.
func editable(p *scan.Package, name string) ([]byte, error) {
	i := slices.IndexFunc(p.Files, func(f *load.File) bool { return f.Name == name })
	switch {
	case i < 0 || p.Home == "":
		return nil, fmt.Errorf("a fix would edit %s, which is outside the package or the main module", name)
	case p.Generated[name]:
		return nil, fmt.Errorf("a fix would edit the generated file %s", filepath.Base(name))
	case p.Files[i].Cgo:
		return nil, fmt.Errorf("a fix would edit the cgo file %s", filepath.Base(name))
	}
	return p.Files[i].Content, nil
}
