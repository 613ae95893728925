package fixes

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/flow"
	"github.com/rootfix/rootfix/internal/model"
	"github.com/rootfix/rootfix/internal/ops"
)

// rootObstacle says why os.Root would not do what the call does, or returns "".
func (d *draft) rootObstacle(t *target) string {
	site := t.first()
	switch op := site.Op; {
	case op == nil && d.canConfine(t):
		return ""
	case op == nil:
		return "the call is inside a helper that cannot be given the root"
	case op.Kind == ops.Serve && d.file.goMinor >= op.Since && !t.dirs[site].onceOnly:
		return ""
	case op.Kind == ops.Serve:
		return "os.Root needs Go 1.24"
	}
	return cmp.Or(d.callObstacle(site), d.peerObstacle(t))
}

func (d *draft) callObstacle(site *model.Site) string {
	op := site.Op
	switch {
	case op.Method == "":
		return "os.Root has no equivalent of " + path.Base(op.Name)
	case d.file.goMinor < op.Since:
		return fmt.Sprintf("os.Root.%s needs Go 1.%d", op.Method, op.Since)
	case site.Flags.Unknown:
		return "the flags are unknown, and os.Root ignores O_NOFOLLOW"
	case site.Flags.OnLink:
		return "os.Root treats O_NOFOLLOW and O_PATH differently"
	case op.Perm > 0 && d.permOf(site.Call.Args[op.Perm]) == permSpecial:
		return "os.Root refuses setuid, setgid and sticky bits"
	}
	switch found := d.inspections()[site.Call]; {
	case found&readsDetails != 0:
		return "the error's text or path is inspected, and os.Root changes both"
	case found&testsNotDir != 0:
		return "the error is compared with ENOTDIR, which os.OpenRoot does not return"
	case found&testsExist != 0 && op.Method == "MkdirAll":
		return "os.Root.MkdirAll reports a file in the way as existing"
	}
	return ""
}

func (d *draft) peerObstacle(t *target) string {
	site := t.first()
	if peer := site.Peer; peer != nil {
		if len(t.sites) == 2 {
			peer = t.sites[1]
		} else {
			t.dirs[peer], _ = d.rootOf(peer)
		}
		if a, b := t.dirs[site], t.dirs[peer]; b == nil || d.key(a) != d.key(b) || a.Respelled != b.Respelled {
			return "the two paths are not under the same root"
		}
	}
	return ""
}

// paths returns the call's path arguments in order, reported or not.
func (t *target) paths() []*model.Site {
	site := t.first()
	switch {
	case len(t.sites) > 1 || site.Peer == nil:
		return t.sites
	case site.Peer.Arg.Pos() < site.Arg.Pos():
		return []*model.Site{site.Peer, site}
	}
	return []*model.Site{site, site.Peer}
}

// withCompanions adds the Stat and Lstat calls that guard the targets.
func (d *draft) withCompanions(targets []*target) []*target {
	seen := map[*ast.CallExpr]bool{}
	for _, site := range d.function.sites {
		seen[site.Call] = true
	}
	for _, t := range targets {
		check := t.first().Check
		if check == nil || seen[check.Call] || d.inPlaceOnly {
			continue
		}
		seen[check.Call] = true
		companion := &target{call: check.Call, sites: []*model.Site{check}, dirs: map[*model.Site]*rootDir{}, companion: true}
		if d.findRoots(companion) && d.rootObstacle(companion) == "" {
			targets = append(targets, companion)
		}
	}
	slices.SortStableFunc(targets, func(a, b *target) int { return int(a.call.Rparen - b.call.Rparen) })
	return targets
}

type permKind uint8

const (
	permPlain   permKind = iota // within 0777
	permRaw                     // may hold other bits, which package os ignores
	permSpecial                 // asks for setuid, setgid or sticky
)

func (d *draft) permOf(e ast.Expr) (kind permKind) {
	const special = int64(fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
	bitsOf := func(v *flow.Value) (int64, bool) {
		if v = v.Plain(); v.Kind != flow.Const {
			return 0, false
		} else if v.Const == nil {
			return 0, true
		}
		return constant.Int64Val(constant.ToInt(v.Const))
	}
	flow.Walk(d.Value(e), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		bits, isConst := bitsOf(v)
		switch {
		case isConst && bits&special != 0:
			kind = permSpecial
		case isConst && bits&^0o777 == 0, ops.Name(v.Func) == "io/fs.FileMode.Perm":
		case v.Kind == flow.Choice, v.Kind == flow.Binary && v.Op == token.OR:
			return true
		case v.Kind == flow.Binary && v.Op == token.AND && slices.ContainsFunc(v.Args, func(arg *flow.Value) bool {
			bits, isConst := bitsOf(arg)
			return isConst && bits&^0o777 == 0
		}):
		case v.Kind == flow.Binary && v.Op == token.AND:
			return true
		default:
			kind = max(kind, permRaw)
		}
		return false
	})
	return kind
}

// maskPerm drops the bits of a mode that package os ignores and os.Root refuses.
func (d *draft) maskPerm(e ast.Expr) {
	if d.permOf(e) == permPlain {
		return
	}
	before, after := "", ".Perm()"
	if d.isUntyped(e) {
		after = "&0o777"
	}
	switch e.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
		before, after = "(", ")"+after
	}
	d.wrap(e, before, after)
}

