package fixes

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"sort"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A draft is one rewrite of one function.
type draft struct {
	*function
	linker        *linker
	sites         []*model.Site
	beneficiaries []*model.Site // the sites that offer it
	foreign       []*model.Site // the sites of another draft that may be applied with it
	strategy      rewrite.Strategy
	optional      bool // for opt-in rules that the host may not report
	inPlaceOnly   bool // another draft may add statements to the function

	fixed       map[*model.Site]rewrite.Strategy
	declined    map[*model.Site]string
	locals      locals
	captured    map[ast.Expr]string
	unrooted    map[ast.Expr]*rootDir // the building expressions that lose their root
	sharedPaths map[ast.Expr]bool     // the path arguments of calls on an opened root
	confined    map[*ast.CallExpr]bool
	closures    map[string]string   // the name of each confined closure, by shape
	errs        map[ast.Node]string // the error variable that the draft declares in a block
	busyUntil   map[ast.Node]token.Pos

	edits []edit
	needs
	change *rewrite.Change
}

type edit struct {
	pos, end token.Pos
	text     string
}

// A target is a call to rewrite, with its reported paths.
type target struct {
	call  *ast.CallExpr
	sites []*model.Site
	dirs  map[*model.Site]*rootDir
	// companion marks a Stat or Lstat that moves to os.Root with the call it guards.
	companion bool
}

func (t *target) first() *model.Site { return t.sites[0] }

func newDraft(fn *function, sites []*model.Site, strategy rewrite.Strategy) *draft {
	return &draft{
		function:      fn,
		sites:         sites,
		beneficiaries: sites,
		strategy:      strategy,
		fixed:         map[*model.Site]rewrite.Strategy{},
		declined:      map[*model.Site]string{},
		locals:        locals{fn: fn},
		captured:      map[ast.Expr]string{},
		confined:      map[*ast.CallExpr]bool{},
		closures:      map[string]string{},
		errs:          map[ast.Node]string{},
		busyUntil:     map[ast.Node]token.Pos{},
		change:        &rewrite.Change{},
	}
}

func (d *draft) write() {
	var rooted, checked, entries []*target
	for _, t := range d.targets() {
		if t.first().Uses[0].Op.IsArchive() {
			entries = append(entries, t)
			continue
		}
		if d.fileSystem(t) || !d.findRoots(t) {
			continue
		}
		obstacle := ""
		if d.strategy != rewrite.Resolve {
			if obstacle = d.rootObstacle(t); obstacle == "" {
				rooted = append(rooted, t)
				continue
			}
		}
		if d.strategy == rewrite.Root {
			d.decline(t, obstacle)
		} else if d.canResolve(t) {
			checked = append(checked, t)
		}
	}
	rooted = d.withCompanions(rooted)
	for _, t := range d.shareRoots(rooted) {
		if t.first().Op == nil {
			d.confine(t)
		} else {
			d.rootPerCall(t)
		}
	}
	for _, t := range rooted {
		d.accept(t, rewrite.Root)
	}
	d.resolve(checked)
	for _, t := range entries {
		d.rejectEntry(t)
	}
}

func (d *draft) targets() (targets []*target) {
	type key struct {
		call    *ast.CallExpr
		isEntry bool
	}
	byCall := map[key]*target{}
	for _, site := range d.sites {
		k := key{site.Call, site.Uses[0].Op.IsArchive()}
		t := byCall[k]
		if t == nil {
			t = &target{call: site.Call, dirs: map[*model.Site]*rootDir{}}
			byCall[k], targets = t, append(targets, t)
		}
		t.sites = append(t.sites, site)
	}
	return targets
}

func (d *draft) accept(t *target, strategy rewrite.Strategy) {
	for _, site := range t.sites {
		d.fixed[site] = strategy
	}
}

func (d *draft) decline(t *target, reason string) {
	for _, site := range t.sites {
		d.declined[site] = reason
	}
}

func (d *draft) replaceRange(pos, end token.Pos, text string) {
	d.edits = append(d.edits, edit{pos, end, text})
}

func (d *draft) replace(n ast.Node, text string) { d.replaceRange(n.Pos(), d.file.End(n), text) }

func (d *draft) insert(pos token.Pos, text string) { d.replaceRange(pos, pos, text) }

func (d *draft) wrap(n ast.Node, before, after string) {
	d.insert(n.Pos(), before)
	d.insert(d.file.End(n), after)
}

// addLines puts lines above a statement and the comment that leads into it.
func (d *draft) addLines(stmt ast.Stmt, lines ...string) {
	pos, comments := stmt.Pos(), d.file.Comments
	if i := sort.Search(len(comments), func(i int) bool { return comments[i].Pos() >= pos }); i > 0 {
		if above := comments[i-1]; d.file.Line(above.End())+1 == d.file.Line(pos) && d.file.ownsLine(above) {
			pos = above.Pos()
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(d.file.Indent(stmt.Pos()) + line + "\n")
	}
	d.insert(d.file.LineStart(pos), text.String())
}

// copy returns the text of n for use elsewhere in the file.
func (d *draft) copy(n ast.Node) string {
	d.keepImports(n)
	return d.file.Text(n)
}

// hasComment reports whether a comment starts between two positions.
func (f *file) hasComment(from, to token.Pos) bool {
	i := sort.Search(len(f.Comments), func(i int) bool { return f.Comments[i].End() > from })
	return i < len(f.Comments) && f.Comments[i].Pos() < to
}

// textEdits returns the edits in order, none touching another.
func (d *draft) textEdits() []analysis.TextEdit {
	var out []analysis.TextEdit
	if len(d.edits) > 0 {
		for _, e := range d.merged(d.respace(d.merged(d.edits))) {
			out = append(out, analysis.TextEdit{Pos: e.pos, End: e.end, NewText: d.file.Encode(e.text)})
		}
	}
	return out
}

func (d *draft) merged(edits []edit) (out []edit) {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.pos, b.pos), cmp.Compare(a.end, b.end)) })
	for _, e := range edits {
		switch n := len(out); {
		case n > 0 && out[n-1].end > e.pos:
			panic("overlapping edits at " + d.pass.Fset.Position(e.pos).String())
		case n > 0 && out[n-1].end == e.pos:
			out[n-1].end, out[n-1].text = e.end, out[n-1].text+e.text
		default:
			out = append(out, e)
		}
	}
	return out
}
