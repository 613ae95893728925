package scan

import (
	"math/big"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/batch/load"
)

// wants holds what packages want to know of their importers. Each package
// inherits from all below it, so sets of strings would take quadratic time.
type wants struct {
	bit   map[string]int
	below map[*load.Package]*big.Int // the bits of a package's imports, direct or not
}

// wanted returns what the evidence of p's imports rests on. They must have been analysed.
func (s *Scanner) wanted(p *load.Package) roots.Wanted {
	s.mu.Lock()
	defer s.mu.Unlock()
	bits := s.wantedBelow(p)
	return func(key string) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		bit, ok := s.wants.bit[key]
		return ok && bits.Bit(bit) == 1
	}
}

func (s *Scanner) wantedBelow(p *load.Package) *big.Int {
	if bits := s.wants.below[p]; bits != nil {
		return bits
	}
	bits := new(big.Int)
	for _, dep := range p.Imports {
		share, ok := s.cfg.Elsewhere[dep.Path]
		if r := s.records[dep]; r != nil {
			share, ok = r.Result.Share, true
		}
		if !ok {
			continue
		}
		bits.Or(bits, s.wantedBelow(dep))
		for _, key := range share.Roots.Wants() {
			if _, ok := s.wants.bit[key]; !ok {
				s.wants.bit[key] = len(s.wants.bit)
			}
			bits.SetBit(bits, s.wants.bit[key], 1)
		}
	}
	s.wants.below[p] = bits
	return bits
}
