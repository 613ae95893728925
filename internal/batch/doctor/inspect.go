package doctor

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/modfile"
)

const (
	commandName = "rootfix"
	serverName  = "gopls-rootfix"
)

// A machine holds what inspect found, unjudged.
type machine struct {
	dir       string
	rootfixGo string // the Go that built this program

	goVersion string
	goos      string
	goErr     error

	modules   []module
	moduleErr error

	server        *server // nil if it is not on PATH
	commandOnPath bool
	installed     map[string]string // for a program, a usual directory that holds it
}

type module struct{ Path, GoVersion, GoMod, Toolchain string }

type server struct {
	path       string
	goVersion  string // empty if the file is not a Go executable
	gopls      string // empty if gopls is not linked in
	hasRootfix bool
}

func inspect(ctx context.Context, dir string) (*machine, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	m := &machine{dir: dir, rootfixGo: runtime.Version()}

	var env struct{ GOVERSION, GOOS, GOMOD, GOWORK, GOBIN, GOPATH string }
	out, err := runGo(ctx, dir, "env", "-json", "GOVERSION", "GOOS", "GOMOD", "GOWORK", "GOBIN", "GOPATH")
	if err == nil {
		err = json.Unmarshal(out, &env)
	}
	m.goVersion, m.goos, m.goErr = env.GOVERSION, env.GOOS, err
	inModule := env.GOMOD != "" && env.GOMOD != os.DevNull
	inWorkspace := env.GOWORK != "" && env.GOWORK != "off"
	if inModule || inWorkspace {
		m.modules, m.moduleErr = mainModules(ctx, dir)
	}

	if path, err := exec.LookPath(serverName); err == nil {
		m.server = readServer(path)
	}
	_, err = exec.LookPath(commandName)
	m.commandOnPath = err == nil
	dirs := programDirs(env.GOBIN, env.GOPATH)
	m.installed = map[string]string{
		"go":        holding("go", goDirs()),
		commandName: holding(commandName, dirs),
		serverName:  holding(serverName, dirs),
	}
	return m, ctx.Err()
}

func runGo(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return out, err
}

func mainModules(ctx context.Context, dir string) ([]module, error) {
	out, err := runGo(ctx, dir, "list", "-m", "-json")
	if err != nil {
		return nil, err
	}
	var modules []module
	for dec := json.NewDecoder(bytes.NewReader(out)); ; {
		var m module
		if err := dec.Decode(&m); err == io.EOF {
			return modules, nil
		} else if err != nil {
			return nil, err
		}
		if m.Toolchain, err = toolchainOf(m.GoMod); err != nil {
			return nil, err
		}
		modules = append(modules, m)
	}
}

// toolchainOf returns the toolchain line of a go.mod file, which go list does not report.
func toolchainOf(goMod string) (string, error) {
	content, err := os.ReadFile(goMod)
	if err != nil {
		return "", err
	}
	// Parse would refuse a directive that is newer than rootfix, and ParseLax reads no toolchain line.
	file, err := modfile.ParseLax(goMod, content, nil)
	if err != nil {
		return "", err
	}
	for _, statement := range file.Syntax.Stmt {
		if line, ok := statement.(*modfile.Line); ok && len(line.Token) == 2 && line.Token[0] == "toolchain" {
			return line.Token[1], nil
		}
	}
	return "", nil
}

func readServer(path string) *server {
	s := &server{path: path}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return s
	}
	s.goVersion = info.GoVersion
	for _, m := range append(info.Deps, &info.Main) {
		switch m.Path {
		case "golang.org/x/tools/gopls":
			s.gopls = m.Version
		case "github.com/rootfix/rootfix":
			s.hasRootfix = true
		}
	}
	return s
}
