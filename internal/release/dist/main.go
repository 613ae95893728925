// Dist builds the release archives and their checksums. Run it with make dist.
//
//	dist -version=VERSION -lsp=DIR -out=DIR [GOOS/GOARCH...]
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
)

var allPlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

type platform struct{ os, arch string }

type release struct {
	version string
	lsp     string // the directory of the server's main module
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	var r release
	flag.StringVar(&r.version, "version", "", "the version to stamp")
	flag.StringVar(&r.lsp, "lsp", "lsp", "the `directory` of the server's main module")
	out := flag.String("out", "dist", "the `directory` for the archives")
	flag.Parse()
	if err := r.write(*out, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

var validVersion = regexp.MustCompile(`^[\w.+-]+$`)

func (r release) write(out string, names []string) error {
	if r.version == "" {
		return errors.New("no version: run make dist in a git checkout, or set VERSION")
	}
	if !validVersion.MatchString(r.version) {
		return fmt.Errorf("version %q cannot be part of a file name", r.version)
	}
	platforms, err := parsePlatforms(names)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(out)
	if err != nil {
		return err
	}
	defer root.Close()

	var sums []byte
	for _, p := range platforms {
		files, err := r.build(p)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", p.os, p.arch, err)
		}
		name, data, err := pack(fmt.Sprintf("rootfix-%s-%s-%s", r.version, p.os, p.arch), p, files)
		if err != nil {
			return err
		}
		if err := root.WriteFile(name, data, 0o644); err != nil {
			return err
		}
		fmt.Println(name)
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return root.WriteFile("SHA256SUMS", sums, 0o644)
}

func parsePlatforms(names []string) ([]platform, error) {
	if len(names) == 0 {
		names = allPlatforms
	}
	var platforms []platform
	for _, name := range names {
		goos, goarch, _ := strings.Cut(name, "/")
		if goos == "" || goarch == "" {
			return nil, fmt.Errorf("platform %q is not GOOS/GOARCH, as in linux/amd64", name)
		}
		platforms = append(platforms, platform{goos, goarch})
	}
	return platforms, nil
}