func (d *draft) isUntyped(e ast.Expr) bool {
	untyped := d.info.Types[e].Value != nil
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok {
			switch object := d.info.Uses[id].(type) {
			case *types.TypeName:
				untyped = false
			case *types.Const:
				basic, ok := object.Type().(*types.Basic)
				untyped = untyped && ok && basic.Info()&types.IsUntyped != 0
			}
		}
	}
	return untyped
}

// An inspection is a way of looking at an error that can tell os.Root's from package os's.
type inspection uint8

const (
	readsDetails inspection = 1 << iota
	testsNotDir
	testsExist
)

// inspections returns how the error of each call is looked at.
func (fn *function) inspections() map[*ast.CallExpr]inspection {
	if fn.inspected != nil {
		return fn.inspected
	}
	fn.inspected = map[*ast.CallExpr]inspection{}
	note := func(e ast.Expr, how inspection) {
		if !flow.IsError(fn.info.TypeOf(e)) {
			return
		}
		for _, v := range fn.Value(e).Leaves() {
			fn.inspected[v.Call] |= how
		}
	}
	var asserted []ast.Expr
	var details inspection
	for n := range ast.Preorder(fn.Decl) {
		switch n := n.(type) {
		case *ast.TypeAssertExpr:
			asserted = append(asserted, n.X)
		case *ast.SelectorExpr:
			holder := fn.info.TypeOf(n.X)
			if name := ops.TypeName(holder); (name == "io/fs.PathError" || name == "os.LinkError") && n.Sel.Name != "Err" {
				details |= readsDetails
			} else if n.Sel.Name == "ENOTDIR" {
				details |= testsNotDir
			} else if n.Sel.Name == "Error" && fn.isMatched(fn.Parent(n)) {
				note(n.X, readsDetails)
			}
		case *ast.CallExpr:
			switch name := ops.Name(flow.Callee(fn.info, n)); {
			case name == "os.IsExist" && len(n.Args) == 1:
				note(n.Args[0], testsExist)
			case strings.HasPrefix(name, "errors.As") && len(n.Args) > 0:
				asserted = append(asserted, n.Args[0])
			case name == "errors.Is" && len(n.Args) == 2:
				if target := types.ExprString(n.Args[1]); strings.HasSuffix(target, "ENOTDIR") {
					note(n.Args[0], testsNotDir)
				} else if strings.HasSuffix(target, "ErrExist") || strings.HasSuffix(target, "EEXIST") {
					note(n.Args[0], testsExist)
				}
			}
		}
	}
	for _, e := range asserted {
		note(e, details)
	}
	return fn.inspected
}

// isMatched reports whether text is compared or searched, rather than shown.
func (fn *function) isMatched(text ast.Node) bool {
	switch p := fn.Parent(text).(type) {
	case *ast.BinaryExpr:
		return p.Op == token.EQL || p.Op == token.NEQ
	case *ast.SwitchStmt:
		return true
	case *ast.CallExpr:
		callee := flow.Callee(fn.info, p)
		return callee != nil && callee.Pkg() != nil && (callee.Pkg().Path() == "strings" || callee.Pkg().Path() == "regexp") && ops.Name(callee) != "strings.Builder.WriteString"
	}
	return false
}

// mayNameRoot reports whether the code shows that the path can be the root
// itself, which may then be a file or missing.
func (d *draft) mayNameRoot(site *model.Site) (may bool) {
	for _, p := range site.Paths {
		may = may || p.IsWalked() || p.EndsInDir() || p.IsBare()
	}
	flow.Walk(d.Value(site.Arg), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		switch name := ops.Name(v.Func); {
		case name == "path/filepath.Rel", name == "strings.TrimPrefix", v.Kind == flow.Call && v.Call.Ellipsis.IsValid():
			may = true
		case v.Kind == flow.Choice && len(v.Args) > 1:
			may = may || slices.ContainsFunc(v.Leaves(), func(leaf *flow.Value) bool {
				text, isText := leaf.Text()
				return isText && (text == "" || text == ".") || leaf.Kind == flow.Const && leaf.Const == nil && flow.IsText(leaf.Type)
			})
		case v.Expr != nil && d.isOptional(d.Local(v.Expr)):
			may = true
		}
		return !may && flow.IsText(v.Type) || v.Kind == flow.Choice
	})
	// An archive's "./" is a directory, which no call makes a file of.
	makesFile := slices.Contains([]string{"Create", "OpenFile", "WriteFile", "Link", "Symlink"}, site.Op.Method)
	return may || !makesFile && slices.ContainsFunc(site.Paths, model.Path.FromArchive)
}

// isOptional reports whether the function tests a variable for "" and carries on.
func (fn *function) isOptional(v *types.Var) bool {
	if v == nil || !flow.IsText(v.Type()) {
		return false
	}
	optional, ok := fn.optional[v]
	if ok {
		return optional
	}
	for _, use := range fn.Uses(v) {
		test, ok := fn.Parent(use).(*ast.BinaryExpr)
		if !ok || types.ExprString(test.Y) != `""` && types.ExprString(test.Y) != `"."` {
			continue
		}
		stmt, _ := fn.Parent(test).(*ast.IfStmt)
		optional = optional || stmt != nil && len(stmt.Body.List) > 0 && !fn.leavesFunction(stmt.Body.List) && !leavesBlock(stmt.Body.List)
	}
	fn.optional[v] = optional
	return optional
}
