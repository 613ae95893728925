// Corpus runs rootfix -fix on copies of real code, checks that the result
// builds, vets and needs no second run, and prints what was fixed.
// Run it from the top of the repository.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

type options struct {
	strategy    string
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
	only := flag.String("only", strings.Join(corpusNames(), ","), "the corpora to run")
	keep := flag.Bool("keep", false, "keep the folder with the fixed copies and their diffs")
	sample := flag.Int("sample", 0, "print `N` findings, chosen at random")
	seed := flag.Uint64("seed", 1, "the seed of the sample")
	flag.StringVar(&opts.strategy, "strategy", "auto", "the strategy of the fixes")
	flag.BoolVar(&opts.tests, "tests", false, "run the changed packages' short tests before and after, and list the differences")
	flag.BoolVar(&opts.long, "long", false, "with -tests, run every script test of cmd/go that needs no network")
	flag.Parse()
	corpora, err := choose(strings.Split(*only, ","))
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
	if _, err := (shell{}).output("go", "build", "-o", rootfix, "./cmd/rootfix"); err != nil {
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
	printReasons(os.Stdout, results)
	printSample(os.Stdout, results, *sample, *seed)
	if opts.tests {
		printTests(os.Stdout, results)
	}
	return errors.Join(errs...)
}
