package verify

import (
	"context"
	"errors"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rootfix/rootfix/internal/audit"
	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/patch"
	"github.com/rootfix/rootfix/internal/batch/scan"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

// An AuditError holds what the audit has against a patch that compiles. There is at least one fault.
type AuditError struct{ Faults []Fault }

// A Fault is a fault of the audit, in a package.
type Fault struct {
	Package string
	audit.Fault
}

// Reason says why the fix is withheld.
func (f Fault) Reason() string {
	return "with rootfix's rewrite " + f.Fault.String() + ", so fix it by hand"
}

func (e *AuditError) Error() string { return e.Faults[0].Reason() }

// audit adds to rejected the patches that fail the audit, in the configuration that they were planned for.
func (v Verifier) audit(ctx context.Context, patches []*patch.Patch, rejected map[*patch.Patch]error) error {
	old, patched := v.Config, v.Config
	old.Overlay, patched.Overlay = overlay(v.Config, patches, false), overlay(v.Config, patches, true)
	owners := map[string]owner{}
	for _, p := range patches {
		for _, pkg := range p.Packages {
			owners[pkg.Dir] = owner{p, pkg}
		}
	}
	if !v.Config.NamesFiles() {
		old.Patterns = slices.Sorted(maps.Keys(owners))
		patched.Patterns = old.Patterns
	}
	var before, after map[string]*audit.Survey
	var group errgroup.Group
	group.Go(func() (err error) {
		before, err = survey(ctx, old, func(*token.FileSet, string) audit.Claims { return audit.Claims{} })
		return err
	})
	group.Go(func() (err error) {
		after, err = survey(ctx, patched, func(fset *token.FileSet, dir string) audit.Claims { return owners[dir].claims(fset) })
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	for _, p := range patches {
		failure := new(AuditError)
		for _, pkg := range p.Packages {
			if before[pkg.Dir] == nil || after[pkg.Dir] == nil {
				// It type-checked when it was analysed, and the patch has added no error.
				rejected[p] = errors.New("the package has changed since it was read, and no longer compiles")
				continue
			}
			for _, fault := range audit.Faults(before[pkg.Dir], after[pkg.Dir]) {
				failure.Faults = append(failure.Faults, Fault{pkg.Path, fault})
			}
		}
		if len(failure.Faults) > 0 {
			rejected[p] = failure
		}
	}
	return nil
}

// survey reads the named packages that type-check, by directory.
func survey(ctx context.Context, cfg load.Config, claims func(fset *token.FileSet, dir string) audit.Claims) (map[string]*audit.Survey, error) {
	g, err := load.List(ctx, cfg)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	surveys := map[string]*audit.Survey{}
	err = g.Check(ctx, func(p *load.Package) bool { return p.Named }, func(u *load.Unit) {
		if u.Named && len(u.Errors) == 0 {
			s := audit.Read(audit.Package{Files: u.Syntax, Types: u.Types, Info: u.Info}, claims(g.Fset, u.Dir))
			mu.Lock()
			defer mu.Unlock()
			surveys[u.Dir] = s
		}
	})
	return surveys, err
}

// An owner is a package, and the patch that holds its fixes.
type owner struct {
	patch *patch.Patch
	pkg   *scan.Package
}

// claims says what the patch has set out to close. fset holds the patched files.
func (o owner) claims(fset *token.FileSet) audit.Claims {
	closed, narrowed := map[string]bool{}, map[string]bool{}
	staying := slices.Clone(o.pkg.Silenced)
	for _, f := range o.pkg.Findings {
		switch {
		case len(f.Fixes) == 0 || f.Fixes[0].Strategy != rewrite.Root && f.Fixes[0].Strategy != rewrite.Resolve:
			staying = append(staying, f.Pos)
		case f.Fixes[0].Remains != "":
			narrowed[f.Function] = true // its finding stays, and names the use that is still open
		default:
			closed[f.Function] = true
		}
	}
	maps.DeleteFunc(closed, func(function string, _ bool) bool { return narrowed[function] })
	moved := o.patch.Moved(staying)
	return audit.Claims{Closed: closed, Stays: func(arg ast.Expr) bool {
		start, end := fset.PositionFor(arg.Pos(), false), fset.PositionFor(arg.End(), false)
		return moved.Within(start.Filename, start.Offset, end.Offset)
	}}
}
