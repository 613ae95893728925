package choose

import (
	"context"
	"maps"

	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Carry lets the fixes hand their roots to other packages of the module, where they would
// otherwise check a path and pass its text. It follows Avoid, and changes no protected file.
func (p *Plan) Carry(ctx context.Context) error {
	named := map[string]bool{}
	for _, pkg := range p.Result.Packages {
		named[pkg.Path] = true
	}
	asked := map[rewrite.Parameter]bool{}
	for _, pkg := range p.Result.Packages {
		for _, f := range pkg.Findings {
			if f.Asks != nil && named[f.Asks.Package] {
				asked[*f.Asks] = true
			}
		}
	}
	for len(asked) > 0 {
		p.ask(asked)
		if err := p.replan(ctx); err != nil {
			return err
		}
		asked = maps.Clone(p.choice.Asked)
		if !p.dropUnwritable(asked) {
			return nil
		}
	}
	if len(p.choice.Asked) == 0 {
		return nil
	}
	p.ask(nil)
	return p.replan(ctx)
}

// ask chooses the parameters that get a variant. Caller and callee need one path type, so their module shares its support code.
func (p *Plan) ask(asked map[rewrite.Parameter]bool) {
	p.choice.Asked, p.choice.Shared = asked, map[string]bool{}
	maps.Copy(p.choice.Shared, p.sharing)
	packages := packagesOf(asked)
	for _, pkg := range p.Result.Packages {
		if packages[pkg.Path] {
			p.choice.Shared[pkg.Module.Path] = true
		}
	}
}

// dropUnwritable takes out the parameters of each package whose fixes need a protected file, and reports
// whether it took any. If only another package's fixes need one, as for the shared support code, it takes out all.
func (p *Plan) dropUnwritable(asked map[rewrite.Parameter]bool) bool {
	if p.canWrite(p.Result.Packages...) {
		return false
	}
	before, packages := len(asked), packagesOf(asked)
	for _, pkg := range p.Result.Packages {
		if packages[pkg.Path] && !p.canWrite(pkg) {
			maps.DeleteFunc(asked, func(param rewrite.Parameter, _ bool) bool { return param.Package == pkg.Path })
		}
	}
	if len(asked) == before {
		clear(asked)
	}
	return before > 0
}

// carriedBy returns the parameters whose variants the candidates' fixes call.
func carriedBy(all []candidate) map[rewrite.Parameter]bool {
	used := map[rewrite.Parameter]bool{}
	for _, c := range all {
		if c.Fixes[0].Carried {
			used[*c.Asks] = true
		}
	}
	return used
}

func packagesOf(params map[rewrite.Parameter]bool) map[string]bool {
	packages := map[string]bool{}
	for param := range params {
		packages[param.Package] = true
	}
	return packages
}
