package analyzer_test

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// analyzersOf maps each category to the analyzers that may report it.
var analyzersOf = map[string]string{
	"write": "rootwrite", "entry": "rootwrite", "directive": "rootwrite",
	"read":    "rootread",
	"request": "rootslip", "archive": "rootslip", "download": "rootslip", "data": "rootslip",
	"unchecked": guardOrSlip, "name-only": guardOrSlip, "leaf-only": guardOrSlip, "clean-only": guardOrSlip, "text-only": guardOrSlip,
	"race":     "rootguard",
	"any-root": "rootstrict", "fixed-name": "rootstrict",
}

const guardOrSlip = "rootguard or rootslip"

// A want is one expected finding. A line lists its wants, separated by semicolons:
//
//	// want CATEGORY WORD... !WORD... @TEXT built:OFFSET
//
// The message must hold each WORD, and no !WORD. TEXT, if given, is the source of the range
// without spaces. OFFSET counts lines to where related information points.
type want []string

func wantsOn(line string) []want {
	_, comment, ok := strings.Cut(line, "// want ")
	if !ok {
		return nil
	}
	var wants []want
	for text := range strings.SplitSeq(comment, ";") {
		wants = append(wants, strings.Fields(text))
	}
	return wants
}

// A reported is a diagnostic with what is needed to judge it.
type reported struct {
	analysis.Diagnostic
	analyzer string
	fset     *token.FileSet
	text     string // the source of its range
}

func (w want) mismatch(r reported) error {
	if r.Category != w[0] || !strings.Contains(analyzersOf[w[0]], r.analyzer) {
		return fmt.Errorf("got %s/%s, want %s/%s", r.analyzer, r.Category, analyzersOf[w[0]], w[0])
	}
	if r.text == "" {
		return fmt.Errorf("the range is empty")
	}
	problem, _, _ := strings.Cut(r.Message, "; no fix: ")
	for _, word := range w[1:] {
		if text, ok := strings.CutPrefix(word, "@"); ok {
			if strings.ReplaceAll(r.text, " ", "") != text {
				return fmt.Errorf("the range is %s, want %s", r.text, text)
			}
		} else if absent, ok := strings.CutPrefix(word, "!"); ok {
			if strings.Contains(problem, absent) {
				return fmt.Errorf("the message holds %s", absent)
			}
		} else if offset, ok := strings.CutPrefix(word, "built:"); ok {
			if err := r.pointsAt(offset); err != nil {
				return err
			}
		} else if !regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`).MatchString(problem) {
			return fmt.Errorf("the message does not name %s", word)
		}
	}
	return nil
}

func (r reported) pointsAt(offset string) error {
	lines, err := strconv.Atoi(offset)
	if err != nil {
		return err
	}
	at := r.fset.Position(r.Pos)
	if !slices.ContainsFunc(r.Related, func(info analysis.RelatedInformation) bool {
		related := r.fset.Position(info.Pos)
		return related.Filename == at.Filename && related.Line == at.Line+lines && info.Message != ""
	}) {
		return fmt.Errorf("no related information points at line %d", at.Line+lines)
	}
	return nil
}
