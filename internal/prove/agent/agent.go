//go:build go1.21

// Package agent is the part of a proof that runs beside the user's code, in the test binary.
// It makes one call and reports what it sees. Its source is compiled in the user's
// module, so it imports only the standard library and sets its own Go version.
package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Request says what to call. It comes as JSON on standard input.
type Request struct {
	Drive  int
	Args   Args
	Rounds int
	// Swapped is the folder that a racer changes, if any. The calls go on until enough of them have met a change.
	Swapped string
}

// Args holds the value of each slot of a drive.
type Args [][]byte

// Unset, as a value, leaves an optional slot alone.
const Unset = "\x00unset"

func (a Args) Has(slot int) bool    { return string(a[slot]) != Unset }
func (a Args) Text(slot int) string { return string(a[slot]) }
func (a Args) Flag(slot int) bool   { return a.Text(slot) == "true" }

func (a Args) Number(slot int) int64 {
	n, _ := strconv.ParseInt(a.Text(slot), 0, 64) // rootfix wrote it
	return n
}

// An Event is one line of the report. Lines are written at once, since the code may exit.
type Event struct {
	Mark  int    // a place in the code was reached; marks count from 1
	Path  *Path  `json:",omitempty"` // what the call at the mark was given
	Panic string `json:",omitempty"`
	// Returned holds the results of the last round.
	Returned *Results `json:",omitempty"`
}

// A Path is a call's argument, and where it led at that moment.
type Path struct {
	Text  string // absolute
	Entry string // with all links resolved but one in the last element
	Final string // with that one too
	// Whether there is a file at Entry, and at Final.
	HasEntry, HasFinal bool
}

// maxPaths is how many paths are reported for one mark.
const maxPaths = 16

var (
	mu     sync.Mutex
	report *json.Encoder
	served []string // the folders that have become file systems
	seen   = map[int]map[Path]bool{}
)

func send(e Event) {
	mu.Lock()
	defer mu.Unlock()
	if report == nil {
		report = json.NewEncoder(os.NewFile(3, "report"))
	}
	if e.Mark != 0 {
		var p Path
		if e.Path != nil {
			p = *e.Path
		}
		if seen[e.Mark] == nil {
			seen[e.Mark] = map[Path]bool{}
		}
		if seen[e.Mark][p] || len(seen[e.Mark]) == maxPaths {
			return
		}
		seen[e.Mark][p] = true
	}
	_ = report.Encode(e) // there is nobody else to tell
}

// At reports that a mark was reached.
func At(mark int) { send(Event{Mark: mark}) }

// A Role says what a call makes of its path.
type Role int

const (
	OnDisk Role = iota
	Serves      // the path becomes a file system, such as http.Dir
	InFS        // the path is a name in a file system
)

// Saw reports the path that a call is about to get, and returns it.
func Saw(mark int, role Role, name string) string {
	p := &Path{Text: name}
	if wd, err := os.Getwd(); err == nil && !filepath.IsAbs(name) {
		p.Text = wd + "/" + name
	}
	mu.Lock()
	if role == Serves && !slices.Contains(served, p.Text) {
		served = append(served, p.Text)
	}
	roots := served
	mu.Unlock()
	if role == InFS && len(roots) != 1 {
		At(mark) // where it leads is not known
		return name
	} else if role == InFS {
		p.Text = roots[0] + filepath.Clean("/"+name)
	}
	p.Entry, p.Final = resolve(p.Text, false), resolve(p.Text, true)
	_, entryErr := os.Lstat(p.Entry)
	_, finalErr := os.Lstat(p.Final)
	p.Text, p.HasEntry, p.HasFinal = filepath.Clean(p.Text), entryErr == nil, finalErr == nil
	send(Event{Mark: mark, Path: p})
	return name
}

// resolve follows links as the kernel would, but goes on past what is missing.
func resolve(name string, last bool) string {
	at, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0 && links < 40; {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || len(rest) == 0 && !last {
			at = next
			continue
		}
		if links++; filepath.IsAbs(target) {
			at = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return at
}

// Main makes the call that standard input asks for, and exits.
func Main(drives map[int]func(Args) []any) {
	var r Request
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		panic(err)
	}
	defer func() {
		if v := recover(); v != nil {
			send(Event{Panic: fmt.Sprintf("%.200s", fmt.Sprint(v))})
		}
		os.Exit(0)
	}()
	var results Results
	start, met := time.Now(), 0
	for round := 0; round < max(r.Rounds, 1) || r.Swapped != "" && met < enoughSwaps; round++ {
		if r.Swapped != "" && round > 0 && time.Since(start) > longestRace {
			break
		}
		before := isDir(r.Swapped)
		if results = describe(drives[r.Drive](r.Args)); before && !isDir(r.Swapped) {
			met++
		}
	}
	send(Event{Returned: &results})
}

const (
	enoughSwaps = 20
	longestRace = time.Second
)

func isDir(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}
