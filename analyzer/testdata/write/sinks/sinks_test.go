package sinks

import (
	"os"
	"path/filepath"
)

func InTestFile(dir, name string) error {
	return os.Remove(filepath.Join(dir, name))
}
