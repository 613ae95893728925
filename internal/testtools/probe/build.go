package probe

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
	"github.com/rootfix/rootfix/internal/testtools/probe/sandbox"
)

const (
	thisPackage = "github.com/rootfix/rootfix/internal/testtools/probe"
	// overlaid is a folder of this package that exists only in the go command's
	// overlay. Its path never changes, so unchanged programs come from the build cache.
	overlaid = "programs"
)

// programName is the same for modules with the same declarations in each package, whatever
// their files, order and comments. Most hosts' fixes differ in no more, and are run only once.
func programName(files analyzertest.Files) string {
	var decls []string
	for name, source := range code(files) {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
		if err != nil || strings.Contains(source, "//go:") {
			decls = append(decls, name+source)
			continue
		}
		for _, decl := range file.Decls {
			if gen, ok := decl.(*ast.GenDecl); !ok || gen.Tok != token.IMPORT {
				decls = append(decls, path.Dir(name)+" "+family.ReplaceAllString(source[decl.Pos()-file.FileStart:decl.End()-file.FileStart], "${1}Root"))
			}
		}
	}
	slices.Sort(decls)
	return fmt.Sprintf("p%.8x", sha256.Sum256([]byte(strings.Join(decls, "\n"))))
}

// family matches the end of a helper's name, which says why a backend was chosen.
var family = regexp.MustCompile(`(\w(?:In|Below))Dir\b`)

// build links the programs into one binary in the folder temp. The working
// directory must be in this module, as it is in a test.
func build(ctx context.Context, temp string, programs []analyzertest.Files, flags ...string) (string, error) {
	home, err := exec.CommandContext(ctx, "go", "list", "-find", "-f={{.Dir}}", thisPackage).Output()
	if err != nil {
		return "", fmt.Errorf("finding %s: %w", thisPackage, err)
	}
	root, err := os.OpenRoot(temp)
	if err != nil {
		return "", err
	}
	defer root.Close()
	replace := map[string]string{}
	for name, source := range sources(programs) {
		backing := fmt.Sprintf("%d.go", len(replace))
		if err := root.WriteFile(backing, []byte(source), 0o644); err != nil {
			return "", err
		}
		replace[path.Join(overlaid, name)] = filepath.Join(temp, backing)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	if err := root.WriteFile("overlay.json", overlay, 0o644); err != nil {
		return "", err
	}
	binary := filepath.Join(temp, "probe.exe")
	args := append([]string{"build", "-buildvcs=false", "-gcflags=" + path.Join(thisPackage, overlaid) + "/...=-N -l -dwarf=false", "-ldflags=-s -w"}, flags...)
	cmd := exec.CommandContext(ctx, "go", append(args, "-overlay", filepath.Join(temp, "overlay.json"), "-o", binary, "./"+overlaid)...)
	cmd.Dir = strings.TrimSpace(string(home))
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return binary, nil
}

// sources puts each program in a folder of its own, under a main package that lists them.
func sources(programs []analyzertest.Files) analyzertest.Files {
	files := analyzertest.Files{}
	names := map[string]bool{}
	for _, program := range programs {
		name := programName(program)
		if names[name] {
			continue
		}
		names[name] = true
		imports := strings.NewReplacer(
			`"`+analyzertest.DefaultModule+`/trace"`, `"`+thisPackage+`/trace"`,
			analyzertest.DefaultModule, path.Join(thisPackage, overlaid, name))
		for file, source := range code(program) {
			files[path.Join(name, file)] = imports.Replace(source)
		}
	}
	var imports, table strings.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		fmt.Fprintf(&imports, "import %s %q\n", name, path.Join(thisPackage, overlaid, name))
		fmt.Fprintf(&table, "%q: %[1]s.Run,\n", name)
	}
	files["main.go"] = fmt.Sprintf("package main\nimport %q\n%sfunc main() { sandbox.Main(map[string]any{\n%s}) }\n",
		thisPackage+"/sandbox", &imports, &table)
	return files
}

// execute runs jobs in a new sandbox under temp.
func execute(ctx context.Context, binary, temp string, jobs []sandbox.Job) ([]sandbox.Report, error) {
	dir, err := os.MkdirTemp(temp, "sandbox")
	if err != nil {
		return nil, err
	}
	var stdin, stdout, stderr bytes.Buffer
	for _, job := range jobs {
		if err := json.NewEncoder(&stdin).Encode(job); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, binary)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, &stdin, &stdout, &stderr
	cmd.Env = append(os.Environ(), "TMPDIR="+dir, "GORACE=atexit_sleep_ms=0")
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("running the programs: %w\n%s", err, &stderr)
	}
	reports := make([]sandbox.Report, len(jobs))
	decoder := json.NewDecoder(&stdout)
	for i := range reports {
		if err := decoder.Decode(&reports[i]); err != nil {
			return nil, err
		}
	}
	return reports, nil
}
