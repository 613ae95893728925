package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
)

// A Replacement gives a Go file new content.
type Replacement struct {
	Name     string // within the module
	Old, New []byte // Old is nil for a file that must not exist yet
}

// Apply makes all the replacements or none, creating directories as needed.
// The caller must keep other processes from applying or recovering in the module.
//
// If the process dies, or if an error cannot be undone either, a journal stays for [Module.Recover].
func (m *Module) Apply(files []Replacement) error {
	if m.Pending() {
		return errors.New("an earlier change is still half written")
	}
	j, err := newJournal(m, files)
	if err != nil {
		return err
	}
	// All that needs disk space comes first, including the means to undo.
	if err := j.prepare(files); err != nil {
		return errors.Join(err, j.discard())
	}
	for i, f := range files {
		if err := swap(m.Files, j.temp(i, newText), f.Name, f.Old); err != nil {
			if undoErr := j.undo(files[:i]); undoErr != nil {
				return fmt.Errorf("%w; then restoring %w; the next -fix will finish that", err, undoErr)
			}
			return err
		}
	}
	// The files are whole and new, so a failure to tidy up is only work for Recover.
	_ = j.close()
	return nil
}

// prepare writes the journal and both texts of each file, and then commits to them.
func (j *journal) prepare(files []Replacement) error {
	if err := j.writeDraft(); err != nil {
		return failure(journalTitle, err)
	}
	for _, name := range j.Dirs {
		if err := j.module.Files.Mkdir(name, 0o777); err != nil {
			return failure(name, err)
		}
	}
	for i, f := range files {
		var like fs.FileInfo
		var err error
		if f.Old != nil {
			if like, err = Check(j.module.Files, f.Name); err == nil {
				err = write(j.module.Files, j.temp(i, oldText), f.Old, like)
			}
		}
		if err == nil {
			err = write(j.module.Files, j.temp(i, newText), f.New, like)
		}
		if err == nil {
			err = holds(j.module.Files, f.Name, f.Old)
		}
		if err != nil {
			return failure(f.Name, err)
		}
	}
	return j.commit()
}

// undo restores the files that were replaced, and closes the journal.
func (j *journal) undo(replaced []Replacement) error {
	for i, f := range slices.Backward(replaced) {
		if err := holds(j.module.Files, f.Name, f.New); err != nil {
			return failure(f.Name, err)
		}
		if err := j.restore(i); err != nil {
			return err
		}
	}
	return j.close()
}

// missingDirs returns the directories to create for the files, parents first.
func missingDirs(dir Dir, files []Replacement) (missing []string, err error) {
	for _, f := range files {
		for name := filepath.Dir(f.Name); f.Old == nil && name != "."; name = filepath.Dir(name) {
			if _, err := dir.Lstat(name); errors.Is(err, fs.ErrNotExist) {
				missing = append(missing, name)
			} else if err != nil {
				return nil, failure(f.Name, err)
			}
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing), nil
}
