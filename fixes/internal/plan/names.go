package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// FirstFree returns the first of the names that is free, or else the last with a number.
func FirstFree(free func(string) bool, names ...string) string {
	for _, name := range names {
		if token.IsIdentifier(name) && free(name) {
			return name
		}
	}
	for i := 2; ; i++ {
		if name := names[len(names)-1] + strconv.Itoa(i); free(name) {
			return name
		}
	}
}

// locals hands out the names of the variables that one unit declares.
type locals map[local]bool

type local struct {
	decl ast.Decl
	name string
}

// fresh returns a name that the declaration around pos does not mention, and that hides no import.
func (l locals) fresh(p *Planner, pos token.Pos, wanted ...string) string {
	decl := p.DeclAt(pos)
	spelled := remember(p, "spelled", decl, func() map[string]bool { return spelledIn(decl) })
	name := FirstFree(func(name string) bool {
		_, isImport := p.Lookup(name, pos).(*types.PkgName)
		return !spelled[name] && !isImport && !l[local{decl, name}]
	}, wanted...)
	l[local{decl, name}] = true
	return name
}

// spelledIn returns the names that a declaration mentions, other than after a dot.
func spelledIn(decl ast.Decl) map[string]bool {
	spelled, selected := map[string]bool{}, map[*ast.Ident]bool{}
	for n := range ast.Preorder(decl) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			selected[sel.Sel] = true
		} else if id, ok := n.(*ast.Ident); ok && !selected[id] {
			spelled[id.Name] = true
		}
	}
	return spelled
}

// splitName names the function that takes over a body.
func (p *Planner) splitName(decl *ast.FuncDecl, taken func(string) bool) string {
	old := []rune(decl.Name.Name)
	// Lower the first word, which may be an initialism: URLPath gives urlPath.
	for i := 0; i < len(old) && unicode.IsUpper(old[i]) && (i == 0 || i+1 == len(old) || !unicode.IsLower(old[i+1])); i++ {
		old[i] = unicode.ToLower(old[i])
	}
	return FirstFree(func(name string) bool { return !taken(name) && p.isFreeBeside(decl, name) }, string(old), string(old)+"Rooted")
}

// isFreeBeside reports whether a function, or a method of the same type as decl, can have a name.
func (p *Planner) isFreeBeside(decl *ast.FuncDecl, name string) bool {
	if decl.Recv != nil {
		return p.isFreeMember(p.Info.TypeOf(decl.Recv.List[0].Type), name)
	}
	return !p.HasName(name) && !p.Outside().Mentions[name] && !p.isImported(name) && types.Universe.Lookup(name) == nil && name != "init"
}

// isFreeMember reports whether a type can get a field or method of a name.
func (p *Planner) isFreeMember(t types.Type, name string) bool {
	object, _, _ := types.LookupFieldOrMethod(t, true, p.Pass.Pkg, name)
	owner := catalog.TypeName(t)
	// The new member could hide, or be hidden by, one of a struct that embeds the type.
	isEmbedded := p.HasMember(owner[strings.LastIndexByte(owner, '.')+1:])
	return object == nil && !p.HasAbstract(name) && !p.Outside().Members[name] && !(isEmbedded && p.HasMember(name))
}

func (p *Planner) isImported(name string) bool {
	return slices.ContainsFunc(p.Pass.Pkg.Imports(), func(imported *types.Package) bool { return imported.Name() == name })
}

func upperFirst(name string) string { return mapFirst(unicode.ToUpper, name) }

func lowerFirst(name string) string { return mapFirst(unicode.ToLower, name) }

func mapFirst(change func(rune) rune, name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(change(first)) + name[size:]
}
