package config

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Excludes reports whether the file or directory with an absolute name is
// left out: its findings are not reported, and no fix may edit it.
func (s *Settings) Excludes(name string) bool {
	if len(s.exclude) == 0 {
		return false
	}
	rel, err := filepath.Rel(filepath.Dir(s.File), name)
	if err != nil || !filepath.IsLocal(rel) {
		return false
	}
	return slices.ContainsFunc(s.exclude, func(p pattern) bool { return p.matches(filepath.ToSlash(rel)) })
}

// A pattern is a glob for paths below the settings' directory.
type pattern string

// matches reports whether the pattern names the path or a directory above it.
func (p pattern) matches(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(string(p), name) {
			return true
		}
	}
	return false
}

// parsePattern reads a pattern as Git does, and also in the form "./dir/...".
func parsePattern(text string) (pattern, error) {
	glob := strings.TrimSuffix(text, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = path.Clean(strings.TrimPrefix(strings.TrimSuffix(glob, "/..."), "/"))
	switch {
	case strings.Trim(text, "./ ") == "" || slices.Contains(strings.Split(text, "/"), ".."):
		return "", fmt.Errorf("exclude: %q is not a path below this file's directory", text)
	case strings.Contains(glob, `\`):
		return "", fmt.Errorf("exclude: %q has a backslash; separate names with /", text)
	case strings.HasPrefix(text, "!"):
		return "", fmt.Errorf("exclude: %q cannot be negated", text)
	case !doublestar.ValidatePattern(glob):
		return "", fmt.Errorf("exclude: %q is not a valid pattern", text)
	}
	return pattern(glob), nil
}
