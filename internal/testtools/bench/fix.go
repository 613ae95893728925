package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// fixShapes are modules in which -fix leaves no finding.
var fixShapes = []shape{
	{"edited files", 200, manyFiles, false},
	{"tagged files", 200, manyTags, false},
	{"interface implementations", 200, manyImplementations, false},
}

func remover(name string) string {
	return "package p\n\n" + imports + "func " + name + "(dir, name string) error {\n\treturn os.Remove(filepath.Join(dir, name))\n}\n"
}

func manyFiles(n int) (map[string]string, int) {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("f%d.go", i)] = remover(fmt.Sprint("Remove", i))
	}
	return files, n
}

// manyTags gives each file a tag of its own. Half are built and edited, and half are not.
func manyTags(n int) (map[string]string, int) {
	files := map[string]string{"p.go": remover("Remove")}
	for i := range n / 2 {
		files[fmt.Sprintf("on%d.go", i)] = fmt.Sprintf("//go:build !without%d\n\n", i) + remover(fmt.Sprint("On", i))
		files[fmt.Sprintf("off%d.go", i)] = fmt.Sprintf("//go:build with%d\n\n", i) + remover(fmt.Sprint("Off", i))
	}
	return files, 1 + n/2
}

// manyImplementations has n handlers pass a request's name to an interface with n implementations.
func manyImplementations(n int) (map[string]string, int) {
	var stores, handlers strings.Builder
	stores.WriteString("package p\n\n" + imports + "type Store interface{ Drop(key string) error }\n")
	handlers.WriteString("package p\n\nimport \"net/http\"\n")
	for i := range n {
		fmt.Fprintf(&stores, "\ntype Disk%d struct{ Dir string }\n\nvar _ Store = Disk%[1]d{}\n", i)
		fmt.Fprintf(&stores, "\nfunc (d Disk%d) Drop(key string) error { return os.Remove(filepath.Join(d.Dir, key)) }\n", i)
		fmt.Fprintf(&handlers, "\nfunc Handle%d(s Store, r *http.Request) error { return s.Drop(r.FormValue(\"key\")) }\n", i)
	}
	return map[string]string{"stores.go": stores.String(), "handlers.go": handlers.String()}, n
}

func (b *bench) fixScaling() error {
	for _, s := range fixShapes {
		fmt.Printf("\n-fix with ten times the %s\n", s.name)
		var subjects []subject
		var want []int
		for _, n := range []int{s.size, 10 * s.size} {
			files, findings := s.generate(n)
			dir := filepath.Join(b.work, fmt.Sprint("fix-", n))
			fix := b.afresh(fmt.Sprint(n), dir, "-fix", "./...")
			forget := fix.prepare
			fix.exit, fix.prepare = 0, func() error { return errors.Join(forget(), os.RemoveAll(dir), os.CopyFS(dir, module(files))) }
			subjects, want = append(subjects, fix), append(want, findings)
		}
		costs, err := b.measure(subjects...)
		if err != nil {
			return err
		}
		for i, findings := range want {
			if !strings.Contains(costs[i].stderr, fmt.Sprintf(": %d closed", findings)) {
				return fmt.Errorf("%s: want %d findings fixed, got:\n%s", s.name, findings, costs[i].stderr[max(0, len(costs[i].stderr)-500):])
			}
		}
		b.atMost("growth in CPU time", costs[1].cpu/costs[0].cpu, 12)
		b.atMost("growth in memory", costs[1].peak/costs[0].peak, 12)
	}
	return nil
}
