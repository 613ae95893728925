package doctor

import (
	"go/version"
	"slices"

	rootfix "github.com/rootfix/rootfix/internal/version"
)

// checkedUntil is the day up to which the table holds every report on os.Root
// in the Go vulnerability database. Of the later ones it holds only GO-2026-6604.
const checkedUntil = "2026-08-21"

// soundReleases names the oldest release of each series in which none of the defects is known.
const soundReleases = "go" + rootfix.SoundGo + ", go" + soundGo127 + " or later"

const soundGo127 = "1.27.2"

// A span is the releases from first up to, but not including, end.
type span struct{ first, end string }

// A platform is a set of operating systems.
type platform string

const (
	anywhere platform = "" // or not known to be limited
	unix     platform = "Unix"
	linux    platform = "Linux"
	windows  platform = "Windows"
)

func (p platform) includes(goos string) bool {
	switch p {
	case unix:
		return !slices.Contains([]string{"windows", "plan9", "js", "wasip1"}, goos)
	case linux:
		return goos == "linux" || goos == "android"
	case windows:
		return goos == "windows"
	}
	return true
}

type defect struct {
	text    string
	on      platform
	affects []span // none starts before the release that added the method
}

var defects = []defect{
	{"GO-2025-3750 (CVE-2025-0913): O_CREATE|O_EXCL follows a dangling link", windows, []span{{"go1.24", "go1.24.4"}}},
	{"GO-2026-4403 (CVE-2025-22873): a name ending in ../ opens the root's parent", anywhere, []span{{"go1.24", "go1.24.3"}}},
	{"GO-2026-4602 (CVE-2026-27139): ReadDir can return metadata from outside the root", unix, []span{{"go1.24", "go1.25.8"}, {"go1.26", "go1.26.1"}}},
	{"GO-2026-4864 (CVE-2026-32282): Chmod can be raced into following a link out of the root", linux, []span{{"go1.25", "go1.25.9"}, {"go1.26", "go1.26.2"}}},
	{"GO-2026-4970 (CVE-2026-39822): a symlink named with a trailing slash escapes", unix, []span{{"go1.24", "go1.25.12"}, {"go1.26", "go1.26.5"}, {"go1.27", "go1.27rc2"}}},
	{"GO-2026-6604: Mkdir and MkdirAll can follow a junction out of the root", windows, []span{{"go1.24", "go1.26.9"}, {"go1.27", "go1.27.2"}}},
	// These let nothing escape, so the database lacks them. Only the releases in which they were seen are known.
	{"concurrent calls of MkdirAll can fail, and Rename replaces an empty directory", anywhere, []span{{"go1.25", "go1.25.1"}}},
	{"golang/go#73868: a file opened through a nested root has the wrong Name", anywhere, []span{{"go1.25", "go1.25.2"}}},
	{"golang/go#80073: Symlink keeps the slashes in its target, so the link does not resolve", windows, []span{{"go1.25", "go1.26.9"}}},
	{"MkdirAll fails for a name with a trailing slash", anywhere, []span{{"go1.25.12", "go1.25.13"}, {"go1.26.5", "go1.26.6"}}},
}

func defectsOf(release string) []defect {
	var found []defect
	for _, d := range defects {
		if slices.ContainsFunc(d.affects, func(s span) bool {
			return version.Compare(s.first, release) <= 0 && version.Compare(release, s.end) < 0
		}) {
			found = append(found, d)
		}
	}
	return found
}

// soundIn returns the oldest sound release, such as "1.26.9", that is no older than the series of the given one.
func soundIn(release string) string {
	if version.Lang(release) == "go1.27" {
		return soundGo127
	}
	return rootfix.SoundGo
}
