package rewrite

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
)

// A HelperFile is a file that holds only helpers, and the calls that a change needs in it.
// Several packages may share one, so its text is made when the changes are chosen.
type HelperFile struct {
	Name  string // absolute; its directory may not exist yet
	Calls []string
	// Extend returns the text of the file with the calls added. old is nil for a new file.
	Extend func(old []byte, calls []string) ([]byte, error)
}

// A File is a whole file before and after some changes.
type File struct {
	Name     string
	Old, New []byte // Old is nil if the file is created
}

// Files returns, by name, the files of helpers that the changes create or extend.
// No edit of [Edits] falls in one of them.
func Files(read func(name string) ([]byte, error), changes ...*Change) ([]File, error) {
	needs := map[string][]*HelperFile{}
	for _, c := range withRequired(changes) {
		for _, need := range c.Helpers {
			needs[need.Name] = append(needs[need.Name], need)
		}
	}
	var files []File
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		old, err := read(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		var calls []string
		for _, need := range needs[name] {
			calls = append(calls, need.Calls...)
		}
		text, err := needs[name][0].Extend(old, calls)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(old, text) {
			files = append(files, File{name, old, text})
		}
	}
	return files, nil
}
