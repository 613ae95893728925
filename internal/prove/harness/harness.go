// Package harness gives each finding of a package its verdicts. All its work is done inside the sandbox.
//
// It searches for an honest input that reaches the finding's call, and takes the folder in which that
// name landed as the boundary. Then it attacks the boundary, in the code as it is and as fixed.
// Each call runs in a new process, on newly planted files.
package harness

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/sandbox"
)

// A Verdict says what the runs of one version of the code showed.
type Verdict string

const (
	Escapes      Verdict = "ESCAPES"      // something outside the boundary was read, changed or made
	Contained    Verdict = "CONTAINED"    // the honest name reached the call, and no attack got out
	Inconclusive Verdict = "INCONCLUSIVE" // anything else
	Changed      Verdict = "CHANGED"      // an honest run differs with the fix
)

// A Result is a verdict, with the input that escaped or the cause.
type Result struct {
	Verdict Verdict
	Detail  string
	Way     Way // of an escape
}

// A Way is a sort of attack.
type Way uint8

const (
	ByName Way = iota + 1 // "..", an absolute name, or the boundary itself
	ByLink
	ByRace
)

// A Job is the findings of one package. Its programs are the test binary as it is and, if there are fixes, as fixed.
type Job struct {
	Plan   *drive.Plan
	Claims []Claim // for each of the plan's sites
	// Kept holds the marks that the fixed program has too.
	Kept map[int]bool
	// Unusable says why a drive is in neither program.
	Unusable map[int]string
	// Share is the sites that one sandbox is to judge. Prove sets it.
	Share []int
}

// A Claim is what rootfix says of a finding.
type Claim struct {
	Fixed      bool
	Unraceable bool
	// Dots means that the finding is about "..", and not only about links.
	Dots bool
	// Strict means that no link under the root is the owner's, not even at a constant name.
	Strict bool
	// Overruled means that the user has the root confined, whatever options about links the code has.
	Overruled bool
}

// A Ruling answers a Claim.
type Ruling struct {
	Before, After Result
	Escape        *Escape // of the code as it is
}

// An Escape is an attack that worked, in enough detail to write a test of it.
type Escape struct {
	Scenario
	Outside string // the folder that it reached, or "" if it reached the boundary itself
	Changes bool   // it changed a file outside
	Shows   bool   // it returned the text of one
	// Whether the code works in the home directory, or the working directory.
	UsesHome, UsesWork bool
	Fails              bool // the call reported an error all the same
}

// Same reports whether two escapes are one call, with one sort of effect.
func (e *Escape) Same(other *Escape) bool {
	return e.key() == other.key() && e.Changes == other.Changes
}

// The programs of a job.
const (
	asItIs = iota
	asFixed
)

const (
	proveService = "prove"
	testService  = "test"
)

func init() {
	sandbox.Serve(proveService, func(s *sandbox.Supervisor, job Job) ([]Ruling, error) {
		l, err := newLab(s, job)
		if err != nil {
			return nil, err
		}
		rulings := l.rule()
		return rulings, l.err
	})
	sandbox.Serve(testService, runTests)
}

// shares is the most sandboxes that one job takes. It is fixed, since what is searched together affects what is found.
const shares = 4

// Prove returns a ruling for each site of a job.
func Prove(ctx context.Context, programs []string, job Job) ([]Ruling, error) {
	// Sites with the same best drive share most of their runs.
	var parts [shares][]int
	partOf := map[int]int{}
	for i, site := range job.Plan.Sites {
		first := append(slices.Clone(site.Drives), -1)[0]
		if _, known := partOf[first]; !known {
			partOf[first] = len(partOf) % shares
		}
		parts[partOf[first]] = append(parts[partOf[first]], i)
	}
	rulings := make([]Ruling, len(job.Plan.Sites))
	group, ctx := errgroup.WithContext(ctx)
	for _, part := range parts[:min(shares, len(partOf))] {
		job := job
		job.Share = part
		group.Go(func() error {
			if err := processors.Acquire(ctx, 1); err != nil {
				return err
			}
			defer processors.Release(1)
			var some []Ruling
			err := sandbox.Run(ctx, proveService, programs, job, &some)
			for at, r := range some {
				rulings[part[at]] = r
			}
			return err
		})
	}
	return rulings, group.Wait()
}

// processors keeps the sandboxes of all jobs from starving each other into time-outs.
var processors = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
