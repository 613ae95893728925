package safefile

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The journal has one of two names, and a rename moves it between them.
// Under the first, the files are all old or all new and only temporary files
// are left to remove. Under the second they may be mixed, and both texts of each are on disk.
const (
	draftName = ".rootfix-journal.tmp"
	// JournalName is the file that marks a change as half written.
	JournalName = ".rootfix-journal"
)

// The two texts of a file.
const (
	oldText = "old"
	newText = "new"
)

// A journal describes one change.
type journal struct {
	Dirs  []string // created by it, parents first
	Files []journalFile

	dir Dir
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

func newJournal(dir Dir, files []Replacement) (*journal, error) {
	dirs, err := missingDirs(dir, files)
	j := &journal{Dirs: dirs, dir: dir}
	for _, f := range files {
		j.Files = append(j.Files, journalFile{f.Name, digest(f.Old), digest(f.New)})
	}
	return j, errors.Join(err, j.validate())
}

// validate limits what a journal can do, since one may come with a stranger's checkout.
func (j *journal) validate() error {
	if len(j.Files) == 0 {
		return errors.New("it lists no file")
	}
	for _, f := range j.Files {
		if !filepath.IsLocal(f.Name) || filepath.Ext(f.Name) != ".go" {
			return fmt.Errorf("%s is not a Go file of this module", f.Name)
		}
	}
	return nil
}

// temp names the copy of a text. It lies beside its file, so that a rename
// stays on one file system, and the go command ignores it.
func (j *journal) temp(i int, text string) string {
	return filepath.Join(filepath.Dir(j.Files[i].Name), fmt.Sprintf(".rootfix-%d-%s.tmp", i, text))
}

func (j *journal) writeDraft() error {
	content, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return write(j.dir, draftName, content, nil)
}

func (j *journal) commit() error {
	j.syncDirs()
	if err := j.dir.Rename(draftName, JournalName); err != nil {
		return failure(JournalName, err)
	}
	syncDir(j.dir, ".")
	return nil
}

// close ends a change whose files are all old or all new.
func (j *journal) close() error {
	j.syncDirs()
	if err := j.dir.Rename(JournalName, draftName); err != nil {
		return failure(JournalName, err)
	}
	return j.discard()
}

// discard removes the temporary files, the created directories that are empty, and the draft.
func (j *journal) discard() error {
	for i := range j.Files {
		if err := errors.Join(remove(j.dir, j.temp(i, oldText)), remove(j.dir, j.temp(i, newText))); err != nil {
			return err
		}
	}
	for _, name := range slices.Backward(j.Dirs) {
		if info, err := j.dir.Lstat(name); err == nil && info.IsDir() {
			_ = j.dir.Remove(name) // it fails if the directory is in use
		}
	}
	return remove(j.dir, draftName)
}

// restore gives a replaced file its old text, or removes a created one.
func (j *journal) restore(i int) error {
	f := j.Files[i]
	if f.Old == "" {
		return remove(j.dir, f.Name)
	}
	return failure(f.Name, j.dir.Rename(j.temp(i, oldText), f.Name))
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
		syncDir(j.dir, name)
	}
}

// syncDir orders the steps against a power cut, on the systems that can sync a directory.
func syncDir(dir Dir, name string) {
	if f, err := dir.OpenFile(name, os.O_RDONLY, 0); err == nil {
		_ = f.Sync()
		f.Close()
	}
}
