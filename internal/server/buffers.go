package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

// A buffer is one version of a Go file that is open in the editor. It never changes.
type buffer struct {
	uri     protocol.URI // as the editor spells it
	version int32
	text    *protocol.Text
	opened  stamp // of the file when the editor opened it
}

// goFile returns the file of a document, or "" if that is not a Go file on this machine.
func goFile(p *protocol.DocumentParams) (string, error) {
	if p.TextDocument.URI == "" {
		return "", errors.New("the message names no document")
	}
	if name, err := p.TextDocument.URI.File(); err == nil && filepath.Ext(name) == ".go" {
		return name, nil
	}
	return "", nil
}

func (s *server) didOpen(_ context.Context, p *protocol.DocumentParams) (any, error) {
	name, err := goFile(p)
	if name == "" {
		if err == nil {
			s.outbox.log("", "%s is not analysed: it is not a Go file on this machine", p.TextDocument.URI)
		}
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	old, _ := s.view().read(name) // nil for a new file
	b := &buffer{p.TextDocument.URI, p.TextDocument.Version, protocol.BufferText([]byte(p.TextDocument.Text), s.client.encoding), stampOf(name)}
	s.buffers[name] = b
	delete(s.shown, name) // an editor may drop the diagnostics of a file that it closes
	s.findModules()
	s.edited(name, old, b.text)
	return nil, nil
}

func (s *server) didChange(_ context.Context, p *protocol.DocumentParams) (any, error) {
	name, err := goFile(p)
	if name == "" {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.buffers[name]
	if old == nil {
		return nil, fmt.Errorf("%s is not open; close it and open it again", name)
	}
	text := old.text
	for _, change := range p.ContentChanges {
		if text, err = text.Apply(change); err != nil {
			// The editor's text is now unknown, so an edit could land anywhere in it.
			s.close(name)
			return nil, fmt.Errorf("%s: %w; close the file and open it again", name, err)
		}
	}
	s.buffers[name] = &buffer{old.uri, p.TextDocument.Version, text, old.opened}
	s.edited(name, old.text, text)
	return nil, nil
}

func (s *server) didClose(_ context.Context, p *protocol.DocumentParams) (any, error) {
	name, err := goFile(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.buffers[name] != nil {
		s.close(name)
	}
	return nil, err
}

func (s *server) close(name string) {
	old := s.buffers[name]
	delete(s.buffers, name)
	s.findModules()
	saved, _ := s.view().read(name) // nil if it never was saved
	s.edited(name, old.text, saved)
}

// edited tells the modules that a file's text has gone from old to text. Either is nil if there is no file.
func (s *server) edited(name string, old, text *protocol.Text) {
	if old == nil || text == nil || !bytes.Equal(old.Bytes, text.Bytes) {
		relist := old == nil || text == nil || header(old.Bytes) != header(text.Bytes)
		for _, m := range s.modules {
			m.sourceChanged(name, relist)
		}
	}
	if m := s.moduleOf(name); m != nil && s.buffers[name] != nil && !isTest(name) && m.reaches(filepath.Dir(name)) {
		m.enqueue(filepath.Dir(name))
	}
}

// header returns what the go command reads of a file: its build constraints, package and imports.
func header(content []byte) string {
	file, _ := parser.ParseFile(token.NewFileSet(), "", content, parser.ImportsOnly|parser.SkipObjectResolution)
	end := file.End()
	if !file.Package.IsValid() {
		end = file.FileEnd
	}
	return string(content[:min(max(int(end-file.FileStart), 0), len(content))])
}

// A view is the files as the editor had them at one moment: its buffers over the disk.
type view struct {
	buffers map[string]*buffer
	client
}

// view returns the present view, which holds only as long as the lock.
func (s *server) view() view { return view{s.buffers, s.client} }

func (v view) read(name string) (*protocol.Text, error) {
	if b := v.buffers[name]; b != nil {
		return b.text, nil
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return protocol.FileText(content, v.encoding), nil
}

// textOf returns content, which was read from the named file, as the editor counts it.
func (v view) textOf(name string, content []byte) *protocol.Text {
	if b := v.buffers[name]; b != nil && bytes.Equal(b.text.Bytes, content) {
		return b.text
	}
	return protocol.FileText(content, v.encoding)
}

func (v view) uri(name string) protocol.URI {
	if b := v.buffers[name]; b != nil {
		return b.uri
	}
	return protocol.FileURI(name)
}

// version returns nil for a file that is not open.
func (v view) version(name string) *int32 {
	if b := v.buffers[name]; b != nil {
		return &b.version
	}
	return nil
}
