package windows

import (
	"archive/tar"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const site = `C:\site`

func Checks(h *tar.Header) {
	os.Open(filepath.Join(site, path.Clean("/"+h.Name))) // want archive
	os.Open(filepath.Join(site, path.Base(h.Name)))      // want archive
	os.Open(filepath.Join(site, filepath.Clean("/"+h.Name)))
	os.Open(filepath.Join(site, filepath.Base(h.Name)))
	p := filepath.Join(site, h.Name)
	if fs.ValidPath(h.Name) && !strings.Contains(h.Name, "/") {
		os.Open(p) // want archive
	}
	if filepath.IsLocal(h.Name) {
		os.Open(p)
	}
	if !strings.ContainsAny(h.Name, `/\`) {
		os.Open(p)
	}
}
