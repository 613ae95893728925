// Package generator writes packages that combine sinks, path forms, error
// handling and control flow at random, to test the fixes on code that nobody
// thought of. Each is a probe fixture, to be run before and after.
package generator

import (
	"cmp"
	"fmt"
	"go/format"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/testtools/probe"
	"github.com/rootfix/rootfix/internal/testtools/probe/sandbox"
)

// run calls each function twice, to take both sides of its branches.
const run = `
func Run(dir, name string) {
	for _, n := range []int{1, 2} {
		reset()
		CALLS
		note(count, len(errs))
	}
}
`

// Generate returns the fixture for a seed. It is well-typed and gofmt-clean.
func Generate(seed uint64) (*probe.Fixture, error) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	sources := map[string]string{}
	var calls []string
	for i := range 1 + g.IntN(3) {
		call, source := g.function(fmt.Sprintf("F%d", i))
		calls = append(calls, call)
		sources[pick(g, []string{"a.go", "b.go"})] += source
	}
	sources["shared.go"] = sharedBy(sources["a.go"] + sources["b.go"])
	sources["run.go"] = strings.Replace(run, "CALLS", strings.Join(calls, "\n"), 1)

	b := pick(g, boundaries)
	between := strings.NewReplacer("DIRS", b.dirs, "SLASHES", b.slashes)
	f := probe.NewFixture(fmt.Sprint("seed ", seed))
	// Nothing says what a finding that stays is about, so it excuses any escape.
	f.Open = sandbox.Attacks
	f.Chained = true
	f.In(b.dir)
	for name, source := range sources {
		f.Add(name, between.Replace(source))
		formatted, err := format.Source([]byte(f.Files[name]))
		if err != nil {
			return nil, fmt.Errorf("%w\n%s", err, f.Files[name])
		}
		f.Files[name] = string(formatted)
	}
	f.Files = f.Files.WithGo(pick(g, []string{"1.23", "1.24", "1.25", "1.25", "1.26"}))
	return f, nil
}

type generator struct {
	*rand.Rand
	roots  []string // of the function being written
	serial int
}

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) function(name string) (call, source string) {
	const parameters = "(dir, backup, user, name string, parts []string, n int, mode os.FileMode)"
	const arguments = `(dir, dir, "ann", name, []string{name}, n, 0o750)`
	head, call := name+"[T any]"+parameters, name+"[int]"+arguments
	g.roots = []string{"dir", "dir", "backup"}
	if g.IntN(2) == 0 {
		head, call = "(s *Store[T]) "+name+parameters, "(&Store[int]{dir})."+name+arguments
		g.roots = []string{"s.baseDir", "s.baseDir", "dir"}
	}
	sig := pick(g, signatures)
	var body []string
	for range 1 + g.IntN(3) {
		body = append(body, g.site(sig.fail))
	}
	if sig.end != "" {
		body = append(body, sig.end)
	}
	if sig.results != "" {
		call = "note(" + call + ")"
	}
	return call, fmt.Sprintf("\nfunc %s %s {\n%s\n}\n", head, sig.results, strings.Join(body, "\n"))
}

// site returns one path and one or two calls on it. The path may be built
// outside some of the control flow that holds the calls.
func (g *generator) site(fail string) string {
	form := pick(g, pathForms)
	calls := g.call()
	if g.IntN(3) == 0 {
		calls += "\n" + g.wrap(g.carried(g.call()))
	} else if g.IntN(4) == 0 {
		calls = g.carried(calls)
	}
	text := strings.TrimSpace(form.setup + "\n" + g.wrap(strings.ReplaceAll(calls, "PATH", form.expr)))
	text = g.wrap(g.number(text))
	return strings.NewReplacer("ROOT", pick(g, g.roots), "NAME", "name", "FAIL", fail).Replace(text)
}

// carried has a carrier bring the path to about half of the calls. The path goes to a Stat first,
// so that it has a finding: the analysis may miss a call, but a fix must account for every use.
func (g *generator) carried(call string) string {
	if g.IntN(2) == 0 {
		return call
	}
	c := pick(g, carriers)
	carry := strings.TrimSpace(c.setup + "\n" + strings.ReplaceAll(call, "PATH", c.expr))
	return g.number("sent# := PATH\nnote(os.Stat(sent#))\n" + strings.ReplaceAll(carry, "PATH", "sent#"))
}

func (g *generator) call() string {
	handlers, sinks := plainHandlers, plainSinks
	if g.IntN(3) == 0 {
		handlers, sinks = valueHandlers, valueSinks
	}
	return strings.ReplaceAll(g.number(pick(g, handlers)), "CALL", pick(g, sinks))
}

// wrap leaves about half of the bodies bare.
func (g *generator) wrap(body string) string {
	if g.IntN(2) == 0 {
		return body
	}
	w := pick(g, wrappers)
	return strings.ReplaceAll(g.number(w.text), "BODY", strings.ReplaceAll(body, "FAIL", cmp.Or(w.fail, "FAIL")))
}

func (g *generator) number(template string) string {
	g.serial++
	return strings.ReplaceAll(template, "#", strconv.Itoa(g.serial))
}
