// Package sandbox runs compiled probe fixtures in a scratch directory and
// reports what they did. It takes over the working directory and counts
// descriptors, so it needs a process of its own.
package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/rootfix/rootfix/internal/testtools/probe/trace"
)

// A Job asks for one program to be run in a suite of scenarios.
type Job struct {
	Title   string // for a message that ends the process
	Program string
	Suite   Suite
	Racer   bool // also run against a goroutine that swaps in links
	// Brief runs only the first scenario, which is enough for the race detector.
	Brief bool
}

// A Report answers a Job.
type Report struct {
	Outcomes    map[string]Outcome // by scenario title
	RacerEscape string             // the evidence, if the racer won
}

// patience ends a program that hangs. A job takes well under a second.
const patience = time.Minute

// Main reads jobs from standard input and writes one report for each, as JSON.
// The working directory must be empty. Each program is a function of a
// directory and a name, with any results.
func Main(programs map[string]any) {
	if err := serve(programs); err != nil {
		log.Fatal(err)
	}
}

func serve(programs map[string]any) error {
	// A finalizer would hide a leaked descriptor.
	debug.SetGCPercent(-1)
	s, err := open()
	if err != nil {
		return err
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		var job Job
		if err := in.Decode(&job); err != nil {
			return err
		}
		watchdog := time.AfterFunc(patience, func() { log.Fatalf("%s does not end", job.Title) })
		report, err := s.do(job, reflect.ValueOf(programs[job.Program]))
		watchdog.Stop()
		if err != nil {
			return fmt.Errorf("%s: %w", job.Title, err)
		}
		if err := out.Encode(report); err != nil {
			return err
		}
		if err := collect(); err != nil {
			return err
		}
	}
	return nil
}

func (s *sandbox) do(job Job, program reflect.Value) (report Report, err error) {
	s.layout, s.program, s.touched, s.replaces = job.Suite.layout(), program, map[string]bool{}, false
	report.Outcomes = map[string]Outcome{}
	scenarios := job.Suite.Scenarios()
	if job.Brief {
		scenarios = scenarios[:1]
	}
	for _, scenario := range scenarios {
		if report.Outcomes[scenario.Title], err = s.run(scenario); err != nil {
			return report, fmt.Errorf("%s: %w", scenario.Title, err)
		}
	}
	if job.Racer {
		report.RacerEscape, err = s.race()
	}
	return report, err
}

// collect frees memory, and waits for the finalizers so that none runs during a later call.
func collect() error {
	for range 100 {
		before := trace.OpenDescriptors()
		runtime.GC()
		for finalizersPending() {
			time.Sleep(100 * time.Microsecond)
		}
		if trace.OpenDescriptors() == before {
			return nil
		}
	}
	return errors.New("the number of descriptors does not settle")
}

// finalizersPending asks the runtime, since finalizers run in no fixed order: one of our own could be first.
func finalizersPending() bool {
	counts := []metrics.Sample{{Name: "/gc/finalizers/executed:finalizers"}, {Name: "/gc/finalizers/queued:finalizers"}}
	metrics.Read(counts)
	return counts[0].Value.Uint64() < counts[1].Value.Uint64()
}
