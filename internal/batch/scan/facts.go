package scan

import (
	"go/types"
	"reflect"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
)

// A factStore holds the facts of all packages. They share one set of objects,
// so a fact needs no encoding.
type factStore struct {
	mu    sync.RWMutex
	facts map[factKey]analysis.Fact
}

type factKey struct {
	subject any // a types.Object or a *types.Package
	kind    reflect.Type
}

func (s *factStore) put(subject any, fact analysis.Fact) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.facts == nil {
		s.facts = map[factKey]analysis.Fact{}
	}
	s.facts[factKey{subject, reflect.TypeOf(fact)}] = fact
}

func (s *factStore) get(subject any, into analysis.Fact) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	fact, ok := s.facts[factKey{subject, reflect.TypeOf(into)}]
	if ok {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
	}
	return ok
}

// about returns the model's facts about an object or a package.
func (s *factStore) about(subject any) (facts []analysis.Fact) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, kind := range model.Analyzer.FactTypes {
		if fact, ok := s.facts[factKey{subject, reflect.TypeOf(kind)}]; ok {
			facts = append(facts, fact)
		}
	}
	return facts
}

// attach gives a pass access to the store. It leaves out AllObjectFacts and
// AllPackageFacts, which pruned dependencies could not answer in full.
func (s *factStore) attach(pass *analysis.Pass) {
	pass.ImportObjectFact = func(obj types.Object, fact analysis.Fact) bool { return s.get(obj, fact) }
	pass.ExportObjectFact = func(obj types.Object, fact analysis.Fact) { s.put(obj, fact) }
	pass.ImportPackageFact = func(pkg *types.Package, fact analysis.Fact) bool { return s.get(pkg, fact) }
	pass.ExportPackageFact = func(fact analysis.Fact) { s.put(pass.Pkg, fact) }
}
