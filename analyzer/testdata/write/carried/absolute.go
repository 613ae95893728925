package carried

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

func dropUnlessAbsolute(dir, name string) {
	if strings.Contains(name, "..") {
		return
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	os.Remove(name) // want write dir symlink
}

func AbsolutePasses(dir string, r *http.Request) {
	dropUnlessAbsolute(dir, r.FormValue("f")) // want request any file
}
