// Package generator writes packages that combine sinks, path forms, error
// handling and control flow at random, to test the fixes on code that nobody
// thought of. The packages are for type-checking, not for running.
package generator

import (
	"cmp"
	"fmt"
	"go/format"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// A Module is well-typed and gofmt-clean.
type Module struct {
	Files analyzertest.Files
	// Functions names the functions that have a finding, as findings name them.
	Functions []string
}

// Generate returns the module for a seed.
func Generate(seed uint64) (Module, error) {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	m := Module{Files: analyzertest.Files{"shared.go": shared}}
	for range 1 + g.IntN(3) {
		name, source := g.function(fmt.Sprintf("F%d", len(m.Functions)))
		m.Functions = append(m.Functions, name)
		m.Files[pick(&g, []string{"a.go", "b.go"})] += source
	}
	for name, source := range m.Files {
		formatted, err := format.Source([]byte(analyzertest.Complete(source, nil)))
		if err != nil {
			return m, fmt.Errorf("%w\n%s", err, source)
		}
		m.Files[name] = string(formatted)
	}
	m.Files = m.Files.WithGo(pick(&g, []string{"1.23", "1.24", "1.25", "1.25", "1.26"}))
	return m, nil
}

type generator struct {
	*rand.Rand
	roots  []string // of the function being written
	serial int
}

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) function(name string) (qualified, source string) {
	const parameters = "(dir, backup, name string, parts []string, n int, mode os.FileMode)"
	head := name + "[T any]" + parameters
	g.roots = []string{"dir", "dir", "backup"}
	if g.IntN(2) == 0 {
		head, name = "(s *Store[T]) "+name+parameters, "Store."+name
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
	return name, fmt.Sprintf("\nfunc %s %s {\n%s\n}\n", head, sig.results, strings.Join(body, "\n"))
}

// site returns one path and one or two calls on it. The path may be built
// outside some of the control flow that holds the calls.
func (g *generator) site(fail string) string {
	form := pick(g, pathForms)
	calls := g.call()
	if g.IntN(3) == 0 {
		calls += "\n" + g.wrap(g.call())
	}
	text := strings.TrimSpace(form.setup + "\n" + g.wrap(strings.ReplaceAll(calls, "PATH", form.expr)))
	text = g.wrap(g.number(text))
	return strings.NewReplacer("ROOT", pick(g, g.roots), "NAME", "name", "FAIL", fail).Replace(text)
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
