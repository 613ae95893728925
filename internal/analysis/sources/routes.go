package sources

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// Routes holds what a package tells its routers, which limits what their parameters can be.
// The zero Routes is that of a package which registers none.
type Routes struct {
	patterns [catalog.NumRouters][]string
	// loose holds the routers whose parameters can be anything: an option says so, or a pattern is out of sight.
	loose [catalog.NumRouters]bool
}

// Add notes a call that sets up a router.
func (r *Routes) Add(info *types.Info, call *ast.CallExpr, does *catalog.Call) {
	r.loose[does.Router] = r.loose[does.Router] || does.Role == catalog.LoosensRoutes
	for _, arg := range call.Args {
		if flow.IsText(info.TypeOf(arg)) {
			pattern, isConst := flow.StringConst(info, arg)
			r.patterns[does.Router], r.loose[does.Router] = append(r.patterns[does.Router], pattern), r.loose[does.Router] || !isConst
		}
	}
}

// Loosen notes that an option of a router is set which lets an escaped slash into a parameter.
func (r *Routes) Loosen(router catalog.Router) { r.loose[router] = true }

// Closed returns the ways that a router closes to its parameter with the given name, which is "" if it is not known.
func (r *Routes) Closed(router catalog.Router, name string) symbolic.Ways {
	patterns := strings.Join(r.patterns[router], "/") + "/"
	switch {
	case r.loose[router]:
	case router == catalog.Chi && name != "" && name != "*":
		return symbolic.Nesting
	case router == catalog.Gin && strings.Contains(patterns, ":"+name+"/") && !strings.Contains(patterns, "*"+name+"/"):
		return symbolic.Nesting
	case router == catalog.Gorilla && strings.Contains(patterns, ":"):
		return symbolic.Climbing // it redirects a path that is not clean, but {name:.*} spans elements
	case router == catalog.Gorilla && strings.Contains(patterns, "{"):
		return symbolic.Climbing | symbolic.Nesting
	}
	return 0
}
