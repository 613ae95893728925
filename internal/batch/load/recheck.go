package load

import (
	"go/token"
	"slices"
)

// everything stands, among the names that are wanted of a package, for all that it exports.
const everything = "*"

// Recheck reads and checks a named package again, with other overlay contents,
// against the dependencies as the last check left them. It returns the unit in
// a graph of its own, and changes nothing in g.
//
// g must be listed with Config.Keep. The package must have the files and the
// imports that it had, and its dependencies must not have changed.
func (g *Graph) Recheck(p *Package, contents map[string][]byte) (*Graph, *Unit) {
	again, fresh := *g, *p
	again.overlay.contents = contents
	again.Packages = slices.Clone(g.Packages)
	again.Packages[slices.Index(g.Packages, p)] = &fresh
	// One file set for all versions would grow with each edit.
	again.Fset = token.NewFileSet()
	again.Fset.AddExistingFiles(slices.Collect(g.Fset.Iterate)...)

	fresh.Files, fresh.Errors, fresh.faulty = nil, nil, false
	for _, old := range p.Files {
		f := &File{Name: old.Name, Cgo: old.Cgo}
		if err := again.readFile(f); err != nil {
			fresh.Errors = append(fresh.Errors, Error{Message: err.Error()})
		}
		f.text, fresh.Files = f.Content, append(fresh.Files, f)
	}
	return &again, again.check(&fresh, true)
}
