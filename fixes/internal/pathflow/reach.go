package pathflow

import (
	"go/ast"
	"go/types"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
	"github.com/rootfix/rootfix/internal/analysis/model"
	"github.com/rootfix/rootfix/internal/analysis/symbolic"
)

// A Reach says what some calls do to a path, as far as a check before them needs to know.
type Reach struct {
	Follows     bool // a link in the last element is followed
	OnLink      bool // such a link is itself read, removed or replaced
	Writes      bool
	AsFile      bool // the path is made, removed or read as a file, which its boundary cannot be
	AsRoot      bool // variable names are joined to it, which have findings of their own
	Extends     bool // other paths are made of it and used, such as p+".tmp"
	MakesLinks  bool
	Opaque      bool // it goes to code that is out of sight
	RunsProgram bool
}

func (r *Reach) add(other Reach) {
	r.Follows, r.OnLink, r.Writes = r.Follows || other.Follows, r.OnLink || other.OnLink, r.Writes || other.Writes
	r.AsFile, r.AsRoot, r.Extends = r.AsFile || other.AsFile, r.AsRoot || other.AsRoot, r.Extends || other.Extends
	r.MakesLinks, r.Opaque, r.RunsProgram = r.MakesLinks || other.MakesLinks, r.Opaque || other.Opaque, r.RunsProgram || other.RunsProgram
}

func (r Reach) touchesFiles() bool {
	return r.Follows || r.OnLink || r.AsRoot || r.Extends || r.RunsProgram
}

// Reach returns all that the uses of a web do.
func (w *Web) Reach() (all Reach) {
	for _, u := range w.Uses() {
		all.add(u.Reach)
	}
	return all
}

// A shift is how far a path has moved from the parameter that it started as.
type shift uint8

const (
	same      shift = iota
	parent          // filepath.Dir(p)
	entered         // p + "/"
	fresh           // a temporary file beside or in p
	extended        // p + ".tmp", or Join(p, "index")
	below           // Join(p, name)
	rewritten       // anything else
)

func (s shift) isAtPath() bool { return s == same || s == extended }

func (n node) shifted(by shift) node {
	if n.shift == parent && by == parent {
		by = rewritten
	}
	n.shift = max(n.shift, by)
	return n
}

// after restates what is done to a shifted path in terms of the original.
func (r Reach) after(s shift) Reach {
	far := Reach{Writes: r.Writes, MakesLinks: r.MakesLinks, Opaque: r.Opaque, RunsProgram: r.RunsProgram}
	switch s {
	case same, entered:
		return r
	case parent:
		far.AsFile, far.Extends = true, r.Extends || r.AsRoot
	case fresh:
	case below:
		// Those names have findings of their own only where the calls are in sight.
		far = Reach{Follows: true, AsRoot: !r.Opaque, Extends: r.Opaque, Writes: r.Writes}
	default:
		far.Extends = r.touchesFiles()
	}
	return far
}

func reachOf(op *catalog.Op, arg catalog.Arg, flags Flags) Reach {
	r := Reach{Follows: arg.Follow, Writes: arg.Write, MakesLinks: op.Symlink, AsRoot: op.Kind == catalog.Root}
	if op.HasFlags {
		r.Follows, r.Writes = !flags.StopsAtLink, flags.Writes
	}
	isDirectoryCall := op.MakesDirs || op.Inspects || op.Kind == catalog.Walk || op.Kind == catalog.Temp || op.Method == "Mkdir"
	r.OnLink = !r.Follows && !op.HasFlags && op.Method != "Mkdir"
	setsAttributes := op.OnDir && op.Method != "RemoveAll"
	mayOpenDirectory := flags.Unusual
	r.AsFile = r.Writes && !isDirectoryCall && !setsAttributes && !mayOpenDirectory || op.Method == "ReadFile"
	r.Extends = op.ReachesOthers() || op.Kind == catalog.Tree || op.Kind == catalog.InFS || op.Kind == catalog.Virtual
	return r
}

// Learn adds to a use by code that is out of sight what the analysis knows that code to do.
func (u *Use) Learn(hazards []model.Hazard) {
	for _, h := range hazards {
		if op := catalog.Lookup(h.Op); op != nil && !op.HasFlags {
			u.Reach.add(reachOf(op, op.Args[len(op.Args)-1], Flags{}))
		}
	}
}

func reachOfSink(sink model.Sink) Reach {
	r := Reach{Follows: true, Writes: sink.Write, Opaque: true}
	if op := catalog.Lookup(sink.Op); op != nil {
		r = reachOf(op, catalog.Arg{Write: sink.Write, Follow: sink.Follow}, Flags{Writes: sink.Write, StopsAtLink: !sink.Follow})
	}
	if sink.AsRoot {
		return r.after(below)
	}
	return r.after(shiftOf(sink.Path))
}

func shiftOf(p symbolic.Path) shift {
	var n node
	for _, step := range p.Steps {
		switch {
		case step.Op == symbolic.Dir:
			n = n.shifted(parent)
		case step.Op == symbolic.Temp:
			n = n.shifted(fresh)
		case step.Adds() && step.Child && step.Taint.Varies() && n.shift.isAtPath():
			n.shift = below
		case step.Adds() && !step.IsSeparator():
			n = n.shifted(extended)
		}
	}
	return n.shift
}

// A paramSummary is what a function of the package does with one parameter.
type paramSummary struct {
	used    bool // other than to return it
	reach   Reach
	returns []node
}

func (s *shared) summaryOf(param *types.Var) *paramSummary {
	if known := s.reaches[param]; known != nil {
		return known // for a recursive call, what is there so far
	}
	summary := new(paramSummary)
	s.reaches[param] = summary
	g := s.graph()
	g.shifts = true
	for _, u := range g.FromParam(param).Uses() {
		if u.Kind == Return {
			result := u.from
			result.result = u.Index
			summary.returns = append(summary.returns, result)
		} else if u.Kind != Confined {
			summary.used = true
			summary.reach.add(u.Reach)
		}
	}
	return summary
}

// NamesStrayFile reports whether the package asks for the name of a file that was not opened in the same function.
func (s *shared) NamesStrayFile() bool {
	if s.strayUse != nil {
		return *s.strayUse
	}
	s.strayUse = new(bool)
	for e, selection := range s.pkg.Info.Selections {
		if method, ok := selection.Obj().(*types.Func); ok && method.Name() == "Name" && catalog.Name(method) == "os.File.Name" && s.pkg.DeclAt(e.Pos()) != nil {
			*s.strayUse = *s.strayUse || !s.isOpenedHere(e.X)
		}
	}
	return *s.strayUse
}

func (s *shared) isOpenedHere(file ast.Expr) bool {
	for _, leaf := range s.pkg.At(file.Pos()).Value(file).Leaves() {
		if leaf.Kind != flow.Const && leaf.Kind != flow.Global && catalog.Lookup(catalog.Name(leaf.Func)) == nil && !s.IsHelper(leaf.Func) {
			return false
		}
	}
	return true
}
