package guards

import (
	"os"
	"path/filepath"
	"strings"
)

type linkReader interface{ Readlink(string) (string, error) }

func scopedJoin(dir, name string, links linkReader) string {
	done := "/"
	for _, element := range strings.Split(name, "/") {
		next := filepath.Join("/", done, element)
		if target, err := links.Readlink(dir + next); err == nil {
			next = filepath.Join("/", done, target)
		}
		done = next
	}
	return filepath.Join(dir, filepath.Join("/", done))
}

func ResolvedByHand(dir, name string, links linkReader) {
	p := scopedJoin(dir, name, links)
	os.Remove(p)
	os.Remove(filepath.Join(p, "state"))
	os.Remove(filepath.Join(dir, name)) // want write dir name
}

func oneHop(file string) (string, bool) {
	target, err := os.Readlink(file)
	return target, err == nil
}

func hopByHop(dir, name string) string {
	for {
		//rootfix:ignore this is the resolver
		target, ok := oneHop(filepath.Join(dir, name))
		if !ok {
			return filepath.Join(dir, name)
		}
		name = filepath.Join("/", target)
	}
}

func ResolvedThroughHelper(dir, name string) { os.Remove(hopByHop(dir, name)) } // want unchecked

func besideCurrent(dir, name string) string {
	version, _ := os.Readlink("/srv/current")
	return filepath.Join(dir, version, name)
}

func OneUnrelatedLink(dir, name string) {
	os.Remove(besideCurrent(dir, name)) // want write dir
}
