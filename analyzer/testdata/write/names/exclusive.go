package names

import (
	"os"
	"path/filepath"
)

const exclusive = os.O_WRONLY | os.O_CREATE | os.O_EXCL

func Exclusive(dir, name string) {
	os.OpenFile(filepath.Join(dir, filepath.Base(name)), exclusive, 0o600)
	os.OpenFile(filepath.Join(dir, name), exclusive, 0o600)                              // want write dir name
	os.OpenFile(filepath.Join(dir, filepath.Base(name), "lock"), exclusive, 0o600)       // want write dir name
	os.OpenFile(filepath.Join(dir, filepath.Base(name)), os.O_WRONLY|os.O_CREATE, 0o600) // want write dir name
}

func stage(dir, prefix string) {
	os.OpenFile(filepath.Join(dir, prefix+".tmp"), exclusive, 0o600)
}

func stageAnywhere(dir, prefix string) {
	os.OpenFile(filepath.Join(dir, prefix+".tmp"), exclusive, 0o600) // want write dir prefix
}

func Stage(file, name string) {
	stage(filepath.Dir(file), filepath.Base(file))
	stageAnywhere(filepath.Dir(file), filepath.Base(file))
	stageAnywhere(filepath.Dir(file), name)
}

func NotFollowed(dir, name string) {
	p := filepath.Join(dir, "sub", filepath.Base(name)+".dat")
	os.Remove(p)
	os.Rename(p+".new", p)
	os.Create(p)                                          // want write planted
	os.RemoveAll(filepath.Join(dir, filepath.Base(name))) // want write dir
}

func createNew(dir, name string) {
	os.OpenFile(filepath.Join(dir, filepath.Base(name)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func InBuiltDirectory(top, album, name string) {
	createNew(top, name)
	createNew(filepath.Join(top, album), name) // want write createNew top
}
