package carried

import (
	"archive/tar"
	"os"
	"os/exec"
	"path/filepath"
)

type tree struct{ dir string }

func (t tree) link(name, target string) {
	if filepath.IsLocal(name) {
		os.Symlink(target, filepath.Join(t.dir, name)) // want write high
	}
}

func (t tree) put(name string) {
	if filepath.IsLocal(name) {
		os.Create(filepath.Join(t.dir, name)) // want write high links archive
	}
}

func (t tree) Unpack(h *tar.Header) {
	t.link(h.Name, h.Linkname)
	t.put(h.Name)
}

func Elsewhere(dir, name string) {
	if filepath.IsLocal(name) {
		os.Create(filepath.Join(dir, name)) // want write medium
	}
}

//rootfix:source script
func Shell(script string) { exec.Command("sh", "-c", script).Run() }

//rootfix:source name
func BesideShell(dir, name string) {
	if filepath.IsLocal(name) {
		os.Open(filepath.Join(dir, name)) // want read high links
	}
}
