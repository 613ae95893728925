package sinks

import (
	"io/fs"
	"io/ioutil"
	"os"
	"path/filepath"
	"time"
)

func Each(dir, name string, now time.Time, src fs.FS) {
	os.WriteFile(filepath.Join(dir, name), nil, 0o600)     // want write os.WriteFile dir name
	os.Create(filepath.Join(dir, name))                    // want write os.Create dir name
	os.Mkdir(filepath.Join(dir, name), 0o700)              // want write os.Mkdir dir name
	os.MkdirAll(filepath.Join(dir, name), 0o700)           // want write os.MkdirAll dir name
	os.Remove(filepath.Join(dir, name))                    // want write os.Remove dir name
	os.RemoveAll(filepath.Join(dir, name))                 // want write os.RemoveAll dir name
	os.Chmod(filepath.Join(dir, name), 0o600)              // want write os.Chmod dir name
	os.Chown(filepath.Join(dir, name), 0, 0)               // want write os.Chown dir name
	os.Lchown(filepath.Join(dir, name), 0, 0)              // want write os.Lchown dir name
	os.Chtimes(filepath.Join(dir, name), now, now)         // want write os.Chtimes dir name
	os.Truncate(filepath.Join(dir, name), 0)               // want write os.Truncate dir name
	os.CopyFS(filepath.Join(dir, name), src)               // want write os.CopyFS dir name
	os.CreateTemp(filepath.Join(dir, name), "*")           // want write os.CreateTemp dir name
	os.MkdirTemp(filepath.Join(dir, name), "*")            // want write os.MkdirTemp dir name
	ioutil.WriteFile(filepath.Join(dir, name), nil, 0o600) // want write ioutil.WriteFile dir name
	ioutil.TempFile(filepath.Join(dir, name), "*")         // want write ioutil.TempFile dir name
	ioutil.TempDir(filepath.Join(dir, name), "*")          // want write ioutil.TempDir dir name
}

func Destinations(dir, name, from string) {
	to := filepath.Join(dir, name)
	os.Rename(from, to)  // want write os.Rename dir name @to
	os.Link(from, to)    // want write os.Link dir name @to
	os.Symlink(from, to) // want write os.Symlink dir name @to
}

func NotPathArguments(dir, name string) {
	p := filepath.Join(dir, name)
	os.Symlink(p, "link")
	os.CreateTemp("", p)
	os.WriteFile("list", []byte(p), 0o600)
	os.Setenv("P", p)
}

const appending = os.O_APPEND | os.O_WRONLY

func Flags(dir, name string, unknown int, truncate bool) {
	p := filepath.Join(dir, name)
	os.OpenFile(p, os.O_WRONLY, 0)                 // want write os.OpenFile dir name
	os.OpenFile(p, os.O_RDWR, 0)                   // want write os.OpenFile dir name
	os.OpenFile(p, os.O_RDONLY|os.O_CREATE, 0o600) // want write os.OpenFile dir name
	os.OpenFile(p, appending, 0)                   // want write os.OpenFile dir name
	os.OpenFile(p, unknown, 0)                     // want write os.OpenFile dir name
	local := os.O_CREATE | os.O_WRONLY
	os.OpenFile(p, local, 0o600) // want write os.OpenFile dir name
	grown := os.O_RDONLY
	if truncate {
		grown |= os.O_TRUNC | os.O_RDWR
	}
	os.OpenFile(p, grown, 0) // want write os.OpenFile dir name
}

func Statements(dir, name string) {
	defer os.Remove(filepath.Join(dir, name)) // want write os.Remove dir name
	go os.Remove(filepath.Join(dir, name))    // want write os.Remove dir name
	(os.Remove)(filepath.Join(dir, name))     // want write os.Remove dir name
}

var AtPackageLevel = func(dir, name string) error {
	return os.Remove(filepath.Join(dir, name)) // want write os.Remove dir name
}
