package load

import (
	"bytes"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/outline"
)

// A reach holds, for each package, the names that some code
// mentions in it. It goes by spelling alone: a local that shares a name with a
// declaration keeps that declaration too, so it errs only by keeping too much.
type reach map[*Package]map[string]bool

// A source is the content of a file, or its skeleton, with the outline of that.
type source struct {
	file       *File
	content    []byte
	outline    outline.File
	imports    map[string]*Package // by the name they have in this file
	dotImports []*Package
	kept       [][]byte // the text of each declaration, or nil
}

func newSource(p *Package, f *File, content []byte, o outline.File) *source {
	s := &source{file: f, content: content, outline: o, imports: map[string]*Package{}, kept: make([][]byte, len(o.Decls))}
	for _, spec := range s.outline.Imports {
		switch dep := p.Imports[spec.Path]; {
		case dep == nil:
		case spec.Name == ".":
			s.dotImports = append(s.dotImports, dep)
		case spec.Name == "":
			s.imports[dep.Name] = dep
		default:
			s.imports[spec.Name] = dep
		}
	}
	return s
}

func (s *source) understood() bool { return s.outline.Header > 0 }

// hollow returns a declaration without its body, or the elements of its tables.
func (s *source) hollow(i int) []byte {
	return outline.Hollow(s.content[s.outline.Decls[i].Start:s.outline.Decls[i].Body])
}

// follow notes a mention in s, if it can be of an imported name.
func (r reach) follow(s *source, m outline.Mention) {
	if !m.Selected {
		for _, dep := range s.dotImports {
			r.want(dep, m.Name)
		}
	} else if dep := s.imports[m.Operand]; dep != nil {
		r.want(dep, m.Name)
	}
}

func (r reach) want(p *Package, name string) {
	if r[p] == nil {
		r[p] = map[string]bool{}
	}
	r[p][name] = true
}

// A decl is one declaration of a source.
type decl struct {
	source *source
	index  int
}

// prune cuts a package down to the declarations that are wanted of it and
// those that they mention, without function bodies or the elements of tables.
// A type keeps all of its methods, since an interface can need them unmentioned.
func (r reach) prune(sources []*source, wanted map[string]bool) {
	pending, always := declarations(sources)
	if wanted[everything] {
		for name := range pending {
			if token.IsExported(name) {
				always = append(always, name)
			}
		}
	}
	var queue []decl
	keep := func(name string) {
		if decls := pending[name]; decls != nil {
			queue = append(queue, decls...)
			delete(pending, name)
		}
	}
	for _, name := range slices.AppendSeq(always, maps.Keys(wanted)) {
		keep(name)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		s, i := queue[0].source, queue[0].index
		if s.kept[i] != nil {
			continue
		}
		s.kept[i] = s.hollow(i)
		outline.Mentions(s.kept[i], func(m outline.Mention) {
			if r.follow(s, m); !m.Selected {
				keep(m.Name)
			}
		})
	}
	for _, s := range sources {
		// The parser explains what is wrong with a file that has no outline.
		if s.understood() {
			s.file.text, _ = s.assemble(func(i int) []byte { return s.kept[i] })
		}
	}
}

// declarations indexes a package by name, with each method under its
// receiver's. It also returns the names that are needed without a mention.
func declarations(sources []*source) (byName map[string][]decl, always []string) {
	byName = map[string][]decl{}
	var aliases []string
	for _, s := range sources {
		for i, d := range s.outline.Decls {
			if d.Receiver != "" {
				byName[d.Receiver] = append(byName[d.Receiver], decl{s, i})
				continue
			}
			for _, name := range d.Names {
				byName[name] = append(byName[name], decl{s, i})
				// The analyzers look up the values of open flags, and of the separator.
				if strings.HasPrefix(name, "O_") || name == "PathSeparator" || name == "Separator" {
					always = append(always, name)
				}
			}
			if d.Alias {
				aliases = append(aliases, d.Names...)
			}
		}
	}
	delete(byName, "_")
	// A method declared on an alias belongs to a type of another name.
	for _, name := range aliases {
		if len(byName[name]) > 1 {
			always = append(always, name)
		}
	}
	return byName, always
}

// assemble returns the file with only the declarations for which part has a text, each on its
// original line, and says where they now lie. With none of them, the text is nil.
func (s *source) assemble(part func(i int) []byte) (text []byte, decls []outline.Decl) {
	done := 0
	for i, d := range s.outline.Decls {
		decl := part(i)
		if decl == nil {
			continue
		}
		if text == nil {
			done = s.outline.Header
			text = append(append(text, s.content[:done]...), ';')
		}
		for range bytes.Count(s.content[done:d.Start], []byte("\n")) {
			text = append(text, '\n')
		}
		done, d.Start, d.Body = d.Body, len(text), len(text)+len(decl)
		text, decls = append(append(text, decl...), ';'), append(decls, d)
	}
	return text, decls
}
