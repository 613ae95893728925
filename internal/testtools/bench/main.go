// Bench measures rootfix against its speed and memory targets, and exits 1 if
// one is missed. Run it from the top of the checkout, on an idle machine:
//
//	go run ./internal/testtools/bench [-runs N] [gosec] [cmd] [loader] [scaling] [fix] [gopls]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// A bench is the state that the parts share.
type bench struct {
	work    string // a temporary directory
	rootfix string
	runs    int
	missed  int
}

type part struct {
	name string
	run  func(*bench) error
}

var parts = []part{
	{"gosec", (*bench).againstGosec},
	{"cmd", (*bench).goTree},
	{"loader", (*bench).againstPackages},
	{"scaling", (*bench).scaling},
	{"fix", (*bench).fixScaling},
	{"gopls", (*bench).servers},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	b := new(bench)
	flag.IntVar(&b.runs, "runs", 3, "runs of each command; the median is reported")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		log.Fatal(err)
	}
	if b.missed > 0 {
		log.Fatalf("targets missed: %d", b.missed)
	}
}

func (b *bench) run(names []string) (err error) {
	if b.runs < 1 {
		return fmt.Errorf("-runs must be at least 1")
	}
	for _, name := range names {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("unknown part %q (valid: gosec, cmd, loader, scaling, fix, gopls)", name)
		}
	}
	if b.work, err = os.MkdirTemp("", "rootfix-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.work)
	if _, err := goOutput(".", nil, "build", "-o", b.work, "./cmd/rootfix"); err != nil {
		return err
	}
	b.rootfix = filepath.Join(b.work, "rootfix")
	fmt.Printf("%s %s/%s, %d cores, median of %d runs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.runs)
	for _, p := range parts {
		if len(names) == 0 || slices.Contains(names, p.name) {
			start := time.Now()
			if err := p.run(b); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
			fmt.Printf("(part %s took %v)\n", p.name, time.Since(start).Round(time.Second))
		}
	}
	return nil
}

func (b *bench) atMost(what string, got, limit float64) {
	b.verdict(what, got, "at most", limit, got <= limit)
}

func (b *bench) atLeast(what string, got, limit float64) {
	b.verdict(what, got, "at least", limit, got >= limit)
}

func (b *bench) verdict(what string, got float64, relation string, limit float64, met bool) {
	mark := "ok"
	if !met {
		mark = "MISS"
		b.missed++
	}
	fmt.Printf("  %-4s  %s: %.2f (%s %g)\n", mark, what, got, relation, limit)
}
