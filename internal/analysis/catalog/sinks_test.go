package catalog_test

import (
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

func TestMethodsAreThoseOfRoot(t *testing.T) {
	have := map[string]bool{"Close": true, "Name": true} // they take no path
	for _, op := range catalog.All {
		if _, ok := reflect.TypeFor[*os.Root]().MethodByName(op.Method); ok != (op.Method != "") || ok && op.Since == 0 {
			t.Errorf("%s: method %q since 1.%d", op.Name, op.Method, op.Since)
		}
		have[op.Method] = true
	}
	for method := range reflect.TypeFor[*os.Root]().Methods() {
		if !have[method.Name] {
			t.Errorf("no operation has the method %s", method.Name)
		}
	}
}

func TestLookupIgnoresMajorVersions(t *testing.T) {
	for _, name := range []string{"github.com/labstack/echo/v4.Context.File", "github.com/go-git/go-billy/v5/util.WriteFile"} {
		if catalog.Lookup(name) == nil {
			t.Errorf("%s is no sink", name)
		}
	}
	if catalog.Describe("gopkg.in/yaml.v3.Unmarshal", "gopkg.in/yaml.v3").Fills == 0 {
		t.Error("yaml.v3 does not decode")
	}
}

// isCore reports whether an operation is in the manual's table. The others are listed by package.
func isCore(op *catalog.Op) bool {
	pkg, _, _ := strings.Cut(op.Name, ".")
	return slices.Contains([]string{"os", "io/ioutil", "path/filepath"}, pkg) || op.IsArchive() || op.Name == "net/http.ServeFile" || op.Name == "net/http.Dir"
}

func TestManualNamesEachPackage(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/paths.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, op := range catalog.All {
		dir, last := path.Split(op.Name)
		pkg, _, _ := strings.Cut(last, ".")
		if strings.HasPrefix(dir, "github.com/") {
			pkg = strings.TrimPrefix(strings.Split(dir+pkg, "/")[2], "go-")
		}
		if !strings.Contains(string(manual), pkg) {
			t.Errorf("docs/paths.md does not name the package of %s", op.Name)
		}
	}
}

func TestManualHasTheTable(t *testing.T) {
	var rows []string
	calls := map[string][]string{}
	for _, op := range catalog.All {
		if !isCore(op) {
			continue
		}
		row := describe(op)
		if calls[row] == nil {
			rows = append(rows, row)
		}
		calls[row] = append(calls[row], "`"+path.Base(op.Name)+"`")
	}
	table := "| Calls | Access | Follows a link at the end |\n|---|---|---|\n"
	for _, row := range rows {
		table += "| " + strings.Join(calls[row], ", ") + " | " + row + " |\n"
	}
	manual, err := os.ReadFile("../../../docs/paths.md")
	if err != nil || !strings.Contains(strings.ReplaceAll(string(manual), "\r", ""), table+"\n") {
		t.Errorf("docs/paths.md (%v) must hold:\n%s", err, table)
	}
}

func describe(op *catalog.Op) string {
	access, follows := "read", "no"
	if op.Args[0].Write {
		access = "write"
	}
	if op.Args[0].Follow {
		follows = "yes"
	}
	switch {
	case op.IsArchive():
		return "entry name | "
	case op.HasFlags:
		access, follows = "by its flags", "by its flags"
	case op.Kind == catalog.Root:
		access += ", as a root"
	case len(op.Args) == 2 && !op.Args[0].Write:
		access = "read, then write"
	}
	return access + " | " + follows
}
