package required

import (
	"net/http"
	"path/filepath"

	"example.com/dep"
)

// Nobody is shown the finding inside dep, so a stranger's name is reported here.
func Calls(c dep.Cache, r *http.Request, dir, name string) {
	c.Drop(r.FormValue("f")) // want request c.Drop os.Remove
	c.DropLocal(r.FormValue("f"))
	c.Drop(name)
	_ = dep.Cache{Dir: filepath.Join(dir, name)} // want write Dir dir name
}
