package server

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rootfix/rootfix/internal/config"
)

// poll calls look every second until ctx ends, or less often if that would take over 2% of the time.
//
// Editors are no help in watching the disk: Neovim on Linux and Helix do not
// report what other programs write. The systems' own watchers need a handle
// for each directory or file, which a large module can exhaust.
func poll(ctx context.Context, look func()) {
	for pause := time.Second; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		start := time.Now()
		look()
		pause = min(max(time.Second, 50*time.Since(start)), 30*time.Second)
	}
}

// A stamp changes when a file does.
type stamp struct {
	size, modified int64
	changed        int64 // moves even if a program, such as cp -p or rsync, sets modified back
	mode           fs.FileMode
}

// stampOf returns the zero stamp for a missing file.
func stampOf(name string) stamp {
	info, err := os.Stat(name)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), changeTime(name), info.Mode()}
}

// stamps holds files by name.
type stamps map[string]stamp

func (all stamps) add(name string) { all[name] = stampOf(name) }

// addSources adds the Go files of a directory and, if deep, those that ./... reaches from it.
func (all stamps) addSources(dir string, deep bool) {
	entries, _ := os.ReadDir(dir) // the go command reports any error
	for _, entry := range entries {
		switch name, path := entry.Name(), filepath.Join(dir, entry.Name()); {
		case isHidden(name):
		case !entry.IsDir():
			if filepath.Ext(name) == ".go" {
				all.add(path) //rootfix:ignore the compiler follows a linked source file too
			}
		case !deep || isSkipped(name):
		case hasGoMod(path):
			all.add(filepath.Join(path, "go.mod"))
		default:
			all.addSources(path, true)
		}
	}
}

// differences returns the files that are not alike in both.
func (all stamps) differences(other stamps) (names []string) {
	for name, s := range all {
		if other[name] != s {
			names = append(names, name)
		}
	}
	for name, s := range other {
		if _, ok := all[name]; !ok && s != (stamp{}) {
			names = append(names, name)
		}
	}
	return names
}

// lookAtDisk notes the files that have changed since it last looked. A file
// that has only now come to matter counts too: it may have changed since it was read.
func (m *module) lookAtDisk() {
	m.diskMu.Lock()
	defer m.diskMu.Unlock()
	m.s.mu.Lock()
	dirs, files := slices.Collect(maps.Keys(m.otherDirs)), slices.Collect(maps.Keys(m.otherFiles))
	m.s.mu.Unlock()

	now := stamps{}
	now.addSources(m.dir, true)
	for _, dir := range dirs {
		now.addSources(dir, false)
	}
	for _, name := range files {
		now.add(name)
	}
	now.add(filepath.Join(m.dir, "go.mod"))
	now.add(filepath.Join(m.dir, "go.sum"))
	now.add(filepath.Join(m.dir, "vendor", "modules.txt"))
	for dir := range upFrom(m.dir) {
		now.add(filepath.Join(dir, "go.work"))
		now.add(filepath.Join(dir, config.FileName))
	}
	before := m.stamps
	if m.stamps = now; before == nil {
		return
	}

	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	for _, name := range now.differences(before) {
		if filepath.Ext(name) != ".go" {
			m.setupChanged()
		} else if b := m.s.buffers[name]; b == nil || b.opened == now[name] {
			// A buffer hides its file, but not a change from before it was opened.
			m.sourceChanged(name, true)
		}
	}
}
