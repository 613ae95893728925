// Package demo keeps uploads in a directory.
package demo

import (
	"os"
	"path/filepath"
)

// A Store keeps one file for each key.
type Store struct{ BaseDir string }

// Save writes data under key.
func (s *Store) Save(key string, data []byte) error {
	p := filepath.Join(s.BaseDir, key)
	if err := os.MkdirAll(filepath.Dir(p), 0o755); err != nil {
		return err
	}
	return os.WriteFile(p, data, 0o644)
}
