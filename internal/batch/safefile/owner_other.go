//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

// copyOwner does nothing where a new file inherits its access rights from its directory.
func copyOwner(*os.File, fs.FileInfo) {}
