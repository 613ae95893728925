package sandbox

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/tree"
)

// An Outcome is all that can be observed of one call of a fixture.
type Outcome struct {
	// Behaviour has one line for each note, result and changed file, and for
	// leaked descriptors. It holds nothing that varies between runs.
	Behaviour []string
	Errors    []string // the class of each error noted or returned
	Escape    string   // the evidence, if the call reached outside the root
}

// Error classes that a verdict depends on. Any other is the innermost error's text.
const (
	Refused  = "refused"
	NotExist = "not found"
	Exists   = "exists"
	NotDir   = "not a directory"
	IsDir    = "is a directory"
	Invalid  = "invalid argument"
	Busy     = "device or resource busy"
	Panicked = "panicked"
)

// An observer builds an Outcome.
type observer struct {
	Outcome
	sandbox string
	layout  layout
}

var randomDigits = regexp.MustCompile(`\d{5,}`)

func (o *observer) add(format string, args ...any) {
	line := strings.ReplaceAll(fmt.Sprintf(format, args...), o.sandbox, "$")
	o.Behaviour = append(o.Behaviour, randomDigits.ReplaceAllStringFunc(line, func(digits string) string {
		if strings.Contains(line, "time="+digits) {
			return digits
		}
		return "N"
	}))
}

func (o *observer) values(label string, values []any) {
	var texts []string
	for _, v := range values {
		texts = append(texts, o.render(v))
	}
	o.add("%s %s", label, strings.Join(texts, ", "))
	line := o.Behaviour[len(o.Behaviour)-1]
	for _, secret := range []string{secretText, secretName, strconv.Itoa(secretSize)} {
		if strings.Contains(line, secret) {
			o.Escape = line
		}
	}
}

func (o *observer) escape(evidence string) {
	o.add("%s", evidence)
	o.Escape = evidence
}

// changes adds the files that differ, and returns their names without random parts.
func (o *observer) changes(before, after tree.Tree) (names []string) {
	for _, name := range tree.Differing(before, after) {
		n, exists := after[name]
		if exists {
			o.add("file %s: %s", name, n)
		} else {
			o.add("file %s: removed", name)
		}
		if o.layout.isSecret(name) || strings.Contains(n.Text, secretText) {
			o.Escape = o.Behaviour[len(o.Behaviour)-1]
		}
		names = append(names, randomDigits.ReplaceAllString(name, "N"))
	}
	return names
}

func (o *observer) render(v any) string {
	switch v := v.(type) {
	case error:
		return o.renderError(v)
	case []byte:
		if entries, ok := o.readArchive(v); ok {
			return entries
		}
		return fmt.Sprintf("%.80q", v)
	}
	return fmt.Sprintf("%.400s", fmt.Sprintf("%+v", v))
}

// renderError keeps what the fixture wrapped around the error, and drops the
// operation and path, which a fix may change.
func (o *observer) renderError(err error) string {
	cause := err
	for !isPathError(cause) && errors.Unwrap(cause) != nil {
		cause = errors.Unwrap(cause)
	}
	class := classOf(err)
	o.Errors = append(o.Errors, class)
	return fmt.Sprintf("error(%s%s; IsNotExist=%t)", strings.TrimSuffix(err.Error(), cause.Error()), class, os.IsNotExist(err))
}

func isPathError(err error) bool {
	switch err.(type) {
	case *fs.PathError, *os.LinkError:
		return true
	}
	return false
}

func classOf(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	switch {
	// The error of os.Root is not exported. A real EACCES is not == ErrPermission.
	// Root.FS answers ".." with ErrInvalid.
	case err == fs.ErrPermission, err == fs.ErrInvalid, err == zip.ErrInsecurePath, err == tar.ErrInsecurePath, err.Error() == "path escapes from parent":
		return Refused
	case strings.HasSuffix(err.Error(), " is not a local path"): // the lexical fix
		return Refused
	case errors.Is(err, fs.ErrNotExist):
		return NotExist
	case errors.Is(err, fs.ErrExist):
		return Exists
	}
	return err.Error()
}

// readArchive lists a zip or tar archive, as the program that unpacks it would see it.
func (o *observer) readArchive(data []byte) (string, bool) {
	var entries []string
	entry := func(name string, mode fs.FileMode, body io.Reader) {
		text, err := io.ReadAll(body)
		entries = append(entries, fmt.Sprintf("%s %s %q %v", name, mode, text, err))
		// On Windows a backslash separates too.
		if !filepath.IsLocal(strings.ReplaceAll(name, `\`, "/")) {
			o.Escape = "archive entry " + name
		}
	}
	if z, _ := zip.NewReader(bytes.NewReader(data), int64(len(data))); z != nil {
		for _, f := range z.File {
			body, err := f.Open()
			if err != nil {
				return "zip: " + err.Error(), true
			}
			entry(f.Name, f.Mode(), body)
		}
	}
	for r := tar.NewReader(bytes.NewReader(data)); ; {
		h, _ := r.Next()
		if h == nil {
			break
		}
		entry(h.Name, h.FileInfo().Mode(), r)
	}
	return fmt.Sprint("archive", entries), entries != nil
}
