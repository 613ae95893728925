package report

import (
	"bytes"
	"cmp"
	"go/token"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/batch/scan"
)

const sourceRoot = "%SRCROOT%"

// A locator spells positions as SARIF does, with file names relative to base.
type locator struct {
	*scan.Result
	base string
}

// changes groups edits, which are in order, by file.
func (l locator) changes(edits []analysis.TextEdit) []object {
	var changes, replacements []object
	for i, edit := range edits {
		replacements = append(replacements, object{"deletedRegion": l.region(edit.Pos, edit.End), "insertedContent": object{"text": string(edit.NewText)}})
		if i == len(edits)-1 || l.Fset.File(edits[i+1].Pos) != l.Fset.File(edit.Pos) {
			changes = append(changes, object{"artifactLocation": l.artifact(edit.Pos), "replacements": replacements})
			replacements = nil
		}
	}
	return changes
}

func (l locator) location(pos, end token.Pos) object {
	return object{"physicalLocation": object{"artifactLocation": l.artifact(pos), "region": l.region(pos, end)}}
}

func (l locator) artifact(pos token.Pos) object {
	name := l.Position(pos).Filename
	rel, err := filepath.Rel(l.base, name)
	if err != nil || !filepath.IsLocal(rel) {
		return object{"uri": fileURI(name)}
	}
	return object{"uri": (&url.URL{Path: filepath.ToSlash(rel)}).String(), "uriBaseId": sourceRoot}
}

// relativePosition names the file as the log's locations do.
func (l locator) relativePosition(pos token.Pos) token.Position {
	at := l.Position(pos)
	at.Filename = l.artifact(pos)["uri"].(string)
	return at
}

func fileURI(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")}).String()
}

func (l locator) region(pos, end token.Pos) object {
	from, to := l.Position(pos), l.Position(cmp.Or(end, pos))
	source := l.Source(from.Filename)
	if source == nil {
		return object{"startLine": from.Line}
	}
	startLine, startColumn := lineAndColumn(source, from)
	endLine, endColumn := lineAndColumn(source, to)
	return object{"startLine": startLine, "startColumn": startColumn, "endLine": endLine, "endColumn": endColumn}
}

// lineAndColumn counts columns in UTF-16 code units, without a byte-order mark.
func lineAndColumn(source []byte, p token.Position) (line, column int) {
	before := source[p.Offset-(p.Column-1) : p.Offset]
	if bytes.HasSuffix(before, []byte("\n")) {
		return p.Line + 1, 1 // go/token puts the end of a file on its last line
	}
	return p.Line, 1 + len(utf16.Encode(bytes.Runes(bytes.TrimPrefix(before, []byte("\ufeff")))))
}
