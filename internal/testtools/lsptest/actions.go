package lsptest

import (
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

// Actions returns what the server offers for a diagnostic, of the kinds if any are given.
func (c *Client) Actions(name string, d protocol.Diagnostic, kinds ...string) (actions []protocol.CodeAction) {
	c.T.Helper()
	c.Call("textDocument/codeAction", Object{
		"textDocument": Object{"uri": c.URI(name)}, "range": d.Range,
		"context": Object{"diagnostics": []protocol.Diagnostic{d}, "only": kinds},
	}, &actions)
	return actions
}

// Action returns the first whose title holds part.
func (c *Client) Action(name string, d protocol.Diagnostic, part string, kinds ...string) protocol.CodeAction {
	c.T.Helper()
	actions := c.Actions(name, d, kinds...)
	i := slices.IndexFunc(actions, func(a protocol.CodeAction) bool { return strings.Contains(a.Title, part) })
	if i < 0 {
		c.T.Fatalf("no action %q among %q for %q in:\n%s", part, Titles(actions), d.Message, c.Text(name))
	}
	return actions[i]
}

// Titles lists the title of each action.
func Titles(actions []protocol.CodeAction) (all []string) {
	for _, a := range actions {
		all = append(all, a.Title)
	}
	return all
}

// EditOf gets an action's edit in the way that the action asks for.
func (c *Client) EditOf(action protocol.CodeAction) (_ *protocol.WorkspaceEdit, err error) {
	switch {
	case action.Command != nil:
		err = c.Request("workspace/executeCommand", action.Command, nil)
		c.With(func(h *Heard) { action.Edit = h.Applied })
	case action.Edit == nil:
		err = c.Request("codeAction/resolve", action, &action)
	}
	return action.Edit, err
}

// Edited returns the new text of each file that an edit changes.
func (c *Client) Edited(edit *protocol.WorkspaceEdit) Files {
	c.T.Helper()
	texts := Files{}
	change := func(uri protocol.URI, edits []protocol.TextEdit) {
		text, above := c.indexed(c.Name(uri)), (*protocol.Position)(nil)
		for _, e := range slices.Backward(edits) {
			if above != nil && above.Before(e.Range.End) {
				c.T.Fatalf("these edits overlap, or are out of order: %+v", edits)
			}
			if end := len(text.Bytes); above == nil && text.Offset(e.Range.Start) == end && strings.HasSuffix(string(text.Bytes), "\n") {
				c.T.Errorf("an edit of %s starts after the last line, where Neovim leaves a blank one", c.Name(uri))
			}
			var err error
			text, err = text.Apply(protocol.ContentChange{Range: &e.Range, Text: e.NewText})
			c.Check(err)
			above = &e.Range.Start
		}
		texts[c.Name(uri)] = string(text.Bytes)
	}
	for uri, edits := range edit.Changes {
		change(uri, edits)
	}
	for _, d := range edit.DocumentChanges {
		change(d.TextDocument.URI, d.Edits)
	}
	return texts
}
