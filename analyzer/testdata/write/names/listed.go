package names

import (
	"os"
	"path/filepath"
)

func ListedRegular(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.Type().IsRegular() {
			os.Chmod(filepath.Join(dir, e.Name()), 0o600)
		}
	}
}

func ListedDirectory(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !e.IsDir() {
			continue
		}
		os.Chmod(filepath.Join(dir, e.Name()), 0o700)
	}
}

func ListedAndNotFollowed(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		os.Remove(filepath.Join(dir, e.Name()))
	}
}

func ListedUntested(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		os.Chmod(filepath.Join(dir, e.Name()), 0o600) // want write os.Chmod dir
	}
}

// A link is not a directory either.
func ListedNotDirectory(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.IsDir() {
			continue
		}
		os.Chmod(filepath.Join(dir, e.Name()), 0o600) // want write os.Chmod dir
	}
}

func ListedElsewhere(from, to string) {
	entries, _ := os.ReadDir(from)
	for _, e := range entries {
		if e.Type().IsRegular() {
			os.WriteFile(filepath.Join(to, e.Name()), nil, 0o600) // want write os.WriteFile to
		}
	}
}
