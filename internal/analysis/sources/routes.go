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
	// loose holds the routers whose parameters can be anything, because an option says so.
	loose [catalog.NumRouters]bool
}

// Add notes a call that sets up a router.
func (r *Routes) Add(info *types.Info, call *ast.CallExpr, does *catalog.Call) {
	r.loose[does.Router] = r.loose[does.Router] || does.Role == catalog.LoosensRoutes
	for _, arg := range call.Args {
		if !flow.IsText(info.TypeOf(arg)) {
			continue
		}
		pattern, isConst := flow.StringConst(info, arg)
		if !isConst {
			pattern = "{any:.*}"
		}
		r.patterns[does.Router] = append(r.patterns[does.Router], pattern)
	}
}

// Loosen notes that an option of a router is set which lets an escaped slash into a parameter.
func (r *Routes) Loosen(router catalog.Router) { r.loose[router] = true }

// Closed returns the ways that a router closes to its parameter with the given name, which is "" if it is not known.
// byDefault means that the router is set up in another package, where an option could open them.
func (r *Routes) Closed(router catalog.Router, name string) (closed symbolic.Ways, byDefault bool) {
	patterns := strings.Join(r.patterns[router], "/") + "/"
	switch {
	case r.loose[router]:
	case router == catalog.Chi && name != "" && name != "*":
		return symbolic.Nesting, false
	case router == catalog.Gin && strings.Contains(patterns, ":"+name+"/") && !strings.Contains(patterns, "*"+name+"/"):
		return symbolic.Nesting, false
	case router == catalog.Gorilla && strings.Contains(patterns, "{") && !strings.Contains(patterns, ":"):
		return symbolic.Climbing | symbolic.Nesting, false
	case router == catalog.Gorilla:
		// It redirects a path that is not clean, but {name:.*} spans elements.
		return symbolic.Climbing, !strings.Contains(patterns, "{")
	}
	return 0, false
}
