package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A change is what one run of -fix did to a tree.
type change struct {
	*tree
	before, after sources
	names         []string // of the files that differ
}

// edited leaves out the new files, whose package may not exist before the change.
func (c change) edited() []string {
	return slices.DeleteFunc(slices.Clone(c.names), func(name string) bool { return c.before[name] == "" })
}

// undone runs f with the original files in place.
func (c change) undone(f func() error) error {
	if err := c.before.write(c.dir, c.names); err != nil {
		return err
	}
	err := f()
	return errors.Join(err, c.after.write(c.dir, c.names))
}

func (c change) checkSecondRun(rootfix, strategy string) error {
	if _, _, _, err := c.run(rootfix, strategy, "-fix", "./..."); err != nil {
		return err
	}
	again, err := readSources(c.dir)
	if changed := again.changedFrom(c.after); err == nil && len(changed) > 0 {
		return fmt.Errorf("a second run changed %s", strings.Join(changed, ", "))
	}
	return err
}

func (c change) checkBuild() error {
	_, err := c.output(c.goCommand, "build", "./...")
	return err
}

var lineAndColumn = regexp.MustCompile(`:\d+(:\d+)?`)

// checkVet allows only the complaints that vet has about the original too.
func (c change) checkVet() error {
	vet := append([]string{"vet"}, packagesOf(c.names)...)
	_, after, failed, err := c.run(c.goCommand, vet...)
	if !failed {
		return err
	}
	var before string
	if err := c.undone(func() (err error) {
		_, before, _, err = c.run(c.goCommand, append([]string{"vet"}, packagesOf(c.edited())...)...)
		return err
	}); err != nil {
		return err
	}
	before = lineAndColumn.ReplaceAllString(before, "")
	for line := range strings.Lines(after) {
		if !strings.Contains(before, lineAndColumn.ReplaceAllString(line, "")) {
			return fmt.Errorf("go vet has new complaints:\n%s", after)
		}
	}
	return nil
}
