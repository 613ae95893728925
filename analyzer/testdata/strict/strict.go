package strict

import (
	"archive/tar"
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
)

type Shelf struct{ place string }

func AnyRoot(s Shelf, name string) {
	os.Create(filepath.Join("/srv", name))            // want any-root os.Create name
	os.Create("/srv/" + name)                         // want any-root os.Create name
	os.Create(filepath.Join(os.Getenv("DATA"), name)) // want any-root os.Create name
	os.ReadFile(filepath.Join(s.place, name))         // want any-root os.ReadFile s.place name
	temp, _ := os.MkdirTemp("", "")
	p := filepath.Join(temp, name)
	os.Create(p) // want any-root os.Create os.MkdirTemp name @p built:-1
}

func lay(file string) {
	os.MkdirAll(filepath.Dir(file), 0o700)
	os.Create(file)
}

func NoRoot(next func() string, file string) {
	lay(next()) // want any-root lay working
	lay(file)
	os.Create(next())
}

func DerivedEntry(zw *zip.Writer, file string) {
	zw.Create(strings.TrimPrefix(file, "/")) // want any-root Create file
}

func FixedName(home string, old bool) {
	os.Create(filepath.Join(home, "memory")) // want fixed-name os.Create home memory
	os.ReadFile(home + "/settings")          // want fixed-name os.ReadFile home settings
	name := "new"
	if old {
		name = "old"
	}
	os.Create(filepath.Join(home, name)) // want fixed-name os.Create home
}

func EarlierRulesComeFirst(dir, name string, h *tar.Header) {
	os.Create(filepath.Join(dir, name))      // want write dir name
	os.Open(filepath.Join(dir, name))        // want read dir name
	os.Create(filepath.Join("/srv", h.Name)) // want archive h.Name
}

func Quiet(root *os.Root, zw *zip.Writer, file string) {
	os.Create(file)
	os.Create("/etc/motd")
	os.Create(filepath.Join("/etc", "motd"))
	root.Create(filepath.Join("a", file))
	zw.Create("README")
}
