// Package baseline reads and writes the file that records known findings.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// version is the format that this package writes, and the newest it reads.
const version = 1

// marker is the name of the field that holds the version.
const marker = "rootfixBaseline"

// A Key identifies a finding by what stays the same when lines, files or the
// checkout move. Findings with equal keys are told apart only by their number.
// For what it takes to match an entry, see [Matcher].
type Key struct {
	Package  string `json:"package"`
	Function string `json:"function"`
	Analyzer string `json:"analyzer"`
	Category string `json:"category"`
	Code     string `json:"code"`
}

func compare(a, b Key) int {
	return cmp.Or(strings.Compare(a.Package, b.Package), strings.Compare(a.Function, b.Function),
		strings.Compare(a.Analyzer, b.Analyzer), strings.Compare(a.Category, b.Category), strings.Compare(a.Code, b.Code))
}

// A Baseline is a multiset of findings.
type Baseline struct {
	counts map[Key]int
	places map[Key]int // by [Key.place]
}

// New returns the baseline of the given findings.
func New(keys []Key) *Baseline {
	b := &Baseline{counts: map[Key]int{}, places: map[Key]int{}}
	for _, key := range keys {
		b.counts[key]++
		b.places[key.place()]++
	}
	return b
}

// Keys returns the key of each known finding, sorted.
func (b *Baseline) Keys() []Key {
	var keys []Key
	for _, key := range slices.SortedFunc(maps.Keys(b.counts), compare) {
		keys = append(keys, slices.Repeat([]Key{key}, b.counts[key])...)
	}
	return keys
}

// Format returns the file's content: JSON, with one finding on each line.
func (b *Baseline) Format() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n%q: %d,\n\"findings\": [", marker, version)
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for i, key := range b.Keys() {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteByte('\n')
		_ = encoder.Encode(key) // strings always encode
		out.Truncate(out.Len() - len("\n"))
	}
	out.WriteString("\n]\n}\n")
	return out.Bytes()
}

// Resembles reports whether content is a baseline, even a damaged one.
func Resembles(content []byte) bool {
	return bytes.Contains(content, []byte(`"`+marker+`"`+":"))
}

// Parse reads a baseline file's content.
func Parse(content []byte) (*Baseline, error) {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, errors.New("the file is empty")
	}
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return nil, errors.New("the file is UTF-16; save it as UTF-8")
	}
	// The version comes first, since a newer format may differ in any other way.
	var header struct {
		Version *int `json:"rootfixBaseline"`
	}
	if err := json.Unmarshal(content, &header); err != nil {
		return nil, damaged(content, err)
	}
	switch {
	case header.Version == nil || *header.Version < 1:
		return nil, fmt.Errorf("not a rootfix baseline: it has no valid %q version", marker)
	case *header.Version > version:
		return nil, fmt.Errorf("format version %d is newer than this rootfix reads (%d); upgrade rootfix", *header.Version, version)
	}

	var file struct {
		Findings *[]Key `json:"findings"`
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return nil, damaged(content, err)
	}
	if file.Findings == nil {
		return nil, errors.New(`damaged: it has no "findings" list`)
	}
	for i, key := range *file.Findings {
		if key.Package == "" {
			return nil, fmt.Errorf("damaged: finding %d has no package", i+1)
		}
		if _, err := rule.Lookup(key.Analyzer); err != nil {
			return nil, fmt.Errorf("finding %d: %w", i+1, err)
		}
	}
	return New(*file.Findings), nil
}

// damaged turns a JSON error into one that names the line.
func damaged(content []byte, err error) error {
	offset, cause := int64(len(content)), err.Error()
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, cause = mismatch.Offset, "unexpected "+mismatch.Value
	}
	before := content[:min(max(offset-1, 0), int64(len(content)))]
	if line := content[bytes.LastIndexByte(before, '\n')+1:]; bytes.HasPrefix(line, []byte("<<<<<<<")) {
		cause = "unresolved merge conflict"
	}
	return fmt.Errorf("damaged at line %d: %s", 1+bytes.Count(before, []byte("\n")), cause)
}
