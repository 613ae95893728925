package catalog_test

import (
	"fmt"
	"os"
	"path"
	"reflect"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

func TestMethodsExist(t *testing.T) {
	for _, op := range catalog.All {
		if _, ok := reflect.TypeFor[*os.Root]().MethodByName(op.Method); ok != (op.Method != "") || ok && op.Since == 0 {
			t.Errorf("%s: method %q since 1.%d", op.Name, op.Method, op.Since)
		}
	}
}

func TestManualHasTheTable(t *testing.T) {
	var rows []string
	calls := map[string][]string{}
	for _, op := range catalog.All {
		row := describe(op)
		if calls[row] == nil {
			rows = append(rows, row)
		}
		calls[row] = append(calls[row], "`"+path.Base(op.Name)+"`")
	}
	table := "| Calls | Access | Follows a link at the end | os.Root fix from |\n|---|---|---|---|\n"
	for _, row := range rows {
		table += "| " + strings.Join(calls[row], ", ") + " | " + row + " |\n"
	}
	manual, err := os.ReadFile("../../../docs/paths.md")
	if err != nil || !strings.Contains(strings.ReplaceAll(string(manual), "\r", ""), table+"\n") {
		t.Errorf("docs/paths.md (%v) must hold:\n%s", err, table)
	}
}

func describe(op *catalog.Op) string {
	access, follows, since := "read", "no", "never"
	if op.Args[0].Write {
		access = "write"
	}
	if op.Args[0].Follow {
		follows = "yes"
	}
	if op.Since != 0 {
		since = fmt.Sprintf("Go 1.%d", op.Since)
	}
	switch {
	case op.IsArchive():
		return "entry name | | "
	case op.Kind == catalog.Open:
		access, follows = "by its flags", "by its flags"
	case op.Kind == catalog.InFS:
		access = "read through `os.DirFS` or `http.Dir`"
	case len(op.Args) == 2:
		access = "read, then write"
	}
	return access + " | " + follows + " | " + since
}
