// Package rewrite holds the vocabulary that hosts and the fixes share.
package rewrite

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// A Strategy chooses among the fixes of a finding.
type Strategy string

const (
	Auto    Strategy = "auto"    // os.Root where it keeps the promises, else resolve
	Root    Strategy = "root"    // os.Root only
	Resolve Strategy = "resolve" // resolve and check only
	Entry   Strategy = "entry"   // reject an archive entry name; offered under every strategy
	Lexical Strategy = "lexical" // reject a name that is not local; leaves links alone
	Ignore  Strategy = "ignore"  // insert a directive; offered in editors only
)

// ParseStrategy reads a strategy that a user may choose. Empty means Auto.
func ParseStrategy(name string) (Strategy, error) {
	switch s := Strategy(name); s {
	case "":
		return Auto, nil
	case Auto, Root, Resolve:
		return s, nil
	}
	return "", fmt.Errorf("unknown strategy %q (valid: auto, root, resolve)", name)
}

// A Host is a way of applying fixes.
type Host int

const (
	// Batch applies many fixes at once and merges identical edits.
	// A fix may edit any file of its package.
	Batch Host = iota
	// SingleFile is Batch for a host that can edit only the finding's own file.
	SingleFile
	// Editor applies one fix at a time, chosen among alternatives.
	Editor
	// Command is Batch for rootfix's own command, which can also create files.
	Command
	// Server is Editor for rootfix's own language server, which sees the files of other builds change.
	Server
	// EditorBatch is Batch for an editor's action that applies many fixes.
	EditorBatch
)

// Abilities says what a host can apply.
type Abilities struct {
	OtherFiles   bool // edits in other files of the package
	NewFiles     bool // files of helpers, which [Files] returns
	Alternatives bool // several fixes for a finding, of which the user picks one
	// Fresh means that a fix is planned anew when a file outside the build
	// changes. gopls's cache does not know those files.
	Fresh bool
}

// Can returns what the host can apply.
func (h Host) Can() Abilities {
	return Abilities{
		OtherFiles:   h != SingleFile,
		NewFiles:     h == Command,
		Alternatives: h == Editor || h == Server,
		Fresh:        h != Editor && h != EditorBatch,
	}
}

// A Fix rewrites one finding and those that cannot be rewritten apart from it.
type Fix struct {
	Strategy Strategy // never Auto
	Title    string
	Change   *Change // nil under [Options.NoEdits]
	// Unit is equal, within a package, for the findings that share a root and so are fixed together.
	Unit int
	// Remains, if set, says why the finding stays after the fix.
	Remains string
	// Caution, if set, says why a batch would not apply the fix. Only an editor offers it.
	Caution string
	// NotRoot says why a resolve fix does not use os.Root.
	NotRoot string
	// NotOpened says why a fix uses helpers, rather than simply opening the root.
	NotOpened string
	// NeedsGo is the go line, such as "1.25", that would give os.Root, if that is the only reason.
	NeedsGo string
	// Effects are the changes in behaviour that this fix can bring.
	Effects []Effect
}

// A Change is a set of edits, shared by the findings it fixes.
type Change struct {
	Edits    []analysis.TextEdit
	Requires []*Change // helpers, imports and rewrites without which Edits do not compile
	Helpers  []*HelperFile
}

// Edits returns the edits of the changes and of all they require, each once.
// Changes planned together for a batch host never overlap.
func Edits(changes ...*Change) []analysis.TextEdit {
	var edits []analysis.TextEdit
	for _, c := range withRequired(changes) {
		edits = append(edits, c.Edits...)
	}
	slices.SortStableFunc(edits, func(a, b analysis.TextEdit) int {
		return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End))
	})
	return edits
}

func withRequired(changes []*Change) (all []*Change) {
	seen := map[*Change]bool{}
	var visit func([]*Change)
	visit = func(changes []*Change) {
		for _, c := range changes {
			if !seen[c] {
				seen[c] = true
				all = append(all, c)
				visit(c.Requires)
			}
		}
	}
	visit(changes)
	return all
}

// A Target is a reported path, with what was decided about its root.
type Target struct {
	*model.Site
	Root    string // the name of its root
	Verdict rule.Verdict
	// Hostile means that a stranger's ".." reaches it, which is refused whatever the verdict.
	Hostile bool
	// DotsMeant means that its names may climb on purpose, so a batch does not test them.
	DotsMeant bool
	// StrangersTree means that a stranger supplies the files under the root, so constant names are confined too.
	StrangersTree bool
	// StrangersLinks means that the module makes links under the root whose targets a stranger chooses.
	StrangersLinks bool
	// GetsLinks means that it makes such links, or others whose targets cannot be traced.
	GetsLinks bool
	// MayHoldOwnLinks means that the program may have made those for itself, so reads follow them.
	MayHoldOwnLinks bool
	// ErrorsInspected means that the module looks at details of errors that an opened root gives otherwise.
	ErrorsInspected bool
}

// Options says which fixes to plan.
type Options struct {
	Strategy Strategy
	Host     Host
	// Analyzers names the rules that are on, or is nil if the host decides later.
	Analyzers []string
	// ShareHelpers, if set, reports whether a module keeps its helpers in one internal package.
	ShareHelpers func(modulePath string) bool
	// Withheld holds the calls whose findings are ignored or known, and so are left as they are.
	Withheld map[*ast.CallExpr]bool
	// NoEdits asks only which fix each finding gets.
	NoEdits bool
	// Together asks a host with alternatives for [Outcome.Together] too.
	Together bool
}

// An Outcome holds the fixes of one finding, or the reason why it has none.
type Outcome struct {
	Fixes []Fix
	NoFix string
	// Together is the fix that a batch would apply. It is nil if the package has only one.
	Together *Fix
}
