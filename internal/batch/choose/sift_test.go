package choose

import (
	"slices"
	"testing"
)

func TestSifterRejectsOnlyWhatSpoils(t *testing.T) {
	has := slices.Contains[[]int]
	for name, c := range map[string]struct {
		spoilt    func([]int) bool
		limit     int
		want      []int
		maxTrials int
	}{
		"none":              {func([]int) bool { return false }, 100, nil, 1},
		"one":               {func(s []int) bool { return has(s, 17) }, 100, []int{17}, 14},
		"two":               {func(s []int) bool { return has(s, 0) || has(s, 63) }, 100, []int{0, 63}, 24},
		"a clash":           {func(s []int) bool { return has(s, 3) && has(s, 40) }, 100, []int{40}, 14},
		"one needs another": {func(s []int) bool { return has(s, 3) && !has(s, 50) || has(s, 9) }, 100, []int{9}, 24},
		"out of trials":     {func(s []int) bool { return has(s, 0) }, 5, []int{0, 1, 2, 3}, 9},
	} {
		var items, got []int
		for i := range 64 {
			items = append(items, i)
		}
		trials := 0
		s := &sifter[int]{trials: c.limit, split: func(s []int) int { return len(s) / 2 }, try: func(s []int) (string, error) {
			trials++
			return map[bool]string{true: "spoilt"}[c.spoilt(s)], nil
		}}
		err := s.run(items)
		for _, r := range s.rejected {
			got = append(got, r.item)
			if isBlamed := r.fault == "spoilt"; isBlamed != (name != "out of trials") {
				t.Errorf("%s: %d is rejected because %q", name, r.item, r.fault)
			}
		}
		if err != nil || !slices.Equal(got, c.want) || trials > c.maxTrials || c.spoilt(s.accepted) || len(s.accepted)+len(got) != len(items) {
			t.Errorf("%s: rejected %v in %d trials (%v), want %v in %d", name, got, trials, err, c.want, c.maxTrials)
		}
	}
}
