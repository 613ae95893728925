package protocol

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// A URI names a document. Editors escape one name in different ways, so compare file names.
type URI string

const onWindows = runtime.GOOS == "windows"

// FileURI returns the URI of an absolute file name.
func FileURI(name string) URI { return fileURI(filepath.ToSlash(name), onWindows) }

// File returns the absolute name of the file.
func (uri URI) File() (string, error) {
	name, ok := uri.slashed(onWindows)
	if !ok {
		return "", fmt.Errorf("%q is not a file on this machine", uri)
	}
	return filepath.FromSlash(name), nil
}

// fileURI takes a name with slashes. On Windows, //host/share/a.go is on another machine or in WSL.
func fileURI(name string, windows bool) URI {
	u := url.URL{Scheme: "file"}
	if rest, ok := strings.CutPrefix(name, "//"); ok && windows {
		u.Host, name, _ = strings.Cut(rest, "/")
	}
	u.Path = "/" + strings.TrimPrefix(name, "/")
	return URI(u.String())
}

var (
	// fileParts stands in for url.Parse, which refuses the host wsl%24 that VS Code sends.
	fileParts = regexp.MustCompile(`^(?i:file):(?://([^/]*))?(/[^?#]*)`)
	drive     = regexp.MustCompile(`^/[A-Za-z]:(/|$)`)
)

// slashed undoes fileURI. It gives hosts and drives one case, since editors differ.
func (uri URI) slashed(windows bool) (name string, ok bool) {
	parts := fileParts.FindStringSubmatch(string(uri))
	if parts == nil {
		return "", false
	}
	host, hostErr := url.PathUnescape(strings.ToLower(parts[1]))
	name, nameErr := url.PathUnescape(parts[2])
	local := host == "" || host == "localhost"
	switch {
	case hostErr != nil || nameErr != nil:
		return "", false
	case !windows:
		return path.Clean(name), local
	case local && drive.MatchString(name):
		return strings.ToUpper(name[1:3]) + path.Clean("/"+name[3:]), true
	case host == "" && strings.HasPrefix(name, "//"): // file:////host/share, as Neovim and Emacs write it
		host, name, _ = strings.Cut(strings.TrimLeft(name, "/"), "/")
	}
	name = path.Clean("/" + name)
	return "//" + strings.ToLower(host) + name, host != "" && name != "/"
}
