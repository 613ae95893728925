package baseline

// place drops what depends on how rootfix judges the code, which changes with
// the release, the enabled analyzers and the callers. A finding about a
// directive has no code, so its category must keep it from a path's entry.
func (k Key) place() Key {
	k.Analyzer = ""
	if k.Category != "directive" {
		k.Category = ""
	}
	return k
}

// A Matcher gives each entry of a baseline to at most one finding of the same
// package, function and code, whatever its analyzer and category.
type Matcher struct {
	baseline *Baseline
	reserved map[Key]int // entries kept for a finding with just their key
	claimed  map[Key]int // entries reserved or taken, by place
}

// Matcher returns a matcher with every entry free. A nil baseline has no entries.
func (b *Baseline) Matcher() *Matcher {
	if b == nil {
		b = new(Baseline)
	}
	return &Matcher{b, map[Key]int{}, map[Key]int{}}
}

// Reserve keeps an entry with exactly this key, if one is left, for a later
// Take. Call it for every finding first: then, of two findings with the same
// code, the one that was recorded is known, rather than the earlier one.
func (m *Matcher) Reserve(key Key) {
	if m.reserved[key] < m.baseline.counts[key] {
		m.reserved[key]++
		m.claimed[key.place()]++
	}
}

// Take uses up an entry for a finding, and reports whether there was one.
func (m *Matcher) Take(key Key) bool {
	switch place := key.place(); {
	case m.reserved[key] > 0:
		m.reserved[key]--
	case m.claimed[place] < m.baseline.places[place]:
		m.claimed[place]++
	default:
		return false
	}
	return true
}
