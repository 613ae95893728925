package choose

import (
	"context"

	"github.com/rootfix/rootfix/internal/prove"
)

// Prove leaves out the fixes that change an honest run, and those that claim to close
// an escape that still works. It returns the proofs for the plan as it then is.
func (p *Plan) Prove(ctx context.Context, cfg prove.Config) ([]prove.Proof, error) {
	for {
		patches, err := p.Patches()
		if err != nil {
			return nil, err
		}
		proofs, err := prove.Run(ctx, cfg, prove.Targets(p.Result), overlayOf(patches))
		if err != nil {
			return nil, err
		}
		before := len(p.LeftOut)
		for _, proof := range proofs {
			if fault := proof.Fault(); fault != "" && len(proof.Finding.Fixes) > 0 {
				p.withhold(LeftOut{Finding: proof.Finding, Package: proof.Package, Reason: fault})
			}
		}
		if len(p.LeftOut) == before {
			return proofs, nil
		}
		if err := p.replan(ctx); err != nil {
			return nil, err
		}
	}
}
