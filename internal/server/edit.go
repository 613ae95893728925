package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// A change is the edits that an order comes to.
//
// The protocol can only create a file empty, and fill it in a buffer. If the user
// then does not save, the empty file breaks its package. So the server itself puts
// a new file on disk, with just its package clause, and the edits add the rest.
type change struct {
	edit  *protocol.WorkspaceEdit
	home  string            // the directory of the module
	stubs map[string][]byte // the new files, by name
}

// changeOf returns the change that gives the files of the module at home their new text.
func (v view) changeOf(home string, files []*patch.File) (*change, error) {
	c := &change{new(protocol.WorkspaceEdit), home, map[string][]byte{}}
	for _, f := range files {
		text, err := v.read(f.Name)
		switch {
		case f.Old == nil && errors.Is(err, fs.ErrNotExist):
			if c.stubs[f.Name], err = throughPackageClause(f.New); err != nil {
				return nil, err
			}
			text = protocol.FileText(c.stubs[f.Name], v.encoding)
		case err != nil:
			return nil, err
		case !bytes.Equal(text.Bytes, f.Old):
			return nil, errOutdated
		}
		v.addEdits(c.edit, f.Name, text.EditsTo(f.New))
	}
	return c, nil
}

func throughPackageClause(source []byte) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly)
	if err != nil {
		return nil, err
	}
	end := int(file.Name.End() - file.FileStart)
	return source[:end+bytes.IndexByte(source[end:], '\n')+1], nil
}

// addEdits gives the buffer's version where it can, so that the editor refuses edits for an older one.
func (v view) addEdits(edit *protocol.WorkspaceEdit, name string, edits []protocol.TextEdit) {
	switch {
	case len(edits) == 0:
	case v.versionsEdits:
		document := protocol.VersionedDocument{URI: v.uri(name), Version: v.version(name)}
		edit.DocumentChanges = append(edit.DocumentChanges, protocol.DocumentChange{TextDocument: document, Edits: edits})
	case edit.Changes == nil:
		edit.Changes = map[protocol.URI][]protocol.TextEdit{v.uri(name): edits}
	default:
		edit.Changes[v.uri(name)] = edits
	}
}

// apply has the editor make a change. If it refuses, the new files go again.
func (s *server) apply(ctx context.Context, label string, c *change) error {
	made, err := c.writeStubs()
	if err == nil {
		var result protocol.ApplyEditResult
		if err = s.conn.Call(ctx, "workspace/applyEdit", protocol.ApplyEditParams{Label: label, Edit: c.edit}, &result); err != nil {
			// The editor may have applied it all the same, so the files stay.
			return fmt.Errorf("asking the editor to apply the change: %w", err)
		}
		if result.Applied {
			return nil
		}
		err = fmt.Errorf("the editor did not apply the change: %s", result.FailureReason)
	}
	return errors.Join(err, c.remove(made))
}

// writeStubs returns the files that it has made, relative to the module. It replaces none.
func (c *change) writeStubs() (made []string, err error) {
	root, err := os.OpenRoot(c.home)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for filename, stub := range c.stubs {
		name, err := filepath.Rel(c.home, filename)
		if err != nil {
			return made, err
		}
		if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return made, err
		}
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return made, err
		}
		made = append(made, name)
		_, err = file.Write(stub)
		if err = errors.Join(err, file.Close()); err != nil {
			return made, err
		}
	}
	return made, nil
}

func (c *change) remove(names []string) error {
	root, err := os.OpenRoot(c.home)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		err = errors.Join(err, root.Remove(name))
	}
	return err
}
