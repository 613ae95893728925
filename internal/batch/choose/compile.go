package choose

import (
	"context"
	"errors"
	"slices"

	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/batch/verify"
)

// compileTrials bounds the type checks that are spent on finding the faulty fixes of one patch.
const compileTrials = 40

// Verify leaves out the fixes that would not compile, or that fail the audit.
func (p *Plan) Verify(ctx context.Context, verifier verify.Verifier) error {
	judge := func(ctx context.Context, patches []*patch.Patch) (string, error) {
		rejected, err := verifier.Patches(ctx, patches)
		for _, each := range patches {
			if rejected[each] != nil {
				return rejected[each].Error(), nil
			}
		}
		return "", err
	}
	for {
		patches, err := p.Patches()
		if err != nil {
			return err
		}
		rejected, err := verifier.Patches(ctx, patches)
		if err != nil || len(rejected) == 0 {
			return err
		}
		var all []*scan.Package
		leftOut := 0
		for _, each := range patches {
			all = append(all, each.Packages...)
			failure, audited := errors.AsType[*verify.AuditError](rejected[each])
			if audited {
				if n := p.withholdAt(each.Packages, failure.Faults); n > 0 {
					leftOut += n
					continue
				}
			}
			if rejected[each] != nil {
				n, err := p.narrow(ctx, each.Packages, compileTrials, !audited, judge)
				if err != nil {
					return err
				}
				leftOut += n
			}
		}
		if leftOut == 0 { // each patch is sound alone
			if leftOut, err = p.narrow(ctx, all, compileTrials, true, judge); err != nil {
				return err
			}
		}
		if leftOut == 0 {
			return errors.New("the source changed while the fixes were being checked; run rootfix again")
		}
		if err := p.replan(ctx); err != nil {
			return err
		}
	}
}

// withholdAt leaves out the fixes in the functions at fault, and returns their number.
// That spares a search, which is left for a fault in a function that has no finding of its own.
func (p *Plan) withholdAt(packages []*scan.Package, faults []verify.Fault) (n int) {
	type function struct{ pkg, name string }
	reasons := map[function]string{}
	for _, fault := range slices.Backward(faults) {
		reasons[function{fault.Package, fault.Function}] = fault.Reason()
	}
	for _, c := range p.candidates(packages) {
		if reason, ok := reasons[function{c.pkg, c.Function}]; ok {
			p.withhold(LeftOut{Finding: c.Finding, Package: c.pkg, Reason: reason})
			n++
		}
	}
	return n
}
