package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/batch/lock"
	"github.com/rootfix/rootfix/internal/batch/safefile"
)

// lockModules waits until no other run is fixing the main modules, and ends
// any change that a killed run left half written. It comes before the packages
// are listed, since either can add or remove files.
func (c *command) lockModules(ctx context.Context) (unlock func(), err error) {
	homes, err := load.Homes(ctx, c.loadConfig())
	if err != nil {
		return nil, err
	}
	env, err := load.ReadEnv(ctx, c.loadConfig())
	if err != nil {
		return nil, err
	}
	unlock, err = lock.Dirs(ctx, homes, func(dir string) {
		c.log.Line("rootfix: waiting for another rootfix -fix in %s", dir)
	})
	if err != nil {
		return nil, err
	}
	for _, home := range homes {
		if err := c.recover(home, env); err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}

func (c *command) recover(home string, env load.Env) error {
	module, err := safefile.Open(home, env.GOCACHE)
	if err != nil {
		return err
	}
	defer module.Close()
	recovery, err := module.Recover()
	if err != nil {
		return fmt.Errorf("an earlier -fix left a change half written in %s: %w", home, err)
	}
	if recovery == nil {
		return nil
	}
	verb, files := "rolled back", c.log.Name(filepath.Join(home, recovery.Files[0]))
	if recovery.Completed {
		verb = "completed"
	}
	if others := len(recovery.Files) - 1; others > 0 {
		files += " and " + plural(others, "other file")
	}
	c.log.Line("rootfix: %s the change to %s that an earlier -fix left unfinished", verb, files)
	return nil
}

// noteHalfWritten explains, in a run that writes nothing, why a package may not compile.
func (c *command) noteHalfWritten(graph *load.Graph) {
	for _, home := range graph.Homes() {
		if module, err := safefile.Open(home, graph.Env.GOCACHE); err == nil {
			if module.Pending() {
				c.log.Line("rootfix: note: a change in %s is half written; rootfix -fix completes it or rolls it back", home)
			}
			module.Close()
		}
	}
}
