// Package patch turns fixes into new file contents and diffs.
package patch

import (
	"errors"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A Patch is all the fixes of some packages of one module. It is written whole or not at all.
type Patch struct {
	Packages []*scan.Package
	Files    []*File // by name

	fset *token.FileSet
}

// A File is one file before and after the fixes.
type File struct {
	Name     string
	Old, New []byte       // Old is nil if the file is created
	edits    []udiff.Edit // nil for a file of helpers
}

// Home is the directory of the module.
func (p *Patch) Home() string { return p.Packages[0].Home }

// Dirs returns the directories of the files, sorted.
func (p *Patch) Dirs() []string {
	var dirs []string
	for _, f := range p.Files {
		dirs = append(dirs, filepath.Dir(f.Name))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// New applies the fixes of one of the [Groups] in memory. It reads files of helpers with read.
func New(fset *token.FileSet, read func(name string) ([]byte, error), packages []*scan.Package) (*Patch, error) {
	patch := &Patch{Packages: packages, fset: fset}
	var all []*rewrite.Change
	for _, p := range packages {
		changes := changesOf(p)
		files, err := edit(fset, p, rewrite.Edits(changes...))
		if err != nil {
			return nil, err
		}
		all, patch.Files = append(all, changes...), append(patch.Files, files...)
	}
	helpers, err := rewrite.Files(read, all...)
	if err != nil {
		return nil, err
	}
	for _, f := range helpers {
		if rel, err := filepath.Rel(patch.Home(), f.Name); err != nil || !filepath.IsLocal(rel) {
			return nil, fmt.Errorf("a fix would write %s, which is outside the main module", f.Name)
		}
		patch.Files = append(patch.Files, &File{Name: f.Name, Old: f.Old, New: f.New})
	}
	slices.SortFunc(patch.Files, func(a, b *File) int { return strings.Compare(a.Name, b.Name) })
	for i, f := range patch.Files {
		if i > 0 && patch.Files[i-1].Name == f.Name {
			return nil, fmt.Errorf("the fixes for %s conflict: one edits it and one extends it", filepath.Base(f.Name))
		}
	}
	return patch, nil
}

func changesOf(p *scan.Package) (changes []*rewrite.Change) {
	for _, f := range p.Findings {
		if len(f.Fixes) > 0 {
			changes = append(changes, f.Fixes[0].Change)
		}
	}
	return changes
}

// edit applies edits, in the order of their positions, to the files of a package.
func edit(fset *token.FileSet, p *scan.Package, edits []analysis.TextEdit) (files []*File, err error) {
	sources := map[string]*load.File{}
	for _, f := range p.Files {
		sources[f.Name] = f
	}
	for _, edit := range edits {
		in := fset.File(edit.Pos)
		end := max(edit.Pos, edit.End) // an insertion may leave End unset
		if in == nil || fset.File(end) != in {
			return nil, errors.New("a fix has an edit outside any one file")
		}
		if len(files) == 0 || files[len(files)-1].Name != in.Name() {
			if err := checkEditable(p, in.Name(), sources[in.Name()]); err != nil {
				return nil, err
			}
			files = append(files, &File{Name: in.Name(), Old: sources[in.Name()].Content})
		}
		files[len(files)-1].add(udiff.Edit{Start: in.Offset(edit.Pos), End: in.Offset(end), New: string(edit.NewText)})
	}
	for _, f := range files {
		if f.New, err = udiff.ApplyBytes(f.Old, f.edits); err != nil {
			return nil, fmt.Errorf("the fixes for %s conflict: %w", filepath.Base(f.Name), err)
		}
	}
	return slices.DeleteFunc(files, func(f *File) bool { return slices.Equal(f.Old, f.New) }), nil
}

// add appends an edit, unless it repeats the last one, as other batch drivers allow.
func (f *File) add(edit udiff.Edit) {
	if len(f.edits) == 0 || f.edits[len(f.edits)-1] != edit {
		f.edits = append(f.edits, edit)
	}
}

func checkEditable(p *scan.Package, name string, source *load.File) error {
	switch {
	case source == nil || p.Home == "":
		return fmt.Errorf("a fix would edit %s, which is outside the package or the main module", name)
	case p.Generated[name]:
		return fmt.Errorf("a fix would edit the generated file %s", filepath.Base(name))
	case source.Cgo:
		return fmt.Errorf("a fix would edit the cgo file %s", filepath.Base(name))
	}
	return nil
}
