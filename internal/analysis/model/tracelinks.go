package model

import (
	"go/ast"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/symbolic"
	"github.com/rootfix/rootfix/internal/analysis/trace"
)

// This file finds the edges that say among whose links a name lands.

// linkNodes returns the nodes that say that a hazard lies among a stranger's links.
func (t *tracer) linkNodes(site *Site, h Hazard, trees map[trace.Node]bool) (nodes []trace.Node) {
	if !h.Kind.IsRaised() || !h.meetsLinks() {
		return nil
	}
	name := h.Path.Tail()
	if tree := t.treeNode(h.Path.Head, site.Func.Decl); trees[tree] && !name.Has(symbolic.Listed) {
		nodes = append(nodes, tree)
	}
	if name.IsStrangers() {
		for _, entry := range t.entriesTo(site.Func.Decl) {
			nodes = append(nodes, trace.AmongLinks(entry, name.Source))
		}
	}
	return nodes
}

// treeNode stands for the links that are made under a root: a field, or else a variable of one declaration.
func (t *tracer) treeNode(root symbolic.Origin, in ast.Node) trace.Node {
	if field := t.pkg.fieldAtHead(path{Head: root}); field != nil {
		return t.names.Place("links under "+field.Name(), field.Pos())
	}
	return t.names.Place("links under "+root.Text, in.Pos())
}

// intoTrees leads from the target of each link to the tree that it is made in, and returns the trees.
func (t *tracer) intoTrees() map[trace.Node]bool {
	trees := map[trace.Node]bool{}
	for _, l := range t.pkg.links {
		for _, root := range l.roots {
			edge := trace.Edge{To: t.treeNode(root, l.decl), Steps: []trace.Step{t.step(l.at, "a link is made here")}, Links: true}
			if trees[edge.To] = true; l.target != nil {
				edge.Source = DescribeSource(l.target)
				t.edges = append(t.edges, edge)
			}
			for _, in := range l.inputs {
				if edge.From = t.want(in); edge.From != "" {
					t.edges = append(t.edges, edge)
				}
			}
		}
	}
	return trees
}

// entriesTo returns the exported functions from which the package's calls lead to a declaration.
func (t *tracer) entriesTo(decl ast.Decl) (entries []*types.Func) {
	start, ok := decl.(*ast.FuncDecl)
	if !ok {
		return nil
	}
	reached := []*types.Func{t.pkg.Info.Defs[start.Name].(*types.Func)}
	seen := map[*types.Func]bool{reached[0]: true}
	for ; len(reached) > 0; reached = reached[1:] {
		if reached[0].Exported() {
			entries = append(entries, reached[0])
		}
		for _, m := range t.pkg.mentionsOf(reached[0]) {
			if caller := m.fn.object; caller != nil && !seen[caller] {
				reached, seen[caller] = append(reached, caller), true
			}
		}
	}
	return entries
}

// intoHelpers tells the functions that the package calls in others about its links. An extractor may leave modes and times to them.
func (t *tracer) intoHelpers() {
	told := map[trace.Node]bool{}
	done := map[string]bool{}
	for _, l := range t.pkg.links {
		if l.target == nil || done[l.target.Kind] {
			continue
		}
		done[l.target.Kind] = true
		steps := []trace.Step{t.step(l.at, "a link is made here")}
		for _, fn := range t.pkg.functions {
			for _, call := range fn.calls {
				if call.object == nil || call.object.Pkg() == t.pkg.Pass.Pkg || !t.pkg.InModule(call.object.Pkg()) {
					continue
				}
				if node := trace.AmongLinks(call.object, l.target); !told[node] {
					told[node] = true
					t.edges = append(t.edges, trace.Edge{To: node, Source: DescribeSource(l.target), Steps: steps, Links: true})
				}
			}
		}
	}
}
