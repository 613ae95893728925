package slip

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
)

func TestedAsJoined(r *http.Request) {
	name := r.FormValue("f")
	if filepath.Join(".", name) == "." || !filepath.IsLocal(filepath.Join(".", name)) {
		return
	}
	os.RemoveAll(filepath.Join(uploads, name))
	os.RemoveAll(uploads + "/" + name)
	os.RemoveAll(fmt.Sprintf("%s/%s.txt", uploads, name))
}

func TestedWithItsEnds(r *http.Request) {
	id, kind := r.FormValue("id"), r.FormValue("kind")
	if !filepath.IsLocal(filepath.Join(".", "user-"+id+"."+kind)) {
		return
	}
	os.Open(filepath.Join(uploads, "user-"+id+"."+kind))
	os.Open(uploads + "/user-" + id + "." + kind)
	os.Open(fmt.Sprintf("%s/user-%s.%s", uploads, id, kind))
	os.Open(filepath.Join(uploads, id)) // want request id
}

func TestedTogether(r *http.Request) {
	user, file := r.FormValue("u"), r.FormValue("f")
	if filepath.IsLocal(filepath.Join(".", user, "notes")) {
		os.Open(filepath.Join(uploads, user, "notes"))
	}
	if filepath.IsLocal(filepath.Join(".", filepath.Dir(user), file)) {
		os.Open(filepath.Join(uploads, filepath.Dir(user), file))
	}
	if filepath.IsLocal(filepath.Join(".", user, file)) {
		os.Open(filepath.Join(uploads, user, file)) // want request file
	}
	if filepath.IsLocal(filepath.Join(".", user)) && filepath.IsLocal(filepath.Join(".", file)) {
		os.Open(filepath.Join(uploads, user, file))
		os.Open(filepath.Join(uploads, user+"/"+file))
	}
}
