package load

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// runGo runs the go command and returns its two outputs.
func runGo(ctx context.Context, cfg Config, args ...string) (stdout []byte, stderr string, err error) {
	var out, messages bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = cfg.Dir, &out, &messages
	// The go command is short-lived, so collecting its garbage often only costs time.
	cmd.Env = append(append(cmd.Environ(), "GOGC=400"), cfg.Env...)
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, "", errors.New("the go command is not on PATH; rootfix needs it to find packages")
	case err != nil && messages.Len() > 0:
		return nil, "", errors.New(strings.TrimSpace(messages.String()))
	case err != nil:
		return nil, "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return out.Bytes(), messages.String(), nil
}

// ReadEnv asks the go command for its environment.
func ReadEnv(ctx context.Context, cfg Config) (Env, error) {
	var env Env
	out, _, err := runGo(ctx, cfg, "env", "-json", "GOOS", "GOARCH", "GOVERSION", "GOMOD", "GOFLAGS", "GOCACHE", "CGO_ENABLED")
	if err != nil {
		return env, err
	}
	if err := json.Unmarshal(out, &env); err != nil {
		return env, fmt.Errorf("reading the output of go env: %w", err)
	}
	return env, nil
}

// BuildFlags returns the flags that give a go command cfg's build configuration.
func (cfg Config) BuildFlags() []string {
	if cfg.Tags == nil {
		return nil
	}
	return []string{"-tags=" + strings.Join(cfg.Tags, ",")}
}

// NamesFiles reports whether the patterns are Go files, which make one package by themselves.
func (cfg Config) NamesFiles() bool {
	return slices.ContainsFunc(cfg.Patterns, func(pattern string) bool {
		info, err := os.Stat(absolute(cfg.Dir, pattern)) //rootfix:ignore the user names this file
		return strings.HasSuffix(pattern, ".go") && err == nil && !info.IsDir()
	})
}
