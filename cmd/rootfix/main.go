// Rootfix finds file paths that are confined to a directory only lexically,
// and rewrites them to use os.Root. Run "rootfix -h" for its usage.
//
// It is also a tool for "go vet -vettool" and "go fix -fixtool".
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/doctor"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/version"
)

// The exit codes.
const (
	exitClean    = 0
	exitFindings = 1
	exitError    = 2
)

func main() {
	if calledByGo(os.Args[1:]) {
		serveGo(os.Args[1:])
	}
	ballast := tuneCollector()
	interrupts := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		interrupts = append(interrupts, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), interrupts...)
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

// A command is one run of rootfix.
type command struct {
	*options
	stdout *bufio.Writer // keeps the first write error until it is flushed
	out    report.Text   // on stdout
	log    report.Text   // on stderr
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := &command{stdout: bufio.NewWriter(stdout)}
	c.out = report.Text{Out: c.stdout, Style: report.StyleOf(stdout)}
	c.log = report.Text{Out: stderr, Style: report.StyleOf(stderr)}
	code, err := c.dispatch(ctx, args)
	if flushErr := c.stdout.Flush(); err == nil {
		err = flushErr
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil {
		c.log.Line("rootfix: %v", err)
		return exitError
	}
	return code
}

func (c *command) dispatch(ctx context.Context, args []string) (code int, err error) {
	c.options, err = parseOptions(args)
	if errors.Is(err, flag.ErrHelp) {
		c.stdout.WriteString(usage)
		return exitClean, nil
	} else if err != nil {
		return exitError, err
	}
	c.out.Dir, c.log.Dir = c.dir, c.dir
	switch {
	case c.version:
		fmt.Fprintln(c.stdout, "rootfix", version.String())
	case c.list:
		c.listAnalyzers()
	case c.explain != "":
		r, err := rule.Lookup(c.explain)
		if err != nil {
			return exitError, err
		}
		fmt.Fprintf(c.stdout, "%s: %s\n", r.Name, r.Doc())
	case c.lsp:
		return c.serve(ctx), nil
	case c.prove:
		return c.runProofs(ctx)
	case c.doctor:
		if healthy, err := doctor.Run(ctx, c.dir, c.stdout); err != nil || !healthy {
			return exitFindings, err
		}
	default:
		return c.analyse(ctx)
	}
	return exitClean, nil
}

func (c *command) listAnalyzers() {
	for _, r := range rule.All {
		state := "off"
		if slices.Contains(c.analyzers, r.Name) {
			state = "on"
		}
		fmt.Fprintf(c.stdout, "%-10s  %-3s  %s\n", r.Name, state, r.Summary)
	}
}
