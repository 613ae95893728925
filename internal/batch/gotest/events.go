package gotest

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"
)

// An event is a line of go test -json.
type event struct {
	Action, Package, Test, Output string
	Elapsed                       float64 // seconds
}

// A binary is what is known of one run of one package's tests.
type binary struct {
	results            Results
	running            map[Test]bool
	verdict            string // the package's last action
	finished           bool   // it printed its own verdict, so it did not crash or time out
	panicked, timedOut bool
	elapsed            time.Duration
}

// A transcript reads events as they are written.
type transcript struct {
	binaries map[string]*binary
	ended    func() // called when a package ends
	partial  []byte
	events   int
}

func newTranscript(packages []string, ended func()) *transcript {
	t := &transcript{binaries: map[string]*binary{}, ended: ended}
	for _, path := range packages {
		t.binaries[path] = &binary{results: Results{}, running: map[Test]bool{}}
	}
	return t
}

func (t *transcript) Write(data []byte) (int, error) {
	t.partial = append(t.partial, data...)
	for {
		line, rest, whole := bytes.Cut(t.partial, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		// Before Go 1.24 a failed build is plain text.
		var e event
		if json.Unmarshal(line, &e) == nil && t.binaries[e.Package] != nil {
			t.take(e)
		}
		t.partial = rest
	}
}

func (t *transcript) take(e event) {
	t.events++
	b, test := t.binaries[e.Package], Test{e.Package, e.Test}
	switch e.Action {
	case "run", "cont":
		b.running[test] = true
	case "pause":
		delete(b.running, test)
	case "output":
		b.finished = b.finished || e.Test == "" && (e.Output == "FAIL\n" || e.Output == "PASS\n")
		if strings.HasPrefix(e.Output, "panic: ") {
			b.panicked = b.panicked || strings.Contains(e.Output, "[recovered")
			b.timedOut = b.timedOut || strings.HasPrefix(e.Output, "panic: test timed out")
		}
	case "pass", "fail", "skip":
		if e.Test != "" {
			delete(b.running, test)
			b.results[test] = e.Action
			break
		}
		b.verdict, b.elapsed = e.Action, time.Duration(e.Elapsed*float64(time.Second))
		t.ended()
	}
}

// crashed reports whether the run ended before its tests did.
func (b *binary) crashed() bool { return !b.finished && b.verdict != "pass" && b.verdict != "skip" }

// conclude gives a result to the tests that a crash cut short, and to the package.
func (b *binary) conclude(path string) {
	// A test that panics is reported as failed, and the others that were
	// running are innocent. A timeout or an exit names none, so it counts against all.
	if b.crashed() && !b.panicked {
		for test := range b.running {
			b.results[test] = "fail"
		}
	}
	b.results[Test{Package: path}] = "pass"
	if b.verdict != "pass" && b.verdict != "skip" && len(b.results.Failed()) == 0 {
		b.results[Test{Package: path}] = "fail"
	}
}
