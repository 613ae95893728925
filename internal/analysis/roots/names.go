package roots

import (
	"fmt"
	"slices"
	"strings"
)

// IsAmong reports whether one of the names is the node's. A name may start
// with the package's name, its import path, or the last elements of that.
func (n Node) IsAmong(names []string) bool {
	return n.Name() != "" && slices.ContainsFunc(names, func(name string) bool {
		return name == n.Name() || name == n.qualified() || n[0] != ' ' && strings.HasSuffix(n.qualified(), "/"+name)
	})
}

// Name returns what to call a root: [Node.Name], unless a root of another package has that too.
func (d *Decisions) Name(root Node) string {
	if name, ok := d.names[root]; ok {
		return name
	}
	return root.Name()
}

// tellApart gives roots of one name as much of their import paths as it takes.
func (d *Decisions) tellApart(all []Evidence) {
	d.names = map[Node]string{}
	byName := map[string][]Node{}
	for _, e := range all {
		for _, u := range e.Uses {
			if name := u.Root.Name(); !slices.Contains(byName[name], u.Root) {
				byName[name] = append(byName[name], u.Root)
			}
		}
	}
	for _, alike := range byName {
		for _, root := range alike {
			name, longer := root.Name(), strings.Split(root.qualified(), "/")
			isShared := func(other Node) bool { return other != root && other.IsAmong([]string{name}) }
			for i := len(longer) - 1; i >= 0 && slices.ContainsFunc(alike, isShared); i-- {
				name = strings.Join(longer[i:], "/")
				d.names[root] = name
			}
		}
	}
}

// An UnknownError reports a name that is no root's.
type UnknownError struct {
	Name    string
	Nearest string // "" if there are no roots
}

func (e *UnknownError) Error() string {
	if e.Nearest == "" {
		return fmt.Sprintf("unknown root %q: no finding in these packages has a root", e.Name)
	}
	return fmt.Sprintf("unknown root %q (did you mean %s?)", e.Name, e.Nearest)
}

// Check returns an [*UnknownError] for the first name that is no root's, with the nearest of reported.
// A root stays known once its findings are fixed, so that a setting which names it still holds.
func (d *Decisions) Check(names []string, reported []Node) error {
	for _, name := range names {
		if slices.ContainsFunc(d.nodes, func(n Node) bool { return n.IsAmong([]string{name}) }) {
			continue
		}
		err, least := &UnknownError{Name: name}, 0
		for _, root := range reported {
			// What the user leaves out at the start, such as the package, costs nothing.
			known := d.Name(root)
			far := min(distance(name, known), distance(name, known[max(0, len(known)-len(name)):]))
			if err.Nearest == "" || far < least {
				err.Nearest, least = known, far
			}
		}
		return err
	}
	return nil
}

// distance is the Levenshtein distance, without regard to case.
func distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
