package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/rootfix/rootfix/internal/prove/agent"
	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/sandbox"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// callLimit ends a call that waits for a network, a database or a signal.
const callLimit = 2 * time.Second

var environment = []string{"HOME=" + Home, "TMPDIR=" + Temp, "USER=user", "PATH=/bin", "GOMAXPROCS=2"}

// A lab runs scenarios. After an error of its own, every run is empty.
type lab struct {
	Job
	supervisor *sandbox.Supervisor
	world      *os.Root
	outcomes   [2]map[string]*outcome // by program and scenario
	// hangs counts each drive's time-outs. After two it is not run again.
	hangs  map[int]int
	spent  time.Duration // of processor time, by the programs
	wasted int           // runs
	err    error
}

func newLab(s *sandbox.Supervisor, job Job) (*lab, error) {
	world, err := os.OpenRoot(sandbox.World)
	return &lab{Job: job, supervisor: s, world: world, outcomes: [2]map[string]*outcome{{}, {}}, hangs: map[int]int{}}, err
}

// run returns the outcome of a scenario, which it runs only once.
func (l *lab) run(program int, s Scenario) *outcome {
	key := s.key()
	if l.outcomes[program][key] == nil {
		l.outcomes[program][key] = l.runAgain(program, s)
	}
	return l.outcomes[program][key]
}

func (l *lab) runAgain(program int, s Scenario) *outcome {
	o := newOutcome()
	if l.err != nil || l.hangs[s.Drive] >= 2 {
		o.broke = hung
		return o
	}
	files, request := l.prepare(s)
	input, err := json.Marshal(request)
	l.err = cmp.Or(l.err, err)
	exit, changes := l.watch(files, s.Race, sandbox.Command{Program: program, Input: input, Limit: callLimit})
	o.changes = changes
	if o.read(exit); exit.TimedOut {
		l.hangs[s.Drive]++
	}
	// The files that were read through a file system count as the paths of the call that made it.
	for _, mark := range o.order {
		for _, c := range changes {
			if l.Plan.Calls[mark].Role == agent.Serves && c.now.Mode.IsRegular() && tree.Within(o.paths[mark][0].Text, c.file) {
				o.paths[mark] = append(o.paths[mark], agent.Path{Text: c.file, Entry: c.file, Final: c.file})
			}
		}
	}
	return o
}

// prepare packs the scenario's archive.
func (l *lab) prepare(s Scenario) (tree.Tree, agent.Request) {
	s, request := s.clone(), agent.Request{Drive: s.Drive, Rounds: s.Rounds}
	if s.Race != nil {
		request.Swapped = s.Race.Dir + "/swap"
	}
	for _, arg := range s.Args {
		if arg == ArchiveData || arg == ArchiveFile {
			format, entries := s.Archive(l.Plan.Drives[s.Drive].Archive)
			if data := pack(format, entries); arg == ArchiveData {
				arg = data
			} else {
				arg = ArchivePath(format)
				s.Files[arg] = tree.Node{Mode: 0o644, Text: data, Time: tree.Planted}
			}
		}
		request.Args = append(request.Args, []byte(arg))
	}
	return s.completed(), request
}

// watch runs a command among some files, and returns what it did to them.
func (l *lab) watch(files tree.Tree, race *Race, c sandbox.Command) (exit sandbox.Exit, changes []change) {
	before := tree.Tree{}
	for name, n := range files {
		before[name[1:]] = n
	}
	l.err = cmp.Or(l.err, l.clear())
	// A path that the code built may be one that no file can have.
	if err := tree.Plant(l.world, nil, before); err != nil || l.err != nil {
		return sandbox.Exit{Status: -1}, nil
	}
	inodes := map[string]uint64{}
	for name := range before {
		if info, err := l.world.Lstat(name); err == nil {
			inodes[name], _, _ = sandbox.Traces(info)
		}
	}
	stop := l.startRace(race)
	c.Dir, c.Env = Work, environment
	exit, l.err = l.supervisor.Exec(c)
	stop()
	l.spent += exit.Spent

	traces := map[string]drive.Access{}
	after, err := tree.Scan(sandbox.World, before, func(name string, info fs.FileInfo) error {
		inode, links, accessed := sandbox.Traces(info)
		switch planted, known := inodes[name]; {
		case name == sandbox.Programs:
			return fs.SkipDir
		case known && inode != planted:
			traces[name] = drive.Removes
		case known && info.Mode()&fs.ModeSymlink == 0 && accessed > tree.LongAgo, known && !info.IsDir() && links > 1:
			traces[name] = drive.Reads
		}
		return nil
	})
	if err != nil { // a tree too deep to walk, say
		return sandbox.Exit{Status: -1}, nil
	}
	return exit, changesOf(before, after, traces)
}

func (l *lab) clear() error {
	entries, err := os.ReadDir(sandbox.World)
	for _, entry := range entries {
		if entry.Name() != sandbox.Programs {
			err = errors.Join(err, l.world.RemoveAll(entry.Name()))
		}
	}
	return errors.Join(err, l.world.Chmod(".", 0o755))
}

func (l *lab) startRace(race *Race) (stop func()) {
	if race != nil {
		if dir, err := l.world.OpenRoot("." + race.Dir); err == nil {
			stop := (&tree.Racer{Root: dir, Name: "swap", Target: race.Target, File: race.File, Pause: 50 * time.Microsecond}).Start()
			return func() { stop(); dir.Close() }
		}
	}
	return func() {}
}
