package emit

import (
	"cmp"
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/plan"
)

// join writes
//
//	filepath.Join(s.dir, tenant, key)   =>   rootedJoin(s.dir, tenant, key)
//	filepath.Join(folder, key)          =>   folder.Join(key)
//	filepath.Join(s.dir, rel)           =>   rootedJoin(s.dir).Nest(rel)
func (w writer) join(r plan.Join) {
	if r.OnlyRenames() {
		w.Replace(r.N.Fun, func() string { return w.support("Join", r.N) })
		return
	}
	plain := func(parts []ast.Expr) string {
		if len(parts) == 1 {
			return w.Text(parts[0])
		}
		return w.std("path/filepath", r.N) + call("Join", w.texts(parts)...)
	}
	w.replaceByCall(r.N, func() string {
		var text string
		args, function := []string{plain(r.Root)}, ""
		if r.Method == "" {
			function = w.support("Join", r.N)
		} else {
			text, args, function = args[0], nil, "."+r.Method
		}
		flush := func() {
			if args != nil {
				text += call(function, args...)
			}
			args, function = nil, ".Join"
		}
		for i, name := range r.Names {
			switch {
			case slices.Contains(r.Nested, name):
				flush()
				text += call(".Nest", w.Text(name))
			case r.IsList(i):
				if i > 0 { // a list cannot follow other names
					flush()
					function = "." + cmp.Or(r.Method, "Join")
				}
				args = append(args, w.Text(name)+"...")
			default:
				args = append(args, w.Text(name))
			}
		}
		if r.Spread && r.Rest != nil {
			args = append(args, w.std("path/filepath", r.N)+call("Join", w.Text(r.Rest[0])+"..."))
		} else if r.Rest != nil {
			args = append(args, plain(r.Rest))
		}
		if flush(); r.Slashes {
			text += call(".Map", w.std("path/filepath", r.N)+"ToSlash")
		}
		return text
	})
}

// cut writes
//
//	filepath.Join(dir, "logs/"+name)   =>   rootedJoin(dir, "logs", name)
func (w writer) cut(r plan.Cut) {
	w.Replace(r.N, func() string {
		var names []string
		for _, name := range r.Names {
			names = append(names, w.pieces(name, r.N))
		}
		return strings.Join(names, ", ")
	})
}

// concat writes
//
//	dir + "/" + id + ".json"   =>   rootedJoin(dir, id+".json")
//	p + ".tmp"                 =>   p.Append(".tmp")
//	p + name                   =>   p.Concat(name)
//	dir + name                 =>   rootedUnder(dir, dir+name)
//	dir + user + "/" + id      =>   rootedUnder(dir, dir+user).Join(id)
//	file + "." + id            =>   rootedUnder(filepath.Dir(file), file+"."+id)
func (w writer) concat(r plan.Concat) {
	w.replaceByCall(r.N, func() string { return w.concatenated(r) })
}

func (w writer) concatenated(r plan.Concat) string {
	text := w.pieces(r.Root, r.N)
	if r.Beside {
		text = w.std("path/filepath", r.N) + call("Dir", text)
	}
	added := r.Suffix // until the names are in
	for _, step := range r.Calls() {
		var names []string
		if step == "Join" || step == "Path.Join" {
			for _, name := range r.Names {
				names = append(names, w.pieces(name, r.N))
			}
			added = r.Ending
		}
		switch step {
		case "Under":
			if r.Suffix != nil {
				text = call(w.support("Under", r.N), text, w.pieces(slices.Concat(r.Root, r.Suffix), r.N))
			} else {
				text = call(w.support("Under", r.N), text, w.Unwrapped(r.N))
			}
		case "Join":
			text = call(w.support("Join", r.N), slices.Insert(names, 0, text)...)
		case "Path.Append", "Path.Concat":
			text += call(strings.TrimPrefix(step, "Path"), w.pieces(added, r.N))
		case "Path.Join":
			text += call(".Join", names...)
		case "Path.Map":
			text += call(".Map", w.std("path/filepath", r.N)+"ToSlash")
		case "Path.With":
			text += call(".With", w.Unwrapped(r.N))
		}
	}
	return text
}

// pieces spells text as a sum, or with Sprintf if a piece needs formatting.
func (w writer) pieces(pieces []plan.Piece, at ast.Node) string {
	var format string
	var terms, operands []string
	for i, piece := range pieces {
		if e := cmp.Or(piece.Expr, piece.Spelled); e != nil {
			text := w.Text(e)
			terms, operands = append(terms, text), append(operands, text)
			if format += piece.Verb; piece.Verb == "" {
				format += "%s"
			}
			continue
		}
		format += strings.ReplaceAll(piece.Text, "%", "%%")
		quoted := strconv.Quote(piece.Text)
		if last := len(terms) - 1; i > 0 && cmp.Or(pieces[i-1].Expr, pieces[i-1].Spelled) == nil {
			terms[last] = strings.TrimSuffix(terms[last], `"`) + quoted[1:]
		} else {
			terms = append(terms, quoted)
		}
	}
	if slices.ContainsFunc(pieces, func(piece plan.Piece) bool { return piece.Verb != "" }) {
		return w.std("fmt", at) + call("Sprintf", slices.Insert(operands, 0, strconv.Quote(format))...)
	}
	return strings.Join(terms, " + ")
}

