// Package naming guesses from an identifier whether it names a directory. Such a guess only ever adds a finding.
package naming

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// A field with one of these words in its name is a root.
	rootWords = []string{"root", "base", "dir", "directory", "folder", "home", "path", "dest", "workspace"}
	// Text appended to a variable with one of these words lands inside it.
	dirWords = []string{"root", "dir", "directory", "folder", "home"}
	// These count at the end of a longer word too. "Database" is no base.
	endings = []string{"root", "dir", "path"}
)

// IsRoot reports whether a field of that name is taken for a root.
func IsRoot(name string) bool { return hasWord(name, rootWords) }

// IsDirectory reports whether text that is appended to a variable of that name is taken to land inside it.
func IsDirectory(name string) bool { return hasWord(name, dirWords) }

// hasWord reports whether an identifier holds one of the words, in the singular or the plural.
func hasWord(name string, wanted []string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool {
		if stem, ok := strings.CutSuffix(word, "ies"); ok {
			word = stem + "y"
		}
		word = strings.TrimSuffix(word, "s")
		// Go programs often run two words together: workdir, GOROOT, Basepath.
		return slices.ContainsFunc(wanted, func(want string) bool {
			return word == want || slices.Contains(endings, want) && strings.HasSuffix(word, want) && word != "redir"
		})
	})
}

// words splits an identifier into lower-case words: "HTTPRoot_dir2" gives http, root, dir.
func words(name string) []string {
	var out []string
	for _, run := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		letters, start := []rune(run), 0
		for i := 1; i < len(letters); i++ {
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
				out = append(out, strings.ToLower(string(letters[start:i])))
				start = i
			}
		}
		out = append(out, strings.ToLower(string(letters[start:])))
	}
	return out
}
