package roots

import (
	"os"
	"path/filepath"
	"testing"
)

func AnyParameter(x, name string) {
	os.Remove(filepath.Join(x, name)) // want write x name
}

type Bucket string

func (b Bucket) Receiver(name string) {
	os.Remove(filepath.Join(string(b), name)) // want write b name
}

func Enclosing(outer string) func(string) {
	return func(name string) {
		os.Remove(filepath.Join(outer, name)) // want write outer name
	}
}

type Config struct {
	Root, base, CacheDir, WorkDirectory, folder, UserHome, dataPath, Dest, Workspace, out_dir, Basepath string

	Database, Redirect, Owner string

	Dirs   []string
	Nested *Config
}

func (c *Config) Fields(name string) {
	os.Remove(filepath.Join(c.Root, name))          // want write c.Root name
	os.Remove(filepath.Join(c.base, name))          // want write c.base name
	os.Remove(filepath.Join(c.CacheDir, name))      // want write c.CacheDir name
	os.Remove(filepath.Join(c.WorkDirectory, name)) // want write c.WorkDirectory name
	os.Remove(filepath.Join(c.folder, name))        // want write c.folder name
	os.Remove(filepath.Join(c.UserHome, name))      // want write c.UserHome name
	os.Remove(filepath.Join(c.dataPath, name))      // want write c.dataPath name
	os.Remove(filepath.Join(c.Dest, name))          // want write c.Dest name
	os.Remove(filepath.Join(c.Workspace, name))     // want write c.Workspace name
	os.Remove(filepath.Join(c.out_dir, name))       // want write c.out_dir name
	os.Remove(filepath.Join(c.Basepath, name))      // want write c.Basepath name
	os.Remove(filepath.Join(c.Nested.Root, name))   // want write c.Nested.Root name
}

// "Database" and "Redirect" hold "base" and "dir" as letters, not as words.
func (c *Config) OtherFields(name string) {
	os.Remove(filepath.Join(c.Database, name))
	os.Remove(filepath.Join(c.Redirect, name))
	os.Remove(filepath.Join(c.Owner, name))
}

var Global Config

func FieldOfGlobal(name string) {
	os.Remove(filepath.Join(Global.Root, name)) // want write Global.Root name
}

func Derived(top string, list []string, byUser map[string]string, pointer *string, name string) {
	local := top
	os.Remove(filepath.Join(local, name))               // want write name
	os.Remove(filepath.Join(list[0], name))             // want write list name
	os.Remove(filepath.Join(byUser["me"], name))        // want write byUser name
	os.Remove(filepath.Join(*pointer, name))            // want write pointer name
	os.Remove(filepath.Join(filepath.Clean(top), name)) // want write top name
	abs, _ := filepath.Abs(top)
	os.Remove(filepath.Join(abs, name)) // want write name
	for _, each := range list {
		os.Remove(filepath.Join(each, name)) // want write name
	}
}

const spool = "/var/spool"

func NotRoots(t *testing.T, name string) {
	os.Remove(filepath.Join("/srv", name))
	os.Remove(filepath.Join(spool, name))
	os.Remove(filepath.Join(os.TempDir(), name))
	root := os.Getenv("ROOT")
	os.Remove(filepath.Join(root, name))
	dir, _ := os.MkdirTemp("", "")
	os.Remove(filepath.Join(dir, name))
	base := t.TempDir()
	os.Remove(filepath.Join(base, name))
}

func TempUnderParameter(parent, name string) {
	dir, _ := os.MkdirTemp(parent, "")
	os.Remove(filepath.Join(dir, name))
}
