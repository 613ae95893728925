package audit

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// inspectNames finds paths and names that are given to the wrong kind of call.
func (f *function) inspectNames(report func(Kind, string)) {
	for _, u := range f.plain {
		if isRelativeName(f.Value(u.arg)) {
			report(RelativeName, callName(u.call))
		}
	}
	for _, u := range f.rooted {
		dir, ok := f.directoryOf(u.root)
		// A constant may well be repeated: root.Open("data/x") in the root "data".
		if ok && slices.ContainsFunc(dir, isVariable) && f.spell(f.Value(u.arg)).startsWith(dir) {
			report(WholePath, callName(u.call))
		}
	}
	for _, h := range f.helpers {
		dir := f.spell(f.Value(h.dir))
		// One end of a rename or a link may be the directory itself.
		if len(h.paths) > 0 && !slices.ContainsFunc(h.paths, func(arg ast.Expr) bool { return f.spell(f.Value(arg)).key() != dir.key() }) {
			report(OwnBoundary, callName(h.call))
		}
	}
}

// directoryOf returns the directory of a root that this function opens.
func (f *function) directoryOf(root ast.Expr) (path, bool) {
	if flow.IsText(f.Info.TypeOf(root)) {
		return f.spell(f.Value(root)), true
	}
	var dir path
	for range maxTerms {
		opened := f.Value(root).Plain()
		switch catalog.Name(opened.Func) {
		case "os.OpenRoot":
			return slices.Concat(f.spell(opened.Args[0]), dir), true
		case "os.Root.OpenRoot":
			dir, root = slices.Concat(f.spell(opened.Args[1]), dir), flow.Operands(f.Info, opened.Call)[0]
		default:
			return nil, false
		}
	}
	return nil, false
}

// wholePath returns the file that a name in a root stands for.
func (f *function) wholePath(u use) (dir, whole path, ok bool) {
	if dir, ok = f.directoryOf(u.root); !ok {
		return nil, nil, false
	}
	name := f.spell(f.Value(u.arg))
	if len(name) > 0 && name[0].value != nil && transferOf(name[0].value) == catalog.Relates {
		return dir, slices.Concat(f.spell(name[0].value.Args[1]), name[1:]), true
	}
	return dir, slices.Concat(dir, name), true
}

// confined returns the keys of the paths that the function confines or checks, each cut after its first name.
func (f *function) confined() map[string]bool {
	keys := map[string]bool{}
	add := func(dir, p path) {
		// The root itself, and what lies above it, are the caller's own.
		if p = p.below(dir); !dir.startsWith(p) {
			keys[p.key()] = true
		}
	}
	for _, h := range f.helpers {
		dir := f.spell(f.Value(h.dir))
		for _, arg := range slices.Concat(h.paths, h.inner) {
			for i, p := range f.spellings(f.Value(arg)) {
				// Of a variable's several values, some may have nothing to do with this root.
				if i == 0 || p.startsWith(dir) {
					add(dir, p)
				}
			}
		}
	}
	for _, u := range f.rooted {
		if dir, whole, ok := f.wholePath(u); ok && slices.ContainsFunc(f.spell(f.Value(u.arg)), isVariable) {
			add(dir, whole)
		}
	}
	return keys
}

// inspectPlainUses finds confined paths that also reach a plain call with no check before it.
func (f *function) inspectPlainUses(stays func(ast.Expr) bool, report func(Kind, string)) {
	confined := f.confined()
	isConfined := func(p path) bool {
		for end := range p {
			if confined[p[:end+1].key()] {
				return true
			}
		}
		return false
	}
	for _, u := range f.plain {
		if stays != nil && stays(u.arg) {
			continue
		}
		for _, p := range f.spellings(f.Value(u.arg)) {
			// A program's argument may be "--output=" + path.
			if i := slices.IndexFunc(p, isVariable); i > 0 && u.op == nil && !isConfined(p) {
				p = p[i:]
			}
			if isConfined(p) && !f.isChecked(u, p) {
				report(Unchecked, callName(u.call))
				break
			}
		}
	}
}
