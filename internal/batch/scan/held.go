package scan

import (
	"cmp"
	"slices"
)

// A heldRun is the model of a package whose levels or verdicts another may change. That is known only
// when all are analysed, and the package is then planned again. Holding it spares loading it twice.
type heldRun struct {
	*run
	bytes, findings int
}

// maxHeldBytes bounds the source of the held packages. Their syntax, types and models take some 40 times as much.
const maxHeldBytes = 3_000_000

// hold keeps a run if it may be planned again. With no room left, those with the fewest findings for their size go.
func (s *Scanner) hold(r *run, made *record) {
	h := heldRun{run: r, findings: len(made.Entries)}
	if s.module != nil || h.findings == 0 {
		return
	}
	for _, f := range r.unit.Files {
		h.bytes += len(f.Content)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = append(s.held, h)
	slices.SortFunc(s.held, func(a, b heldRun) int { return cmp.Compare(a.bytes/a.findings, b.bytes/b.findings) })
	room := maxHeldBytes
	s.held = slices.DeleteFunc(s.held, func(h heldRun) bool {
		room -= h.bytes
		return room < 0
	})
}

// replanHeld plans the held packages that need it, and lets go of them all.
func (s *Scanner) replanHeld() {
	outdated := slices.DeleteFunc(s.held, func(h heldRun) bool {
		p := h.unit.Package
		return s.blocker[p] != nil || s.plannedAsWanted(p, s.records[p])
	})
	s.held = nil
	inParallel(outdated, func(h heldRun) {
		s.noteFailure(h.unit, s.analyseNamed(h.run))
	})
}
