package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
)

// These bounds keep the work linear in the files of a package.
const (
	maxTags   = 6 // varied for one pair of files; the search doubles with each
	maxEdited = 8 // edited headers that are paired with every other header
	maxApart  = 8 // configurations made before a pair's tags are added to an earlier one
)

// configurationsOf returns base, and enough others to build each edited file
// with each file that base excludes, where a helper could clash, and without
// each other edited file, where a helper could go missing.
func configurationsOf(p *load.Package, files []*patch.File, read func(string) ([]byte, error), base configuration) []configuration {
	edited, excluded := map[header]bool{}, map[header]bool{}
	for _, f := range files {
		if h, _, ok := readHeader(f.Name, f.New); ok {
			edited[h] = true
		}
	}
	for _, name := range p.IgnoredFiles {
		content, _ := read(name) // what cannot be read has no header
		if h, pkg, ok := readHeader(name, content); ok && strings.TrimSuffix(pkg, "_test") == p.Name {
			excluded[h] = true
		}
	}
	s := newSearch(base)
	own, others := leastLimitedFirst(edited), leastLimitedFirst(excluded)
	for _, file := range own[:min(len(own), maxEdited)] {
		for _, other := range others {
			s.cover(pair{file, other, true})
		}
		for _, other := range own {
			if other != file {
				s.cover(pair{file, other, false})
			}
		}
	}
	return s.configurations()
}

func leastLimitedFirst(headers map[header]bool) []header {
	return slices.SortedFunc(maps.Keys(headers), func(a, b header) int {
		return cmp.Or(cmp.Compare(len(a.name+a.constraint), len(b.name+b.constraint)), cmp.Compare(a.name+a.constraint, b.name+b.constraint))
	})
}

// A pair asks for a configuration that builds file, with or without other.
type pair struct {
	file, other header
	together    bool
}

// A draft is a configuration in which some tags are settled. The others are as in base, for now.
type draft struct {
	platform
	cgo     bool
	settled map[string]bool
}

// A search gathers the configurations for one package.
type search struct {
	base     configuration
	baseTags map[string]bool
	drafts   []*draft // base comes first, and never changes
	answers  map[question]bool
	tags     map[header][]string
}

// A question is whether a file is built, given those of its own tags that are on.
type question struct {
	header
	platform
	cgo  bool
	tags string
}

func newSearch(base configuration) *search {
	s := &search{base: base, baseTags: map[string]bool{}, answers: map[question]bool{}, tags: map[header][]string{}}
	for _, tag := range base.tagList() {
		s.baseTags[tag] = true
	}
	s.drafts = []*draft{{base.platform, base.cgo, map[string]bool{}}}
	return s
}

// cover sees to it that some draft suits the pair, if any can.
func (s *search) cover(p pair) {
	for _, d := range s.drafts {
		if s.settle(d, p, 0) {
			return
		}
	}
	// Tags that were not meant to meet may cause errors that hide others, so they are joined only when there are many.
	if len(s.drafts) > maxApart {
		for _, d := range s.drafts[1:] {
			if s.settle(d, p, maxTags) {
				return
			}
		}
	}
	for _, platform := range slices.Concat([]platform{s.base.platform}, platforms) {
		for _, cgo := range []bool{s.base.cgo, !s.base.cgo} {
			if d := (&draft{platform, cgo, map[string]bool{}}); s.settle(d, p, maxTags) {
				s.drafts = append(s.drafts, d)
				return
			}
		}
	}
}

// settle tries to make d suit the pair by turning round up to limit of its unsettled tags.
// If it can, it settles all of the pair's tags, so that d goes on suiting it.
func (s *search) settle(d *draft, p pair, limit int) bool {
	var open []string
	for _, tag := range slices.Concat(s.tagsOf(p.other), s.tagsOf(p.file)) {
		if _, settled := d.settled[tag]; !settled && !slices.Contains(open, tag) {
			open = append(open, tag)
		}
	}
	for turned := range 1 << min(len(open), limit) {
		for i, tag := range open {
			d.settled[tag] = s.baseTags[tag] != (turned>>i&1 == 1)
		}
		if s.builds(d, p.other) == p.together && s.builds(d, p.file) {
			return true
		}
	}
	for _, tag := range open {
		delete(d.settled, tag)
	}
	return false
}

func (s *search) tagsOf(h header) []string {
	tags, ok := s.tags[h]
	if !ok {
		tags = h.userTags()
		s.tags[h] = tags
	}
	return tags
}

// builds needs all of the header's tags to be settled.
func (s *search) builds(d *draft, h header) bool {
	on := slices.DeleteFunc(slices.Clone(s.tagsOf(h)), func(tag string) bool { return !d.settled[tag] })
	q := question{h, d.platform, d.cgo, strings.Join(on, ",")}
	answer, ok := s.answers[q]
	if !ok {
		answer = h.builds(d.platform, d.cgo, on)
		s.answers[q] = answer
	}
	return answer
}

func (s *search) configurations() (all []configuration) {
	for _, d := range s.drafts {
		on := maps.Clone(s.baseTags)
		maps.Copy(on, d.settled)
		maps.DeleteFunc(on, func(_ string, set bool) bool { return !set })
		all = append(all, configuration{d.platform, d.cgo, joinTags(slices.Collect(maps.Keys(on)))})
	}
	return all
}
