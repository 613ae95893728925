package fixes

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
)

// rootObstacle says why os.Root would not do what the call does, or returns "".
func (d *draft) rootObstacle(t *target) string {
	site := t.first()
	switch op := site.Op; {
	case op == nil && d.canConfine(t):
		return ""
	case op == nil:
		return "the call is inside a helper that cannot be given the root"
	case op.Kind == catalog.Serve && d.file.goMinor >= op.Since && !t.dirs[site].onceOnly:
		return ""
	case op.Kind == catalog.Serve:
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

// mayNameRoot reports whether the code shows that the path can be the root
// itself, which may then be a file or missing.
func (d *draft) mayNameRoot(site *model.Site) (may bool) {
	for _, p := range site.Paths {
		may = may || p.IsWalked() || p.EndsInDir() || p.IsBare()
	}
	flow.Walk(d.Value(site.Arg), map[*flow.Value]bool{}, func(v *flow.Value) bool {
		switch name := catalog.Name(v.Func); {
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
