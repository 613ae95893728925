package main

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing/fstest"
)

// A shape is a module that grows in one dimension.
type shape struct {
	name string
	size int // of the smaller module; large enough that start-up is not most of the larger one's time
	// generate returns the module's Go files, and how many findings they hold.
	generate func(n int) (files map[string]string, findings int)
	declined bool // its fixes are declined, so only the refusal is measured
}

var shapes = []shape{
	{"sinks in a function", 500, manySinks, false},
	{"helper depth", 1000, deepHelpers, true},
	{"packages", 100, manyPackages, false},
	{"checked calls in a function", 200, manyChecks, false},
	{"branches that assign one path", 100, manyBranches, true},
	{"findings under one root", 1500, manyCallers, false},
}

const imports = "import (\n\t\"os\"\n\t\"path/filepath\"\n)\n\n"

func manySinks(n int) (map[string]string, int) {
	var src strings.Builder
	src.WriteString("package p\n\n" + imports + "func Save(dir string, names []string) error {\n")
	for i := range n {
		fmt.Fprintf(&src, "\tp%d := filepath.Join(dir, names[%[1]d])\n\tif err := os.WriteFile(p%[1]d, nil, 0o644); err != nil {\n\t\treturn err\n\t}\n", i)
	}
	src.WriteString("\treturn nil\n}\n")
	return map[string]string{"p.go": src.String()}, n
}

// manyChecks has calls that os.Root lacks, so that each gets a check.
func manyChecks(n int) (map[string]string, int) {
	return oneFunction(n, "\tif err := os.Chdir(filepath.Join(dir, \"d%d\", name)); err != nil {\n\t\treturn err\n\t}\n")
}

func manyBranches(n int) (map[string]string, int) {
	return oneFunction(n, "\tif k == %d {\n\t\tp = filepath.Join(dir, \"d%[1]d\", name)\n\t}\n\tos.Remove(p)\n")
}

// oneFunction repeats code that holds one finding, and is a format for its number.
func oneFunction(n int, code string) (map[string]string, int) {
	var src strings.Builder
	src.WriteString("package p\n\n" + imports + "func F(dir, name string, k int) error {\n\tp := filepath.Join(dir, name)\n")
	for i := range n {
		fmt.Fprintf(&src, code, i)
	}
	src.WriteString("\treturn os.Remove(p)\n}\n")
	return map[string]string{"p.go": src.String()}, n + 1
}

// manyCallers has functions, since go/types takes quadratic time over the methods of one type.
func manyCallers(n int) (map[string]string, int) {
	var src strings.Builder
	src.WriteString("package p\n\n" + imports + "type S struct{ dir string }\n\nfunc (s *S) path(key string) string { return filepath.Join(s.dir, key) }\n")
	for i := range n {
		fmt.Fprintf(&src, "\nfunc Drop%d(s *S, key string) error { return os.Remove(s.path(key)) }\n", i)
	}
	return map[string]string{"p.go": src.String()}, n
}

// deepHelpers builds a path through n functions, and writes it through n more.
func deepHelpers(n int) (map[string]string, int) {
	var src strings.Builder
	src.WriteString("package p\n\n" + imports + "func Save(dir, name string) error {\n\treturn write0(path0(dir, name))\n}\n")
	for i := range n {
		fmt.Fprintf(&src, "\nfunc path%d(dir, name string) string { return path%d(dir, name) }\n", i, i+1)
		fmt.Fprintf(&src, "\nfunc write%d(p string) error { return write%d(p) }\n", i, i+1)
	}
	fmt.Fprintf(&src, "\nfunc path%d(dir, name string) string { return filepath.Join(dir, name) }\n", n)
	fmt.Fprintf(&src, "\nfunc write%d(p string) error { return os.WriteFile(p, nil, 0o644) }\n", n)
	return map[string]string{"p.go": src.String()}, 1
}

// manyPackages chains n packages, each writing a path that the one before builds.
func manyPackages(n int) (map[string]string, int) {
	files := map[string]string{
		"p0/p.go": "package p0\n\nimport \"path/filepath\"\n\nfunc Path(dir, name string) string { return filepath.Join(dir, name) }\n",
	}
	for i := 1; i <= n; i++ {
		files[fmt.Sprintf("p%d/p.go", i)] = fmt.Sprintf(`package p%d

import (
	"os"

	"example.com/m/p%d"
)

func Path(dir, name string) string { return p%[2]d.Path(dir, name) }

func Save(dir, name string) error {
	return os.WriteFile(p%[2]d.Path(dir, name), nil, 0o644)
}
`, i, i-1)
	}
	return files, n
}

func (b *bench) scaling() error {
	modes := []string{"", " with -diff", " as SARIF"}
	for _, s := range shapes {
		fmt.Printf("\nTen times the %s\n", s.name)
		var subjects []subject
		var want []int
		for _, n := range []int{s.size, 10 * s.size} {
			files, findings := s.generate(n)
			dir, err := os.MkdirTemp(b.work, "module-")
			if err != nil {
				return err
			}
			if err := os.CopyFS(dir, module(files)); err != nil {
				return err
			}
			want = append(want, findings)
			subjects = append(subjects,
				b.afresh(fmt.Sprint(n), dir, "./..."),
				b.afresh(fmt.Sprint(n, ", -diff"), dir, "-diff", "./..."),
				b.afresh(fmt.Sprint(n, ", SARIF"), dir, "-format=sarif", "./..."))
		}
		costs, err := b.measure(subjects...)
		if err != nil {
			return err
		}
		for i, findings := range want {
			// Giving up would be fast too.
			out := costs[len(modes)*i].stdout
			if strings.Count(out, "\n") != findings || strings.Contains(out, "no fix") && !s.declined {
				return fmt.Errorf("%s: want %d findings with fixes, got:\n%.500s", s.name, findings, out)
			}
		}
		for i, mode := range modes {
			small, large := costs[i], costs[len(modes)+i]
			b.atMost("growth in CPU time"+mode, large.cpu/small.cpu, 12)
			b.atMost("growth in memory"+mode, large.peak/small.peak, 12)
		}
	}
	return nil
}

func module(files map[string]string) fs.FS {
	tree := fstest.MapFS{"go.mod": {Data: []byte("module example.com/m\n\ngo 1.25\n")}}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}
