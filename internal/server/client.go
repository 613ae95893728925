package server

import (
	"slices"

	"github.com/rootfix/rootfix/internal/server/protocol"
)

// A client is what the editor can do.
type client struct {
	encoding      protocol.Encoding
	markdown      bool // shows it in a hover
	literals      bool // takes code actions, and not only commands
	resolves      bool // asks for an action's edit once the user picks it
	applies       bool // takes an edit from a command
	versionsEdits bool
}

func newClient(can protocol.ClientCapabilities, fixByCommand bool) client {
	edits, actions := can.Workspace.WorkspaceEdit, can.TextDocument.CodeAction
	resolves := actions.DataSupport && slices.Contains(actions.ResolveSupport.Properties, "edit")
	return client{
		encoding: protocol.ChooseEncoding(can.General.PositionEncodings),
		markdown: slices.Contains(can.TextDocument.Hover.ContentFormat, "markdown"),
		literals: actions.CodeActionLiteralSupport != nil || resolves,
		resolves: resolves && !fixByCommand,
		applies:  can.Workspace.ApplyEdit,
		// Resource operations exist only among document changes, so Neovim declares just them.
		versionsEdits: edits.DocumentChanges || len(edits.ResourceOperations) > 0,
	}
}
