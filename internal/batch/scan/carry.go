package scan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// MaxCarries is how many packages in a row a root is carried through.
const MaxCarries = 4

func byPackage(asked map[rewrite.Parameter]bool) map[string][]rewrite.Parameter {
	lists := map[string][]rewrite.Parameter{}
	for _, param := range slices.SortedFunc(maps.Keys(asked), func(a, b rewrite.Parameter) int {
		return cmp.Or(cmp.Compare(a.Func, b.Func), cmp.Compare(a.Index, b.Index), cmp.Compare(strconv.FormatBool(a.Result), strconv.FormatBool(b.Result)))
	}) {
		lists[param.Package] = append(lists[param.Package], param)
	}
	return lists
}

// variantOf returns what a parameter's package offers for it, or nil.
// A round plans that package before its importers.
func (s *Scanner) variantOf(param rewrite.Parameter) *rewrite.Variant {
	if !slices.Contains(s.asked[param.Package], param) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for p, r := range s.records {
		for _, offer := range r.Result.Offers {
			if offer.For == param && s.blocker[p] == nil {
				return offer.Variant
			}
		}
	}
	return nil
}

// note remembers that the plan rests on a variant, and returns it.
func (r *record) note(param rewrite.Parameter, variant *rewrite.Variant) *rewrite.Variant {
	if r.variants == nil {
		r.variants = map[rewrite.Parameter]*rewrite.Variant{}
	}
	r.variants[param] = variant
	return variant
}

// carriesAsWanted reports whether p was planned with what is now asked of it, and offered to it.
func (s *Scanner) carriesAsWanted(p *load.Package, r *record) bool {
	if !slices.Equal(r.asked, s.asked[p.Path]) || r.asked != nil && r.Shared != s.shared[p.Module.Path] {
		return false
	}
	return !slices.ContainsFunc(r.Result.Asks, func(param rewrite.Parameter) bool {
		return !reflect.DeepEqual(r.variants[param], s.variantOf(param))
	})
}
