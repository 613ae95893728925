package harness

import (
	"path"
	"slices"

	"github.com/rootfix/rootfix/internal/prove/drive"
)

// Guess returns the attack that a site's labels suggest, for where nothing can be run, or nil.
func Guess(plan *drive.Plan, site drive.Site) *Escape {
	for _, index := range site.Drives {
		d, s := &plan.Drives[index], likeliest(plan, index)
		root, name := -1, -1
		for i, slot := range slices.Backward(d.Slots) {
			if s.Args[i] == folder(i) {
				root = i
			} else if s.Args[i] == slot.Lead+token(i) && slot.Origin >= drive.Argument && (name < 0 || d.Archive != nil && i == d.Archive.Name) {
				name = i
			}
		}
		if root < 0 || name < 0 {
			continue
		}
		outside := path.Join(folder(root), "../outside")
		s = s.renamed(name, "../outside/"+token(name), "").with(outside, secretDir)
		access := plan.Calls[marksOf(site)[0]].Access
		if access != drive.MakesDir {
			s.Files[outside+"/"+token(name)] = secretFile
		}
		return &Escape{Scenario: s, Outside: outside, Changes: access&^(drive.Reads|drive.Inspects) != 0}
	}
	return nil
}
