package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/editing"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// fixCommand carries out the order that is its argument.
const fixCommand = "rootfix.fix"

// errOutdated is for a fix that was worked out for other text than there is now.
var errOutdated = errors.New("the code has changed since this fix was offered; ask for it again")

func (s *server) resolve(ctx context.Context, action *protocol.CodeAction) (_ any, err error) {
	if action.Edit == nil && action.Command == nil {
		action.Edit, _, err = s.carryOut(ctx, action.Data)
	}
	return action, err
}

func (s *server) execute(ctx context.Context, p *protocol.Command) (any, error) {
	if p.Command != fixCommand || len(p.Arguments) != 1 {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "the only command is " + fixCommand + ", which takes one argument"}
	}
	edit, title, err := s.carryOut(ctx, p.Arguments[0])
	if err != nil {
		return nil, err
	}
	var result protocol.ApplyEditResult
	if err := s.conn.Call(ctx, "workspace/applyEdit", protocol.ApplyEditParams{Label: title, Edit: edit}, &result); err != nil {
		return nil, fmt.Errorf("asking the editor to apply the fix: %w", err)
	}
	if !result.Applied {
		return nil, fmt.Errorf("the editor did not apply the fix: %s", result.FailureReason)
	}
	return nil, nil
}

// carryOut returns the edit of an order. It also shows its error, which some editors would only log.
func (s *server) carryOut(ctx context.Context, data json.RawMessage) (edit *protocol.WorkspaceEdit, title string, err error) {
	var o order
	if json.Unmarshal(data, &o) != nil || !slices.Contains([]scope{oneFinding, wholeFile, wholePackage, wholeModule}, o.Scope) {
		return nil, "", &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "a fix needs a uri, and a scope of file, package or module"}
	}
	if edit, err = s.editFor(ctx, o); err != nil && ctx.Err() == nil {
		s.outbox.show(protocol.Error, "", "not fixed: %v", err)
	}
	return edit, o.Title, err
}

func (s *server) editFor(ctx context.Context, o order) (*protocol.WorkspaceEdit, error) {
	name, err := o.URI.File()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	m := s.moduleOf(name)
	s.mu.Unlock()
	if m == nil {
		return nil, fmt.Errorf("%s is in no module that is open", name)
	}
	m.lookAtDisk()
	var found *analysis
	var patches []*patch.Patch
	if o.Scope == oneFinding {
		found, patches, err = m.fixOne(ctx, name, o)
	} else {
		found, patches, err = m.fixAll(ctx, name, o.Scope)
	}
	if err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	// Any buffer may have been part of the type check.
	if !maps.Equal(found.buffers, s.buffers) {
		return nil, errOutdated
	}
	return found.workspaceEdit(filesOf(patches))
}

// fixOne returns the patch for one of a finding's alternatives, once it has passed the type check.
func (m *module) fixOne(ctx context.Context, name string, o order) (*analysis, []*patch.Patch, error) {
	found, err := m.analysePackage(ctx, filepath.Dir(name))
	if err != nil {
		return nil, nil, err
	}
	if !reflect.DeepEqual(found.version(name), o.Version) {
		return nil, nil, errOutdated
	}
	for _, p := range found.Packages {
		for id, f := range found.identified(p) {
			if i := slices.IndexFunc(f.Fixes, func(fix rewrite.Fix) bool { return editing.Title(fix) == o.Title }); id == o.Finding && i >= 0 {
				chosen := *f.Finding
				chosen.Fixes = f.Fixes[i : i+1]
				patches, err := found.patchOf(ctx, p, []*scan.Finding{{Finding: &chosen}})
				return found, patches, err
			}
		}
	}
	return nil, nil, errOutdated
}

// workspaceEdit returns the edit that gives the files their new text.
func (v view) workspaceEdit(files []*patch.File) (*protocol.WorkspaceEdit, error) {
	edit := new(protocol.WorkspaceEdit)
	for _, f := range files {
		text, err := v.read(f.Name)
		switch {
		case f.Old == nil && errors.Is(err, fs.ErrNotExist):
			text = protocol.BufferText(nil, v.encoding)
			edit.DocumentChanges = append(edit.DocumentChanges, protocol.DocumentChange{Kind: "create", URI: v.uri(f.Name)})
		case err != nil:
			return nil, err
		case !bytes.Equal(text.Bytes, f.Old):
			return nil, errOutdated
		}
		v.addEdits(edit, f.Name, text.EditsTo(f.New))
	}
	return edit, nil
}

// addEdits gives the buffer's version where it can, so that the editor refuses edits for an older one.
func (v view) addEdits(edit *protocol.WorkspaceEdit, name string, edits []protocol.TextEdit) {
	switch {
	case len(edits) == 0:
	case v.versionsEdits:
		document := &protocol.VersionedDocument{URI: v.uri(name), Version: v.version(name)}
		edit.DocumentChanges = append(edit.DocumentChanges, protocol.DocumentChange{TextDocument: document, Edits: edits})
	case edit.Changes == nil:
		edit.Changes = map[protocol.URI][]protocol.TextEdit{v.uri(name): edits}
	default:
		edit.Changes[v.uri(name)] = edits
	}
}
