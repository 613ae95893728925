// Package probe proves fixes by running them. It compiles each fixture before
// and after each fix, runs both on real directories, and compares what they do.
// docs/testing.md describes the fixtures.
package probe

import (
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
	"github.com/rootfix/rootfix/internal/testtools/probe/sandbox"
)

// A Fixture is a module whose top package has a function Run(dir, name string).
type Fixture struct {
	Name  string
	Files analyzertest.Files
	Suite sandbox.Suite

	// Analyzer, if set, is switched on and must report something.
	Analyzer string
	// Root is the Go version from which every finding must get the os.Root
	// fix, or Optional or Never.
	Root string
	// Resolve is Always, Optional or Never.
	Resolve string
	// Disclosed names a kind of root, such as "unclean root", for which the
	// docs tell users that the results differ. The files must still be the same.
	Disclosed string
}

// Whether a strategy must fix a fixture's findings.
const (
	Always   = "always"
	Optional = "optional"
	Never    = "never"
)

// TraceSource is the fixtures' view of package trace, which tells the analyzers nothing.
const TraceSource = `package trace

var (
	Note                func(...any)
	Descriptors, Window func()
)
`

// ParseFixtures reads a txtar archive. A file named NAME.go is a fixture, and
// files named NAME/... are added to it.
func ParseFixtures(archive string) ([]*Fixture, error) {
	files := analyzertest.Parse(archive)
	var fixtures []*Fixture
	for _, top := range files.Names() {
		if strings.Contains(top, "/") {
			continue
		}
		f := &Fixture{Name: strings.TrimSuffix(top, ".go"), Files: analyzertest.Files{"trace/trace.go": TraceSource}}
		settings, source, _ := strings.Cut(files[top], "\n")
		if err := f.configure(settings); err != nil {
			return nil, fmt.Errorf("%s: %w", top, err)
		}
		f.add("run.go", source)
		for name, source := range files {
			if name, ok := strings.CutPrefix(name, f.Name+"/"); ok {
				f.add(name, source)
			}
		}
		fixtures = append(fixtures, f)
	}
	return fixtures, nil
}

func (f *Fixture) configure(line string) error {
	settings, ok := strings.CutPrefix(line, "//probe ")
	if !ok {
		return fmt.Errorf("the first line must start with //probe")
	}
	for setting := range strings.FieldsSeq(settings) {
		switch key, value, _ := strings.Cut(setting, "="); {
		case key == "root" && slices.Contains([]string{"1.24", "1.25", Optional, Never}, value):
			f.Root = value
		case key == "resolve" && slices.Contains([]string{Always, Optional, Never}, value):
			f.Resolve = value
		case key == "analyzer" && slices.Contains(rule.Names(), value):
			f.Analyzer = value
		case key == "disclosed" && value != "":
			f.Disclosed = strings.ReplaceAll(value, "-", " ")
		case setting == "entries":
			f.Suite.Entries = true
		case setting == "self":
			f.Suite.Self = true
		default:
			return fmt.Errorf("unknown setting %q", setting)
		}
	}
	if !f.Suite.Entries && (f.Root == "" || f.Resolve == "") {
		return fmt.Errorf("state both root= and resolve=")
	}
	return nil
}

func (f *Fixture) add(name, source string) {
	source = analyzertest.Complete(source, map[string]string{"trace": path.Join(analyzertest.DefaultModule, "trace")})
	f.Files[name] = source
	f.Suite.Concatenates = f.Suite.Concatenates || spellsSeparator(source)
}

var importBlock = regexp.MustCompile(`(?ms)^import (\(.*?\)|[^\n]*)`)

// spellsSeparator errs towards true, which only costs a fixture some scenarios.
func spellsSeparator(source string) bool {
	code := []byte(importBlock.ReplaceAllString(source, ""))
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	for {
		_, tok, text := s.Scan()
		if tok == token.EOF {
			return false
		}
		if strings.Contains(text, "/") || strings.HasSuffix(text, "Separator") {
			return true
		}
	}
}

// code returns the files that the probe binary compiles.
func code(files analyzertest.Files) analyzertest.Files {
	files = maps.Clone(files)
	delete(files, "go.mod")
	delete(files, "trace/trace.go")
	return files
}
