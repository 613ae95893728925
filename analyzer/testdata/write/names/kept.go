package names

import (
	"io/fs"
	"os"
	"path/filepath"
)

func DirectoriesKeptForLater(top string) {
	var dirs, all []string
	filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			dirs = append(dirs, path)
		}
		all = append(all, path)
		return nil
	})
	for _, dir := range dirs {
		os.Chmod(dir, 0o700)
	}
	for _, file := range all {
		os.Chmod(file, 0o600) // want write top path
	}
}

func Descend(path string, d fs.DirEntry) {
	if !d.IsDir() {
		return
	}
	os.Chmod(path, 0o700)
	entries, _ := os.ReadDir(path)
	for _, e := range entries {
		Descend(filepath.Join(path, e.Name()), e)
	}
}

func TwoLevels(top string) {
	outer, _ := os.ReadDir(top)
	for _, sub := range outer {
		if !sub.IsDir() {
			continue
		}
		inner, _ := os.ReadDir(filepath.Join(top, sub.Name()))
		for _, e := range inner {
			if e.Type().IsRegular() {
				os.Chmod(filepath.Join(top, sub.Name(), e.Name()), 0o600)
				os.Chmod(filepath.Join(top, "other", e.Name()), 0o600) // want write top e.Name
			}
		}
	}
}

func UnreadableDirectories(top string) error {
	return filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			os.Chmod(path, 0o700)
		}
		return nil
	})
}
