package sinks

import (
	"os"
	"path/filepath"
)

func store(data []byte, file string) error { return os.WriteFile(file, data, 0o600) }

func storeText(file, text string) error { return store([]byte(text), file) }

func makeParent(file string) error { return os.MkdirAll(filepath.Dir(file), 0o700) }

func erase[T ~string](file T) error { return os.Remove(string(file)) }

func label(file string) string { return "[" + file + "]" }

type disk struct{}

func (disk) wipe(file string) error { return os.RemoveAll(file) }

func ThroughHelpers(dir, name string) {
	p := filepath.Join(dir, name)
	store(nil, p)    // want write store dir name @p
	storeText(p, "") // want write storeText dir name @p
	makeParent(p)    // want write makeParent dir name
	erase(p)         // want write erase dir name
	disk{}.wipe(p)   // want write wipe dir name
	storeText("log", p)
	label(p)
	store(nil, name)
	store(nil, filepath.Join(dir, "index"))
}

func ping(file string, n int) error {
	if n == 0 {
		return os.Remove(file)
	}
	return pong(file, n-1)
}

func pong(file string, n int) error { return ping(file, n) }

func ThroughRecursion(dir, name string) error {
	return pong(filepath.Join(dir, name), 3) // want write pong dir name
}

func ReportedInside(dir, name string) error {
	return os.Remove(filepath.Join(dir, name)) // want write os.Remove dir name
}

func NotAgainAtTheCaller(base, name string) error { return ReportedInside(base, name) }

func ItsRootIsBuilt(base, user, name string) error {
	return ReportedInside(filepath.Join(base, user), name) // want write base user
}
