package guard

import (
	"log"
	"os"
	"path/filepath"
	"strings"
)

func PrefixWithoutSeparator(dir, name string) {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil || p != dir && !strings.HasPrefix(p, dir) {
		return
	}
	os.Open(p) // want unchecked comparison
}

func OnlyLogs(dir, name string) {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}
	if !strings.HasPrefix(p, dir+"/") {
		log.Print("outside")
	}
	os.Open(p) // want unchecked comparison
}

func RelSucceeds(dir, name string) {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}
	if _, err := filepath.Rel(dir, p); err == nil {
		os.Open(p) // want unchecked comparison
	}
}

func UsedOnSuccess(dir, name string) {
	if p, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil && strings.HasPrefix(p, dir+"/") {
		os.Open(p) // want race
	}
}

func OnlyTheParent(dir, name string) {
	p := filepath.Join(dir, name)
	parent, err := filepath.EvalSymlinks(filepath.Dir(p))
	if err != nil || !strings.HasPrefix(parent, dir+"/") {
		return
	}
	os.Create(p) // want unchecked last element
	os.Open(p)   // want unchecked last element
	os.Remove(p) // want race
	os.Create(p) // want race
}
