package slip

import (
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
)

func removeIn(root *os.Root, name string) error { return root.Remove(filepath.Join(".", name)) }

func InFileSystem(r *http.Request) {
	fs.ReadFile(os.DirFS(uploads), path.Join("public", r.FormValue("f"))) // want request public
	fs.ReadFile(os.DirFS(uploads), "public/"+r.FormValue("f"))
}

func InnerDirectory(root *os.Root, r *http.Request, own string) {
	name := r.FormValue("f")
	root.Open(name)
	root.Open(filepath.Join(".", name))
	root.Open(name + ".html")
	root.Open(filepath.Join("public", own))
	root.Open(filepath.Join("public", name))          // want request root.Open public name
	os.OpenInRoot(uploads, "public/"+name)            // want request public name
	removeIn(root, filepath.Join(".", "users", name)) // want write request removeIn users name
	removeIn(root, name)
	if filepath.IsLocal(filepath.Join(".", name)) {
		root.Open(filepath.Join("public", name))
	}
}
