package config

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// An Error is a fault in a file's text.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

var (
	textKeys = []string{"strategy", "level", "baseline"}
	listKeys = []string{"enable", "disable", "exclude", "tags", "confine"}
)

// Parse returns the settings in content, which is that of the file with an absolute name.
func Parse(name string, content []byte) (*Settings, error) {
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return nil, &Error{name, 1, "the file is in UTF-16; save it as UTF-8"}
	}
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	// The decoder judges the syntax. Only the parser knows the line of each value.
	if err := toml.Unmarshal(content, new(map[string]any)); err != nil {
		line := 1
		if e, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = e.Position()
		}
		return nil, &Error{name, line, strings.TrimPrefix(err.Error(), "toml: ")}
	}
	r := &reader{settings: Defaults()}
	r.settings.File = name
	for r.parser.Reset(content); r.parser.NextExpression(); {
		if err := r.entry(r.parser.Expression()); err != nil {
			return nil, &Error{name, r.line, err.Error()}
		}
	}
	r.settings.Analyzers, _ = rule.Select(r.enable, r.disable) // set has checked the names
	r.settings.NoGuards = slices.Contains(r.disable, rule.Guard)
	if len(r.settings.Analyzers) == 0 {
		return nil, &Error{name, r.disableLine, "disable leaves no analyzer to run"}
	}
	return r.settings, nil
}

// A reader takes in the entries of one file.
type reader struct {
	parser            unstable.Parser
	settings          *Settings
	enable, disable   []string
	line, disableLine int
}

func (r *reader) moveTo(n *unstable.Node) { r.line = r.parser.Shape(n.Raw).Start.Line }

func (r *reader) entry(n *unstable.Node) error {
	var parts []string
	for keys := n.Key(); keys.Next(); {
		r.moveTo(keys.Node())
		parts = append(parts, string(keys.Node().Data))
	}
	key, valid := strings.Join(parts, "."), strings.Join(slices.Concat(textKeys, listKeys), ", ")
	switch {
	case n.Kind != unstable.KeyValue:
		return fmt.Errorf("unknown table %q: the keys stand at the top level (valid: %s)", key, valid)
	case slices.Contains(textKeys, key):
		if n.Value().Kind != unstable.String {
			return fmt.Errorf("%s must be a string in quotes", key)
		}
		return r.set(key, string(n.Value().Data))
	case !slices.Contains(listKeys, key):
		return fmt.Errorf("unknown key %q (valid: %s)", key, valid)
	}
	notList := fmt.Errorf(`%s must be a list of strings, such as ["a", "b"]`, key)
	if n.Value().Kind != unstable.Array {
		return notList
	}
	for items := n.Value().Children(); items.Next(); {
		if items.Node().Kind != unstable.String {
			return notList
		}
		r.moveTo(items.Node())
		if err := r.set(key, string(items.Node().Data)); err != nil {
			return err
		}
	}
	return nil
}

// set takes the value of a key, or one item of its list.
func (r *reader) set(key, value string) (err error) {
	if value == "" {
		return fmt.Errorf("%s has an empty value", key)
	}
	s := r.settings
	switch key {
	case "strategy":
		s.Strategy, err = rewrite.ParseStrategy(value)
	case "level":
		s.Level, err = rule.ParseLevel(value)
	case "baseline":
		if s.Baseline = filepath.Clean(value); !filepath.IsAbs(value) {
			s.Baseline = filepath.Join(filepath.Dir(s.File), value)
		}
	case "enable":
		_, err = rule.Lookup(value)
		r.enable = append(r.enable, value)
	case "disable":
		_, err = rule.Lookup(value)
		r.disable, r.disableLine = append(r.disable, value), r.line
	case "exclude":
		var p pattern
		p, err = parsePattern(value)
		s.exclude = append(s.exclude, p)
	case "tags":
		if strings.ContainsAny(value, ", ") {
			return fmt.Errorf("tags: %q is not one tag", value)
		}
		s.Tags = append(s.Tags, value)
	case "confine":
		if strings.ContainsAny(value, ", ") {
			return fmt.Errorf("confine: %q is not one root", value)
		}
		s.Confine = append(s.Confine, value)
	}
	return err
}
