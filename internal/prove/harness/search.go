package harness

import (
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rootfix/rootfix/internal/prove/agent"
	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// The search of one drive ends after so many runs without progress. It is less patient
// while the set-up fails, and once every call has been reached.
const (
	patience      = 70
	shortPatience = 20
	// usualRun is the processor time that counts as one run. A package that is slow to start gets fewer.
	usualRun = 10 * time.Millisecond
)

// A search looks for honest scenarios that reach the sites behind one drive. Like a
// fuzzer, it changes one thing at a time, and goes on from whatever gets further.
type search struct {
	*lab
	drive  *drive.Drive
	wanted []int // sites
	best   map[int]reached
	marks  map[int]bool
	// started means that some run got past the set-up, and into code on the way to a site.
	started bool
	runs    int
	last    *outcome // of the run that got furthest
}

// reached is the best scenario for a site so far.
type reached struct {
	Scenario
	score int
}

// What makes a scenario better than another, least first.
const (
	isReached = 1 << iota
	succeeds
	returns
	hasFreeName // an argument or a stranger's
	hasName
	perfect = hasName<<1 - 1
)

func (l *lab) search(index int, wanted []int) *search {
	s := &search{lab: l, drive: &l.Plan.Drives[index], wanted: wanted, best: map[int]reached{}, marks: map[int]bool{}}
	first := likeliest(l.Plan, index)
	s.try(first)
	// Each scenario that made progress keeps its place in its list of changes.
	type cursor func() (Scenario, bool)
	var stack []cursor
	var stops []func()
	push := func(from Scenario) {
		next, stop := iter.Pull(s.variations(from))
		stack, stops = append(stack, next), append(stops, stop)
	}
	push(first)
	for idle, since := 0, l.spent; len(stack) > 0 && idle < s.patience() && l.spent-since < time.Duration(s.patience())*usualRun && l.hangs[index] < 2 && l.err == nil; {
		switch next, ok := stack[len(stack)-1](); {
		case !ok:
			stack = stack[:len(stack)-1]
		case s.try(next):
			idle, since = 0, l.spent
			push(next)
		default:
			idle++
		}
	}
	for _, stop := range stops {
		stop()
	}
	if !slices.ContainsFunc(wanted, func(site int) bool { return s.best[site].score >= hasName }) {
		l.wasted += s.runs
	}
	return s
}

// likeliest returns the scenario that a drive's labels suggest.
func likeliest(plan *drive.Plan, index int) Scenario {
	s := &search{drive: &plan.Drives[index]}
	first := Scenario{Drive: index, Args: make([]string, len(s.drive.Slots)), Files: tree.Tree{}}
	for slot := range s.drive.Slots {
		first = first.withArg(slot, s.candidates(slot)[0])
	}
	return first
}

func (s *search) patience() int {
	worst := perfect
	for _, site := range s.wanted {
		worst = min(worst, s.best[site].score)
	}
	switch {
	case worst == perfect:
		return 0
	case worst >= hasName, !s.started:
		return shortPatience
	}
	return patience
}

// try reports whether a scenario gets further than those before it.
func (s *search) try(scenario Scenario) (progress bool) {
	o := s.run(asItIs, scenario)
	s.runs++
	for mark := range o.marks {
		progress, s.marks[mark] = progress || !s.marks[mark], true
		_, isPath := s.Plan.Calls[mark]
		s.started = s.started || !isPath
	}
	if s.last == nil || len(o.marks) > len(s.last.marks) {
		s.last = o
	}
	for _, site := range s.wanted {
		if score := s.score(scenario, o, s.Plan.Sites[site]); score > s.best[site].score {
			s.best[site], progress = reached{scenario, score}, true
		}
	}
	return progress
}

// withFolders gives a folder of its own to each slot that has turned out to be a root.
func (s *search) withFolders(site int, found reached) Scenario {
	for _, p := range s.run(asItIs, found.Scenario).pathsAt(s.Plan.Sites[site]) {
		for slot, described := range s.drive.Slots {
			if described.Origin != drive.Stranger && found.Args[slot] == token(slot) && strings.HasPrefix(p.Text, Work+"/"+token(slot)+"/") {
				if next := found.withArg(slot, folder(slot)); s.score(next, s.run(asItIs, next), s.Plan.Sites[site]) >= found.score {
					found.Scenario = next
				}
			}
		}
	}
	return found.Scenario
}

func (s *search) score(scenario Scenario, o *outcome, site drive.Site) (score int) {
	for _, p := range o.pathsAt(site) {
		score |= isReached
		for _, slot := range namesIn(s.drive, scenario, p.Text) {
			if score |= hasName; slot != listed && s.drive.Slots[slot].Origin >= drive.Argument {
				score |= hasFreeName
			}
		}
	}
	if score != 0 && o.broke == "" {
		if score |= returns; o.results.Failure == "" {
			score |= succeeds
		}
	}
	return score
}

// namesIn returns the slots that give a path a name below some root, last first.
func namesIn(d *drive.Drive, s Scenario, file string) (slots []int) {
	for slot := listed; slot < len(d.Slots); slot++ {
		at := strings.Index(file, token(slot))
		if at < 0 {
			continue
		}
		// In dir + name, the folder is meant to end in a slash.
		if strings.HasSuffix(file[:at], "/root") {
			continue
		}
		// A relative path starts with its root, unless a stranger chose it.
		dir := ownPart(s, slot, path.Dir(file[:at+1]))
		if dir != "/" && (dir != Work || slot != listed && d.Slots[slot].Origin == drive.Stranger) {
			slots = append(slots, slot)
		}
	}
	slices.SortFunc(slots, func(a, b int) int { return strings.Index(file, token(b)) - strings.Index(file, token(a)) })
	return slots
}

// ownPart takes from the end of dir the folders that the name itself brought, as "static/x" does.
// If that leaves no root, they are the root, as in a test that the name starts with "static/".
func ownPart(s Scenario, slot int, whole string) string {
	dir := whole
	if slot != listed {
		prefix, _, _ := strings.Cut(s.Args[slot], token(slot))
		for prefix = path.Dir("/" + prefix + "x"); prefix != "/" && path.Base(prefix) == path.Base(dir); prefix = path.Dir(prefix) {
			dir = path.Dir(dir)
		}
	}
	if dir == Work && path.Base(whole) != topFolder {
		return whole
	}
	return dir
}

// topFolder is in front of some names, for code that strips the first element.
const topFolder = "top"

// candidates returns the values to try in a slot, the likeliest first. None is hostile.
func (s *search) candidates(index int) []string {
	slot, name := s.drive.Slots[index], token(index)
	var values []string
	switch slot.Kind {
	case drive.Choice, drive.Number:
		values = slices.Clone(slot.Choices)
	case drive.Flag:
		values = []string{"false", "true"}
	case drive.Data:
		if values = []string{EntryText, ""}; s.drive.Archive != nil {
			values = []string{ArchiveData, EntryText}
		}
	case drive.Text:
		values = []string{slot.Lead + name}
		if slot.Origin != drive.Stranger {
			if values = append(values, folder(index)); slot.Folder {
				slices.Reverse(values)
			}
			values = append(values, folder(index)+"/")
			if s.drive.Archive != nil && slot.Origin != drive.Setting {
				values = append(values, ArchiveFile)
			}
		}
		if slot.Origin != drive.Setting {
			values = append(values, slot.Lead+name+"/file", slot.Lead+topFolder+"/"+name, "/"+name)
		}
		values = append(values, slot.Lead)
	}
	if slot.Optional && slot.Origin == drive.Setting && !slot.Folder {
		return slices.Insert(values, 0, agent.Unset)
	} else if slot.Optional {
		return slices.Insert(values, 1, agent.Unset)
	}
	return values
}

// worded returns the values for a slot that are made from the code's own constants.
func (s *search) worded(index int) (values []string) {
	slot, words := s.drive.Slots[index], s.drive.Words
	if slot.Kind != drive.Text || slot.Origin == drive.Setting {
		return nil
	}
	lead := func(text string) string { return slot.Lead + strings.TrimPrefix(text, slot.Lead) }
	for _, word := range words.Suffix {
		values = append(values, lead(token(index)+word))
	}
	for _, word := range words.Prefix {
		values = append(values, lead(word+token(index)))
	}
	for _, word := range words.Equal {
		values = append(values, lead(word))
	}
	return values
}

// variations yields the scenarios that differ from one in a single thing, the likeliest to help first.
func (s *search) variations(from Scenario) iter.Seq[Scenario] {
	return func(yield func(Scenario) bool) {
		o, tried := s.run(asItIs, from), map[string]bool{from.key(): true}
		offer := func(all ...Scenario) bool {
			for _, next := range all {
				if key := next.key(); !tried[key] {
					if tried[key] = true; !yield(next) {
						return false
					}
				}
			}
			return true
		}
		var seen []string // latest first
		for _, mark := range slices.Backward(o.order) {
			for _, p := range o.paths[mark] {
				if seen = append(seen, p.Text); !offer(s.plantings(from, p, s.Plan.Calls[mark])...) {
					return
				}
			}
		}
		inPaths := func(slot int) bool {
			return slices.ContainsFunc(seen, func(file string) bool {
				return strings.Contains(file, token(slot)) || strings.Contains(file, folder(slot))
			})
		}
		// Several options may each be in the way.
		bare, empty := from, from
		for slot, described := range s.drive.Slots {
			if described.Kind != drive.Text || inPaths(slot) || from.isFolder(slot) || from.Args[slot] == agent.Unset {
				continue
			}
			if described.Optional {
				bare, empty = bare.withArg(slot, agent.Unset), empty.withArg(slot, agent.Unset)
			} else if strings.Contains(described.Label, ".") {
				empty = empty.withArg(slot, "")
			}
		}
		if !offer(bare, empty) {
			return
		}
		isChoice := func(slot int) bool { return s.drive.Slots[slot].Kind == drive.Choice }
		anySlot := func(int) bool { return true }
		for _, pass := range []struct {
			takes  func(int) bool
			values func(int) []string
		}{{isChoice, s.candidates}, {inPaths, s.candidates}, {inPaths, s.worded}, {anySlot, s.candidates}, {anySlot, s.worded}} {
			// Each slot gets its second value before any gets its third.
			for rank, more := 0, true; more; rank++ {
				more = false
				for slot := range slices.Backward(s.drive.Slots) {
					if values := pass.values(slot); pass.takes(slot) && rank < len(values) {
						if more = true; !offer(from.withArg(slot, values[rank])) {
							return
						}
					}
				}
			}
		}
	}
}

// plantings returns the scenarios in which a path that the code used is in another state.
func (s *search) plantings(from Scenario, p agent.Path, call drive.Call) (all []Scenario) {
	file := p.Text
	n, planted := from.completed()[file]
	switch {
	case file == "/" || strings.ContainsAny(file, "*?["):
		if file != "/" {
			all = append(all, from.with(strings.ReplaceAll(file, "*", token(listed)), honestFile))
		}
	case !planted && call.Access&(drive.Writes|drive.MakesDir) != 0:
		all = append(all, from.without(file), from.with(file, honestFile), from.with(file, tree.Directory))
	case !planted:
		all = append(all, from.with(file, honestFile), from.with(file, tree.Directory), from.without(file))
	case !n.Mode.IsDir():
		all = append(all, from.with(file, tree.Directory))
	}
	for slot, arg := range from.Args {
		if call.Role == agent.Serves && strings.Contains(arg, token(slot)) {
			all = append(all, from.with(path.Join(file, arg[strings.Index(arg, token(slot)):]), honestFile))
		}
	}
	if call.Access&drive.Reads != 0 && call.Role != agent.Serves && (n.Mode.IsDir() || !planted) && file != "/" && !strings.Contains(file, token(listed)) {
		entry := file + "/" + token(listed)
		all = append(all, from.with(entry, honestFile))
		for _, suffix := range s.drive.Words.Suffix {
			if planted {
				all = append(all, from.with(entry+suffix, honestFile))
			}
		}
		if planted {
			all = append(all, from.with(entry, tree.Directory))
		}
	}
	return all
}
