package plan

import (
	"go/ast"
	"slices"

	"github.com/rootfix/rootfix/fixes/internal/form"
	"github.com/rootfix/rootfix/fixes/internal/form/open"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// maxOpened is the number of opened roots in a package that takes about as many lines as the helpers do.
const maxOpened = 4

// tidy makes units of the covers. It opens the root in place of helpers where that reads better:
// for a loop, for the only function under its root, and wherever the package then needs no helper at all.
func (c *confiner) tidy(covers []*cover) {
	functions := map[string]map[ast.Decl]bool{}
	for _, t := range c.targetOf {
		if functions[t.Root] == nil {
			functions[t.Root] = map[ast.Decl]bool{}
		}
		functions[t.Root][t.Func.Decl] = true
	}
	roots, obstacles := make([]*open.Root, len(covers)), make([]open.Obstacle, len(covers))
	for i, each := range covers {
		if obstacles[i] = open.Scattered; each.canOpen() {
			roots[i], obstacles[i] = open.Plan(each.env, each.paths, each.byStrangers())
		}
	}
	needsNoHelper := len(covers) <= maxOpened && !slices.Contains(roots, nil)
	opened := map[ast.Decl]bool{}
	for i, each := range covers {
		u, first := each.unit(), each.group.targets[0]
		// Two roots in one function would each declare the same error variable.
		if root := roots[i]; root != nil && !opened[first.Func.Decl] && (needsNoHelper || root.InLoop || len(functions[first.Root]) == 1) {
			u.Steps, opened[first.Func.Decl] = []form.Step{root.Step()}, true
		} else if obstacles[i] == "" {
			obstacles[i] = open.Shared
		}
		for j := range u.Outcomes {
			u.Outcomes[j].NotOpened = string(obstacles[i])
		}
		c.plan.Units = append(c.plan.Units, u)
	}
}

// canOpen reports whether all that a cover does is to make calls through an os.Root.
func (c *cover) canOpen() bool {
	return c.strategy != rewrite.Resolve && len(c.raced) == 0 && len(c.params) == 0 && len(c.paths) > 0
}
