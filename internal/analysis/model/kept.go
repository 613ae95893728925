package model

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/typekind"
)

// This file follows a path that a package keeps for a later file call:
//
//	func (l *Log) SetFile(p string) { l.file = p }
//	func (l *Log) Clear() error     { return os.Remove(l.file) }
//
// What the package builds itself is reported at that call. It cannot see what
// its importers build, so to them SetFile is a sink.

// Kept says which package keeps a sink's path, and makes the call later.
type Kept uint8

const (
	notKept Kept = iota
	keptHere
	keptElsewhere
)

// A keptStore puts a path where a sink takes it from.
type keptStore struct {
	store
	sink Sink
}

// noteKeptUse records a sink whose whole path comes unchecked out of a field, a variable or a box. A write is preferred.
func (pkg *pkgState) noteKeptUse(sink Sink) {
	p, op := sink.Path, sink.op()
	if p.Head.Field == 0 || pkg.IsDependency() {
		return
	}
	isOnDisk := sink.Inner == anyBoundary && !op.IsArchive() && op.Kind != catalog.Virtual && !p.Has(symbolic.Enter)
	isWhole := p.In == "" && !sink.takesRoot() && !p.Tail().Varies() && !p.IsOpened() && !p.IsTemporary()
	h := &pkg.holders[p.Head.Field-1]
	isWorst := h.use == nil || sink.Write && !h.use.Write
	if isOnDisk && isWhole && isWorst && !p.Guard().StopsClimbing() {
		h.use = &Sink{Op: sink.Op, Write: sink.Write, Follow: sink.Follow, Kept: keptHere}
	}
}

// findKeptStores hands each function its stores of paths that are used later, and returns the functions.
func (pkg *pkgState) findKeptStores() (found []*function) {
	if pkg.Pass.Pkg.Name() == "main" {
		return nil
	}
	for _, h := range pkg.holders {
		if h.use == nil {
			continue
		}
		stores := pkg.boxes[h.box]
		if h.field != nil && len(pkg.variable(h.field).Root) == 0 {
			stores = pkg.storesTo(h.field)
		}
		for _, s := range stores {
			if s.expr == nil || pkg.Info.Types[s.expr].Value != nil || !typekind.HoldsText(pkg.Info.TypeOf(s.expr)) {
				continue
			}
			s.fn.attempt(func() {
				if h.field == nil || s.isInSetter() || s.isInKeptStruct() {
					s.fn.keptStores, found = append(s.fn.keptStores, keptStore{s, *h.use}), append(found, s.fn)
				}
			})
		}
	}
	return found
}

// isInKeptStruct reports whether the store fills a literal of a type that its function puts away:
//
//	q.jobs = append(q.jobs, job{file: p})
func (s store) isInKeptStruct() bool {
	b := s.fn.body()
	parent := b.Parent(s.expr)
	if _, ok := parent.(*ast.KeyValueExpr); ok {
		parent = b.Parent(parent)
	}
	lit, ok := parent.(*ast.CompositeLit)
	return ok && slices.ContainsFunc(b.pkg.kept[flow.StructOf(b.Info.TypeOf(lit))], func(kept store) bool { return kept.fn == s.fn })
}

// storedForLater makes a candidate of a store. All of its use goes to callers.
func (b *body) storedForLater(s keptStore) *candidate {
	c := b.newCandidate(staticCall{knownFunc: unknownFunc}, s.expr)
	c.uses = []use{{Sink: s.sink, paths: b.prover.refined(c.value, s.expr)}}
	return c
}

// passOnKept leaves to callers the kept paths that they supply. Of the other
// kept paths, c retains the built ones that the keeping package cannot see.
func (b *body) passOnKept(c *candidate) {
	for i, u := range c.uses {
		if u.Kept == notKept {
			continue
		}
		c.uses[i].paths = nil
		for _, p := range u.paths {
			switch sink := u.Sink; {
			case p.HasVariableName() && u.Kept == keptElsewhere:
				c.uses[i].paths = append(c.uses[i].paths, p)
			case !p.HasVariableName() && p.Head.Kind == symbolic.Parameter && p.In == "":
				sink.Path = b.guarded(c, u, p, b.grader.at(c.value, c.node()).guard)
				b.leave(sink)
			}
		}
	}
	c.uses = slices.DeleteFunc(c.uses, func(u use) bool { return u.Kept != notKept && len(u.paths) == 0 })
}
