// Package home finds the place of the helpers that fixes call.
//
// They appear once: in a file of their own where the host can create one, or in
// the module's internal package, and otherwise at the end of a file that every build includes.
package home

import (
	"go/ast"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/fixes/internal/files"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
	"github.com/rootfix/rootfix/internal/rewriting/source"
)

// The families of helpers. Those that the user chose to rest on EvalSymlinks have their own, and so are not upgraded unasked.
const (
	usualFamily  = "Root"
	chosenFamily = "Dir"
)

// The helpers' file and package.
const ownName = "rooted"

// A Home is one set of helpers, with its place.
type Home struct {
	helpers.Style
	Set *helpers.Set // those that are there, or nil

	File   *files.File // the file of the package that holds them, or else
	Path   string      // a file that holds nothing else
	Import string      // and its package, if that is another
	header string
}

// Code returns code that names a helper.
func (h *Home) Code(name helpers.Name) string {
	if h.Import != "" {
		return edit.Ref(h.Import, h.Spell(name))
	}
	return h.Spell(name)
}

// A Finder chooses the homes of one package.
type Finder struct {
	pkg  *files.Package
	opts rewrite.Options
	sets map[string]*Home // those of the package, by family
	own  []*Home          // the same, in the order of their names
	made []*Home
}

// NewFinder reads the helpers that a package has.
func NewFinder(pkg *files.Package, opts rewrite.Options) *Finder {
	f := &Finder{pkg: pkg, opts: opts, sets: map[string]*Home{}}
	base := helpers.Style{}.Spell(helpers.Base)
	for _, name := range pkg.Pass.Pkg.Scope().Names() {
		if family, ok := strings.CutPrefix(name, base); ok {
			f.read(family, pkg.FileAt(pkg.Pass.Pkg.Scope().Lookup(name).Pos()))
		}
	}
	return f
}

// ForHost returns a finder for another host, which knows the same helpers and has made no home yet.
func (f *Finder) ForHost(host rewrite.Host) *Finder {
	other := *f
	other.opts.Host, other.made = host, nil
	return &other
}

func (f *Finder) read(family string, file *files.File) {
	if file == nil || file.Text() == nil {
		return
	}
	marked := helpers.Marked(file.Syntax)
	exported := f.isShared()
	set := helpers.Read(family, exported, marked, func(d *ast.FuncDecl) string { return file.Text().Between(source.Start(d), d.End()) })
	if set == nil {
		return
	}
	home := &Home{Style: set.Style, Set: set, File: file}
	if home.Features = 0; f.isOutdated(set.Style) {
		if _, err := set.Update(helpers.Style{Family: family, Exported: exported}); err == nil {
			home.Backend = helpers.OnRoot
		}
	}
	// Other packages extend the shared file in the same run, which edits of it would conflict with.
	if exported && f.opts.Host.Can().NewFiles {
		home.File, home.Path = nil, file.Name()
	}
	f.sets[family], f.own = home, append(f.own, home)
}

func (f *Finder) isShared() bool {
	return f.pkg.Pass.Module != nil && f.pkg.Pass.Pkg.Path() == path.Join(f.pkg.Pass.Module.Path, "internal", ownName)
}

// isOutdated reports whether helpers rest on EvalSymlinks and should now rest on os.Root.
func (f *Finder) isOutdated(s helpers.Style) bool {
	isChosen := strings.HasPrefix(s.Family, chosenFamily)
	isWanted := f.opts.Strategy == rewrite.Root || !isChosen && f.opts.Strategy != rewrite.Resolve
	return s.Backend == helpers.OnResolve && f.pkg.GoMinor() >= 25 && isWanted
}

// Outdated returns the homes whose helpers can be upgraded, by the name of the one that resolves links.
func (f *Finder) Outdated() map[*ast.Ident]*Home {
	outdated := map[*ast.Ident]*Home{}
	for _, home := range f.sets {
		if decl := home.Set.Decls["lookInRoot"]; home.Backend != home.Set.Backend && decl != nil {
			outdated[decl.Name] = home
		}
	}
	return outdated
}

// For returns the home of some helpers that some files call, or says why they can have none.
func (f *Finder) For(users []*files.File, resolve bool, names []helpers.Name, features helpers.Features) (*Home, reason.Reason) {
	style := helpers.Style{Family: usualFamily}
	if resolve && f.pkg.GoMinor() >= 25 {
		style.Family = chosenFamily
	}
	if resolve || f.pkg.GoMinor() < 25 {
		style.Backend = helpers.OnResolve
	}
	if f.pkg.GoMinor() < 16 {
		return nil, reason.TooOld
	}
	home, why := f.find(users, style)
	if home == nil {
		return nil, why
	}
	wanted := home.Style
	wanted.Features = features
	if _, err := home.Set.Update(wanted, names...); err != nil {
		return nil, reason.EditedHelper
	}
	return home, ""
}

