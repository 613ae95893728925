package lib

import (
	"os"
	"path/filepath"
)

//rootfix:source
func Next() string { return os.Getenv("NEXT") }

// Print runs another program.
//
//rootfix:reads file
func Print(printer, file string) {}

type Remote interface {
	//rootfix:writes
	Push(file string) error
}

//rootfix:guard // the kernel confines it
func Jail(dir, name string) string { return filepath.Join(dir, name) }

//rootfix:guard file
func Allowed(file string) error { return nil }

type Job struct {
	Checkout string //rootfix:strangers-tree
	Plugins  string //rootfix:owners-links
	Title    string //rootfix:source
}

func Quit() { os.Exit(1) }
