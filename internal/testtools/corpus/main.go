// Corpus runs rootfix -fix on copies of real code, checks that the result
// builds, vets and needs no second run, and prints what was fixed.
// Run it from the top of the repository:
//
//	corpus [flags] [directory ...]
//
// Each directory is the top of a module. Without any, it takes the Go project's code.
package main

import (
	"errors"
	"flag"
	"fmt"
	"go/version"
	"log"
	"os"
	"path/filepath"
	"strings"
)

type options struct {
	strategy    string
	leastGo     string
	tests, long bool
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("corpus: ")
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var opts options
	only := flag.String("only", strings.Join(corpusNames(), ","), "the corpora to run, if no directory is given")
	binary := flag.String("rootfix", "", "measure this `binary`, instead of building one")
	keep := flag.Bool("keep", false, "keep the folder with the fixed copies and their diffs")
	sample := flag.Int("sample", 0, "print `N` findings, chosen at random")
	seed := flag.Uint64("seed", 1, "the seed of the sample")
	flag.StringVar(&opts.strategy, "strategy", "auto", "the strategy of the fixes")
	flag.StringVar(&opts.leastGo, "go", "", "first raise each go line to this `version`, such as 1.25.0")
	flag.BoolVar(&opts.tests, "tests", false, "run the short tests before and after, and list the differences")
	flag.BoolVar(&opts.long, "long", false, "with -tests, run all of a directory's tests, and every script test of cmd/go that needs no network")
	flag.Parse()
	if opts.leastGo != "" && !version.IsValid("go"+opts.leastGo) {
		return fmt.Errorf("-go=%s is not a Go version", opts.leastGo)
	}
	corpora, err := choose(strings.Split(*only, ","))
	if flag.NArg() > 0 {
		corpora, err = fromDirectories(flag.Args())
	}
	if err != nil {
		return err
	}

	work, err := os.MkdirTemp("", "rootfix-corpus")
	if err != nil {
		return err
	}
	if *keep {
		defer log.Printf("kept %s", work)
	} else {
		defer os.RemoveAll(work)
	}
	rootfix := filepath.Join(work, "rootfix.exe")
	if *binary != "" {
		rootfix, err = filepath.Abs(*binary)
	} else {
		_, err = shell{}.output("go", "build", "-o", rootfix, "./cmd/rootfix")
	}
	if err != nil {
		return err
	}

	var results []*result
	var errs []error
	for _, c := range corpora {
		log.Printf("%s: copying", c.name)
		tree, err := c.copyTo(work)
		if err == nil {
			var r *result
			if r, err = tree.measure(rootfix, opts); r != nil {
				results = append(results, r)
			}
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	printTable(os.Stdout, results)
	printAnalyzers(os.Stdout, results)
	printReasons(os.Stdout, results)
	printSample(os.Stdout, results, *sample, *seed)
	if opts.tests {
		printTests(os.Stdout, results)
	}
	return errors.Join(errs...)
}