func (f *Finder) find(users []*files.File, style helpers.Style) (*Home, reason.Reason) {
	fits := func(home *Home) bool {
		return strings.HasPrefix(home.Family, style.Family) && (home.File == nil || f.serves(home.File, users))
	}
	if i := slices.IndexFunc(f.own, fits); i >= 0 {
		return f.own[i], ""
	}
	// An editor applies one fix at a time, so each keeps to its own file.
	alone := f.opts.Host.Can().Alternatives
	if i := slices.IndexFunc(f.made, func(home *Home) bool { return (!alone || home.File == users[0]) && fits(home) }); i >= 0 {
		return f.made[i], ""
	}
	home, why := f.create(users, style)
	if home != nil {
		f.made = append(f.made, home)
	}
	return home, why
}

// serves reports whether a host can put helpers in a file, and every build that has one of their users has that too.
func (f *Finder) serves(file *files.File, users []*files.File) bool {
	isAlone := !slices.ContainsFunc(users, func(user *files.File) bool { return user != file })
	return file.Obstacle() == "" && (isAlone || !file.Constrained() && f.opts.Host.Can().OtherFiles)
}

func (f *Finder) create(users []*files.File, style helpers.Style) (*Home, reason.Reason) {
	if home := f.shared(style, users[0]); home != nil {
		return home, ""
	}
	if slices.ContainsFunc(strings.Fields("any append bool error false int len nil string true uint64"), f.pkg.Taken) {
		return nil, reason.Shadowed
	}
	// A new file names its imports plainly, which the package's own names must allow.
	if f.opts.Host.Can().NewFiles && !slices.ContainsFunc(helpers.PackageNames(), f.pkg.Taken) {
		style.Family = f.freeFamily(style.Family)
		name := ownName + strings.ToLower(strings.TrimPrefix(style.Family, usualFamily))
		for f.pkg.HasFile(name + ".go") {
			name += "path"
		}
		return &Home{Style: style, Path: filepath.Join(f.pkg.Dir(), name+".go"), header: users[0].Licence()}, ""
	}
	candidates := slices.Concat(users, f.pkg.Files)
	i := slices.IndexFunc(candidates, func(file *files.File) bool { return !file.Constrained() && f.serves(file, users) })
	if i < 0 && len(users) > 1 {
		return nil, reason.NoHome
	} else if i < 0 {
		// A file of another build may get helpers too, unseen from here. The file's name keeps the two apart.
		i, style.Family = 0, style.Family+wordsOf(filepath.Base(users[0].Name()))
	}
	style.Family = f.freeFamily(style.Family)
	return &Home{Style: style, File: candidates[i]}, ""
}

// wordsOf returns "StoreLinux" for "store_linux.go".
func wordsOf(filename string) (words string) {
	isBreak := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.TrimSuffix(filename, ".go"), isBreak) {
		words += strings.ToUpper(word[:1]) + word[1:]
	}
	return words
}

// freeFamily returns a family none of whose names means anything in the package.
func (f *Finder) freeFamily(wanted string) string {
	for n := 1; ; n++ {
		family := wanted
		if n > 1 {
			family += strconv.Itoa(n)
		}
		isTaken := func(name string) bool { return f.pkg.Taken(name) || f.pkg.HasName(name) }
		// An editor applies one fix at a time, so the homes that it has been offered do not meet.
		isMade := !f.opts.Host.Can().Alternatives && slices.ContainsFunc(f.made, func(home *Home) bool { return home.Family == family })
		if !isMade && !slices.ContainsFunc(helpers.Style{Family: family}.Identifiers(), isTaken) {
			return family
		}
	}
}

// shared returns the module's internal package, if it has one or is to have one, and otherwise nil.
//
//rootfix:ignore a folder of the module, which the go command follows too
func (f *Finder) shared(style helpers.Style, user *files.File) *Home {
	module := f.pkg.Pass.Module
	if !f.opts.Host.Can().NewFiles || module == nil || module.Dir == "" || style.Family != usualFamily {
		return nil
	}
	dir := filepath.Join(module.Dir, "internal", ownName)
	style.Exported = true
	home := &Home{Style: style, Import: path.Join(module.Path, "internal", ownName), Path: filepath.Join(dir, ownName+".go"), header: user.Licence()}
	text, err := f.pkg.ReadFile(home.Path)
	if err != nil {
		if f.opts.ShareHelpers == nil || !f.opts.ShareHelpers(module.Path) || files.HasGoFiles(dir) {
			return nil
		}
		return home
	}
	if home.Set = helpers.ReadFile(text, style.Family, true); home.Set == nil {
		return nil
	}
	if !f.isOutdated(home.Set.Style) {
		home.Backend = home.Set.Backend
	}
	return home
}
