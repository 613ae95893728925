// Package probe proves fixes by running them. It compiles each fixture before
// and after each fix, runs both on real directories, and compares what they do.
// docs/testing.md describes the fixtures.
package probe

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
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

	// Owned is the part of Suite.Inner that the code spells as constants, and its owner may link elsewhere.
	Owned string
	// Analyzer, if set, is switched on and must report something.
	Analyzer string
	Statement
	// Open lists the attacks that may still work after a fix that leaves its finding.
	Open []sandbox.Attack
	// Meant lists the attacks that are honest use here, and so must keep working.
	Meant []sandbox.Attack
	// Unconfined means that every setup follows the verdicts, since the code means its links.
	Unconfined bool
	// Chained means that any call may depend on an earlier one, as in generated
	// code. A refusal then shows in what follows, as a missing file or a skipped step.
	Chained bool
	// Race also runs the fixture under the race detector.
	Race bool
}

// TraceSource is the fixtures' view of package trace, which tells the analyzers nothing.
const TraceSource = `package trace

var (
	Note                func(...any)
	Descriptors, Window func()
)
`

// NewFixture returns a fixture that has no code yet.
func NewFixture(name string) *Fixture {
	return &Fixture{Name: name, Files: analyzertest.Files{"trace/trace.go": TraceSource}, Statement: Statement{Pins: Pins{}}}
}

// ParseFixtures reads a txtar archive. A file named NAME.go is a fixture, and
// files named NAME/... or */... are added to it.
func ParseFixtures(archive string) ([]*Fixture, error) {
	files := analyzertest.Parse(archive)
	var fixtures []*Fixture
	for _, top := range files.Names() {
		if strings.Contains(top, "/") {
			continue
		}
		f := NewFixture(strings.TrimSuffix(top, ".go"))
		source, err := f.configure(files[top])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", top, err)
		}
		f.Add("run.go", source)
		for name, source := range files {
			if owner, name, ok := strings.Cut(name, "/"); ok && (owner == f.Name || owner == "*") {
				f.Add(name, source)
			}
		}
		fixtures = append(fixtures, f)
	}
	return fixtures, nil
}

// configure reads the lines at the top of a fixture, and returns the rest.
func (f *Fixture) configure(text string) (string, error) {
	line, source, _ := strings.Cut(text, "\n")
	settings, ok := strings.CutPrefix(line, "//probe ")
	if !ok {
		return "", errors.New("the first line must start with //probe")
	}
	for setting := range strings.FieldsSeq(settings) {
		if !f.set(setting) {
			return "", fmt.Errorf("unknown setting %q", setting)
		}
	}
	if f.Pins[mainSetup] == "" {
		return "", errors.New("state the outcome with fix=")
	}
	for strings.HasPrefix(source, "//stays ") {
		line, source, _ = strings.Cut(source, "\n")
		f.Stays = append(f.Stays, strings.TrimPrefix(line, "//stays "))
	}
	return source, nil
}

func (f *Fixture) set(setting string) (ok bool) {
	ok = true
	switch key, value, _ := strings.Cut(setting, "="); {
	case isSetup(key):
		f.Pins[key] = value
	case key == "in":
		f.In(value)
		ok = fs.ValidPath(value)
	case key == "analyzer":
		f.Analyzer, ok = value, slices.Contains(rule.Names(), value)
	case key == "open":
		f.Open, ok = parseAttacks(value)
	case key == "meant":
		f.Meant, ok = parseAttacks(value)
	case setting == "entries":
		f.Suite.Entries = true
	case setting == "absolute":
		f.Suite.Absolute = true
	case setting == "rootless":
		f.Suite.Rootless = true
	case setting == "unconfined":
		f.Unconfined = true
	case setting == "race":
		f.Race = true
	default:
		ok = false
	}
	return ok
}

// In sets the name's boundary below the root. Braces mark the parts that are variables: "users/{ann}".
func (f *Fixture) In(boundary string) {
	f.Suite.Inner = strings.NewReplacer("{", "", "}", "").Replace(boundary)
	f.Owned, _, _ = strings.Cut(boundary, "{")
}

func parseAttacks(list string) (parsed []sandbox.Attack, ok bool) {
	for word := range strings.SplitSeq(list, ",") {
		if !slices.Contains(sandbox.Attacks, sandbox.Attack(word)) {
			return nil, false
		}
		parsed = append(parsed, sandbox.Attack(word))
	}
	return parsed, true
}

var moreImports = map[string]string{
	"trace": path.Join(analyzertest.DefaultModule, "trace"),
	"json":  "encoding/json", "slices": "slices", "sort": "sort", "template": "text/template", "url": "net/url", "disk": path.Join(analyzertest.DefaultModule, "disk"), "runtime": "runtime",
	"context": "context", "exec": "os/exec", "maps": "maps", "reflect": "reflect", "atomic": "sync/atomic", "strconv": "strconv", "bufio": "bufio",
}

// Add adds a file, which may lack its package clause and imports.
func (f *Fixture) Add(name, source string) {
	source = analyzertest.Complete(source, moreImports)
	f.Files[name] = source
	f.Suite.Concatenates = f.Suite.Concatenates || spellsSeparator(source)
	f.Suite.Window = f.Suite.Window || strings.Contains(source, "trace.Window")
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
