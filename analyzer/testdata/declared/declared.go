package declared

import (
	"os"
	"path/filepath"

	"example.com/m/declared/lib"
)

func Uses(dir, name string, job lib.Job, remote lib.Remote) {
	os.Open(filepath.Join("/srv", lib.Next())) // want request declared
	os.Open(filepath.Join("/srv", job.Title))  // want request declared job.Title

	p := filepath.Join(dir, name)
	lib.Print(p, "fixed")
	lib.Print("laser", p) // want read lib.Print dir name
	remote.Push(p)        // want write remote.Push dir name
	os.Create(lib.Jail(dir, name))
	if lib.Allowed(p) != nil {
		lib.Quit()
	}
	os.Create(p)
}

func Trees(name string, job lib.Job) {
	os.Open(filepath.Join(job.Checkout, "go.mod")) // want read job.Checkout symlink !..
	os.Open(filepath.Join(job.Plugins, name))      // want read job.Plugins name !symlink
	if filepath.IsLocal(name) {
		os.Open(filepath.Join(job.Plugins, name))
	}
}

//rootfix:source name
//rootfix:strangers-tree image
func Params(image, name string) {
	os.Open(name)                           // want request declared
	os.Open(filepath.Join(image, "passwd")) // want read image passwd
}

//rootfix:sauce // want directive unknown source
func Misspelt() string { return "" }

// rootfix:source // want directive spaces
func Spaced() string { return "" }

//rootfix:reads nmae // want directive nmae
func WrongName(name string) {}

//rootfix:writes // want directive needs
func Ambiguous(a, b string) {}

//rootfix:guard // want directive function
var NoFunction string

//rootfix:owners-links // want directive string
var NoString int

func Misplaced(dir, name string) {
	//rootfix:source // want directive comment
	_ = name
}

// rootfix: a sentence that starts with the name is no directive.
