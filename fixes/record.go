package fixes

import (
	"slices"
	"strings"

	"github.com/rootfix/rootfix/fixes/internal/home"
	"github.com/rootfix/rootfix/fixes/internal/plan"
	"github.com/rootfix/rootfix/fixes/internal/reason"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/rewriting/helpers"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// maxCopies bounds the findings that offer one fix in an editor, since gopls stores its edits with each.
const maxCopies = 64

// record adds the fixes of a plan to the outcomes. caution is what a fix risks where the verdict did not ask for it.
func (r *run) record(planned *plan.Plan, caution string) {
	oneAtATime := r.opts.Host.Can().Alternatives
	var changes map[*plan.Unit]*rewrite.Change
	if !oneAtATime && !r.opts.NoEdits {
		changes = r.write(planned.Units)
	}
	for _, u := range planned.Units {
		r.units++
		h, change, size := r.homeOf(u), changes[u], ""
		effects := effectsOf(u, h)
		for i, o := range u.Outcomes {
			fix := r.fixOf(o, u, h)
			own := r.outcomes[o.Site]
			if slices.ContainsFunc(own.Fixes, func(other rewrite.Fix) bool { return strings.HasPrefix(other.Title, fix.Title) }) {
				continue
			}
			if oneAtATime && i >= maxCopies {
				r.decline(o.Target, reason.TooMany)
				continue
			}
			if oneAtATime && change == nil && !r.opts.NoEdits {
				change = r.write([]*plan.Unit{u})[u]
				size = r.sizeOf(change)
			}
			fix.Title, fix.Change, fix.Effects = fix.Title+size, change, effects
			isTest := o.Strategy == rewrite.Lexical
			if goesFurther := o.Verdict == rule.Leave || isTest && o.DotsMeant || !isTest && o.Verdict == rule.NamesOnly; goesFurther {
				fix.Caution = caution
			}
			r.outcomes[o.Site] = rewrite.Outcome{Fixes: append(own.Fixes, fix)}
		}
	}
	for t, why := range planned.Declined {
		r.decline(t, why)
	}
}

func (r *run) fixOf(o plan.Outcome, u *plan.Unit, h *home.Home) rewrite.Fix {
	fix := rewrite.Fix{Unit: r.units, Remains: string(o.Remains), NotOpened: o.NotOpened}
	onRoot := h == nil || h.Backend == helpers.OnRoot
	if !onRoot && !u.Resolve {
		o.Strategy, o.NotRoot, fix.NeedsGo = rewrite.Resolve, reason.OldGo, "1.25"
	} else if !onRoot {
		o.NotRoot = "" // the user chose it
	}
	fix.Strategy, fix.NotRoot, fix.Title = o.Strategy, string(o.NotRoot), titleOf(o, onRoot)
	return fix
}

// effectsOf lists the ways in which a program can behave differently after a unit.
func effectsOf(u *plan.Unit, h *home.Home) (effects []rewrite.Effect) {
	confines := u.Outcomes[0].Strategy == rewrite.Root || u.Outcomes[0].Strategy == rewrite.Resolve
	if confines {
		effects = []rewrite.Effect{rewrite.RefusesDots, rewrite.RefusesLinks}
		if h == nil || h.Backend == helpers.OnRoot {
			effects = append(effects, rewrite.RefusesAbsoluteLinks, rewrite.NeedsReadableFolders)
		} else {
			effects = append(effects, rewrite.CanBeRaced)
		}
	}
	for _, step := range u.Steps {
		if step.Raced != "" {
			effects = appendNew(effects, rewrite.CanBeRaced)
		}
		for _, effect := range step.Effects {
			effects = appendNew(effects, effect)
		}
	}
	return effects
}
