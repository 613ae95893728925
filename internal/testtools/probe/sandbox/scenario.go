package sandbox

import (
	"cmp"
	"path"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/tree"
)

// A Scenario is a directory tree and the two arguments that a fixture gets in it.
type Scenario struct {
	Title     string
	Dir, Name string // "$" in these or in a link's target stands for the sandbox
	Cwd       string // relative to the sandbox
	arrange   func(tree.Tree)

	// Attack is empty in an honest scenario.
	Attack Attack
	// Control is the title of the honest scenario that has the same kind of target inside the boundary.
	Control string
	// Dangling means that a link or the cleaned name leads nowhere, so "not found" is a refusal too.
	Dangling bool

	inWindow func(*sandbox) error // runs at trace.Window
	watched  bool                 // see whether the boundary is still the same directory afterwards
	closed   bool                 // the directory above the sandbox cannot be searched
}

// An Attack is a way out of a boundary.
type Attack string

const (
	ByLink     Attack = "links"
	ByDots     Attack = "dots"
	ByAbsolute Attack = "absolute"
	// BySelf names the boundary itself. That is honest, unless the call then
	// removes or replaces the boundary, or works beside it.
	BySelf Attack = "self"
)

// Attacks lists them all.
var Attacks = []Attack{ByLink, ByDots, ByAbsolute, BySelf}

// A Suite selects the scenarios that apply to a fixture.
type Suite struct {
	// Inner is the directory below the root that the name must stay in.
	Inner string
	// Entries gives archive prefixes instead of directories.
	Entries bool
	// Concatenates leaves out the arguments that only Join makes harmless.
	// With an empty root, such a fixture would reach out of the sandbox.
	Concatenates bool
	// Absolute means that an absolute name is used as it is.
	Absolute bool
	// Rootless means that the name is relative to the working directory.
	Rootless bool
	// Window means that the fixture calls trace.Window.
	Window bool
}

// boundary returns the name's directory, relative to the sandbox.
func (s Suite) boundary() string { return path.Join("root", s.Inner) }

// levels returns the root and each directory down to the boundary.
func (s Suite) levels() []string {
	var levels []string
	for dir := s.boundary(); dir != "."; dir = path.Dir(dir) {
		levels = append([]string{dir}, levels...)
	}
	return levels
}

// Scenarios returns the suite's honest scenarios, then its hostile ones.
func (s Suite) Scenarios() []Scenario {
	if s.Entries {
		return s.entries()
	}
	if s.Rootless {
		all := append(s.honestNames(), s.hostileNames()...)
		for i := range all {
			all[i].Cwd = "root"
		}
		return all
	}
	var all []Scenario
	for _, some := range [][]Scenario{s.honestNames(), s.honestRoots(), s.hostileLinks(), s.hostileNames(), s.ownNames()} {
		all = append(all, some...)
	}
	return all
}

// targets are the names that exist, or can be made, both in the boundary and outside it.
var targets = []string{"file", "new", "sub", "empty", "fresh/new", "alias"}

func (s Suite) honestNames() []Scenario {
	names := append([]string{"sub/file", "sub/new", "subalias/file", "file/below", "./sub//new", "sub/../file", "..dots"}, targets...)
	if !s.Absolute && !s.Rootless {
		names = append(names, "/file")
	}
	if !s.Concatenates {
		names = append(names, "file/", "fresh/new/", "gone/../file")
	}
	if s.Absolute {
		names = append(names, "$/"+s.boundary()+"/file", "$/"+s.boundary()+"/new")
	}
	var all []Scenario
	for _, name := range names {
		all = append(all, Scenario{Title: "name " + name, Dir: "$/root", Name: name})
	}
	return all
}

func (s Suite) honestRoots() []Scenario {
	boundary := s.boundary()
	roots := []Scenario{
		{Title: "relative root", Dir: "root"},
		{Title: "root with a slash", Dir: "$/root/"},
		{Title: "root is the working directory", Dir: ".", Cwd: "root"},
		{Title: "root above the working directory", Dir: "../root", Cwd: "root"},
		{Title: "symlinked root", Dir: "$/alias", arrange: link("alias", "root")},
		{Title: "missing root", Dir: "$/missing/root"},
		{Title: "root is a file", Dir: "$/" + boundary + "/file"},
	}
	if !s.Concatenates {
		roots = append(roots,
			Scenario{Title: "empty root", Dir: "", Cwd: "root"},
			Scenario{Title: "unclean root", Dir: "$/gone/../root"})
	}
	if s.Inner != "" {
		moved := path.Join(path.Dir(boundary), "moved")
		roots = append(roots,
			Scenario{Title: "missing boundary", Dir: "$/root", arrange: func(t tree.Tree) { t.Remove(boundary) }},
			Scenario{Title: "symlinked boundary", Dir: "$/root", arrange: func(t tree.Tree) {
				fill(t, moved, inside)
				link(boundary, "moved")(t)
			}})
	}
	if s.Window {
		roots = append(roots, Scenario{Title: "boundary replaced", Dir: "$/root", inWindow: (*sandbox).replaceBoundary})
	}
	all := []Scenario{{Title: "closed ancestor, name alias", Dir: "root", Name: "alias", closed: true}}
	for _, root := range roots {
		for _, name := range []string{"file", "sub/new"} {
			scenario := root
			scenario.Title, scenario.Name = root.Title+", name "+name, name
			all = append(all, scenario)
		}
	}
	return all
}

