package safefile

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The two texts of a file.
const (
	oldText = "old"
	newText = "new"
)

// journalTitle is what messages call the journal.
const journalTitle = "the journal in GOCACHE"

// A journal describes one change.
type journal struct {
	ID    string   // is in the names of its temporary files, so that no other file is taken for one
	Dirs  []string // created by it, parents first
	Files []journalFile

	module *Module
}

type journalFile struct {
	Name     string
	Old, New string // digests; Old is empty for a file that is created
}

func digest(content []byte) string {
	if content == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

func newJournal(m *Module, files []Replacement) (*journal, error) {
	dirs, err := missingDirs(m.Files, files)
	j := &journal{ID: rand.Text()[:10], Dirs: dirs, module: m}
	for _, f := range files {
		j.Files = append(j.Files, journalFile{f.Name, digest(f.Old), digest(f.New)})
	}
	return j, err
}

// temp names the copy of a text. It lies beside its file, so that a rename
// stays on one file system, and the go command ignores it.
func (j *journal) temp(i int, text string) string {
	return filepath.Join(filepath.Dir(j.Files[i].Name), fmt.Sprintf(".rootfix-%s-%d-%s.tmp", j.ID, i, text))
}

func (j *journal) writeDraft() error {
	content, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return write(j.module.State, j.module.draft(), content, nil)
}

func (j *journal) commit() error {
	j.syncDirs()
	if err := j.module.State.Rename(j.module.draft(), j.module.Journal); err != nil {
		return failure(journalTitle, err)
	}
	syncDir(j.module.State, ".")
	return nil
}

// close ends a change whose files are all old or all new.
func (j *journal) close() error {
	j.syncDirs()
	if err := j.module.State.Rename(j.module.Journal, j.module.draft()); err != nil {
		return failure(journalTitle, err)
	}
	return j.discard()
}

// discard removes the temporary files, the created directories that are empty, and the draft.
func (j *journal) discard() error {
	for i := range j.Files {
		if err := errors.Join(remove(j.module.Files, j.temp(i, oldText)), remove(j.module.Files, j.temp(i, newText))); err != nil {
			return err
		}
	}
	for _, name := range slices.Backward(j.Dirs) {
		if info, err := j.module.Files.Lstat(name); err == nil && info.IsDir() {
			_ = j.module.Files.Remove(name) // it fails if the directory is in use
		}
	}
	return remove(j.module.State, j.module.draft())
}

// restore gives a replaced file its old text, or removes a created one.
func (j *journal) restore(i int) error {
	f := j.Files[i]
	if f.Old == "" {
		return remove(j.module.Files, f.Name)
	}
	return failure(f.Name, j.module.Files.Rename(j.temp(i, oldText), f.Name))
}

func remove(dir Dir, name string) error {
	if err := dir.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return failure(name, err)
	}
	return nil
}

func (j *journal) syncDirs() {
	var dirs []string
	for _, f := range j.Files {
		dirs = append(dirs, filepath.Dir(f.Name))
	}
	slices.Sort(dirs)
	for _, name := range slices.Compact(dirs) {
		syncDir(j.module.Files, name)
	}
}

// syncDir orders the steps against a power cut, on the systems that can sync a directory.
func syncDir(dir Dir, name string) {
	if f, err := dir.OpenFile(name, os.O_RDONLY, 0); err == nil {
		_ = f.Sync()
		f.Close()
	}
}
