package rule_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/rule"
)

func TestEachRuleHasItsSection(t *testing.T) {
	for _, r := range rule.All {
		for _, part := range []string{"Before:", "After:", "It is quiet", "It cannot see"} {
			if n := strings.Count(r.Doc(), part); n != 1 {
				t.Errorf("%s: %q stands %d times in its doc", r.Name, part, n)
			}
		}
	}
}

func TestSelect(t *testing.T) {
	got, err := rule.Select([]string{rule.Strict}, []string{rule.Read})
	if want := []string{rule.Write, rule.Slip, rule.Strict}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := rule.Select(nil, []string{"rootwirte"}); err == nil || !strings.Contains(err.Error(), rule.Write) {
		t.Errorf("an unknown name gave %v", err)
	}
}
