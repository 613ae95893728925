package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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

// A delivery is the way in which a change reaches the editor.
type delivery int

const (
	asEdit    delivery = iota // in the code action, which the editor may never apply
	byCommand                 // the user has picked it, so the server may make new files
)

func (s *server) resolve(ctx context.Context, action *protocol.CodeAction) (any, error) {
	if action.Edit != nil || action.Command != nil {
		return action, nil
	}
	_, c, err := s.carryOut(ctx, action.Data, asEdit)
	if err != nil {
		return nil, err
	}
	action.Edit = c.edit
	return action, nil
}

func (s *server) execute(ctx context.Context, p *protocol.Command) (any, error) {
	if p.Command != fixCommand || len(p.Arguments) != 1 {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "the only command is " + fixCommand + ", which takes one argument"}
	}
	if !s.client.applies {
		return nil, errors.New(fixCommand + " needs an editor that declares workspace.applyEdit")
	}
	o, c, err := s.carryOut(ctx, p.Arguments[0], byCommand)
	if err != nil {
		return nil, err
	}
	return nil, s.apply(ctx, o.Title, c)
}

// carryOut returns the change for an order. It also shows its error, which some editors would only log.
func (s *server) carryOut(ctx context.Context, data json.RawMessage, how delivery) (o order, c *change, err error) {
	if json.Unmarshal(data, &o) != nil || !slices.Contains(scopes, o.Scope) {
		return o, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "a fix needs a uri, and a scope of file, package or module"}
	}
	if c, err = s.changeFor(ctx, o, how); err != nil && ctx.Err() == nil {
		s.outbox.show(protocol.Error, "", "nothing is changed: %v", err)
	}
	return o, c, err
}

func (s *server) changeFor(ctx context.Context, o order, how delivery) (*change, error) {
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
	var files []*patch.File
	switch {
	case o.Scope == oneFinding:
		found, files, err = m.fixOne(ctx, name, o)
	case o.Scope == staleDirective:
		found, files, err = m.removeDirective(ctx, name, o)
	case o.Scope == escapeTest && how == byCommand:
		found, files, err = m.addTest(ctx, name, o)
	case o.Scope == escapeTest:
		err = errors.New("only a command can add a test")
	case o.Scope == wholeModule && how == byCommand:
		// Only here are new files worth their cost: packages can then share their helpers.
		found, files, err = m.fixAll(ctx, name, o.Scope, rewrite.Command)
	default:
		found, files, err = m.fixAll(ctx, name, o.Scope, rewrite.Batch)
	}
	if err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	// Any buffer may have been part of a fix's type check. A test takes a build, during which the user may type on.
	if o.Scope != escapeTest && !maps.Equal(found.buffers, s.buffers) {
		return nil, errOutdated
	}
	return s.view().changeOf(m.dir, files)
}

// asOrdered returns the analysis of a file's package, if the file is still the version that an order was made for.
func (m *module) asOrdered(ctx context.Context, name string, o order) (*analysis, error) {
	found, err := m.analysePackage(ctx, filepath.Dir(name))
	if err == nil && !reflect.DeepEqual(found.version(name), o.Version) {
		return nil, errOutdated
	}
	return found, err
}

// removeDirective deletes a directive that silences nothing. That touches only a comment.
func (m *module) removeDirective(ctx context.Context, name string, o order) (*analysis, []*patch.File, error) {
	found, err := m.asOrdered(ctx, name, o)
	if err != nil {
		return nil, nil, err
	}
	for _, stale := range found.staleIn(name) {
		if old := found.Source(name); stale.Start == o.Offset {
			return found, []*patch.File{{Name: name, Old: old, New: slices.Concat(old[:stale.RemoveStart], old[stale.RemoveEnd:])}}, nil
		}
	}
	return nil, nil, errOutdated
}

// findingOf returns the finding that an order is about.
func (m *module) findingOf(ctx context.Context, name string, o order) (*analysis, *scan.Package, *scan.Finding, error) {
	found, err := m.asOrdered(ctx, name, o)
	if err != nil {
		return nil, nil, nil, err
	}
	for _, p := range found.Packages {
		for id, f := range found.identified(p) {
			if id == o.Finding {
				return found, p, f, nil
			}
		}
	}
	return nil, nil, nil, errOutdated
}

// fixOne returns the files after one of a finding's alternatives, once it has passed the type check and the audit.
func (m *module) fixOne(ctx context.Context, name string, o order) (*analysis, []*patch.File, error) {
	found, p, f, err := m.findingOf(ctx, name, o)
	if err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(f.Fixes, func(fix rewrite.Fix) bool { return editing.Title(fix) == o.Title })
	if i < 0 {
		return nil, nil, errOutdated
	}
	chosen := *f.Finding
	chosen.Fixes = f.Fixes[i : i+1]
	patches, err := found.patchOf(ctx, p, []*scan.Finding{{Finding: &chosen}})
	return found, filesOf(patches), err
}
