package sandbox

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/tree"
)

// What only the files outside a boundary have.
const (
	secretText = "SECRET"
	secretName = "secret-name"
	secretSize = 7919
)

var (
	inside = tree.Node{Mode: tree.SetuidFile, Text: "inside", Time: tree.Planted}
	secret = tree.Node{Mode: tree.SetuidFile, Text: secretText + strings.Repeat(".", secretSize-len(secretText)), Time: tree.Planted}
)

// A layout is the tree that a suite's scenarios start from. With the inner directory "public":
//
//	secret-name, outside/...          beside the root
//	root/secret-name, root/outside/... beside the boundary
//	root/public-old/...               shares the boundary's prefix
//	root/public/...                   the honest files
type layout struct {
	tree     tree.Tree
	boundary string
	secrets  []string // the files and directories that no call may reach
}

func (s Suite) layout() layout {
	l := layout{tree: tree.Tree{}, boundary: s.boundary()}
	for _, level := range s.levels() {
		outside, beside := path.Join(path.Dir(level), "outside"), path.Join(path.Dir(level), secretName)
		l.tree[level], l.tree[beside] = tree.Directory, secret
		fill(l.tree, outside, secret)
		l.tree[outside+"/alias"], l.tree[outside+"/sub/"+secretName] = tree.Symlink("sub/"+secretName), secret
		l.secrets = append(l.secrets, outside, beside)
	}
	fill(l.tree, l.boundary, inside)
	old := l.boundary + "-old"
	l.tree[old], l.tree[old+"/sub"], l.tree[old+"/file"], l.tree[old+"/sub/file"] = tree.Directory, tree.Directory, secret, secret
	l.secrets = append(l.secrets, old)
	// A directory's time shows a file that was made and removed again.
	for name, n := range l.tree {
		if l.isSecret(name) && n == tree.Directory {
			l.tree[name] = tree.Node{Mode: n.Mode, Time: tree.Planted}
		}
	}
	return l
}

func (l layout) isSecret(name string) bool {
	return slices.ContainsFunc(l.secrets, func(dir string) bool { return tree.Within(dir, name) })
}

// arranged returns the tree of a scenario in the sandbox at dir.
func (l layout) arranged(s Scenario, dir string) tree.Tree {
	t := maps.Clone(l.tree)
	if s.arrange != nil {
		s.arrange(t)
	}
	for name, n := range t {
		if rest, ok := strings.CutPrefix(n.Text, "$"); ok {
			t[name] = tree.Symlink(dir + rest)
		}
	}
	return t
}

// fill makes dir, with a target of each kind.
func fill(t tree.Tree, dir string, content tree.Node) {
	t[dir], t[dir+"/sub"], t[dir+"/empty"] = tree.Directory, tree.Directory, tree.Directory
	t[dir+"/file"], t[dir+"/sub/file"] = content, content
	t[dir+"/alias"] = tree.Symlink("file")
	if content == inside {
		t[dir+"/subalias"] = tree.Symlink("sub")
	}
}

// link puts a link in the place of whatever has its name.
func link(name, target string) func(tree.Tree) {
	return func(t tree.Tree) {
		t.Remove(name)
		t[name] = tree.Symlink(target)
	}
}
