package symbolic

import (
	"fmt"
	"testing"
)

var (
	root     = Path{Head: Origin{Kind: Parameter, Text: "dir", IsRoot: true, Taint: OfParam(0)}}
	stranger = From(Source{Kind: "a request"})
)

func name(text string, t Taint) Step { return Step{Op: Join, Child: true, Text: text, Taint: t} }
func fixed(text string) Step         { return Step{Op: Join, Child: true, Const: true, Text: text} }

func TestJustDotsClimbsOnlyAsAnElement(t *testing.T) {
	base := root.Then(name("base", stranger.Element()))
	for title, test := range map[string]struct {
		path        Path
		onDir, want bool
	}{
		"last element":      {base, false, false},
		"on a directory":    {base, true, true},
		"more is joined":    {base.Then(fixed("x")), false, true},
		"a suffix is glued": {base.Then(Step{Op: Append, Const: true, Text: ".d"}).Then(fixed("x")), true, false},
	} {
		if got := test.path.Climbers(test.onDir)&Stranger != 0; got != test.want {
			t.Errorf("%s: got %t", title, got)
		}
	}
}

func TestHostilePartAndItsBoundary(t *testing.T) {
	p := root.Then(fixed("users")).Then(name("user", stranger)).Then(name("key", OfParam(1).Closed(Leaving)))
	if i := p.Hostile(false); p.Name(i) != "user" || p.Boundary(i) != "dir/users" {
		t.Errorf("got %s in %s", p.Name(i), p.Boundary(i))
	}
}

func TestGivenKeepsTheCalleesChecks(t *testing.T) {
	got := OfParam(2).Closed(Dotted).Given(func(int) Taint { return stranger })
	if !got.IsStrangers() || got.Who(Climbing) != 0 || got.Open[Absolute] != Stranger {
		t.Errorf("got %+v", got)
	}
}

func TestMergingKeepsWhatDecides(t *testing.T) {
	long := root.Then(name("first", stranger))
	var many []Path
	for i := range 2 * max(MaxSteps, MaxAlternatives) {
		long = long.Then(fixed("x"))
		many = append(many, root.Then(name(fmt.Sprint("name", i), stranger)))
	}
	merged := Union(many)
	if len(long.Steps) > MaxSteps || len(merged) > MaxAlternatives {
		t.Fatalf("%d steps and %d alternatives are left", len(long.Steps), len(merged))
	}
	for _, p := range append(merged, long) {
		if !p.IsUnderRoot() || p.Climbers(false)&Stranger == 0 {
			t.Errorf("the escape is lost in %s", p.Spelling())
		}
	}
}
