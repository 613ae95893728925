package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A habit is a way in which people save a file.
type habit struct {
	name  string
	apply func(string) string
	// exact says that fixing and then applying the habit gives the same bytes as the reverse.
	exact bool
	keeps []string // otherwise, text that the fix must leave as it is
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

var habits = []habit{
	{name: "CRLF", apply: replacing("\n", "\r\n"), exact: true},
	{name: "byte-order mark", apply: func(s string) string { return "\ufeff" + s }, exact: true},
	{name: "line directive", apply: replacing("package store\n", "package store\n\n//line parser.y:100\n"), exact: true},
	{name: "non-ASCII comment", apply: replacing("// Save", "// 保存 😀 Save"), exact: true},
	{name: "non-ASCII names", apply: replacing("key", "clé", "BaseDir", "ÜberDir"), keeps: []string{"clé string"}},
	{name: "no final newline", apply: func(s string) string { return strings.TrimSuffix(s, "\n") }, keeps: []string{"var untouched = []int{1, 2}"}},
	{
		name:  "not gofmt-clean",
		apply: replacing("\t", "  ", " = []int{1, 2}", "=[]int{ 1,2 }  ", "struct{ BaseDir string }", "struct {BaseDir   string};"),
		keeps: []string{"untouched=[]int{ 1,2 }  \n", "struct {BaseDir   string};\n", "\n    return err\n"},
	},
	{
		name:  "comments in the call",
		apply: replacing("os.WriteFile(p, data,", "os.WriteFile( // where\n\t\tp /* the path */, data, // what\n\t\t", "dir + \"/\" + key)", "dir /* top */ + \"/\" + /* leaf */ key)"),
		keeps: []string{"// where\n", "/* the path */", "// what\n", "/* top */", "/* leaf */"},
	},
	{
		name:  "other import styles",
		apply: replacing("import (\n\t\"os\"\n\t\"path/filepath\"\n)", "import \"os\"\nimport \"path/filepath\"", "import \"os\"\n", "import (\"os\") // files\n"),
		keeps: []string{"import (\"os\") // files\n"},
	},
}

func (files tree) with(apply func(string) string) tree {
	changed := maps.Clone(files)
	for name, content := range files {
		if strings.HasSuffix(name, ".go") {
			changed[name] = apply(content)
		}
	}
	return changed
}

var position = regexp.MustCompile(`(?m)^(\S+?):\d+:\d+:`)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	slow(t)
	plain := readArchive(t, "testdata/store.txtar")
	dir := plain.create(t)
	findings := position.ReplaceAllString(rootfix(t, exitFindings, dir).stdout, "$1")
	summary := rootfix(t, exitClean, dir, "-fix").stderr
	fixed := readTree(t, dir)

	for _, h := range habits {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			files := plain.with(h.apply)
			if maps.Equal(files, plain) {
				t.Fatal("the habit changes nothing")
			}
			dir, patched := files.create(t), files.create(t)
			got := position.ReplaceAllString(rootfix(t, exitFindings, dir).stdout, "$1")
			if got = replacing("clé", "key", "ÜberDir", "BaseDir")(got); got != findings {
				t.Errorf("findings:\n%s\nwant:\n%s", got, findings)
			}

			diff := filepath.Join(t.TempDir(), "diff")
			writeFile(t, diff, rootfix(t, exitFindings, dir, "-diff").stdout)
			mustRun(t, patched, "git", "-c", "core.autocrlf=false", "apply", diff)
			if got := rootfix(t, exitClean, dir, "-fix").stderr; got != summary {
				t.Errorf("-fix said:\n%s\nwant:\n%s", got, summary)
			}
			mustRun(t, dir, "go", "build")

			after := readTree(t, dir)
			if !maps.Equal(readTree(t, patched), after) {
				t.Error("-diff and -fix disagree")
			}
			want := fixed.with(h.apply)
			want["rooted.go"] = fixed["rooted.go"] // a new file is as gofmt writes it
			if h.exact && !maps.Equal(after, want) {
				t.Errorf("got  %q\nwant %q", after, want)
			}
			wantContains(t, after["save.go"]+after["load.go"], h.keeps...)
		})
	}
}

func TestFileNamesAndModes(t *testing.T) {
	slow(t)
	files := readArchive(t, "testdata/store.txtar")
	files["mes données.go"] = files["save.go"]
	delete(files, "save.go")
	dir, patched := files.create(t), files.create(t)
	name := filepath.Join(dir, "mes données.go")
	if err := os.Chmod(name, 0o750); err != nil {
		t.Fatal(err)
	}
	before := mode(t, name)

	diff := filepath.Join(t.TempDir(), "diff")
	writeFile(t, diff, rootfix(t, exitFindings, dir, "-diff").stdout)
	mustRun(t, patched, "git", "-c", "core.autocrlf=false", "apply", diff)
	wantContains(t, rootfix(t, exitFindings, dir, "-format=sarif").stdout, `"mes%20donn%C3%A9es.go"`)
	wantContains(t, rootfix(t, exitClean, dir, "-fix").stderr, "wrote mes données.go\n")
	if !maps.Equal(readTree(t, patched), readTree(t, dir)) {
		t.Error("-diff and -fix disagree")
	}
	if after := mode(t, name); after != before {
		t.Errorf("the mode changed from %v to %v", before, after)
	}
}

func mode(t *testing.T, name string) os.FileMode {
	t.Helper()
	info, err := os.Stat(name)
	if err != nil {
		t.Fatal(err)
	}
	return info.Mode()
}
