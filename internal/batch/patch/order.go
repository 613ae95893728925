package patch

import (
	"go/token"

	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// writeOrder returns the edited files, each after those that hold changes it
// requires. Unless two files require each other, the package then compiles
// wherever a kill stops the writing. Other failures are undone.
func writeOrder(fset *token.FileSet, changes []*rewrite.Change) []*token.File {
	var files []*token.File
	requires := map[*token.File][]*token.File{}
	homes := map[*rewrite.Change][]*token.File{}

	// locate returns the files that a change edits or, if it only groups others, that those edit.
	var locate func(*rewrite.Change) []*token.File
	locate = func(c *rewrite.Change) []*token.File {
		if own, seen := homes[c]; seen {
			return own
		}
		var own, required []*token.File
		for _, edit := range c.Edits {
			if in := fset.File(edit.Pos); len(own) == 0 || own[len(own)-1] != in {
				own = append(own, in)
			}
		}
		homes[c] = own
		files = append(files, own...)
		for _, other := range c.Requires {
			required = append(required, locate(other)...)
		}
		for _, in := range own {
			requires[in] = append(requires[in], required...)
		}
		if own == nil {
			homes[c] = required
		}
		return homes[c]
	}
	for _, c := range changes {
		locate(c)
	}

	var order []*token.File
	placed := map[*token.File]bool{}
	var place func([]*token.File)
	place = func(files []*token.File) {
		for _, in := range files {
			if !placed[in] {
				placed[in] = true
				place(requires[in])
				order = append(order, in)
			}
		}
	}
	place(files)
	return order
}
