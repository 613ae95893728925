//go:build !unix || aix || solaris

package lock

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// lockOf locks a temporary file named after the directory, since these systems lock only files.
func lockOf(dir string) *flock.Flock {
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("rootfix-%x.lock", sha256.Sum256([]byte(strings.ToLower(dir))))))
}
