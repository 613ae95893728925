package scan

import (
	"go/types"
	"iter"
	"slices"

	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/batch/factcache"
	"github.com/rootfix/rootfix/internal/batch/load"
)

// A memory spares the analysis of dependencies that an earlier run has seen.
// The zero memory knows none, and learns none.
type memory struct {
	cache *factcache.Cache
	keys  map[*load.Package][]byte
	facts map[*load.Package]factcache.Facts // not changed after recall
}

// recall looks up the dependencies that would have to be analysed.
func recall(g *load.Graph) *memory {
	wanted := func(p *load.Package) bool { return !p.Named && analysed(p) }
	if !slices.ContainsFunc(g.Packages, wanted) {
		return new(memory)
	}
	cache, err := factcache.Open(g.Env.GOCACHE)
	if err != nil {
		return new(memory)
	}
	m := &memory{cache: cache, keys: g.Digests(analysed), facts: map[*load.Package]factcache.Facts{}}
	for _, p := range g.Packages {
		if wanted(p) {
			if facts, ok := cache.Get(m.keys[p]); ok {
				m.facts[p] = facts
			}
		}
	}
	return m
}

func (m *memory) close() {
	if m.cache != nil {
		m.cache.Close()
	}
}

func (m *memory) knows(p *load.Package) bool {
	_, ok := m.facts[p]
	return ok
}

// restore attaches the recalled facts to what was loaded of their package.
func (m *memory) restore(u *load.Unit, store *factStore) {
	for name, object := range members(u.Types) {
		for _, fact := range m.facts[u.Package][name] {
			store.put(object, fact)
		}
	}
}

// learn keeps the facts of a package that was analysed whole.
func (m *memory) learn(u *load.Unit, store *factStore) {
	if m.cache == nil {
		return
	}
	facts := factcache.Facts{}
	for name, object := range members(u.Types) {
		if about := store.about(object); about != nil {
			facts[name] = about
		}
	}
	m.cache.Put(m.keys[u.Package], facts)
}

// members names the objects that can have facts: functions, methods and fields.
// Unlike an objectpath, a name does not depend on which other declarations were loaded.
func members(pkg *types.Package) iter.Seq2[string, types.Object] {
	return func(yield func(string, types.Object) bool) {
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			if !yield(name, object) {
				return
			}
			for _, part := range partsOf(object) {
				if part.Pkg() == pkg && part.Exported() && !yield(name+"."+part.Name(), part) {
					return
				}
			}
		}
	}
}

func partsOf(object types.Object) (parts []types.Object) {
	named, ok := object.Type().(*types.Named)
	if !ok || named.Obj() != object {
		return nil
	}
	for method := range named.Methods() {
		parts = append(parts, method)
	}
	if fields := model.StructOf(named); fields != nil {
		for field := range fields.Fields() {
			parts = append(parts, field)
		}
	}
	return parts
}
