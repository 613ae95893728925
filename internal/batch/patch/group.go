package patch

import (
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Groups returns the packages that have fixes, joining those that need the same file of helpers.
func Groups(packages []*scan.Package) [][]*scan.Package {
	needs, users := map[*scan.Package][]string{}, map[string][]*scan.Package{}
	for _, p := range packages {
		needs[p] = HelperFiles(p)
		for _, name := range needs[p] {
			users[name] = append(users[name], p)
		}
	}
	var groups [][]*scan.Package
	placed := map[*scan.Package]bool{}
	for _, first := range packages {
		if placed[first] || changesOf(first) == nil {
			continue
		}
		placed[first] = true
		group := []*scan.Package{first}
		for i := 0; i < len(group); i++ {
			for _, name := range needs[group[i]] {
				for _, p := range users[name] {
					if !placed[p] {
						placed[p], group = true, append(group, p)
					}
				}
				delete(users, name)
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// HelperFiles returns the names of the files of helpers that a package's fixes need.
func HelperFiles(p *scan.Package) []string {
	names, seen := map[string]bool{}, map[*rewrite.Change]bool{}
	for queue := changesOf(p); len(queue) > 0; queue = queue[1:] {
		if c := queue[0]; !seen[c] {
			seen[c], queue = true, append(queue, c.Requires...)
			for _, need := range c.Helpers {
				names[need.Name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
