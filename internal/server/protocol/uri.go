package protocol

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// A URI names a document. Editors escape one name in different ways, so compare file names.
type URI string

// FileURI returns the URI of an absolute file name.
func FileURI(name string) URI {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")}
	return URI(u.String())
}

// File returns the absolute name of the file.
func (uri URI) File() (string, error) {
	u, err := url.Parse(string(uri))
	if err != nil || u.Scheme != "file" || u.Host != "" && u.Host != "localhost" {
		return "", fmt.Errorf("%q is not a file on this machine", uri)
	}
	name := filepath.FromSlash(u.Path)
	// Only Windows has volumes. Its drive follows the path's first slash, in either case.
	rest := filepath.FromSlash(strings.TrimPrefix(u.Path, "/"))
	if drive := filepath.VolumeName(rest); drive != "" {
		name = strings.ToUpper(drive) + rest[len(drive):]
	}
	if !filepath.IsAbs(name) {
		return "", fmt.Errorf("%q is not an absolute file name", uri)
	}
	return filepath.Clean(name), nil
}
