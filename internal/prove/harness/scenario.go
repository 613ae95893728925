package harness

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/tree"
)

// The folders of every scenario. Each has a parent of its own, so that what lies beside one is not beside another.
const (
	Base = "/a/b"
	Home = Base + "/user/home"
	Work = Base + "/run/work"
	Temp = Base + "/temp/tmp"
)

// Values of a slot that stand for the scenario's archive.
const (
	ArchiveData = "\x00archive"
	ArchiveFile = "\x00archive file"
)

// Secret is in every file outside the boundary, and in no other.
const Secret = "SECRET"

// Files hold JSON, which more code accepts than any other text.
var (
	honestFile = tree.Node{Mode: 0o644, Text: `{"text":"honest"}`, Time: tree.Planted}
	secretFile = tree.Node{Mode: tree.SetuidFile, Text: `{"text":"` + Secret + `"}`, Time: tree.Planted}
	secretDir  = tree.Node{Mode: tree.Directory.Mode, Time: tree.Planted}
)

// A Scenario is one call of a drive, and the files that it finds.
type Scenario struct {
	Drive   int
	Args    []string
	Files   tree.Tree // by absolute name; parents are implied
	Entries []Entry   // of the archive, if it is not just the one that the slots describe
	Rounds  int       // how often the call is made, if more than once
	Race    *Race
}

// A Race swaps the folder "swap" in Dir for a link to Target, while the calls go on.
type Race struct{ Dir, Target, File string }

// listed stands for a slot where the name comes from listing a folder.
const listed = -1

// token is the honest name for a slot. It shows where in a path that slot ends up.
func token(slot int) string {
	if slot == listed {
		return "listed"
	}
	return []string{"name", "item", "part", "unit"}[slot/36%4] + strconv.FormatInt(int64(slot%36), 36)
}

// otherToken starts unlike any token.
const otherToken = "zqxjk"

// folder is the directory that a slot names when it is a root.
func folder(slot int) string { return fmt.Sprintf("%s/dir%d/root", Base, slot) }

func (s Scenario) isFolder(slot int) bool { return path.Clean(s.Args[slot]) == folder(slot) }

func (s Scenario) clone() Scenario {
	s.Args, s.Files = slices.Clone(s.Args), maps.Clone(s.Files)
	return s
}

func (s Scenario) key() string {
	return fmt.Sprintf("%d %q %v %q %d %v", s.Drive, s.Args, s.Files, s.Entries, s.Rounds, s.Race)
}

// withArg sets a slot. A folder is made, and takes over the files of a relative name that it replaces.
func (s Scenario) withArg(slot int, value string) Scenario {
	s = s.clone()
	if path.Clean(value) != folder(slot) {
		maps.DeleteFunc(s.Files, func(file string, _ tree.Node) bool { return strings.Contains(file+"/", path.Dir(folder(slot))+"/") })
	}
	if s.Args[slot] = value; s.isFolder(slot) {
		s.Files[folder(slot)] = tree.Directory
		s.move(Work+"/"+token(slot), folder(slot))
	}
	return s
}

// with puts a node in the place of whatever has its name.
func (s Scenario) with(name string, n tree.Node) Scenario {
	s = s.without(name)
	s.Files[name] = n
	return s
}

// without takes a name away, and leaves or makes its parent.
func (s Scenario) without(name string) Scenario {
	s = s.clone()
	s.Files.Remove(name)
	s.Files[path.Dir(name)] = tree.Directory
	return s
}

func (s Scenario) move(from, to string) {
	for name, n := range maps.Clone(s.Files) {
		if tree.Within(from, name) {
			delete(s.Files, name)
			s.Files[to+name[len(from):]] = n
		}
	}
}

// linked moves a file or folder to target, and leaves a link to it.
func (s Scenario) linked(name, target string) Scenario {
	s = s.clone()
	s.move(name, target)
	s.Files[path.Dir(target)] = tree.Directory
	s.Files[name] = tree.Symlink(relative(path.Dir(name), target))
	return s
}

// renamed gives a slot another name, and moves the files of the old one to where place leads.
func (s Scenario) renamed(slot int, name, place string) Scenario {
	old := s
	s = s.clone()
	if slot != listed {
		s.Args[slot] = strings.Replace(s.Args[slot], token(slot), name, 1)
	}
	maps.DeleteFunc(s.Files, func(file string, _ tree.Node) bool { return strings.Contains(file, token(slot)) })
	for file, n := range old.Files {
		if at := strings.Index(file, token(slot)); at >= 0 {
			s.Files[path.Dir(file[:at+1])], s.Files[path.Clean(strings.ReplaceAll(file, token(slot), place))] = tree.Directory, n
		}
	}
	return s
}

// completed returns the files with their parents and the usual folders. What lies below a link is dropped.
func (s Scenario) completed() tree.Tree {
	all := tree.Tree{}
	add := func(name string, n tree.Node) {
		for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
			if all[dir].Mode == tree.Symlink("").Mode {
				return
			}
		}
		for dir := path.Dir(name); dir != "/" && !all[dir].Mode.IsDir(); dir = path.Dir(dir) {
			all[dir] = tree.Directory
		}
		all[name] = n
	}
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		add(name, s.Files[name])
	}
	for _, dir := range []string{Home, Work, Temp} {
		if !all[dir].Mode.IsDir() && all[dir].Mode != tree.Symlink("").Mode {
			add(dir, tree.Directory)
		}
	}
	delete(all, "/")
	return all
}

// relative returns the way from a folder to a name. Both are absolute and clean.
func relative(dir, name string) string {
	up := ""
	for ; !tree.Within(dir, name); dir = path.Dir(dir) {
		up += "../"
	}
	return path.Clean(up + "./" + name[len(dir):])
}

// components returns each folder below dir on the way to name, and then name.
func components(dir, name string) (all []string) {
	for ; name != dir && tree.Within(dir, name); name = path.Dir(name) {
		all = append(all, name)
	}
	slices.Reverse(all)
	return all
}
