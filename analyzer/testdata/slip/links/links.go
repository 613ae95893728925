// Package links is apart because its links would raise the other fixtures.
package links

import (
	"archive/tar"
	"os"
	"path/filepath"
)

func BelowTheWorkingDirectory(h *tar.Header) {
	if filepath.IsLocal(h.Name) {
		os.Symlink(h.Linkname, h.Name) // want text-only high archive links
	}
}
