package plan

import (
	"cmp"
	"fmt"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/fixes/internal/index"
	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/rewriting/support"
)

// homes finds the place of the support code for the units of one plan.
type homes struct {
	*Planner
	request Request
	settled []*Home
}

func newHomes(p *Planner, request Request) *homes {
	return &homes{Planner: p, request: request, settled: slices.Clone(request.Shared)}
}

// settle lets later units use a home.
func (h *homes) settle(home *Home) {
	if home != nil && !h.request.Apart && !slices.Contains(h.settled, home) {
		h.settled = append(h.settled, home)
	}
}

// whyNotRoot explains support code that rests on EvalSymlinks.
func (h *homes) whyNotRoot(calls []string) (reason, needsGo string) {
	if h.request.Strategy != rewrite.Resolve && h.GoMinor() < support.GoMinor(calls) {
		return fmt.Sprintf("the go line is 1.%d; `go get go@1.25.0` gives os.Root", h.GoMinor()), "1.25"
	}
	return "", "" // the user chose it
}

// wanted returns the style of new support code for some calls.
func (h *homes) wanted(calls []string) support.Style {
	switch {
	case h.request.Strategy == rewrite.Resolve:
		return support.Style{Backend: catalog.OnResolve, Prefix: "checked"}
	case h.GoMinor() >= support.GoMinor(calls):
		return support.Style{Backend: catalog.OnRoot, Prefix: "rooted"}
	case h.GoMinor() == 24: // other roots of the package may get os.Root
		return support.Style{Backend: catalog.OnOldGo, Prefix: "checked"}
	}
	return support.Style{Backend: catalog.OnOldGo, Prefix: "rooted"}
}

// choose returns the home of a unit's support code, or says why it can have none.
// If the unit meets the path type of an earlier fix, that is given.
func (h *homes) choose(u *Unit, calls []string, given *catalog.Support) (*Home, string) {
	style := h.wanted(calls)
	if style.Backend != catalog.OnRoot && h.request.Strategy == rewrite.Root {
		return nil, fmt.Sprintf("os.Root needs Go 1.%d in go.mod for these calls", support.GoMinor(calls))
	}
	var files []*index.File
	for _, decl := range u.Decls(h.Package) {
		files = append(files, h.FileAt(decl.Pos()))
	}
	slices.SortFunc(files, func(a, b *index.File) int { return cmp.Compare(a.Name(), b.Name()) })
	files = slices.Compact(files)

	home, reason := h.find(style, files, calls, given)
	if home == nil {
		return nil, reason
	}
	for _, call := range calls {
		if call != "" && !home.Offers(call) {
			return nil, "os.CopyFS follows links below its destination, so it needs os.Root and Go 1.25"
		}
	}
	if home.Backend == catalog.OnRoot && h.GoMinor() < support.GoMinor(calls) {
		return nil, "os.Root needs Go 1.25 in go.mod for these calls"
	}
	if h.request.Strategy == rewrite.Root && home.Backend != catalog.OnRoot || h.request.Strategy == rewrite.Resolve && home.Backend == catalog.OnRoot {
		return nil, "the path has the type of a fix with the other strategy"
	}
	return home, ""
}

func (h *homes) find(style support.Style, files []*index.File, calls []string, given *catalog.Support) (*Home, string) {
	if given != nil {
		return h.existing(given, files, calls)
	}
	sameKind := func(backend catalog.Backend) bool {
		return (backend == catalog.OnRoot) == (style.Backend == catalog.OnRoot)
	}
	for _, found := range Supports(h.Pass.Pkg) {
		if home, _ := h.existing(found, files, calls); home != nil && sameKind(home.Backend) {
			return home, ""
		}
	}
	for _, home := range h.settled {
		if sameKind(home.Backend) && (home.File == nil || serves(home.File, files)) && home.Have == nil {
			return home, ""
		}
	}
	for _, name := range strings.Fields("any append error len make map new nil string true false") {
		if h.Taken(name) {
			return nil, "the package declares " + name + ", which the support code needs as the language defines it"
		}
	}
	if home := h.shared(style); home != nil {
		return home, ""
	}
	if h.can.NewFiles {
		style.Prefix = h.freePrefix(style, style.Prefix)
		name := FirstFree(func(name string) bool { return !h.Outside().Files[name+".go"] }, style.Prefix, style.Prefix+"path") + ".go"
		return h.ownFile(style, filepath.Join(h.Dir(), name)), ""
	}
	return h.inFile(style, files)
}

// Supports lists the copies of the support code that a package declares.
func Supports(pkg *types.Package) (found []*catalog.Support) {
	for _, name := range pkg.Scope().Names() {
		if object, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok && strings.HasSuffix(name, "Path") && !object.IsAlias() {
			if s := catalog.SupportOf(object.Type()); s != nil {
				found = append(found, s)
			}
		}
	}
	return found
}

// serves reports whether every build that has one of the files has home.
func serves(home *index.File, files []*index.File) bool {
	return !home.Constrained() || !slices.ContainsFunc(files, func(f *index.File) bool { return f != home })
}

