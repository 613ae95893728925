package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// listModules prints the name and directory of each package's module, unless
// that is one of rootfix's own: a main module, or one that is replaced.
const listModules = `{{with .Module}}{{if not (or .Main .Replace)}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{end}}{{end}}`

// notices returns the licence texts of Go and of each module linked into the programs.
func notices(p platform, programs []string) ([]byte, error) {
	goroot, err := p.runGo(".", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	dirs := map[string]string{"The Go runtime and standard library": goroot}
	for _, program := range programs {
		out, err := p.runGo(program, "list", "-deps", "-f", listModules)
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(out, "\n") {
			if module, dir, ok := strings.Cut(line, "\t"); ok {
				dirs[module] = dir
			}
		}
	}
	text := []byte("rootfix and gopls-rootfix contain the following software.\n")
	for _, module := range slices.Sorted(maps.Keys(dirs)) {
		licences, err := licencesIn(dirs[module])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", module, err)
		}
		text = fmt.Appendf(text, "\n===== %s =====\n%s", module, licences)
	}
	return text, nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-._].*)?$`)

func licencesIn(dir string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && licenceName.MatchString(name) && !strings.HasSuffix(name, ".go") {
			data, err := root.ReadFile(name)
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n--- %s ---\n\n%s", name, data)
		}
	}
	if text == nil {
		return nil, fmt.Errorf("no licence file in %s", dir)
	}
	return text, nil
}
