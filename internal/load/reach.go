package load

import (
	"bytes"

	"github.com/rootfix/rootfix/internal/outline"
)

// A reach works out, by name alone, which declarations of the dependencies
// the named packages can reach. A local that shares a name with a declaration
// keeps that declaration too, so it errs only by keeping too much.
type reach struct {
	depth    Depth
	wanted   map[*Package]map[string]bool // the package-level names that importers mention
	selected map[string]bool              // every name that follows a dot in code that is analysed
}

func newReach(depth Depth) *reach {
	return &reach{depth: depth, wanted: map[*Package]map[string]bool{}, selected: map[string]bool{}}
}

// A source is a file with its outline.
type source struct {
	*File
	outline    outline.File
	understood bool
	imports    map[string]*Package // by the name they have in this file
	dotImports []*Package
	decls      []decl
}

// A decl is a declaration with what is kept of it.
type decl struct {
	outline.Decl
	source     *source
	kept, body bool
}

func newSource(p *Package, f *File) *source {
	s := &source{File: f, imports: map[string]*Package{}}
	s.outline, s.understood = outline.Scan(f.Content)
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
	if !p.Named {
		s.decls = make([]decl, len(s.outline.Decls))
		for i, d := range s.outline.Decls {
			s.decls[i] = decl{Decl: d, source: s}
		}
	}
	return s
}

// prune cuts a dependency down to what its importers want, and notes what the
// remaining code wants of its own imports. A named package stays whole.
func (r *reach) prune(p *Package, sources []*source) {
	if p.Named {
		p.bodies = true
		for _, s := range sources {
			outline.Mentions(s.Content, func(m outline.Mention) {
				r.wantImported(s, m)
				if m.Selected && r.depth == Bodies {
					add(r.selected, m.Name)
				}
			})
		}
		return
	}
	c := newClosure(r, p, sources)
	for name := range r.wanted[p] {
		c.keepName([]byte(name))
	}
	c.complete()
	for _, s := range sources {
		// The parser explains what is wrong with a file that has no outline.
		if s.understood {
			s.Content = s.keptText()
		}
	}
}

func (r *reach) wantImported(s *source, m outline.Mention) {
	if !m.Selected {
		for _, dep := range s.dotImports {
			r.want(dep, m.Name)
		}
	} else if dep := s.imports[string(m.Operand)]; dep != nil {
		r.want(dep, m.Name)
	}
}

func (r *reach) want(p *Package, name []byte) {
	if r.wanted[p] == nil {
		r.wanted[p] = map[string]bool{}
	}
	add(r.wanted[p], name)
}

// add puts name in set, allocating only if it is new.
func add(set map[string]bool, name []byte) {
	if !set[string(name)] {
		set[string(name)] = true
	}
}

// keptText returns the file with only what is kept, each part on its original
// line. It returns nil if nothing is kept.
func (s *source) keptText() []byte {
	var text []byte
	done := 0
	for _, d := range s.decls {
		if !d.kept {
			continue
		}
		if text == nil {
			done = s.outline.Header
			text = append(text, s.Content[:done]...)
		}
		breaks := bytes.Count(s.Content[done:d.Start], []byte("\n"))
		for range breaks {
			text = append(text, '\n')
		}
		if done = d.Body; d.body {
			done = d.End
		}
		text = append(append(text, s.Content[d.Start:done]...), ';')
	}
	return text
}
