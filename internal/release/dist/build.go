package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
)

// manual lists what an archive carries from the checkout.
var manual = []string{"README.md", "CHANGELOG.md", "docs", "editors/emacs", "editors/goland", "editors/helix", "editors/neovim", "editors/vscode", "editors/zed", "golangci/golangci.yml"}

// build returns the contents of one platform's archive.
func (r release) build(p platform) ([]file, error) {
	bin, err := os.MkdirTemp("", "rootfix-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(bin)
	programs := []string{"cmd/rootfix", r.lsp}
	for _, dir := range programs {
		stamp := "-X=github.com/rootfix/rootfix/internal/version.stamp=" + r.version
		if _, err := p.runGo(dir, "build", "-trimpath", "-buildvcs=false", "-ldflags="+stamp, "-o", bin); err != nil {
			return nil, err
		}
	}
	files, err := readTrees(bin, 0o755, ".")
	if err != nil {
		return nil, err
	}
	docs, err := readTrees(".", 0o644, manual...)
	if err != nil {
		return nil, err
	}
	licences, err := notices(p, programs)
	if err != nil {
		return nil, err
	}
	return append(append(files, docs...), file{"THIRD-PARTY-NOTICES.txt", 0o644, licences}), nil
}

func (p platform) runGo(dir string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s in %s: %w", args[0], dir, err)
	}
	return strings.TrimSpace(string(out)), nil
}

func readTrees(dir string, mode fs.FileMode, trees ...string) ([]file, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var files []file
	for _, tree := range trees {
		err := fs.WalkDir(root.FS(), tree, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := root.ReadFile(name)
			files = append(files, file{name, mode, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
