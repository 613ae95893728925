package main

import (
	"errors"
	"log"
	"os"
)

// A result is what rootfix did to one corpus.
type result struct {
	name, version string
	counts
	findings, left []finding // before and after the fix
	failed         []string  // the names of the checks
	testsRun       int
	testChanges    []string
}

// counts holds the figures that add up over corpora.
type counts struct {
	found, fixed int
	meant        int // left because their links or absolute names are meant
	fixes        fixCounts
	files        int
	// The lines of the diff, support code included.
	added, removed int
}

func (c counts) plus(d counts) counts {
	return counts{
		c.found + d.found, c.fixed + d.fixed, c.meant + d.meant,
		fixCounts{c.fixes.root + d.fixes.root, c.fixes.resolve + d.fixes.resolve, c.fixes.lexical + d.fixes.lexical, c.fixes.entry + d.fixes.entry},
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
	check("second run", c.checkSecondRun(rootfix, strategy))
	if opts.tests && err == nil {
		log.Printf("%s: testing before and after", t.name)
		r.testsRun, r.testChanges, err = c.compareTests(opts.long)
	}
	return r, err
}

// fix counts a finding as fixed only if a new scan no longer has it.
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
	if r.fixes, err = parseSummary(summary); err != nil {
		return nil, c, err
	}
	if c.after, r.left, err = t.scan(rootfix, strategy); err != nil {
		return nil, c, err
	}
	c.names = c.after.changedFrom(c.before)
	r.found, r.fixed, r.files = len(r.findings), len(r.findings)-len(r.left), len(c.names)
	r.added, r.removed = countLines(diff)
	for _, f := range r.left {
		if isMeant(f.reason()) {
			r.meant++
		}
	}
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
