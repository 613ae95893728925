package analyzertest

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var commonImports = []string{
	"archive/tar", "archive/zip", "bytes", "encoding/json", "errors", "fmt", "io", "io/fs", "io/ioutil", "net/http",
	"net/http/httptest", "os", "path", "path/filepath", "strings", "sync", "syscall", "testing/fstest", "time",
}

var (
	packageClause = regexp.MustCompile(`(?m)^package `)
	qualifier     = regexp.MustCompile(`(\w+)\.[A-Z]`)
)

// Complete turns declarations into a file of package m, importing the common
// standard packages that they name, and those of extra, which maps names to
// paths. A source that has a package clause is returned as it is.
func Complete(source string, extra map[string]string) string {
	if packageClause.MatchString(source) {
		return source
	}
	paths := map[string]string{}
	for _, p := range commonImports {
		paths[path.Base(p)] = p
	}
	maps.Copy(paths, extra)
	var imports []string
	for _, match := range qualifier.FindAllStringSubmatch(source, -1) {
		if p, ok := paths[match[1]]; ok {
			imports = append(imports, fmt.Sprintf("\t%q\n", p))
		}
	}
	slices.Sort(imports)
	header := "package m\n\n"
	if imports != nil {
		header += "import (\n" + strings.Join(slices.Compact(imports), "") + ")\n\n"
	}
	return header + strings.TrimSpace(source) + "\n"
}
