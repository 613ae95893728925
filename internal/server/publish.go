package server

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/config"
	"github.com/rootfix/rootfix/internal/printable"
	"github.com/rootfix/rootfix/internal/server/protocol"
)

// replaceReports takes the new reports for the files that an analysis covered, and publishes them.
// A package that could not be analysed keeps its old ones: its code is probably half-typed.
func (m *module) replaceReports(found *analysis, reports map[string]*report, covered func(name string) bool) {
	broken := found.broken()
	for _, p := range found.Packages {
		m.s.outbox.settle(p.Path)
	}
	for _, failure := range found.Failures {
		m.s.outbox.log(failure.Path, "%s keeps its last findings until it compiles: %s", failure.Path, describe(failure))
	}
	names := slices.Concat(slices.Collect(maps.Keys(m.reports)), slices.Collect(maps.Keys(reports)))
	for name := range m.s.buffers {
		if m.s.moduleOf(name) == m {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !covered(name) {
			continue
		}
		if !broken[filepath.Dir(name)] {
			delete(m.reports, name)
		}
		if reports[name] != nil {
			m.reports[name] = reports[name]
		}
		if m.s.buffers[name] != nil && found.leavesOut(name) {
			m.s.outbox.log(name, "%s is not analysed: it is not in this build (GOOS=%s GOARCH=%s, and the tags)", name, found.env.GOOS, found.env.GOARCH)
		}
		m.publish(name)
	}
}

// broken tells, by directory, which packages could not be analysed.
func (a *analysis) broken() map[string]bool {
	broken := map[string]bool{}
	for _, p := range a.named {
		broken[p.Dir] = len(p.Files) > 0
	}
	for _, p := range a.Packages {
		broken[p.Dir] = false
	}
	return broken
}

func describe(failure scan.Failure) string {
	first := failure.Errors[0]
	if !first.Position.IsValid() {
		return first.Message
	}
	return fmt.Sprintf("%s: %s", first.Position, first.Message)
}

// leavesOut reports whether build constraints keep a file from its package.
func (a *analysis) leavesOut(name string) bool {
	return !isTest(name) && slices.ContainsFunc(a.named, func(p *load.Package) bool { return slices.Contains(p.IgnoredFiles, name) })
}

// findingsIn returns the findings of a file, where they are in its present text.
func (m *module) findingsIn(name string) []finding {
	r := m.reports[name]
	if r == nil {
		return nil
	}
	v := m.s.view()
	text, err := v.read(name)
	if err != nil {
		return nil
	}
	if !bytes.Equal(text.Bytes, r.text.Bytes) {
		r = r.movedTo(text, v.uri(name))
	}
	return r.findings
}

func (m *module) publish(name string) {
	if m.s.moduleOf(name) != m {
		return // a new go.mod has given the file to another module
	}
	diagnostics := []protocol.Diagnostic{}
	for _, f := range m.findingsIn(name) {
		diagnostics = append(diagnostics, f.Diagnostic)
	}
	m.s.publish(name, diagnostics)
}

// withdraw clears the findings of a module that has stopped.
func (m *module) withdraw() {
	for name := range m.reports {
		m.s.publish(name, []protocol.Diagnostic{})
	}
	m.showFault(nil)
}

// publish sends a file's diagnostics, unless the editor has them for this version.
func (s *server) publish(name string, diagnostics []protocol.Diagnostic) {
	v := s.view()
	params := protocol.PublishParams{URI: v.uri(name), Version: v.version(name), Diagnostics: diagnostics}
	if !reflect.DeepEqual(params, s.shown[name]) {
		s.shown[name] = params
		s.outbox.notify("textDocument/publishDiagnostics", params)
	}
}

// showFault marks the line of an error in the settings, which outlasts a message. nil takes the mark away.
func (m *module) showFault(fault *config.Error) {
	if m.faulty != "" && (fault == nil || fault.File != m.faulty) {
		m.s.publish(m.faulty, []protocol.Diagnostic{})
		m.faulty = ""
	}
	if fault != nil {
		line := uint32(max(fault.Line-1, 0))
		m.faulty = fault.File
		m.s.publish(fault.File, []protocol.Diagnostic{{
			Range:    protocol.Range{Start: protocol.Position{Line: line}, End: protocol.Position{Line: line + 1}},
			Severity: protocol.Error, Code: "settings", Source: "rootfix", Message: printable.Text(fault.Message),
		}})
	}
}
