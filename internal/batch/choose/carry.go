package choose

import (
	"context"
	"maps"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// Carry lets the fixes hand their roots to other packages of the module, and take them from there.
// It follows Avoid, and changes no protected file.
func (p *Plan) Carry(ctx context.Context) (err error) {
	asked := p.wanted()
	// The plan of a variant may want another, from the package below.
	for carries := 1; carries < scan.MaxCarries && len(asked) > len(p.choice.Asked); carries++ {
		p.ask(asked)
		if p.Result, err = p.scanner.Scan(ctx, p.choice); err != nil {
			return err
		}
		asked = p.wanted()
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

// wanted returns what is asked for already, and what the plans ask of the named packages.
func (p *Plan) wanted() map[rewrite.Parameter]bool {
	named := map[string]bool{}
	for _, pkg := range p.Result.Packages {
		named[pkg.Path] = true
	}
	wanted := map[rewrite.Parameter]bool{}
	maps.Copy(wanted, p.choice.Asked)
	for _, pkg := range p.Result.Packages {
		for _, param := range pkg.Asks {
			if named[param.Package] {
				wanted[param] = true
			}
		}
	}
	return wanted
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

// carriedBy returns the parameters whose variants the candidates' fixes call, and those that these call in turn.
func (p *Plan) carriedBy(all []candidate) map[rewrite.Parameter]bool {
	calls := map[rewrite.Parameter][]rewrite.Parameter{}
	for _, pkg := range p.Result.Packages {
		for _, offer := range pkg.Offers {
			calls[offer.For] = offer.Calls
		}
	}
	used := map[rewrite.Parameter]bool{}
	for _, c := range all {
		for queue := slices.Clone(c.Fixes[0].Carried); len(queue) > 0; queue = queue[1:] {
			if !used[queue[0]] {
				used[queue[0]], queue = true, append(queue, calls[queue[0]]...)
			}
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