// under writes
//
//	tree.Path(name)         =>   rootedUnder(tree.Root, tree.Path(name))
//	tree.Path(user, name)   =>   rootedJoin(tree.Root, user).Confine(tree.Path(user, name))
func (w writer) under(r plan.Under) {
	w.Replace(r.N, func() string {
		finished := w.Unwrapped(r.N)
		if r.OfText {
			finished += ".String()"
		}
		var text string
		if r.OnPath {
			text = w.Unwrapped(ast.Unparen(r.Root.Expr))
		} else {
			text = w.root(r.Root, r.N)
		}
		var dirs []string
		for _, dir := range r.Root.Dirs {
			dirs = append(dirs, w.pieces([]plan.Piece{dir}, r.N))
		}
		for _, step := range r.Calls() {
			switch step {
			case "Under":
				text = call(w.support("Under", r.N), text, finished)
			case "Join":
				text = call(w.support("Join", r.N), slices.Insert(dirs, 0, text)...)
			case "Path.Join":
				text += call(".Join", dirs...)
			default:
				text += call(strings.TrimPrefix(step, "Path"), finished)
			}
		}
		return text
	})
}

// root spells a Root without its Dirs.
func (w writer) root(r plan.Root, at ast.Node) string {
	text := strconv.Quote(r.Const)
	if r.Expr != nil && r.Fields != "" {
		text = operand(r.Expr, w.Text(r.Expr))
	} else if r.Expr != nil {
		text = w.Text(r.Expr)
	} else if r.Global != "" {
		text = w.NamedQualifier(r.Import, at.Pos()) + r.Global
	}
	if text += r.Fields; r.Convert {
		text = call("string", text)
	}
	if r.Parent {
		text = w.std("path/filepath", at) + call("Dir", text)
	}
	return text
}

// fence writes
//
//	if fenced {                         if fenced {
//		if !within(top, p) { ... }          if !within(top, p) { ... }
//	}                            =>         return rootedUnder(top, p), nil
//	return p, nil                       }
//	                                    return rootedUnconfined(p), nil
func (w writer) fence(r plan.Fence) {
	w.Wrap(r.N, func(last string) string {
		confined := call(w.support("Under", r.N), w.Text(r.Root), w.Original(r.Path))
		return w.Lines(r.N, []string{last, w.Between(r.Return.Pos(), r.Path.Pos()) + confined + w.Between(r.Path.End(), r.Return.End())})
	})
}

// derive writes
//
//	filepath.Dir(p)   =>   p.Dir()
//	filepath.Abs(p)   =>   p.Convert(filepath.Abs)
func (w writer) derive(r plan.Derive) {
	w.replaceByCall(r.N, func() string {
		if r.Passed {
			return w.Text(r.N.Args[0]) + call("."+r.Method, w.Text(r.N.Fun))
		}
		return w.Text(r.N.Args[0]) + call("."+r.Method)
	})
}

// copy writes
//
//	strings.TrimSuffix(p, ".gz")   =>   p.With(strings.TrimSuffix(p.String(), ".gz"))
func (w writer) copy(r plan.Copy) {
	w.Replace(r.N, func() string { return w.Unwrapped(ast.Unparen(r.Of)) + call(".With", w.Unwrapped(r.N)) })
}

// grow writes
//
//	p += ".tmp"   =>   p = p.Append(".tmp")
func (w writer) grow(r plan.Grow) {
	w.Replace(r.N, func() string {
		return w.Text(r.N.Lhs[0]) + " = " + w.concatenated(r.By)
	})
}

// asPath writes
//
//	store(override)   =>   store(rootedUnconfined(override))
//	return "", err    =>   return rootedPath{}, err
func (w writer) asPath(r plan.AsPath) {
	if r.Empty {
		w.Replace(r.N, func() string { return w.support("Path", r.N) + "{}" })
		return
	}
	w.Wrap(r.N, func(text string) string { return call(w.support(r.Call(), r.N), text) })
}

// operation writes
//
//	os.WriteFile(p, data, 0o644)   =>   p.WriteFile(data, 0o644)
//	os.Symlink(target, p)          =>   p.Symlink(target)
func (w writer) operation(r plan.Operation) {
	w.replaceByCall(r.N, func() string {
		args := w.texts(r.N.Args[r.First:r.Path])
		if rest := r.N.Args[r.Path+1:]; len(rest) > 0 {
			text, file := w.Between(rest[0].Pos(), r.N.Rparen), w.pkg.FileAt(r.N.Pos()).Text()
			// Without its line break, gofmt would indent all of a callback anew.
			if file.Line(rest[0].Pos()) > file.Line(r.N.Lparen) && strings.Contains(text, "\n") {
				text = w.Lines(rest[0], []string{"", text})
			}
			args = append(args, text)
		}
		return w.Text(r.N.Args[r.Path]) + call("."+r.Method, args...)
	})
}
