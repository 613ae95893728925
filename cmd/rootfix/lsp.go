package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/term"

	"github.com/rootfix/rootfix/internal/config"
	"github.com/rootfix/rootfix/internal/server"
)

// parseServerFlags reads the flags after "lsp", and refuses any that mean nothing to a language server.
func parseServerFlags(flags *flag.FlagSet) error {
	flags.Bool("stdio", true, "") // VS Code's client library adds it
	err := flags.Parse(flags.Args()[1:])
	if err == nil && flags.NArg() > 0 {
		err = errors.New("lsp takes no arguments")
	}
	flags.Visit(func(f *flag.Flag) {
		if err == nil && !slices.Contains([]string{"enable", "disable", "strategy", "level", "baseline", "config", "tags", "only", "confine", "stdio"}, f.Name) {
			err = fmt.Errorf("lsp does not take -%s", f.Name)
		}
	})
	return err
}

// serve runs the language server. The protocol asks for status 1 unless the editor shut it down.
func (c *command) serve(ctx context.Context) int {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		c.log.Line("rootfix: lsp is for an editor to start, and is waiting for its messages; Ctrl+C stops it")
	}
	// Otherwise a write to an editor that has gone would end the process before it has removed its temporary files.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if !server.Serve(ctx, os.Stdin, os.Stdout, c.options.settingsOf) {
		return exitFindings
	}
	return exitClean
}

// settingsOf lays the flags over the settings of the module in dir.
func (o options) settingsOf(dir string) (settings *config.Settings, err error) {
	if o.configName == "" {
		o.settings, err = config.Find(dir)
	} else {
		o.lsp = false
		err = o.readSettings()
	}
	if err == nil {
		err = o.mergeSettings()
	}
	if err != nil {
		return nil, err
	}
	merged := *o.settings
	merged.Analyzers, merged.Strategy, merged.Level, merged.Baseline, merged.Tags = o.analyzers, o.strategy, o.level, o.baseline, o.tags
	merged.NoGuards, merged.Only, merged.Confine = o.noGuards, o.only, slices.Concat(o.confine, merged.Confine)
	return &merged, nil
}
