package fixes

import (
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/edit"
	"github.com/rootfix/rootfix/fixes/internal/files"
	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/home"
	"github.com/rootfix/rootfix/fixes/internal/plan"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// A need is what some units ask of one home.
type need struct {
	names    []helpers.Name
	features helpers.Features
}

// write returns a change for each of some units that are applied together, or of which a host applies any.
// The units of one file share its change, since they share its imports.
func (r *run) write(units []*plan.Unit) map[*plan.Unit]*rewrite.Change {
	drafts, ofFile := map[*files.File]*edit.Draft{}, map[*files.File]*rewrite.Change{}
	draft := func(file *files.File) *edit.Draft {
		if drafts[file] == nil {
			drafts[file], ofFile[file] = edit.New(r.pkg, file), new(rewrite.Change)
		}
		return drafts[file]
	}
	needs, ofHome := map[*home.Home]*need{}, map[*home.Home]*rewrite.Change{}
	var homes []*home.Home
	names := form.NewNames(r.pkg, nil)
	for _, u := range units {
		names.Adopt(u.Names)
	}
	changes := map[*plan.Unit]*rewrite.Change{}
	for _, u := range units {
		var parts []*rewrite.Change
		h := r.homeOf(u)
		for _, step := range u.Steps {
			file := r.pkg.FileAt(step.At.Pos())
			step.Write(&form.Writer{Draft: draft(file), Info: r.pkg.Info, Names: names, Helper: h.Code})
			parts = appendNew(parts, ofFile[file])
		}
		if h != nil {
			if needs[h] == nil {
				needs[h], ofHome[h], homes = new(need), new(rewrite.Change), append(homes, h)
				if h.File != nil {
					draft(h.File)
					ofHome[h] = ofFile[h.File]
				}
			}
			wanted, features := u.Needs()
			for _, name := range wanted {
				needs[h].names = appendNew(needs[h].names, name)
			}
			needs[h].features |= features
			parts = appendNew(parts, ofHome[h])
		}
		for _, part := range parts {
			for _, other := range parts {
				// Helpers compile without their callers, if they have a file to themselves.
				if other != part && (part != ofHome[h] || h.File != nil) {
					part.Requires = appendNew(part.Requires, other)
				}
			}
		}
		changes[u] = parts[0]
	}
	for _, h := range homes {
		if n := needs[h]; h.File != nil {
			h.Write(drafts[h.File], n.names, n.features)
		} else {
			ofHome[h].Helpers = []*rewrite.HelperFile{h.Request(r.pkg.Pass.Pkg.Name(), n.names, n.features)}
		}
	}
	for file, d := range drafts {
		ofFile[file].Edits = d.Edits()
	}
	return changes
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
