// Package protocol holds the part of the Language Server Protocol that
// rootfix speaks: its messages, their framing, URIs and positions.
package protocol

import "encoding/json"

// Error codes that the protocol adds to those of JSON-RPC.
const (
	CodeNotInitialized = -32002
	CodeCancelled      = -32800
	CodeRequestFailed  = -32803
)

// A Position counts lines from 0, and characters in the agreed [Encoding].
type Position struct {
	Line      uint32 `json:"line"`
	Character uint32 `json:"character"`
}

// Before reports whether p comes before q.
func (p Position) Before(q Position) bool {
	return p.Line < q.Line || p.Line == q.Line && p.Character < q.Character
}

type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Touches reports whether two ranges overlap or meet.
func (r Range) Touches(s Range) bool { return !r.End.Before(s.Start) && !s.End.Before(r.Start) }

type Location struct {
	URI   URI   `json:"uri"`
	Range Range `json:"range"`
}

type Folder struct {
	URI URI `json:"uri"`
}

type InitializeParams struct {
	RootURI          URI                `json:"rootUri"`
	WorkspaceFolders []Folder           `json:"workspaceFolders"`
	Capabilities     ClientCapabilities `json:"capabilities"`
	Trace            string             `json:"trace"`
	Options          json.RawMessage    `json:"initializationOptions"`
}

// ClientCapabilities is only ever decoded, which ignores the case of names.
type ClientCapabilities struct {
	General   struct{ PositionEncodings []Encoding }
	Workspace struct {
		ApplyEdit     bool
		WorkspaceEdit struct {
			DocumentChanges    bool
			ResourceOperations []string
		}
	}
	TextDocument struct {
		Hover      struct{ ContentFormat []string }
		CodeAction struct {
			CodeActionLiteralSupport *struct{}
			DataSupport              bool
			ResolveSupport           struct{ Properties []string }
		}
	}
}

type FoldersParams struct {
	Event struct{ Added, Removed []Folder }
}

// DocumentParams holds the parameters of every message about one document.
type DocumentParams struct {
	TextDocument struct {
		URI     URI
		Version int32
		Text    string
	}
	ContentChanges []ContentChange
	Position       Position
	Range          Range
	Context        struct{ Only []string }
}

// A ContentChange replaces a range, or the whole text if it has none.
type ContentChange struct {
	Range *Range `json:"range,omitempty"`
	Text  string `json:"text"`
}

// A Severity grades a diagnostic or a message.
type Severity int

const (
	Error Severity = 1 + iota
	Warning
	Information
)

// TagUnnecessary makes an editor fade the text of a diagnostic.
const TagUnnecessary = 1

type Diagnostic struct {
	Range    Range     `json:"range"`
	Severity Severity  `json:"severity"`
	Code     string    `json:"code"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
	Tags     []int     `json:"tags,omitempty"`
	Related  []Related `json:"relatedInformation,omitempty"`
}

type Related struct {
	Location Location `json:"location"`
	Message  string   `json:"message"`
}

type PublishParams struct {
	URI         URI          `json:"uri"`
	Version     *int32       `json:"version,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

type MessageParams struct {
	Type    Severity `json:"type"`
	Message string   `json:"message"`
}

type Hover struct {
	Contents Markup `json:"contents"`
	Range    Range  `json:"range"`
}

type Markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// QuickFix is a kind of code action. Editors run only kinds under "source" on save.
const QuickFix = "quickfix"

type CodeAction struct {
	Title       string          `json:"title"`
	Kind        string          `json:"kind"`
	Diagnostics []Diagnostic    `json:"diagnostics,omitempty"`
	IsPreferred bool            `json:"isPreferred,omitempty"`
	Edit        *WorkspaceEdit  `json:"edit,omitempty"`
	Command     *Command        `json:"command,omitempty"`
	Data        json.RawMessage `json:"data,omitempty"`
}

type Command struct {
	Title     string            `json:"title"`
	Command   string            `json:"command"`
	Arguments []json.RawMessage `json:"arguments"`
}

// A WorkspaceEdit has one of its fields set.
type WorkspaceEdit struct {
	Changes         map[URI][]TextEdit `json:"changes,omitempty"`
	DocumentChanges []DocumentChange   `json:"documentChanges,omitempty"`
}

type DocumentChange struct {
	TextDocument VersionedDocument `json:"textDocument"`
	Edits        []TextEdit        `json:"edits"`
}

type VersionedDocument struct {
	URI     URI    `json:"uri"`
	Version *int32 `json:"version"` // nil for a file that is not open
}

type TextEdit struct {
	Range   Range  `json:"range"`
	NewText string `json:"newText"`
}

type ApplyEditParams struct {
	Label string         `json:"label"`
	Edit  *WorkspaceEdit `json:"edit"`
}

type ApplyEditResult struct {
	Applied       bool   `json:"applied"`
	FailureReason string `json:"failureReason,omitempty"`
}
