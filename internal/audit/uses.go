package audit

import (
	"go/ast"
	"go/token"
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
		if !slices.ContainsFunc(h.paths, func(arg ast.Expr) bool { return f.spell(f.Value(arg)).key() != dir.key() }) {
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

// isChecked reports whether a check has succeeded on every way to a use. p is one of its argument's spellings.
func (f *function) isChecked(u use, p path) bool {
	if f.checks == nil {
		f.indexChecks()
	}
	whole := f.spell(f.Value(u.arg))
	// A check of a path holds for its parents too.
	for _, checked := range []path{whole, whole.withoutDir(), p, p.withoutDir()} {
		gates := f.checks[checked.key()]
		if f.Passes(u.call, gates) {
			return true
		}
		// Where p is only one of the values that the argument can have, the other ways need no check.
		if p.key() != whole.key() && !slices.EqualFunc(checked.withoutDir(), whole.withoutDir(), term.equals) && len(gates) > 0 && gates[0].Node.Pos() < u.call.Pos() {
			return true
		}
	}
	return false
}

// indexChecks finds the calls whose success shows that a path stays in its root:
// a check, or a confined call that follows every link on the way.
func (f *function) indexChecks() {
	f.checks = map[string][]flow.Gate{}
	add := func(call *ast.CallExpr, op *catalog.Op, p path) {
		if op != nil && !op.Args[0].Follow && !op.Inspects {
			return
		}
		if gate, ok := f.successOf(call, op == nil); ok {
			f.checks[p.key()] = append(f.checks[p.key()], gate)
		}
	}
	for _, h := range f.helpers {
		add(h.call, h.op, f.spell(f.Value(h.paths[0])))
	}
	for _, u := range f.rooted {
		if _, whole, ok := f.wholePath(u); ok && u.op != nil {
			add(u.call, u.op, whole)
		}
	}
	for _, gates := range f.checks {
		slices.SortFunc(gates, func(a, b flow.Gate) int { return int(a.Node.Pos() - b.Node.Pos()) })
	}
}

// successOf returns the gate that shows that a call returned no error. If the call is a check,
// and its error is kept or tested in a way that flow does not follow, the call itself has to do.
func (f *function) successOf(call *ast.CallExpr, isCheck bool) (flow.Gate, bool) {
	if gate, ok := f.SuccessOf(call); ok || !isCheck {
		return gate, ok
	}
	switch parent := f.Parent(call).(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		return flow.Gate{}, false
	case *ast.AssignStmt:
		if blank, ok := parent.Lhs[0].(*ast.Ident); ok && blank.Name == "_" {
			return flow.Gate{}, false
		}
	case *ast.BinaryExpr:
		if test, ok := f.Parent(parent).(*ast.IfStmt); ok && test.Cond == parent {
			return flow.Gate{Node: parent, Branch: true, Outcome: parent.Op == token.EQL}, true
		}
	}
	return flow.Gate{Node: call}, true
}
