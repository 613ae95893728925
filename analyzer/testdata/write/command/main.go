package main

import (
	"os"
	"path/filepath"
)

func main() { remove(os.Args[1], "example") }

func remove(dir, name string) {
	os.Remove(filepath.Join(dir, name)) // want write dir name
}
