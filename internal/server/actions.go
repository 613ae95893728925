package server

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rootfix/rootfix/internal/editing"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// A scope says which findings an action fixes.
type scope string

const (
	oneFinding   scope = "finding"
	wholeFile    scope = "file"
	wholePackage scope = "package"
	wholeModule  scope = "module"
)

// holds reports whether the scope around the file named from holds the file named other.
func (sc scope) holds(from, other string) bool {
	return sc == wholeModule || sc == wholePackage && filepath.Dir(other) == filepath.Dir(from) || other == from
}

// An order is what an action will do. Its edit is made and type-checked only when the user picks it.
type order struct {
	Scope   scope        `json:"scope"`
	URI     protocol.URI `json:"uri"`
	Title   string       `json:"title,omitempty"`
	Finding identity     `json:"finding,omitzero"`
	Version *int32       `json:"version,omitempty"` // of the buffer in which Finding was seen
}

func (s *server) codeActions(ctx context.Context, p *protocol.DocumentParams) (any, error) {
	actions := []protocol.CodeAction{}
	name, err := goFile(p)
	if only := p.Context.Only; name == "" || len(only) > 0 && !slices.Contains(only, protocol.QuickFix) && !slices.Contains(only, "") {
		return actions, err
	}
	// Editors ask at each move of the cursor, so most requests end here.
	m, touched := s.findingsAt(name, p.Range)
	if len(touched) == 0 {
		return actions, nil
	}
	found, err := m.analysePackage(ctx, filepath.Dir(name))
	if err != nil {
		return actions, ctx.Err() // the module has told of any other trouble
	}

	// Findings that share a root have the same fix, and different ones can have the same title.
	type alike struct {
		title string
		unit  int
	}
	var ignores []protocol.CodeAction
	offered := map[alike]bool{}
	for _, pkg := range found.Packages {
		for id, f := range found.identified(pkg) {
			i := slices.IndexFunc(touched, func(shown finding) bool { return shown.id == id })
			if i < 0 {
				continue
			}
			for n, fix := range f.Fixes {
				action := s.action(order{oneFinding, found.uri(name), editing.Title(fix), id, found.version(name)}, touched[i])
				action.IsPreferred = n == 0 && fix.Strategy == rewrite.Root && fix.Remains == "" && fix.Caution == ""
				if fix.Strategy == rewrite.Ignore {
					ignores = append(ignores, action)
				} else if key := (alike{fix.Title, fix.Unit}); !offered[key] {
					offered[key], actions = true, append(actions, action)
				}
			}
		}
	}
	if len(actions) > 0 {
		actions = append(actions, m.fixAllActions(name, touched)...)
	}
	return slices.Concat(actions, ignores, found.removals(name, touched)), nil
}

// fixAllActions offers each scope that has more to fix than the one inside it.
func (m *module) fixAllActions(name string, touched []finding) (actions []protocol.CodeAction) {
	m.s.mu.Lock()
	defer m.s.mu.Unlock()
	inner := 1
	for _, sc := range []scope{wholeFile, wholePackage, wholeModule} {
		count := 0
		for other, r := range m.reports {
			for _, f := range r.findings {
				if f.fixable && sc.holds(name, other) {
					count++
				}
			}
		}
		if count > inner {
			title := fmt.Sprintf("Fix all rootfix findings in this %s (%d)", sc, count)
			actions = append(actions, m.s.action(order{Scope: sc, URI: m.s.view().uri(name), Title: title}, touched[0]))
		}
		inner = max(inner, count)
	}
	return actions
}

// action leaves the edit to codeAction/resolve, or to a command if the editor cannot ask for that.
func (s *server) action(o order, f finding) protocol.CodeAction {
	data, _ := json.Marshal(o) // strings and numbers always encode
	action := protocol.CodeAction{Title: o.Title, Kind: protocol.QuickFix, Diagnostics: []protocol.Diagnostic{f.Diagnostic}}
	if s.client.resolves {
		action.Data = data
	} else {
		action.Command = &protocol.Command{Title: o.Title, Command: fixCommand, Arguments: []json.RawMessage{data}}
	}
	return action
}

// removals offers to delete each stale directive among the findings. That touches only a comment.
func (a *analysis) removals(name string, touched []finding) (actions []protocol.CodeAction) {
	for _, p := range a.Packages {
		for _, pos := range p.Idle {
			start := a.Position(pos)
			if start.Filename != name {
				continue
			}
			text := a.textOf(name, a.Source(name))
			stale := editing.StaleAt(text.Bytes, start.Offset)
			i := slices.IndexFunc(touched, func(f finding) bool { return f.Range == text.Range(stale.Start, stale.End) })
			if i >= 0 && stale.Removable() {
				edit := new(protocol.WorkspaceEdit)
				a.addEdits(edit, name, []protocol.TextEdit{{Range: text.Range(stale.RemoveStart, stale.RemoveEnd)}})
				actions = append(actions, protocol.CodeAction{
					Title: editing.RemoveTitle, Kind: protocol.QuickFix, Diagnostics: []protocol.Diagnostic{touched[i].Diagnostic}, Edit: edit,
				})
			}
		}
	}
	return actions
}
