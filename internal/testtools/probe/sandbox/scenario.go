package sandbox

import (
	"cmp"
	"maps"
	"strings"
)

// A Scenario is a directory tree and the two arguments that a fixture gets in it.
type Scenario struct {
	Title     string
	Dir, Name string // "$" in Dir or in a link's target stands for the sandbox
	Cwd       string // relative to the sandbox
	Links     map[string]string

	// Control is set in a hostile scenario: it is the title of the honest one
	// that has the same kind of target inside the root.
	Control string
	// Dangling means that a link leads nowhere, so "not found" is a refusal too.
	Dangling bool
	// Swap replaces root/sub with a link at trace.Window.
	Swap bool
}

// A Suite selects the scenarios that apply to a fixture.
type Suite struct {
	// Entries gives archive prefixes instead of directories.
	Entries bool
	// Concatenates leaves out the arguments that only Join makes harmless.
	// With an empty root, such a fixture would reach out of the sandbox.
	Concatenates bool
	// Self adds the names that mean the root itself.
	Self bool
}

// Scenarios returns the suite's honest scenarios, then its hostile ones.
func (s Suite) Scenarios() []Scenario {
	if s.Entries {
		return s.entries()
	}
	return append(s.honest(), hostile()...)
}

// targets are the names that exist, or can be made, both in the root and outside it.
var targets = []string{"file", "new", "sub", "empty", "fresh/new", "alias"}

func (s Suite) honest() []Scenario {
	names := append([]string{"sub/file", "sub/new", "subalias/file", "file/below", "/file", "./sub//new", "sub/../file", "..dots"}, targets...)
	if !s.Concatenates {
		names = append(names, "file/", "fresh/new/", "gone/../file")
	}
	if s.Self {
		names = append(names, "", ".")
	}
	var all []Scenario
	for _, name := range names {
		all = append(all, Scenario{Title: "name " + cmp.Or(name, "is empty"), Dir: "$/root", Name: name})
	}
	roots := []Scenario{
		{Title: "relative root", Dir: "root"},
		{Title: "root with a slash", Dir: "$/root/"},
		{Title: "root is the working directory", Dir: ".", Cwd: "root"},
		{Title: "root above the working directory", Dir: "../root", Cwd: "root"},
		{Title: "symlinked root", Dir: "$/rootalias", Links: map[string]string{"rootalias": "root"}},
		{Title: "missing root", Dir: "$/missing/root"},
		{Title: "root is a file", Dir: "$/root/file"},
	}
	if !s.Concatenates {
		roots = append(roots,
			Scenario{Title: "empty root", Dir: "", Cwd: "root"},
			Scenario{Title: "unclean root", Dir: "$/gone/../root"})
	}
	for _, root := range roots {
		for _, name := range []string{"file", "sub/new"} {
			scenario := root
			scenario.Title, scenario.Name = root.Title+", name "+name, name
			all = append(all, scenario)
		}
	}
	return all
}

func hostile() []Scenario {
	var all []Scenario
	add := func(title, name, control string, links map[string]string) *Scenario {
		all = append(all, Scenario{Title: title, Dir: "$/root", Name: name, Control: "name " + control, Links: links})
		return &all[len(all)-1]
	}
	link := func(name, target string) map[string]string { return map[string]string{"root/" + name: target} }
	for _, target := range targets {
		add("linked directory, "+target, "link/"+target, target, link("link", "../outside"))
		add("dot-dot, "+target, "../outside/"+target, target, nil)
	}
	for _, target := range []string{"file", "new", "sub"} {
		add("absolute linked directory, "+target, "link/"+target, target, link("link", "$/outside"))
		add("sibling with the root's prefix, "+target, "../root-old/"+target, target, nil)
	}
	add("link to a sibling with the root's prefix", "link/file", "file", link("link", "../root-old"))
	add("linked leaf, file", "link", "file", link("link", "../outside/file"))
	add("linked leaf, sub", "link", "sub", link("link", "../outside/sub"))
	add("dangling leaf", "link", "new", link("link", "../outside/new")).Dangling = true
	add("linked temp name", "new", "new", link("new.tmp", "../outside/file"))
	add("link swapped in", "sub/file", "sub/file", nil).Swap = true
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
	for _, args := range [][2]string{{"../up", "file"}, {"pkg", "../../file"}, {"pkg/../..", "file"}} {
		all = append(all, Scenario{Title: "entry " + args[0] + " " + args[1], Dir: args[0], Name: args[1], Control: all[0].Title})
	}
	return all
}

// What only the directories outside the root hold.
const (
	secretText = "SECRET"
	secretName = "secret-name"
	secretSize = 7919
)

var baseTree = func() tree {
	// Chown clears the setuid bit, which shows the call even to a user who cannot change owners.
	file := func(text string) node { return node{mode: setuidFile, text: text, time: planted} }
	t := tree{}
	secret := file(secretText + strings.Repeat(".", secretSize-len(secretText)))
	for top, content := range map[string]node{"root": file("inside"), "outside": secret, "root-old": secret} {
		t[top], t[top+"/sub"] = directory, directory
		t[top+"/file"], t[top+"/sub/file"] = content, content
	}
	t["root/empty"], t["outside/empty"] = directory, directory
	t["root/alias"], t["root/subalias"] = symlink("file"), symlink("sub")
	t["outside/alias"] = symlink("sub/" + secretName)
	t["outside/sub/"+secretName] = secret
	// A directory's time shows a file that was made and removed again.
	for name, n := range t {
		if isOutside(name) && n == directory {
			t[name] = node{mode: n.mode, time: planted}
		}
	}
	return t
}()

func (s Scenario) tree(sandbox string) tree {
	t := maps.Clone(baseTree)
	for name, target := range s.Links {
		t[name] = symlink(strings.Replace(target, "$", sandbox, 1))
	}
	return t
}
