package spelling

import (
	system "os"
	paths "path/filepath"
)

func Renamed(dir, name string) error {
	return system.Remove(paths.Join(dir, name)) // want write Remove dir name
}
