// Package confined holds the code that fixes write.
package confined

import (
	"archive/tar"
	"os"
	"os/exec"
	"path/filepath"
)

//rootfix:helper
func removeInRoot(dir, path string, inner ...string) error {
	name, err := filepath.Rel(dir, path)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Remove(name)
}

//rootfix:helper
//rootfix:guard
func checkInRoot(dir, path string) error {
	_, err := os.Stat(path)
	return err
}

func Opened(dest string, h *tar.Header) {
	root, _ := os.OpenRoot(filepath.Clean(dest))
	name := filepath.Join(".", h.Name)
	root.MkdirAll(filepath.Dir(name), 0o755)
	root.Create(name)
	os.OpenInRoot(dest, filepath.Join(".", h.Name))
}

func OneCall(dest string, h *tar.Header) error {
	return removeInRoot(dest, filepath.Join(dest, h.Name))
}

func Checked(dest string, h *tar.Header) error {
	p := filepath.Join(dest, h.Name)
	if err := checkInRoot(dest, p); err != nil {
		return err
	}
	exec.Command("touch", p).Run()
	os.Create(filepath.Join(dest, filepath.Base(h.Linkname))) // want write dest
	return os.Truncate(p, 0)
}

func drop(dir, key string) error { return removeInRoot(dir, filepath.Join(dir, key)) }

func RootIsBuilt(top, tenant, key string) {
	drop(filepath.Join(top, tenant), key) // want write drop top tenant
	drop(filepath.Join(top, "shared"), key)
}

func route(ticket string) string { return "/proofs/" + ticket }

func HiddenBoundary(dir, ticket string) {
	removeInRoot(dir, filepath.Join(dir, route(ticket))) // want write removeInRoot dir
	drop(dir, "proofs/"+ticket)                          // want write drop dir/proofs ticket
}

func FailureDropped(dir, name string) {
	p := filepath.Join(dir, name)
	checkInRoot(dir, p)
	os.Truncate(p, 0) // want unchecked
}

func ByRel(dest, key string, h *tar.Header) {
	dir := filepath.Join(dest, "blobs")
	root, _ := os.OpenRoot(dir)
	rel, _ := filepath.Rel(dir, filepath.Join(dir, h.Name))
	root.Remove(rel)
	root.MkdirAll(filepath.Dir(rel), 0o755)
	rel, _ = filepath.Rel(dir, filepath.Join(dir, "public", h.Name))
	root.Remove(rel) // want archive dest/blobs/public
	rel, _ = filepath.Rel(dir, filepath.Join(dir, key))
	root.Remove(rel)
}

func CallsByRel(top, name string, h *tar.Header) {
	ByRel(top, name, h)
	ByRel(top, "public/"+name, h) // want write ByRel
	ByRel(filepath.Join(top, "x"), h.Name, h)
}

func CheckedInCondition(dir, name string) {
	if p := filepath.Join(dir, name); checkInRoot(dir, p) == nil {
		os.Truncate(p, 0)
	}
}

func KeptBoundary(dir, user, name string) {
	removeInRoot(dir, filepath.Join(dir, user+"/"+name), filepath.Join(dir, user))
	removeInRoot(filepath.Join(dir, "logs"), filepath.Join(dir, "logs/"+name))
}
