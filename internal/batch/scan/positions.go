package scan

import (
	"go/token"
	"reflect"
	"sort"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/driver"
)

// A token.Pos means something only in the file set of its own run. The cache
// keeps positions as they are, with the base of each file, and moves them when it reads them.

// locate returns the index of the file that holds pos, or -1 if it is not one of p's.
func (r *record) locate(p *load.Package, pos token.Pos) int {
	i := sort.SearchInts(r.Bases, int(pos)+1) - 1
	if i < 0 || int(pos) > r.Bases[i]+len(p.Files[i].Content) {
		return -1
	}
	return i
}

// selfContained reports whether all of the record's positions are in p's own files.
func (r *record) selfContained(p *load.Package) bool {
	own := true
	mapPositions(reflect.ValueOf(r), func(pos token.Pos) token.Pos {
		own = own && r.locate(p, pos) >= 0
		return pos
	})
	return own
}

// moveTo adds p's files to fset, if the record has any position, and moves the positions there.
func (r *record) moveTo(fset *token.FileSet, p *load.Package) {
	var files []*token.File
	mapPositions(reflect.ValueOf(r), func(pos token.Pos) token.Pos {
		for _, f := range p.Files[len(files):] {
			files = append(files, addFile(fset, f))
		}
		i := r.locate(p, pos)
		return files[i].Pos(int(pos) - r.Bases[i])
	})
}

func addFile(fset *token.FileSet, f *load.File) *token.File {
	file := fset.AddFile(f.Name, -1, len(f.Content))
	file.SetLinesForContent(f.Content)
	return file
}

// mapPositions replaces each valid position that gob would reach from v. Going by
// type, it cannot miss a field that a finding gains. It writes only what changes.
func mapPositions(v reflect.Value, change func(token.Pos) token.Pos) (changed bool) {
	if v.Type() == reflect.TypeFor[token.Pos]() {
		old := token.Pos(v.Int())
		if !old.IsValid() {
			return false
		}
		moved := change(old)
		if moved != old {
			v.SetInt(int64(moved))
		}
		return moved != old
	}
	if v.Type() == reflect.TypeFor[driver.Share]() {
		return false // large, and made to mean the same in any file set
	}
	switch v.Kind() {
	case reflect.Pointer:
		return !v.IsNil() && mapPositions(v.Elem(), change)
	case reflect.Struct:
		for i := range v.NumField() {
			changed = v.Field(i).CanInterface() && mapPositions(v.Field(i), change) || changed
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			changed = mapPositions(v.Index(i), change) || changed
		}
	case reflect.Map:
		moved := reflect.MakeMap(v.Type())
		for oldKey, oldValue := range v.Seq2() {
			key, value := settableCopy(oldKey), settableCopy(oldValue)
			changed = mapPositions(key, change) || changed
			changed = mapPositions(value, change) || changed
			moved.SetMapIndex(key, value)
		}
		if changed {
			v.Set(moved)
		}
	}
	return changed
}

func settableCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
