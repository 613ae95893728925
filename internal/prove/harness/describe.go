package harness

import (
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/drive"
)

// label spells a path of the sandbox in the code's own words, such as "s.dir/addons".
func (a *aim) label(file string) string {
	pairs := []string{Home, "$HOME", Temp, "$TMPDIR"}
	for slot, s := range a.drive.Slots {
		pairs = append(pairs, folder(slot), s.Label, Work+"/"+token(slot), token(slot))
	}
	if file == Work {
		return "the working directory"
	}
	return strings.NewReplacer(append(pairs, Work+"/", "")...).Replace(file)
}

// describe returns a probe's call, such as `Save("../outside/name1")`, with all else that matters about it.
func (a *aim) describe(p probe) string {
	shown := false
	call := a.drive.Shown.Fill(func(slot int) string {
		if shown = shown || slot == a.slot; p.isFolder(slot) || p.Args[slot] == ArchiveFile {
			return a.drive.Slots[slot].Label
		}
		return strconv.Quote(p.Args[slot])
	}, nil)
	var notes []string
	if !shown && a.spelt {
		notes = append(notes, a.drive.Slots[a.slot].Label+" "+strconv.Quote(p.Args[a.slot]))
	}
	if p.note != "" {
		notes = append(notes, p.note)
	}
	if notes == nil {
		return call
	}
	return call + ", with " + strings.Join(notes, " and ") + ","
}

func (a *aim) describeState(s Scenario) string {
	switch n, exists := s.completed()[a.file]; {
	case !exists:
		return "nothing at " + a.label(a.file)
	case n.Mode.IsDir():
		return "a folder at " + a.label(a.file)
	}
	return "a file at " + a.label(a.file)
}

func (a *aim) describeEvidence(e evidence) string {
	verb := "looked at a file"
	switch {
	case e.self:
		return "removed " + a.label(a.boundary) + " itself"
	case e.access&drive.Writes != 0:
		verb = "wrote"
	case e.access&drive.Removes != 0:
		verb = "removed a file"
	case e.access&drive.MakesDir != 0:
		verb = "made a folder"
	case e.access&drive.Reads != 0:
		verb = "read"
	}
	return verb + " outside " + a.label(a.boundary)
}
