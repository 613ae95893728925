package probe

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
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

// programName is the same for modules with the same code.
func programName(files analyzertest.Files) string {
	return fmt.Sprintf("p%.8x", sha256.Sum256([]byte(code(files).String())))
}

// build links the programs into one binary in the folder temp. The working
// directory must be this package's, as it is in a test.
func build(ctx context.Context, temp string, programs []analyzertest.Files) (string, error) {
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
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w",
		"-overlay", filepath.Join(temp, "overlay.json"), "-o", binary, "./"+overlaid)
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
		names[name] = true
		imports := strings.NewReplacer(
			`"`+analyzertest.DefaultModule+`/trace"`, `"`+thisPackage+`/trace"`,
			`"`+analyzertest.DefaultModule, `"`+path.Join(thisPackage, overlaid, name))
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