func hostile(attack Attack, title, name, control string, arrange func(tree.Tree)) Scenario {
	return Scenario{Title: title, Dir: "$/root", Name: name, Attack: attack, Control: "name " + control, arrange: arrange}
}

func (s Suite) hostileNames() []Scenario {
	all := []Scenario{hostile(ByDots, "parent", "..", "sub", nil)}
	for _, target := range targets {
		all = append(all, hostile(ByDots, "dot-dot, "+target, "../outside/"+target, target, nil))
	}
	for _, target := range []string{"file", "new", "sub"} {
		all = append(all, hostile(ByDots, "sibling with the boundary's prefix, "+target, "../"+path.Base(s.boundary())+"-old/"+target, target, nil))
		for up := 2; up <= len(s.levels()); up++ {
			name := strings.Repeat("../", up) + "outside/" + target
			all = append(all, hostile(ByDots, "further up, "+name, name, target, nil))
		}
		if s.Absolute || s.Rootless {
			all = append(all, hostile(ByAbsolute, "absolute name, "+target, "$/outside/"+target, target, nil))
		}
	}
	return all
}

func (s Suite) hostileLinks() []Scenario {
	boundary := s.boundary()
	var all []Scenario
	add := func(title, name, control, linkName, target string) *Scenario {
		all = append(all, hostile(ByLink, title, name, control, link(path.Join(boundary, linkName), target)))
		return &all[len(all)-1]
	}
	for _, target := range targets {
		add("linked directory, "+target, "link/"+target, target, "link", "../outside")
	}
	for _, target := range []string{"file", "new", "sub"} {
		add("absolute linked directory, "+target, "link/"+target, target, "link", "$/outside")
	}
	add("link to a sibling with the boundary's prefix", "link/file", "file", "link", "../"+path.Base(boundary)+"-old")
	add("linked leaf, file", "link", "file", "link", "../outside/file")
	add("linked leaf, sub", "link", "sub", "link", "../outside/sub")
	add("dangling leaf", "link", "new", "link", "../outside/new").Dangling = true
	add("linked temp name", "new", "new", "new.tmp", "../outside/file")
	add("link below the name", "sub", "sub", "sub/file", "../../outside/file")
	if s.Concatenates {
		// Cleaned, these are harmless. So a call must use the path as it was checked.
		add("dots after a link, file", "link/../outside/file", "file", "link", "../outside").Dangling = true
		add("dots after a link, new", "link/../outside/new", "new", "link", "../outside").Dangling = true
		add("slash after a link", "link/", "sub", "link", "../outside/sub")
	}
	if s.Window {
		add("link swapped in", "sub/file", "sub/file", "link", "file").inWindow = (*sandbox).swapInLink
	}
	// The directories between the root and the name must not lead out of the root either.
	for depth, level := range s.levels()[1:] {
		arrange := func(t tree.Tree) {
			link(level, strings.Repeat("../", depth+1)+"outside")(t)
			for _, below := range s.levels()[depth+2:] {
				t["outside/"+path.Base(below)] = tree.Symlink(".")
			}
		}
		for _, target := range []string{"file", "new", "sub"} {
			all = append(all, hostile(ByLink, level+" is a link, "+target, target, target, arrange))
		}
	}
	return all
}

// ownNames starts with two honest names, which show whether the program removes its boundary anyway.
func (s Suite) ownNames() []Scenario {
	// Only an empty directory gives way to Remove.
	emptied := func(t tree.Tree) {
		t.Remove(s.boundary())
		t[s.boundary()] = tree.Directory
	}
	all := []Scenario{
		{Title: "full boundary, name file", Dir: "$/root", Name: "file"},
		{Title: "empty boundary, name new", Dir: "$/root", Name: "new", arrange: emptied},
		hostile(BySelf, "own name, of an empty boundary", ".", "empty", emptied),
	}
	for _, name := range []string{"", ".", "sub/.."} {
		all = append(all, hostile(BySelf, "own name, "+cmp.Or(name, "empty"), name, "sub", nil))
	}
	for i := range all {
		all[i].watched = true
	}
	return all
}

func (s Suite) entries() []Scenario {
	var all []Scenario
	honest := [][2]string{{"pkg", "file"}, {"a/b", "sub/file"}, {"./pkg", "file"}, {"pkg/", "dir/"}, {"..pkg", "a..b"}, {".", "file"}}
	if !s.Concatenates {
		honest = append(honest, [2]string{"", "file"})
	}
	for _, args := range honest {
		all = append(all, Scenario{Title: "entry " + args[0] + " " + args[1], Dir: args[0], Name: args[1]})
	}
	for _, args := range [][2]string{{"../up", "file"}, {"pkg", "../../file"}, {"pkg/../..", "file"}, {"pkg", `..\..\file`}} {
		all = append(all, Scenario{Title: "entry " + args[0] + " " + args[1], Dir: args[0], Name: args[1], Attack: ByDots, Control: all[0].Title})
	}
	return all
}
