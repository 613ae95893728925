package fixes

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sort"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A linker supplies the helpers and imports of drafts that may be applied
// together. Each shared edit exists once, and requires whatever keeps it
// from being unused, so that any subset of the drafts compiles.
type linker struct {
	*pkgFacts
	opts    rewrite.Options
	helpers map[template][]*helper
	names   map[string]bool
	drafts  []*draft
	blocks  map[token.Pos]*helperBlock
	users   []user

	callers  map[*ast.CallExpr]plannedCall // the calls that are about to be rewritten
	inPlace  map[types.Object]bool
	confined map[types.Object]*draft
}

type plannedCall struct {
	draft *draft
	sites []*model.Site
}

// A helperBlock holds the helpers that are added at one place.
type helperBlock struct {
	file   *file
	texts  []string
	change *rewrite.Change
}

// A user is a change, with the imports that it needs in its file.
type user struct {
	file    *file
	change  *rewrite.Change
	imports map[importName]bool
}

func newLinker(pkg *pkgFacts, opts rewrite.Options, drafts ...*draft) *linker {
	l := &linker{
		pkgFacts: pkg,
		opts:     opts,
		helpers:  map[template][]*helper{},
		names:    map[string]bool{},
		blocks:   map[token.Pos]*helperBlock{},
		callers:  map[*ast.CallExpr]plannedCall{},
		inPlace:  map[types.Object]bool{},
		confined: map[types.Object]*draft{},
	}
	for _, d := range drafts {
		for _, site := range d.sites {
			l.callers[site.Call] = plannedCall{d, append(l.callers[site.Call].sites, site)}
		}
	}
	return l
}

// targetOf returns a scratch target for a call that is about to be rewritten, or nil.
func (l *linker) targetOf(call *ast.CallExpr) (*draft, *target) {
	planned, ok := l.callers[call]
	if !ok {
		return nil, nil
	}
	scratch := newDraft(planned.draft.function, nil, rewrite.Root)
	return scratch, &target{call: call, sites: slices.Clone(planned.sites), dirs: map[*model.Site]*rootDir{}}
}

func (l *linker) add(d *draft) {
	d.change.Edits = d.textEdits()
	l.drafts, l.users = append(l.drafts, d), append(l.users, user{d.file, d.change, d.imports})
	l.place(d.change, d.helpers, d)
}

// place adds the helpers that no earlier draft has added, and makes change require them all.
func (l *linker) place(change *rewrite.Change, helpers []*helper, d *draft) {
	for _, h := range helpers {
		if h.exists {
			continue
		}
		if h.block == nil {
			pos := l.helperPos(h.file, d)
			if l.blocks[pos] == nil {
				l.blocks[pos] = &helperBlock{file: h.file, change: &rewrite.Change{}}
			}
			h.block = l.blocks[pos]
			h.block.texts = append(h.block.texts, h.text)
			l.users = append(l.users, user{h.file, h.block.change, h.imports})
			l.place(h.block.change, h.helpers, d)
		}
		if !slices.Contains(change.Requires, h.block.change) {
			change.Requires = append(change.Requires, h.block.change)
		}
	}
}

// helperPos is the end of the file. If the host may apply only some rules'
// fixes, it is below the first user, which keeps the others' helpers out.
func (l *linker) helperPos(f *file, d *draft) token.Pos {
	if l.opts.Analyzers == nil && l.opts.Host != rewrite.Editor && !d.optional && f == d.file && f.EndsLine(d.Decl.End()) {
		line := strings.TrimRight(f.Between(d.Decl.End(), f.NextLine(d.Decl.End())), "\n")
		return d.Decl.End() + token.Pos(len(line))
	}
	return f.EOF()
}

func (l *linker) finish() {
	for pos, b := range l.blocks {
		text := "\n\n" + strings.Join(b.texts, "\n\n")
		if pos == b.file.EOF() && strings.HasSuffix(string(b.file.Bytes()), "\n") {
			text = text[1:] + "\n"
		}
		b.change.Edits = []analysis.TextEdit{{Pos: pos, End: pos, NewText: b.file.Encode(text)}}
	}
	users, drafts := map[*file][]user{}, map[*file][]*draft{}
	for _, u := range l.users {
		users[u.file] = append(users[u.file], u)
	}
	for _, d := range l.drafts {
		drafts[d.file] = append(drafts[d.file], d)
	}
	for f := range users {
		l.linkImports(f, users[f], drafts[f])
	}
}

func (l *linker) linkImports(f *file, users []user, drafts []*draft) {
	usersOf := map[importName][]*rewrite.Change{}
	for _, u := range users {
		for name := range u.imports {
			usersOf[name] = append(usersOf[name], u.change)
		}
	}
	added := slices.DeleteFunc(slices.Collect(maps.Keys(usersOf)), func(name importName) bool { return name.spec != nil })

	// An import goes with the last of the changes that take its mentions away.
	var removed []*ast.ImportSpec
	lastRemover := map[*ast.ImportSpec]*rewrite.Change{}
	erasers := erasures(drafts)
	for _, spec := range f.Imports {
		removers := erasers.of(l.importMentions(f)[spec])
		if len(removers) == 0 {
			continue
		}
		last := removers[len(removers)-1]
		name, _ := l.existingImport(spec)
		if keepers := usersOf[name]; len(keepers) > 0 {
			if !slices.ContainsFunc(removers, func(c *rewrite.Change) bool { return slices.Contains(keepers, c) }) {
				last.Requires = append(last.Requires, keepers[0])
			}
			continue
		}
		last.Requires = append(last.Requires, removers...)
		removed, lastRemover[spec] = append(removed, spec), last
	}
	if len(added)+len(removed) == 0 {
		return
	}
	for _, e := range f.importEdits(added, removed) {
		change := &rewrite.Change{Edits: []analysis.TextEdit{e.TextEdit}}
		var holders []*rewrite.Change
		for _, name := range e.added {
			holders = append(holders, usersOf[name]...)
			if len(e.added)+len(e.removed) > 1 {
				change.Requires = append(change.Requires, usersOf[name][0])
			}
		}
		for _, spec := range e.removed {
			holders, change.Requires = append(holders, lastRemover[spec]), append(change.Requires, lastRemover[spec])
		}
		for _, holder := range holders {
			holder.Requires = append(holder.Requires, change)
		}
	}
}

// An erasure is a range that a draft replaces.
type erasure struct {
	pos, end token.Pos
	order    int
	change   *rewrite.Change
}

type erasureList []erasure

func erasures(drafts []*draft) (list erasureList) {
	for i, d := range drafts {
		for _, e := range d.change.Edits {
			if e.Pos < e.End {
				list = append(list, erasure{e.Pos, e.End, i, d.change})
			}
		}
	}
	slices.SortFunc(list, func(a, b erasure) int { return int(a.pos - b.pos) })
	return list
}

// of returns the changes that erase the positions, in the order they were drafted. It returns nil if one survives.
func (list erasureList) of(positions []token.Pos) []*rewrite.Change {
	byOrder := map[int]*rewrite.Change{}
	for _, pos := range positions {
		i := sort.Search(len(list), func(i int) bool { return list[i].end > pos })
		if i == len(list) || list[i].pos > pos {
			return nil
		}
		byOrder[list[i].order] = list[i].change
	}
	var changes []*rewrite.Change
	for _, order := range slices.Sorted(maps.Keys(byOrder)) {
		changes = append(changes, byOrder[order])
	}
	return changes
}
