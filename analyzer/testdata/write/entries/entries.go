package entries

import (
	"archive/tar"
	"archive/zip"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

func Composed(zw *zip.Writer, tw *tar.Writer, prefix, rel string) {
	zw.Create(prefix + "/" + rel)                              // want entry Create prefix
	zw.Create(path.Join(prefix, "README"))                     // want entry Create prefix
	zw.CreateHeader(&zip.FileHeader{Name: prefix + "/" + rel}) // want entry CreateHeader prefix
	zw.CreateRaw(&zip.FileHeader{Name: prefix + "/" + rel})    // want entry CreateRaw prefix
	tw.WriteHeader(&tar.Header{Name: prefix + "/" + rel})      // want entry WriteHeader prefix
}

func AssignedToHeader(tw *tar.Writer, info fs.FileInfo, prefix string) error {
	h, err := tar.FileInfoHeader(info, "")
	if err != nil {
		return err
	}
	h.Name = filepath.ToSlash(filepath.Join(prefix, info.Name()))
	return tw.WriteHeader(h) // want entry WriteHeader prefix built:-1
}

func Forward(zw *zip.Writer, name string) error {
	_, err := zw.Create(name)
	return err
}

func ThroughWrapper(zw *zip.Writer, prefix string) error {
	return Forward(zw, prefix+"/data") // want entry Forward prefix
}

func NoParameter(zw *zip.Writer) {
	zw.Create("docs/" + "index.html")
	host, _ := os.Hostname()
	zw.Create(host + "/log")
}

func Cleaned(zw *zip.Writer, prefix, rel string) {
	zw.Create(path.Clean(prefix + "/" + rel)) // want clean-only
	name := filepath.Clean(prefix + "/" + rel)
	zw.Create(name) // want clean-only
}

func RejectedUnlessLocal(zw *zip.Writer, prefix, rel string) {
	name := prefix + "/" + rel
	if !filepath.IsLocal(name) {
		return
	}
	zw.Create(name)
}

func RejectedUnlessValid(tw *tar.Writer, prefix, rel string) {
	if name := prefix + "/" + rel; fs.ValidPath(name) {
		tw.WriteHeader(&tar.Header{Name: name})
	}
}

func CleansAnotherString(zw *zip.Writer, prefix, rel string) {
	zw.Create(prefix + "/" + path.Clean(rel)) // want entry prefix
}

func CleansForABool(zw *zip.Writer, prefix, rel string) {
	name := prefix + "/" + rel
	if path.Clean(name) == "." {
		return
	}
	zw.Create(name) // want entry prefix
}

func TestsAnotherString(zw *zip.Writer, prefix, rel string) {
	if !filepath.IsLocal(rel) {
		return
	}
	zw.Create(prefix + "/" + rel) // want entry prefix
}

func TestsWithoutRejecting(zw *zip.Writer, prefix, rel string) {
	name := prefix + "/" + rel
	if !filepath.IsLocal(name) {
		println("odd name")
	}
	zw.Create(name) // want entry prefix
}
