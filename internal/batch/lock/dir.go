//go:build unix && !aix && !solaris

package lock

import (
	"os"

	"github.com/gofrs/flock"
)

// lockOf locks the directory itself, which holds across users and containers, and adds no file.
func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }
