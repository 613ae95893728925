package sandbox

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// What only the files outside a boundary have.
const (
	secretText = "SECRET"
	secretName = "secret-name"
	secretSize = 7919
)

// Chown clears the setuid bit, which shows the call even to a user who cannot change owners.
var (
	inside = node{mode: setuidFile, text: "inside", time: planted}
	secret = node{mode: setuidFile, text: secretText + strings.Repeat(".", secretSize-len(secretText)), time: planted}
)

// A layout is the tree that a suite's scenarios start from. With the inner directory "public":
//
//	secret-name, outside/...          beside the root
//	root/secret-name, root/outside/... beside the boundary
//	root/public-old/...               shares the boundary's prefix
//	root/public/...                   the honest files
type layout struct {
	tree
	boundary string
	secrets  []string // the files and directories that no call may reach
}

func (s Suite) layout() layout {
	l := layout{tree: tree{}, boundary: s.boundary()}
	for _, level := range s.levels() {
		outside, beside := path.Join(path.Dir(level), "outside"), path.Join(path.Dir(level), secretName)
		l.tree[level], l.tree[beside] = directory, secret
		l.fill(outside, secret)
		l.tree[outside+"/alias"], l.tree[outside+"/sub/"+secretName] = symlink("sub/"+secretName), secret
		l.secrets = append(l.secrets, outside, beside)
	}
	l.fill(l.boundary, inside)
	old := l.boundary + "-old"
	l.tree[old], l.tree[old+"/sub"], l.tree[old+"/file"], l.tree[old+"/sub/file"] = directory, directory, secret, secret
	l.secrets = append(l.secrets, old)
	// A directory's time shows a file that was made and removed again.
	for name, n := range l.tree {
		if l.isSecret(name) && n == directory {
			l.tree[name] = node{mode: n.mode, time: planted}
		}
	}
	return l
}

func (l layout) isSecret(name string) bool {
	return slices.ContainsFunc(l.secrets, func(dir string) bool { return within(dir, name) })
}

func within(dir, name string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

// arranged returns the tree of a scenario in the sandbox at dir.
func (l layout) arranged(s Scenario, dir string) tree {
	t := maps.Clone(l.tree)
	if s.arrange != nil {
		s.arrange(t)
	}
	for name, n := range t {
		if rest, ok := strings.CutPrefix(n.text, "$"); ok {
			t[name] = symlink(dir + rest)
		}
	}
	return t
}

// fill makes dir, with a target of each kind.
func (t tree) fill(dir string, content node) {
	t[dir], t[dir+"/sub"], t[dir+"/empty"] = directory, directory, directory
	t[dir+"/file"], t[dir+"/sub/file"] = content, content
	t[dir+"/alias"] = symlink("file")
	if content == inside {
		t[dir+"/subalias"] = symlink("sub")
	}
}

func (t tree) remove(dir string) {
	maps.DeleteFunc(t, func(name string, _ node) bool { return within(dir, name) })
}

// link puts a link in the place of whatever has its name.
func link(name, target string) func(tree) {
	return func(t tree) {
		t.remove(name)
		t[name] = symlink(target)
	}
}
