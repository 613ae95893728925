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

// A scope says what an action changes.
type scope string

const (
	oneFinding     scope = "finding"
	wholeFile      scope = "file"
	wholePackage   scope = "package"
	wholeModule    scope = "module"
	staleDirective scope = "directive"
	escapeTest     scope = "test"
)

var scopes = []scope{oneFinding, wholeFile, wholePackage, wholeModule, staleDirective, escapeTest}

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
	Version *int32       `json:"version,omitempty"` // of the buffer in which Finding or Offset was seen
	Offset  int          `json:"offset,omitempty"`  // of a stale directive
}

// An offer is an entry of the menu for a finding.
type offer struct {
	order
	of        protocol.Diagnostic
	preferred bool
}

func (s *server) codeActions(ctx context.Context, p *protocol.DocumentParams) (any, error) {
	actions := []any{}
	name, err := goFile(p)
	if only := p.Context.Only; name == "" || len(only) > 0 && !slices.Contains(only, protocol.QuickFix) && !slices.Contains(only, "") {
		return actions, err
	}
	// Editors ask at each move of the cursor, so most requests end here.
	m, touched := s.findingsAt(name, p.Range)
	if len(touched) == 0 {
		return actions, nil
	}
	select {
	case <-m.scanned:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	found, err := m.analysePackage(ctx, filepath.Dir(name))
	if err != nil {
		return actions, ctx.Err() // the module has told of any other trouble
	}
	fixes, others := found.alternatives(name, touched)
	if len(fixes) > 0 {
		fixes = append(fixes, m.bulkOffers(name, touched[0])...)
	}
	for _, o := range slices.Concat(fixes, others, found.removals(name, touched)) {
		if action := s.action(ctx, o); action != nil {
			actions = append(actions, action)
		}
	}
	return actions, ctx.Err()
}

// alternatives offers the fixes of some findings: those that rewrite code, and the others, which add a test or a directive.
func (a *analysis) alternatives(name string, touched []finding) (fixes, others []offer) {
	// Findings that are fixed together have the same fix, and different ones can have the same title.
	type alike struct {
		title string
		unit  int
	}
	offered := map[alike]bool{}
	for _, pkg := range a.Packages {
		for id, f := range a.identified(pkg) {
			i := slices.IndexFunc(touched, func(shown finding) bool { return shown.id == id })
			if i < 0 {
				continue
			}
			o := offer{order: order{Scope: escapeTest, URI: a.uri(name), Title: testTitle, Finding: id, Version: a.version(name)}, of: touched[i].Diagnostic}
			if key := (alike{title: testTitle}); isEscape(f.Finding) && !offered[key] {
				offered[key], others = true, append(others, o)
			}
			for n, fix := range f.Fixes {
				o.Scope, o.Title = oneFinding, editing.Title(fix)
				o.preferred = n == 0 && fix.Strategy == rewrite.Root && fix.Remains == "" && fix.Caution == ""
				switch key := (alike{fix.Title, fix.Unit}); {
				case offered[key]:
				case fix.Strategy == rewrite.Ignore:
					offered[key], others = true, append(others, o)
				default:
					offered[key], fixes = true, append(fixes, o)
				}
			}
		}
	}
	return fixes, others
}

// bulkOffers offers each scope that has more to fix than the one inside it.
func (m *module) bulkOffers(name string, at finding) (offers []offer) {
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
			offers = append(offers, offer{order: order{Scope: sc, URI: m.s.view().uri(name), Title: title}, of: at.Diagnostic})
		}
		inner = max(inner, count)
	}
	return offers
}

// removals offers to delete each stale directive among the findings.
func (a *analysis) removals(name string, touched []finding) (offers []offer) {
	for _, stale := range a.staleIn(name) {
		where := a.textOf(name, a.Source(name)).Range(stale.Start, stale.End)
		if i := slices.IndexFunc(touched, func(f finding) bool { return f.Range == where }); i >= 0 {
			o := order{Scope: staleDirective, URI: a.uri(name), Title: editing.RemoveTitle, Version: a.version(name), Offset: stale.Start}
			offers = append(offers, offer{order: o, of: touched[i].Diagnostic})
		}
	}
	return offers
}

// staleIn returns the stale directives of a file that can be removed.
func (a *analysis) staleIn(name string) (all []editing.Stale) {
	for _, p := range a.Packages {
		for _, pos := range p.Idle {
			if start := a.Position(pos); start.Filename == name {
				if stale := editing.StaleAt(a.Source(name), start.Offset); stale.Removable() {
					all = append(all, stale)
				}
			}
		}
	}
	return all
}

// action returns an offer in the form that the editor can take, or nil if there is none.
// The edit is left until the user picks it, unless the editor could not then be given it.
func (s *server) action(ctx context.Context, o offer) any {
	data, _ := json.Marshal(o.order) // strings and numbers always encode
	command := &protocol.Command{Title: o.Title, Command: fixCommand, Arguments: []json.RawMessage{data}}
	action := &protocol.CodeAction{Title: o.Title, Kind: protocol.QuickFix, Diagnostics: []protocol.Diagnostic{o.of}, IsPreferred: o.preferred}
	switch can := s.client; {
	case !can.literals && can.applies:
		return command
	case !can.literals:
		return nil
	case can.applies && (!can.resolves || o.Scope == wholeModule || o.Scope == escapeTest):
		action.Command = command
	case o.Scope == escapeTest:
		return nil
	case can.resolves:
		action.Data = data
	case o.Scope == oneFinding || o.Scope == staleDirective:
		c, err := s.changeFor(ctx, o.order, asEdit)
		if err != nil {
			s.outbox.log(o.Title, "%q is not offered: %v", o.Title, err)
			return nil
		}
		action.Edit = c.edit
	default:
		return nil // a scan of the module is too slow for a menu
	}
	return action
}
