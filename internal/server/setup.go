package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/baseline"
	"github.com/rootfix/rootfix/internal/config"
)

// A setup is how a module is analysed. It never changes.
type setup struct {
	*config.Settings
	known *baseline.Baseline
	env   []string // for the go command
	goEnv goEnv
}

// errNotTheUsers is for the modules that going to a definition opens.
var errNotTheUsers = errors.New("it is part of Go or of the module cache")

// readSetup reads the module's settings, and has the files that they name watched.
func (m *module) readSetup(ctx context.Context) (*setup, error) {
	env, err := readGoEnv(ctx, m.dir)
	if err != nil {
		return nil, err
	}
	if env.owns(m.dir) {
		return nil, errNotTheUsers
	}
	su := &setup{goEnv: env}
	// The go command refuses a module that lies under a go.work file but is not in it.
	if used := usedBy(env.GOWORK); used != nil && !slices.Contains(used, m.dir) {
		su.env = []string{"GOWORK=off"}
	}
	su.Settings, err = m.s.settings(m.dir)
	if fault, ok := errors.AsType[*config.Error](err); ok {
		fault.File, _ = filepath.Abs(fault.File) // it may be shortened for a terminal
		m.watchFiles(fault.File)
	}
	if err != nil {
		return nil, err
	}
	m.watchFiles(su.File, su.Baseline)
	if su.Baseline != "" {
		content, err := os.ReadFile(su.Baseline)
		if err != nil {
			return nil, fmt.Errorf("baseline %s: %w", su.Baseline, errors.Unwrap(err))
		}
		if su.known, err = baseline.Parse(content); err != nil {
			return nil, fmt.Errorf("baseline %s: %w", su.Baseline, err)
		}
	}
	return su, nil
}

func (m *module) watchFiles(names ...string) {
	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	for _, name := range names {
		if name != "" {
			m.otherFiles[name] = true
		}
	}
}

type goEnv struct{ GOWORK, GOROOT, GOMODCACHE string }

// owns reports whether a file is part of Go or of the module cache.
func (e goEnv) owns(name string) bool { return within(e.GOROOT, name) || within(e.GOMODCACHE, name) }

func readGoEnv(ctx context.Context, dir string) (env goEnv, err error) {
	var messages bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", "env", "-json", "GOWORK", "GOROOT", "GOMODCACHE")
	cmd.Dir, cmd.Stderr = dir, &messages
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return env, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return env, errors.New("the go command is not on the editor's PATH; rootfix needs it to find packages")
	case err != nil && messages.Len() > 0:
		return env, errors.New(strings.TrimSpace(messages.String()))
	case err != nil:
		return env, fmt.Errorf("go env: %w", err)
	}
	return env, json.Unmarshal(out, &env)
}
