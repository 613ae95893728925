package safefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Pending reports whether a change is half written, or is being written.
func (m *Module) Pending() bool {
	_, err := m.State.Lstat(m.Journal)
	return err == nil
}

// A Recovery says what became of a half-written change.
type Recovery struct {
	Completed bool     // otherwise it was rolled back
	Files     []string // all of its files
}

// Recover ends a change that [Module.Apply] did not, and removes its temporary files.
// It returns nil if no file can have been touched. It never overwrites an edit made since.
func (m *Module) Recover() (*Recovery, error) {
	j := &journal{module: m}
	if !m.Pending() {
		if _, err := m.State.Lstat(m.draft()); err != nil {
			return nil, nil
		}
		if j.read(m.draft()) != nil {
			j = &journal{module: m} // a draft that was cut short has no temporary files yet
		}
		return nil, j.discard()
	}
	if err := j.read(m.Journal); err != nil {
		return nil, fmt.Errorf("%w; check the Go files against version control, then delete %s in GOCACHE", failure(journalTitle, err), m.Journal)
	}
	states, err := j.states()
	if err != nil {
		return nil, err
	}
	recovery := new(Recovery)
	allNew, canUndo, canComplete := true, true, true
	var edited []string
	for i, s := range states {
		recovery.Files = append(recovery.Files, j.Files[i].Name)
		allNew, canUndo, canComplete = allNew && s.isNew, canUndo && s.canUndo(), canComplete && s.canComplete()
		if !s.canUndo() || !s.canComplete() {
			edited = append(edited, j.Files[i].Name)
		}
	}
	if !canUndo && !canComplete {
		return nil, fmt.Errorf("it can be neither completed nor rolled back, as %s changed since; mend %s, then delete the .rootfix-*.tmp files, and %s in GOCACHE",
			strings.Join(edited, " and "), strings.Join(recovery.Files, ", "), m.Journal)
	}
	// Rolling back comes first: the rest of the tree may have changed since the fixes were checked.
	recovery.Completed = allNew || !canUndo
	for i, s := range states {
		if recovery.Completed && s.isOld {
			err = failure(j.Files[i].Name, m.Files.Rename(j.temp(i, newText), j.Files[i].Name))
		} else if !recovery.Completed && s.isNew {
			err = j.restore(i)
		}
		if err != nil {
			return nil, err
		}
	}
	return recovery, j.close()
}

func (j *journal) read(name string) error {
	content, err := j.module.State.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(content, j)
	}
	if err == nil && len(j.Files) == 0 {
		err = errors.New("it lists no file")
	}
	return err
}

// A state is what a file holds, and which of its texts are at hand. If it is
// neither old nor new it has been edited, and the text that a rename used up tells from which.
type state struct{ isOld, isNew, hasOld, hasNew bool }

func (s state) canUndo() bool {
	return s.isOld || s.isNew && s.hasOld || !s.isNew && (s.hasNew || !s.hasOld)
}

func (s state) canComplete() bool {
	return s.isNew || s.isOld && s.hasNew || !s.isOld && !s.hasNew && s.hasOld
}

func (j *journal) states() (states []state, err error) {
	digestOf := func(name string) string {
		content, readErr := j.module.Files.ReadFile(name)
		if readErr != nil && !errors.Is(readErr, fs.ErrNotExist) {
			err = failure(name, readErr)
		}
		return digest(content)
	}
	for i, f := range j.Files {
		now := digestOf(f.Name)
		states = append(states, state{now == f.Old, now == f.New, digestOf(j.temp(i, oldText)) == f.Old, digestOf(j.temp(i, newText)) == f.New})
	}
	return states, err
}