// existing returns the home of support code that is there, if it has the calls or can be given them.
func (h *homes) existing(s *catalog.Support, files []*index.File, calls []string) (*Home, string) {
	if s.Version != support.Version {
		return nil, "the support code is from a newer rootfix"
	}
	style := support.Style{Backend: s.Backend, Prefix: s.Prefix}
	if rewrite.Outdated(s.Backend, h.GoMinor(), h.request.Strategy) {
		style.Backend = catalog.OnRoot
	}
	for _, home := range h.settled {
		if home.Style == style && (home.Have != nil || home.Import == s.Type.Pkg().Path()) && (home.File == nil || serves(home.File, files)) {
			return home, ""
		}
	}
	if s.Type.Pkg() != h.Pass.Pkg {
		return h.imported(s, style, calls)
	}
	file := h.FileAt(s.Type.Pos())
	if file == nil || !serves(file, files) {
		return nil, "the support code is in a file that some builds leave out"
	}
	home := &Home{Style: style, File: file, Have: declared(s)}
	if style.Backend == s.Backend && len(home.Missing(calls)) == 0 && h.obstacleAt(s.Type.Pos()) != "" {
		return home, ""
	} else if reason := h.obstacleAt(s.Type.Pos()); reason != "" {
		return nil, reason
	}
	there := support.Read(support.Style{Backend: s.Backend, Prefix: s.Prefix}, file.Syntax, file.Text().Text)
	if style.Backend != s.Backend {
		if there.Edited != "" {
			return nil, "the support code cannot be replaced, since " + there.Edited + " has been edited"
		}
		home.Replaced, home.Have = there, map[string]bool{}
	}
	if there.Alone && h.can.NewFiles {
		own := h.ownFile(style, file.Name())
		own.Have = home.Have
		return own, ""
	}
	return home, ""
}

// declared returns the keys of all that a package declares and that the support code could.
func declared(s *catalog.Support) map[string]bool {
	have, scope := map[string]bool{}, s.Type.Pkg().Scope()
	for _, name := range scope.Names() {
		have[name] = true
		if named, ok := scope.Lookup(name).Type().(*types.Named); ok && named.Obj().Name() == name {
			for method := range named.Methods() {
				have[name+"."+method.Name()] = true
			}
		}
	}
	return have
}

// Missing returns the declarations that a home lacks for some calls.
func (home *Home) Missing(calls []string) []*support.Decl {
	return slices.DeleteFunc(home.Needs(slices.Concat(calls, home.Replaced.Calls)), func(d *support.Decl) bool { return home.Have[d.KeyIn(home.Style)] })
}

// imported returns the home of support code in another package.
func (h *homes) imported(s *catalog.Support, style support.Style, calls []string) (*Home, string) {
	importPath := s.Type.Pkg().Path()
	if home := h.shared(support.Style{Backend: style.Backend, Prefix: path.Base(importPath)}); home != nil && home.Import == importPath {
		return home, ""
	}
	// The exported names are all that can be seen, and they come with all that they need.
	home := &Home{Style: support.Style{Backend: s.Backend}, Import: importPath, Have: declared(s)}
	for _, call := range calls {
		if call != "" && !home.Have[call] {
			return nil, "package " + s.Type.Pkg().Name() + " lacks " + call + ", which rootfix -fix can add"
		}
	}
	return home, ""
}

// shared returns the module's internal package, if it has one or is to have one, and otherwise nil.
//
//rootfix:ignore a folder of the module, which the go command follows too
func (h *homes) shared(style support.Style) *Home {
	module := h.Pass.Module
	if !h.can.NewFiles || module == nil || module.Dir == "" {
		return nil
	}
	name := style.Prefix
	dir := filepath.Join(module.Dir, "internal", name)
	home := &Home{Style: support.Style{Backend: style.Backend}, Import: path.Join(module.Path, "internal", name), OwnName: filepath.Join(dir, name+".go")}
	text, err := h.ReadFile(home.OwnName)
	backend := support.BackendOf(text)
	switch {
	case err != nil && (h.opts.ShareSupport == nil || !h.opts.ShareSupport(module.Path) || index.HasGoFiles(dir)):
		return nil
	case err == nil && backend == "":
		return nil
	case err == nil && (style.Backend != catalog.OnRoot || !rewrite.Outdated(backend, h.GoMinor(), h.request.Strategy)):
		if home.Backend = backend; (backend == catalog.OnRoot) != (style.Backend == catalog.OnRoot) {
			return nil
		}
	}
	home.Own = &support.File{Style: home.Style, Package: name}
	return home
}

func (h *homes) ownFile(style support.Style, name string) *Home {
	aliases := map[string]string{}
	for _, importPath := range support.Imports() {
		if declared := support.PackageName(importPath); h.Taken(declared) {
			aliases[importPath] = FirstFree(func(alias string) bool { return !h.Taken(alias) }, declared+"pkg")
		}
	}
	return &Home{Style: style, OwnName: name, Own: &support.File{Style: style, Package: h.Pass.Pkg.Name(), Aliases: aliases}}
}

// inFile appends the support code to a file that every build has, if there is one.
func (h *homes) inFile(style support.Style, files []*index.File) (*Home, string) {
	for _, file := range slices.Concat(files, h.Files) {
		if !file.Constrained() && h.obstacleAt(file.Syntax.Pos()) == "" {
			style.Prefix = h.freePrefix(style, style.Prefix)
			return &Home{Style: style, File: file}, ""
		}
	}
	if len(files) != 1 {
		return nil, "every file of the package is left out of some builds, so the support code has no place"
	}
	// A file of another build may get a copy too, unseen from here. The file's name keeps the two apart.
	prefix := style.Prefix
	for word := range strings.FieldsFuncSeq(strings.TrimSuffix(filepath.Base(files[0].Name()), ".go"), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		prefix += upperFirst(word)
	}
	style.Prefix = h.freePrefix(style, prefix)
	return &Home{Style: style, File: files[0]}, ""
}

// freePrefix returns a prefix under which none of the support code's names is taken.
func (h *homes) freePrefix(style support.Style, wanted string) string {
	return FirstFree(func(prefix string) bool {
		style.Prefix = prefix
		return !slices.ContainsFunc(slices.Concat(h.settled, h.request.Reserved), func(home *Home) bool { return home.Prefix == prefix }) &&
			!slices.ContainsFunc(style.Names(), func(name string) bool { return h.Taken(name) || h.HasName(name) })
	}, wanted)
}
