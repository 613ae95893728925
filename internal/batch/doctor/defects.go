package doctor

import "go/version"

// soundRelease is the oldest release that was run and showed none of the defects.
const soundRelease = "go1.26.8"

// A span is the releases from first up to, but not including, end.
type span struct{ first, end string }

var defects = []struct {
	text    string
	affects []span
}{
	{"CVE-2025-22873: a name ending in ../ opens the root's parent", []span{{"go1.24", "go1.24.3"}}},
	{"CVE-2026-27139: ReadDir can return metadata from outside the root", []span{{"go1.24", "go1.25.8"}, {"go1.26", "go1.26.1"}}},
	{"CVE-2026-32282: Chmod can be raced into following a link out of the root, on Linux", []span{{"go1.25", "go1.25.9"}, {"go1.26", "go1.26.2"}}},
	{"CVE-2026-39822: a symlink named with a trailing slash escapes, on Unix", []span{{"go1.24", "go1.25.12"}, {"go1.26", "go1.26.5"}}},
	// For these, only the releases in which they were seen are known.
	{"concurrent calls of MkdirAll can fail, and Rename replaces an empty directory", []span{{"go1.25", "go1.25.1"}}},
	{"MkdirAll fails for a name with a trailing slash", []span{{"go1.25.12", "go1.25.13"}, {"go1.26.5", "go1.26.6"}}},
}

func defectsOf(release string) []string {
	var found []string
	for _, d := range defects {
		for _, s := range d.affects {
			if version.Compare(s.first, release) <= 0 && version.Compare(release, s.end) < 0 {
				found = append(found, d.text)
			}
		}
	}
	return found
}
