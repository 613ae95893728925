package directive

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// A Verb is a directive that says of a declaration what its code cannot.
type Verb string

const (
	Source        Verb = "source"         // this returns or holds a stranger's name
	Reads         Verb = "reads"          // this reads the path in a parameter
	Writes        Verb = "writes"         // this writes it
	Guard         Verb = "guard"          // this confines the path that it is given or returns
	OwnersLinks   Verb = "owners-links"   // links under this root are meant
	StrangersTree Verb = "strangers-tree" // a stranger supplies the files under this root
	Confine       Verb = "confine"        // no name may leave this root, whoever chooses it
)

// Helper marks a function that a fix wrote. Any words may follow it, so [Read] passes over it: see [HelperWords].
const Helper Verb = "helper"

var verbs = []Verb{Source, Reads, Writes, Guard, OwnersLinks, StrangersTree, Confine, Helper}

const prefix = "//rootfix:"

// A Statement is one such directive.
type Statement struct {
	*ast.Comment
	Verb   Verb
	Params []string
}

// Read parses a comment. It returns nil for one that is no statement, and an
// error if it is meant as a directive of any kind but misspelt.
func Read(c *ast.Comment) (*Statement, error) {
	if !strings.Contains(c.Text, "rootfix:") {
		return nil, nil
	}
	text, exact := strings.CutPrefix(c.Text, prefix)
	if !exact {
		// Prose may begin with the tool's name, so only a known word shows that a directive is meant.
		text, near := strings.CutPrefix(strings.TrimLeft(c.Text, "/* "), "rootfix:")
		if words := strings.Fields(text); near && len(words) > 0 && isKnown(words[0]) {
			return nil, fmt.Errorf("this has no effect: write %s%s, with no spaces", prefix, words[0])
		}
		return nil, nil
	}
	text, _, _ = strings.Cut(text, "//") // a remark may follow
	words := strings.Fields(text)
	switch {
	case len(words) > 0 && isKnown(words[0]) && !strings.HasPrefix(text, words[0]):
		return nil, fmt.Errorf("this has no effect: write %s%s, with no spaces", prefix, words[0])
	case len(words) == 0 || !isKnown(words[0]):
		return nil, fmt.Errorf("unknown directive %s (valid: ignore, source, reads, writes, guard, owners-links, strangers-tree, confine)", strings.Fields(c.Text)[0])
	case prefix+words[0] == Ignore, Verb(words[0]) == Helper:
		return nil, nil
	}
	return &Statement{c, Verb(words[0]), words[1:]}, nil
}

func isKnown(word string) bool { return prefix+word == Ignore || slices.Contains(verbs, Verb(word)) }

func (v Verb) String() string { return prefix + string(v) }

// HelperWords reports whether a function's comment holds [Helper], and returns the words after it.
func HelperWords(doc *ast.CommentGroup) (words []string, ok bool) {
	if doc == nil {
		return nil, false
	}
	for _, c := range doc.List {
		if !strings.HasPrefix(c.Text, Helper.String()) {
			continue
		}
		if words := strings.Fields(c.Text); words[0] == Helper.String() {
			return words[1:], true
		}
	}
	return nil, false
}
