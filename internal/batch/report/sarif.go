package report

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/printable"
)

// object is a JSON object of the SARIF schema.
type object = map[string]any

// SARIF writes a SARIF 2.1.0 log, with file names relative to base. If it must leave
// something out to stay within GitHub's limits, it says so in the log and in the note.
func SARIF(w io.Writer, r *scan.Result, base, version string) (note string, err error) {
	return gitHub.fit(w, ranked(r), func(w io.Writer, p portion) error { return writeLog(w, locator{r, base}, p, version) })
}

func writeLog(w io.Writer, l locator, p portion, version string) error {
	r, base, findings := l.Result, l.base, p.findings
	var rules []object
	for _, each := range rule.All {
		// GitHub reads a severity only from the rule. Taking the worst of the
		// rule's findings means that a high one is never shown as less.
		worst := rule.Medium
		if i := slices.IndexFunc(findings, func(f *scan.Finding) bool { return f.Analyzer == each.Name }); i >= 0 {
			worst = findings[i].Level
		}
		rules = append(rules, descriptor(each, worst))
	}
	results, lister := []json.RawMessage{}, editLister{}
	for _, f := range findings {
		// As text, a result takes a fraction of the memory.
		text, err := json.Marshal(result(l, f, p, lister))
		if err != nil {
			return err
		}
		results = append(results, text)
	}
	notifications := []object{}
	if note := p.note(); note != "" {
		notifications = append(notifications, object{"level": "warning", "message": message(note)})
	}
	for _, failure := range r.Failures {
		notifications = append(notifications, object{"level": "error", "message": message(failure.Path + ": " + strings.ReplaceAll(joinErrors(failure.Errors), "\n", "; "))})
	}
	return Encode(w, object{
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

// securitySeverity holds scores from the bands that GitHub calls low, medium and high.
var securitySeverity = []string{rule.Low: "3.0", rule.Medium: "5.5", rule.High: "8.0"}

func sarifLevel(r rule.Rule, level rule.Level) string {
	switch {
	case level == rule.High:
		return "error"
	case level == rule.Low || r.Info:
		return "note"
	}
	return "warning"
}

func descriptor(r rule.Rule, worst rule.Level) object {
	_, section, _ := strings.Cut(r.Doc(), "\n\n")
	opening, _, _ := strings.Cut(section, "\n\n")
	return object{
		"id":                   r.Name,
		"shortDescription":     object{"text": r.Summary},
		"fullDescription":      object{"text": strings.ReplaceAll(opening, "\n", " ")},
		"help":                 object{"text": r.Doc(), "markdown": r.Doc()},
		"defaultConfiguration": object{"level": sarifLevel(r, rule.Medium), "enabled": r.Default},
		"properties": object{
			"tags":              []string{"security", "external/cwe/cwe-22", "external/cwe/cwe-59"},
			"security-severity": securitySeverity[worst],
		},
	}
}

func result(l locator, f *scan.Finding, p portion, lister editLister) object {
	index := slices.Index(rule.Names(), f.Analyzer)
	properties := object{"level": f.Level.String(), "security-severity": securitySeverity[f.Level]}
	if f.Category != "" {
		properties["category"] = f.Category
	}
	if f.Root != "" {
		properties["root"], properties["verdict"] = f.Root, f.Verdict.String()
	}
	id, steps := fingerprint(f), p.stepsOf(f)
	result := object{
		"ruleId":    f.Analyzer,
		"ruleIndex": index,
		"level":     sarifLevel(rule.All[index], f.Level),
		"message":   linkedMessage(f, steps),
		"locations": []object{l.location(f.Pos, f.End)},
		// GitHub reads no other key than primaryLocationLineHash.
		"partialFingerprints": object{"rootfix/v1": id, "primaryLocationLineHash": id},
		"properties":          properties,
	}
	var related, fixes []object
	for i, info := range steps {
		location := l.location(info.Pos, info.End)
		location["id"], location["message"] = i+1, message(info.Message)
		related = append(related, location)
	}
	for _, fix := range f.Fixes {
		if p.noFixes {
			break
		}
		edits, rest := lister.list(f, fix)
		details, title := detailsOf(fix, rest, l.relativePosition), fix.Title
		if len(rest) > 0 {
			properties["edits_at"], title = details.EditsAt, title+"; apply it with the fix at "+strings.Join(details.EditsAt, " and ")
		}
		if len(edits) > 0 { // SARIF allows no fix without a change
			fixes = append(fixes, object{"description": message(title), "artifactChanges": l.changes(edits), "properties": details})
		}
	}
	if related != nil {
		result["relatedLocations"], result["codeFlows"] = related, []object{codeFlow(l, f, steps)}
	}
	if fixes != nil {
		result["fixes"] = fixes
	}
	return result
}

// codeFlow lists the related locations, which start at the source, and ends at the finding.
func codeFlow(l locator, f *scan.Finding, steps []analysis.RelatedInformation) object {
	// A file that was read twice has two ranges of token.Pos.
	if last := steps[len(steps)-1]; l.Position(last.Pos) != l.Position(f.Pos) || l.Position(last.End) != l.Position(f.End) {
		steps = append(slices.Clip(steps), analysis.RelatedInformation{Pos: f.Pos, End: f.End, Message: "the path is used here"})
	}
	var locations []object
	for _, step := range steps {
		location := l.location(step.Pos, step.End)
		location["message"] = message(step.Message)
		locations = append(locations, object{"location": location})
	}
	return object{"threadFlows": []object{{"locations": locations}}}
}

// escapeMessage stops source text from being read as a link or a placeholder, or from acting on a display.
func escapeMessage(text string) string { return escapeMarkup.Replace(printable.Text(text)) }

var escapeMarkup = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func message(text string) object { return object{"text": escapeMessage(text)} }

// linkedMessage refers to each related location, since GitHub shows no others.
func linkedMessage(f *scan.Finding, steps []analysis.RelatedInformation) object {
	text, separator := escapeMessage(f.Message()), ". See: "
	for i, info := range steps {
		text += fmt.Sprintf("%s[%s](%d)", separator, escapeMessage(info.Message), i+1)
		separator = "; "
	}
	return object{"text": text}
}

func fingerprint(f *scan.Finding) string {
	k := f.Key
	sum := sha256.Sum256([]byte(strings.Join([]string{k.Package, k.Function, k.Analyzer, k.Category, k.Code}, "\x00")))
	return fmt.Sprintf("%x:%d", sum[:16], f.Occurrence+1)
}
