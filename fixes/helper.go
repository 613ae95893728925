package fixes

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A template is the source of a helper. In its text, ${self} is the helper's
// name, ${import/path} or ${import/path name} is a package qualifier with its
// dot, and ${#key} is another helper, from dependencies.
type template struct{ name, text string }

// A helper is a template written out for a file.
type helper struct {
	name   string
	text   string
	file   *file
	exists bool // an earlier fix added it
	needs
	block *helperBlock
}

var placeholder = regexp.MustCompile(`\$\{[^}]+\}`)

// helper returns the name by which the draft can call a helper.
func (d *draft) helper(t template) string {
	h := d.linker.helper(t, d.file)
	if !slices.Contains(d.helpers, h) {
		d.helpers = append(d.helpers, h)
	}
	return h.name
}

// helper finds a helper that every build of f can see, or else writes one for f.
func (l *linker) helper(t template, f *file) *helper {
	for _, h := range l.helpers[t] {
		if h.file == f || !h.file.constrained && (h.exists || l.opts.Host == rewrite.Batch) {
			return h
		}
	}
	for i := 1; ; i++ {
		name := t.name
		if i > 1 {
			name += strconv.Itoa(i)
		}
		if l.names[name] {
			continue
		}
		var h *helper
		if l.isSpelled(name) {
			h = l.existing(t, name, f)
		} else {
			l.names[name] = true // before its dependencies choose theirs
			h = l.render(t, name, f, l.helper)
		}
		if h != nil {
			l.names[name], l.helpers[t] = true, append(l.helpers[t], h)
			return h
		}
	}
}

func (l *linker) render(t template, name string, f *file, dependency func(template, *file) *helper) *helper {
	h := &helper{name: name, file: f}
	locals := localNames(t.text)
	h.text = placeholder.ReplaceAllStringFunc(t.text, func(match string) string {
		key := match[2 : len(match)-1]
		if key == "self" {
			return name
		}
		if key, ok := strings.CutPrefix(key, "#"); ok {
			needed := dependency(dependencies(key, f.goMinor), f)
			h.helpers = append(h.helpers, needed)
			return needed.name
		}
		importPath, declared, ok := strings.Cut(key, " ")
		if !ok {
			declared = path.Base(importPath)
		}
		return h.useImport(l.importOf(f, importPath, declared, func(name string) bool { return locals[name] }))
	})
	if formatted, err := format.Source([]byte(h.text)); err == nil {
		h.text = string(formatted)
	}
	return h
}

// localNames returns the variables of a template, which would hide packages of the same names.
func localNames(text string) map[string]bool {
	names := map[string]bool{}
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+placeholder.ReplaceAllString(text, "_"), parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	for n := range ast.Preorder(file) {
		var declared []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			declared = n.Lhs
		case *ast.RangeStmt:
			declared = []ast.Expr{n.Key, n.Value}
		case *ast.Field:
			for _, name := range n.Names {
				names[name.Name] = true
			}
		}
		for _, e := range declared {
			if name, ok := e.(*ast.Ident); ok {
				names[name.Name] = true
			}
		}
	}
	return names
}

// existing returns the package's declaration of that name, if it is the helper and every build of f has it.
func (l *linker) existing(t template, name string, f *file) *helper {
	for _, syntax := range l.pass.Files {
		i := slices.IndexFunc(syntax.Decls, func(decl ast.Decl) bool { return declares(decl, name) })
		if i < 0 {
			continue
		}
		home, _ := l.editable(syntax)
		if home == nil || home != f && (home.constrained || strings.HasSuffix(home.Token.Name(), "_test.go")) {
			return nil
		}
		var have []string
		for _, decl := range syntax.Decls[i:] {
			if fn, ok := decl.(*ast.FuncDecl); len(have) > 0 && (!ok || fn.Recv == nil || types.ExprString(fn.Recv.List[0].Type) != name) {
				break
			}
			have = append(have, home.Text(decl))
		}
		want := l.render(t, name, home, l.existingDependency)
		if slices.Equal(codeWords(strings.Join(have, "\n")), codeWords(want.text)) {
			return &helper{name: name, file: home, exists: true}
		}
	}
	return nil
}

// existingDependency looks for a helper without adding it.
func (l *linker) existingDependency(t template, f *file) *helper {
	for i, name := 2, t.name; l.isSpelled(name); i++ {
		if h := l.existing(t, name, f); h != nil {
			return h
		}
		name = t.name + strconv.Itoa(i)
	}
	return &helper{}
}

func declares(decl ast.Decl, name string) bool {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		return decl.Name.Name == name
	case *ast.GenDecl:
		if len(decl.Specs) == 1 {
			spec, ok := decl.Specs[0].(*ast.TypeSpec)
			return ok && spec.Name.Name == name
		}
	}
	return false
}

// codeWords drops what people may change in a helper without changing what it does.
func codeWords(text string) (words []string) {
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, "//")
		words = append(words, strings.Fields(code)...)
	}
	return words
}
