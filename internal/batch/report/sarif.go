package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/token"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/scan"
)

// object is a JSON object of the SARIF schema.
type object = map[string]any

const sourceRoot = "%SRCROOT%"

// SARIF writes a SARIF 2.1.0 log, with file names relative to base.
func SARIF(w io.Writer, r *scan.Result, base, version string) error {
	s := sarif{r, base}
	var rules []object
	for _, each := range rule.All {
		rules = append(rules, object{
			"id":                   each.Name,
			"shortDescription":     object{"text": each.Summary},
			"help":                 object{"text": each.Doc(), "markdown": each.Doc()},
			"defaultConfiguration": object{"level": level(each), "enabled": each.Default},
			"properties":           object{"tags": []string{"security", "external/cwe/cwe-22", "external/cwe/cwe-59"}},
		})
	}
	results := []object{}
	for _, p := range r.Packages {
		for _, f := range p.Findings {
			results = append(results, s.result(f))
		}
	}
	notifications := []object{}
	for _, failure := range r.Failures {
		notifications = append(notifications, object{"level": "error", "message": message(failure.Path + ": " + joinErrors(failure.Errors))})
	}
	return encode(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":               object{"driver": object{"name": "rootfix", "version": version, "rules": rules}},
			"invocations":        []object{{"executionSuccessful": len(r.Failures) == 0, "toolExecutionNotifications": notifications}},
			"originalUriBaseIds": object{sourceRoot: object{"uri": strings.TrimSuffix(fileURI(base), "/") + "/"}},
			"columnKind":         "utf16CodeUnits",
			"results":            results,
		}},
	})
}

func level(r rule.Rule) string {
	if r.Info {
		return "note"
	}
	return "warning"
}

// escapeMessage stops source text from being read as a link or a placeholder.
var escapeMessage = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func message(text string) object { return object{"text": escapeMessage.Replace(text)} }

type sarif struct {
	*scan.Result
	base string
}

func (s sarif) result(f *scan.Finding) object {
	index := slices.Index(rule.Names(), f.Analyzer)
	result := object{
		"ruleId":              f.Analyzer,
		"ruleIndex":           index,
		"level":               level(rule.All[index]),
		"message":             message(f.Message()),
		"locations":           []object{s.location(f.Pos, f.End)},
		"partialFingerprints": object{"rootfix/v1": fingerprint(f)},
	}
	if f.Category != "" {
		result["properties"] = object{"category": f.Category}
	}
	var related, fixes []object
	for i, info := range f.Related {
		location := s.location(info.Pos, info.End)
		location["id"], location["message"] = i+1, message(info.Message)
		related = append(related, location)
	}
	for _, fix := range f.Diagnostic().SuggestedFixes {
		fixes = append(fixes, object{"description": message(fix.Message), "artifactChanges": s.changes(fix.TextEdits)})
	}
	if related != nil {
		result["relatedLocations"] = related
	}
	if fixes != nil {
		result["fixes"] = fixes
	}
	return result
}

func fingerprint(f *scan.Finding) string {
	k := f.Key
	sum := sha256.Sum256([]byte(strings.Join([]string{k.Package, k.Function, k.Analyzer, k.Category, k.Code}, "\x00")))
	return fmt.Sprintf("%x:%d", sum[:16], f.Occurrence+1)
}

// changes groups edits, which are in order, by file.
func (s sarif) changes(edits []analysis.TextEdit) []object {
	var changes, replacements []object
	for i, edit := range edits {
		replacements = append(replacements, object{"deletedRegion": s.region(edit.Pos, edit.End), "insertedContent": object{"text": string(edit.NewText)}})
		if i == len(edits)-1 || s.Fset.File(edits[i+1].Pos) != s.Fset.File(edit.Pos) {
			changes = append(changes, object{"artifactLocation": s.artifact(edit.Pos), "replacements": replacements})
			replacements = nil
		}
	}
	return changes
}

func (s sarif) location(pos, end token.Pos) object {
	return object{"physicalLocation": object{"artifactLocation": s.artifact(pos), "region": s.region(pos, end)}}
}

func (s sarif) artifact(pos token.Pos) object {
	name := s.Position(pos).Filename
	rel, err := filepath.Rel(s.base, name)
	if err != nil || !filepath.IsLocal(rel) {
		return object{"uri": fileURI(name)}
	}
	return object{"uri": (&url.URL{Path: filepath.ToSlash(rel)}).String(), "uriBaseId": sourceRoot}
}

func fileURI(name string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")}).String()
}

func (s sarif) region(pos, end token.Pos) object {
	from, to := s.Position(pos), s.Position(cmp.Or(end, pos))
	source := s.Source(from.Filename)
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
