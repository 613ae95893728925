// Package helpers gives the text of the functions that fixes copy from package rooted.
package helpers

import (
	"cmp"
	"embed"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Name is a helper as package rooted calls it, such as "RemoveInRoot".
type Name string

// The helpers that are not named after a call that they replace.
const (
	Base            Name = "nameInRoot" // every other helper needs it
	Check           Name = "CheckInRoot"
	CheckBelow      Name = "CheckBelowRoot"
	CheckEntry      Name = "CheckEntryInRoot"
	CheckEntryBelow Name = "CheckEntryBelowRoot"
	MkdirParent     Name = "MkdirParentInRoot"
	FS              Name = "FSInRoot"
	Dir             Name = "DirInRoot"
	List            Name = "ListInRoot"
)

// For returns the helper that replaces a function with the given catalog name, or "".
func For(function string) Name {
	switch pkg, name, _ := strings.Cut(function, "."); {
	case function == "io/ioutil.TempFile":
		return "CreateTempInRoot"
	case pkg == "os" && name != "OpenInRoot", function == "net/http.ServeFile", pkg == "io/ioutil" && strings.HasSuffix(name, "File"):
		if helper := Name(name + "InRoot"); sources()[OnRoot].text[helper] != "" {
			return helper
		}
	}
	return ""
}

// Features are the parts of the helpers that only some code needs.
type Features uint8

const (
	Inner    Features = 1 << iota // a name stays in a directory below the root
	Modes                         // a mode may have the setuid, setgid or sticky bit
	Unclean                       // a path is a sum, which nothing has cleaned
	Absolute                      // a path was made absolute, and its root was not

	AllFeatures = Inner | Modes | Unclean | Absolute
)

var featureNames = map[string]Features{"inner": Inner, "modes": Modes, "unclean": Unclean, "absolute": Absolute}

// A Backend is what the helpers rest on.
type Backend uint8

const (
	OnRoot    Backend = iota // os.Root, from Go 1.25
	OnResolve                // filepath.EvalSymlinks, from Go 1.16
)

// A Style is one way to write the helpers.
type Style struct {
	Backend  Backend
	Features Features
	Family   string // takes the place of "Root" at the end of each name, so that two sets can share a package
	Exported bool   // they have a package of their own
}

// Spell returns a helper's identifier.
func (s Style) Spell(name Name) string {
	text := strings.TrimSuffix(string(name), "Root") + s.Family
	if s.Exported {
		return text
	}
	if rest, ok := strings.CutPrefix(text, "FS"); ok {
		return "fs" + rest
	}
	return strings.ToLower(text[:1]) + text[1:]
}

// Text returns a helper's declarations, which name packages as package rooted does.
func (s Style) Text(name Name) string { return s.render(name).text }

// Imports returns the import paths that a helper's text names.
func (s Style) Imports(name Name) []string { return s.render(name).imports }

// Needs returns some helpers and all that they call, in the order of the source.
func (s Style) Needs(names ...Name) []Name {
	needed := map[Name]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if !needed[queue[0]] {
			needed[queue[0]], queue = true, append(queue, s.render(queue[0]).calls...)
		}
	}
	return slices.DeleteFunc(slices.Clone(sources()[s.Backend].order), func(name Name) bool { return !needed[name] })
}

// All returns every helper of either backend.
func All() []Name {
	names := slices.Concat(sources()[OnRoot].order, sources()[OnResolve].order)
	slices.Sort(names)
	return slices.Compact(names)
}

// Identifiers returns all that the helpers of a style can declare.
func (s Style) Identifiers() []string {
	names := []string{s.Spell("treeInRoot"), s.Spell("servedInRoot")}
	for _, name := range All() {
		names = append(names, s.Spell(name))
	}
	return names
}

// Requalify returns text with the qualifier that spell gives for each import path in place of the usual one.
func Requalify(text string, spell func(importPath string) string) string {
	return qualifier.ReplaceAllStringFunc(text, func(match string) string {
		name, initial, isCode := strings.Cut(match, ".")
		if importPaths[name] == "" || !isCode {
			return match
		}
		return spell(importPaths[name]) + initial
	})
}

