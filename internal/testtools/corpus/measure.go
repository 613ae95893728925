package main

import (
	"errors"
	"fmt"
	"log"
	"os"
)

// A result is what rootfix did to one corpus.
type result struct {
	name, version string
	counts
	findings, remaining []finding // before and after the fix
	failed              []string  // the names of the checks
	testsRun            int
	testChanges         []string
}

// counts holds the figures that add up over corpora.
type counts struct {
	found int
	outcomes
	files int
	// The lines of the diff, helpers included.
	added, removed int
}

func (c counts) plus(d counts) counts {
	return counts{
		c.found + d.found,
		outcomes{c.closed + d.closed, c.root + d.root, c.resolve + d.resolve, c.narrowed + d.narrowed, c.left + d.left},
		c.files + d.files, c.added + d.added, c.removed + d.removed,
	}
}

// measure may return a result together with the error of a check that failed.
func (t *tree) measure(rootfix string, opts options) (*result, error) {
	if opts.leastGo != "" {
		if err := t.raiseGo(opts.leastGo); err != nil {
			return nil, err
		}
	}
	log.Printf("%s: fixing", t.name)
	strategy := "-strategy=" + opts.strategy
	r, c, err := t.fix(rootfix, strategy)
	if err != nil || r.files == 0 {
		return r, err
	}

	log.Printf("%s: checking %d changed files", t.name, r.files)
	check := func(name string, problem error) {
		if problem != nil {
			r.failed, err = append(r.failed, name), errors.Join(err, problem)
		}
	}
	check("build", c.checkBuild())
	check("vet", c.checkVet())
	check("count", r.checkCount())
	check("second run", c.checkSecondRun(rootfix, strategy))
	if opts.tests && err == nil {
		log.Printf("%s: testing before and after", t.name)
		r.testsRun, r.testChanges, err = c.compareTests(opts.long)
	}
	return r, err
}

// checkCount requires a new scan to have no more findings than the fix said it had not closed.
func (r *result) checkCount() error {
	if len(r.remaining) > r.found-r.closed {
		return fmt.Errorf("%d of %d findings were counted as closed, but a new scan has %d", r.closed, r.found, len(r.remaining))
	}
	return nil
}

func (t *tree) fix(rootfix, strategy string) (*result, change, error) {
	r, c := &result{name: t.name, version: t.version}, change{tree: t}
	var err error
	if c.before, r.findings, err = t.scan(rootfix, strategy); err != nil {
		return nil, c, err
	}
	// A diff of whole files would count lines that only lie between two changes.
	diff, _, _, err := t.run(rootfix, strategy, "-diff", "./...")
	if err != nil {
		return nil, c, err
	}
	_, summary, _, err := t.run(rootfix, strategy, "-fix", "./...")
	if err != nil {
		return nil, c, err
	}
	if r.outcomes, err = parseSummary(summary); err != nil {
		return nil, c, err
	}
	if c.after, r.remaining, err = t.scan(rootfix, strategy); err != nil {
		return nil, c, err
	}
	c.names = c.after.changedFrom(c.before)
	r.found, r.files = len(r.findings), len(c.names)
	r.added, r.removed = countLines(diff)
	return r, c, c.saveDiff(diff)
}

func (c change) saveDiff(diff string) error {
	work, err := os.OpenRoot(c.work)
	if err != nil {
		return err
	}
	defer work.Close()
	return work.WriteFile(c.name+".diff", []byte(diff), 0o644)
}
