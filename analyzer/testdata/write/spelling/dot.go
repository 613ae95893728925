package spelling

import (
	. "os"
	. "path/filepath"
)

func Dotted(dir, name string) error {
	return Remove(Join(dir, name)) // want write Remove dir name
}