// PackageName returns the name of a package that helpers import.
func PackageName(importPath string) string {
	trimmed := strings.TrimSuffix(importPath, "/v2")
	return trimmed[strings.LastIndexByte(trimmed, '/')+1:]
}

var importPaths = map[string]string{
	"errors": "errors", "filepath": "path/filepath", "fs": "io/fs", "http": "net/http", "os": "os", "rand": "math/rand/v2",
	"slices": "slices", "strconv": "strconv", "strings": "strings", "syscall": "syscall", "time": "time",
}

var (
	// Each pattern matches a comment whole, so that its words are passed over.
	qualifier  = regexp.MustCompile(`//.*|\b[a-z]+\.[A-Z]`)
	identifier = regexp.MustCompile(`\.?\b(\w+InRoot|\w+BelowRoot|inRoot)\b`)
	comment    = regexp.MustCompile(`//.*`)
	withInner  = strings.NewReplacer(", inner ...string", "", ", inner...", "")
)

type rendering struct {
	text    string
	calls   []Name
	imports []string
}

type renderingKey struct {
	Style
	name Name
}

// renderings is kept for the life of the process, since an editor asks for the same few at each edit.
var renderings sync.Map

func (s Style) render(name Name) *rendering {
	key := renderingKey{s, name}
	if r, ok := renderings.Load(key); ok {
		return r.(*rendering)
	}
	text, r := withFeatures(sources()[s.Backend].text[name], s.Features), new(rendering)
	r.text = identifier.ReplaceAllStringFunc(text, func(match string) string { return s.Spell(Name(match)) })
	code := comment.ReplaceAllString(text, "")
	for _, callee := range identifier.FindAllString(code, -1) {
		r.calls = append(r.calls, Name(callee))
	}
	Requalify(code, func(importPath string) string {
		r.imports = append(r.imports, importPath)
		return ""
	})
	slices.Sort(r.imports)
	r.imports = slices.Compact(r.imports)
	renderings.Store(key, r)
	return r
}

// withFeatures leaves out the marked lines of the other features.
func withFeatures(text string, features Features) string {
	var kept strings.Builder
	skipping := false
	for line := range strings.Lines(text) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "//+"); ok {
			skipping = features&featureNames[name] == 0
		} else if strings.HasPrefix(strings.TrimSpace(line), "//-") {
			skipping = false
		} else if !skipping {
			kept.WriteString(line)
		}
	}
	if features&Inner == 0 {
		return withInner.Replace(kept.String())
	}
	return kept.String()
}

//go:embed rooted/common.go rooted/root.go rooted/resolve.go
var files embed.FS

// A source holds the helpers of one backend as they are written.
type source struct {
	order []Name
	text  map[Name]string
}

const marker = "//rootfix:helper"

var sources = sync.OnceValue(func() map[Backend]source {
	all := map[Backend]source{}
	declared := regexp.MustCompile(`(?m)^func (\w+)`)
	for backend, own := range map[Backend]string{OnRoot: "rooted/root.go", OnResolve: "rooted/resolve.go"} {
		s := source{text: map[Name]string{}}
		for _, file := range []string{own, "rooted/common.go"} {
			text, _ := files.ReadFile(file) // embedded
			for _, chunk := range strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"+marker)[1:] {
				name := Name(declared.FindStringSubmatch(chunk)[1])
				s.order, s.text[name] = append(s.order, name), marker+strings.TrimRight(chunk, "\n")
			}
		}
		// What the user's code calls comes first.
		rank := map[bool]int{false: 1}
		slices.SortStableFunc(s.order, func(a, b Name) int {
			return cmp.Compare(rank[token.IsExported(string(a))], rank[token.IsExported(string(b))])
		})
		all[backend] = s
	}
	return all
})

// PackageNames returns the names of the packages that helpers can import.
func PackageNames() []string { return slices.Collect(maps.Keys(importPaths)) }
