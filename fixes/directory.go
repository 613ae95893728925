package fixes

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/model"
)

// A directory holds the text of every Go file beside the package's. A new name
// must not clash with one in a test or in another build configuration, which
// the pass does not list.
type directory struct {
	all        [][]byte
	outOfSight [][]byte
}

func (p *pkgFacts) readDirectory() *directory {
	if p.directory != nil {
		return p.directory
	}
	d := &directory{}
	path, loaded := "", map[string]bool{}
	for _, syntax := range p.pass.Files {
		if f, reason := p.editable(syntax); reason == "" {
			path, loaded[filepath.Base(f.Token.Name())] = filepath.Dir(f.Token.Name()), true
			if d.all = append(d.all, f.Bytes()); model.IsTestFile(p.pass.Fset, syntax) {
				d.outOfSight = append(d.outOfSight, f.Bytes())
			}
		}
	}
	// A file that cannot be read is passed over: cmd/rootfix type-checks the result.
	if root, err := os.OpenRoot(path); err == nil {
		defer root.Close()
		names, _ := fs.Glob(root.FS(), "*.go")
		if !slices.ContainsFunc(names, func(name string) bool { return loaded[name] }) {
			names = nil // the package is not on disk, or not here
		}
		for _, name := range names {
			if !loaded[name] {
				text, _ := root.ReadFile(name)
				d.all, d.outOfSight = append(d.all, text), append(d.outOfSight, text)
			}
		}
	}
	p.directory = d
	return d
}

// isSpelled reports whether any Go file in the directory holds the word.
func (p *pkgFacts) isSpelled(name string) bool {
	spelled, ok := p.spelled[name]
	if !ok {
		spelled = p.pass.Pkg.Scope().Lookup(name) != nil || holdsWord(p.readDirectory().all, name)
		p.spelled[name] = spelled
	}
	return spelled
}

// isSpelledOutOfSight reports whether a file that the model leaves out holds the word.
func (p *pkgFacts) isSpelledOutOfSight(name string) bool {
	return holdsWord(p.readDirectory().outOfSight, name)
}

// isDeclaredOutOfSight reports whether such a file declares the name at
// package level, where it would clash with an import.
func (p *pkgFacts) isDeclaredOutOfSight(name string) bool {
	key := "package-level " + name
	if _, ok := p.spelled[key]; !ok {
		p.spelled[key] = slices.ContainsFunc(p.readDirectory().outOfSight, regexp.MustCompile(`\n(?:func|var|const|type) `+name+`\b`).Match)
	}
	return p.spelled[key]
}

func holdsWord(texts [][]byte, word string) bool {
	inWord := func(b byte) bool { return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' }
	for _, text := range texts {
		for {
			before, after, found := bytes.Cut(text, []byte(word))
			if !found {
				break
			}
			if (len(before) == 0 || !inWord(before[len(before)-1])) && (len(after) == 0 || !inWord(after[0])) {
				return true
			}
			text = after
		}
	}
	return false
}
