package main

import (
	"cmp"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/batch/report"
	"github.com/rootfix/rootfix/internal/config"
	"github.com/rootfix/rootfix/internal/rewriting/rewrite"
)

//go:embed usage.txt
var usage string

// options is a checked command line. Its file names are absolute.
type options struct {
	selection
	dir      string
	patterns []string
	tags     nameList

	only, confine nameList // names of roots

	configName, levelName string
	settings              *config.Settings // for the excluded paths; the rest is merged with the flags
	level                 rule.Level

	diff, fix, test         bool
	testTimeout             time.Duration
	format                  string
	baseline, writeBaseline string
	summary                 string

	prove, proveWrite bool

	version, list, doctor, lsp bool
	explain                    string
}

// A selection is the flags that also apply under go vet and go fix.
type selection struct {
	enable, disable nameList
	strategyName    string

	analyzers []string
	noGuards  bool
	strategy  rewrite.Strategy
}

func (s *selection) define(flags *flag.FlagSet) {
	flags.Var(&s.enable, "enable", "analyzers to run as well as the defaults, separated by commas")
	flags.Var(&s.disable, "disable", "analyzers not to run, separated by commas")
	flags.StringVar(&s.strategyName, "strategy", "", "the fix to apply: auto, root or resolve")
}

// resolve lays the flags over the settings.
func (s *selection) resolve(settings *config.Settings) (err error) {
	if _, err := rule.Select(s.enable, s.disable); err != nil {
		return err
	}
	s.analyzers = slices.DeleteFunc(rule.Names(), func(name string) bool {
		on := slices.Contains(settings.Analyzers, name) || slices.Contains(s.enable, name)
		return !on || slices.Contains(s.disable, name)
	})
	if len(s.analyzers) == 0 {
		return errors.New("-disable leaves no analyzer to run")
	}
	s.noGuards = slices.Contains(s.disable, rule.Guard) || settings.NoGuards && !slices.Contains(s.enable, rule.Guard)
	s.strategy, err = rewrite.ParseStrategy(cmp.Or(s.strategyName, string(settings.Strategy)))
	return err
}

// A nameList is a flag that may be repeated. It is nil until the flag is given.
type nameList []string

func (l *nameList) String() string { return strings.Join(*l, ",") }

func (l *nameList) Set(value string) error {
	names := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
	*l = append(append(nameList{}, *l...), names...)
	return nil
}

// writes reports whether the run changes Go files.
func (o *options) writes() bool { return o.fix && !o.diff }

func (o *options) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("rootfix", flag.ContinueOnError)
	flags.SetOutput(io.Discard) // usage.txt describes the flags
	o.define(flags)
	flags.StringVar(&o.dir, "C", "", "")
	flags.StringVar(&o.configName, "config", "", "")
	flags.StringVar(&o.levelName, "level", "", "")
	flags.Var(&o.only, "only", "")
	flags.Var(&o.confine, "confine", "")
	flags.Var(&o.tags, "tags", "")
	flags.BoolVar(&o.diff, "diff", false, "")
	flags.BoolVar(&o.fix, "fix", false, "")
	flags.BoolVar(&o.test, "test", false, "")
	flags.DurationVar(&o.testTimeout, "test-timeout", 30*time.Minute, "")
	flags.StringVar(&o.format, "format", "text", "")
	flags.StringVar(&o.baseline, "baseline", "", "")
	flags.StringVar(&o.writeBaseline, "write-baseline", "", "")
	flags.StringVar(&o.summary, "summary", "", "")
	flags.BoolVar(&o.proveWrite, "write", false, "")
	flags.BoolVar(&o.version, "version", false, "")
	flags.BoolVar(&o.list, "list", false, "")
	flags.StringVar(&o.explain, "explain", "", "")
	return flags
}

func parseOptions(args []string) (*options, error) {
	o := new(options)
	flags := o.flagSet()
	err := flags.Parse(args)
	if err == nil {
		err = o.parseSubcommand(flags)
	}
	if errors.Is(err, flag.ErrHelp) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w; see rootfix -h", err)
	}
	flags.Visit(func(f *flag.Flag) {
		// An unset shell variable must not quietly turn a flag off.
		if slices.Contains([]string{"baseline", "write-baseline", "explain", "config", "level", "summary", "only", "confine"}, f.Name) && f.Value.String() == "" {
			err = fmt.Errorf("-%s needs a value", f.Name)
		} else if f.Name == "test-timeout" && !o.test {
			err = errors.New("-test-timeout needs -test")
		}
	})
	o.patterns = flags.Args()
	for _, check := range []func() error{o.checkCombination, o.locateFiles, o.checkSummaryName, o.readSettings, o.mergeSettings} {
		if err == nil {
			err = check()
		}
	}
	return o, err
}

// parseSubcommand reads a word such as "doctor", if the arguments start with one, and the flags after it.
// A package of that name is spelt ./doctor.
func (o *options) parseSubcommand(flags *flag.FlagSet) error {
	word := flags.Arg(0)
	switch word {
	case "help":
		return flag.ErrHelp
	case "lsp":
		o.lsp = true
		return parseServerFlags(flags)
	case "prove":
		o.prove = true
		return flags.Parse(flags.Args()[1:])
	case "doctor":
		o.doctor = true
	case "version":
		o.version = true
	default:
		return nil
	}
	err := flags.Parse(flags.Args()[1:])
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%s takes no arguments", word)
	}
	return err
}

func (o *options) checkCombination() error {
	if i := slices.IndexFunc(o.patterns, func(arg string) bool { return strings.HasPrefix(arg, "-") }); i >= 0 {
		return fmt.Errorf("flag %s must come before the packages", o.patterns[i])
	}
	switch {
	case !slices.Contains([]string{"text", "json", "sarif"}, o.format):
		return fmt.Errorf("unknown format %q (valid: text, json, sarif)", o.format)
	case o.prove && (o.fix || o.diff || o.test || o.summary != "" || o.writeBaseline != "" || o.format == "sarif"):
		return errors.New("prove cannot be combined with -fix, -diff, -test, -summary, -write-baseline or -format=sarif")
	case o.proveWrite && !o.prove:
		return errors.New("-write is a flag of rootfix prove; -fix writes the fixes")
	case o.summary != "" && !o.fix && !o.diff:
		return errors.New("-summary needs -fix or -diff")
	case o.test && !o.fix && !o.diff:
		return errors.New("-test needs -fix or -diff")
	case o.testTimeout <= 0:
		return errors.New("-test-timeout must be more than 0")
	case o.diff && o.format != "text":
		return fmt.Errorf("-diff cannot be combined with -format=%s, which includes the fixes itself", o.format)
	case o.writeBaseline != "" && (o.fix || o.diff || o.baseline != "" || o.format != "text"):
		return errors.New("-write-baseline cannot be combined with -fix, -diff, -baseline or -format")
	}
	return nil
}

func (o *options) locateFiles() (err error) {
	given := o.dir
	if o.dir, err = filepath.Abs(given); err != nil {
		return err
	}
	if info, err := os.Stat(o.dir); err != nil {
		return fmt.Errorf("-C %s: %w", given, errors.Unwrap(err))
	} else if !info.IsDir() {
		return fmt.Errorf("-C %s: not a directory", given)
	}
	names := []*string{&o.baseline, &o.writeBaseline, &o.summary}
	if o.configName != "off" {
		names = append(names, &o.configName)
	}
	for _, name := range names {
		if *name != "" && !filepath.IsAbs(*name) {
			*name = filepath.Join(o.dir, *name)
		}
	}
	return nil
}

func (o *options) readSettings() (err error) {
	switch {
	case o.configName == "off" || o.version || o.explain != "" || o.doctor || o.lsp:
		o.settings = config.Defaults()
	case o.configName == "":
		o.settings, err = config.Find(o.dir)
	default:
		o.settings, err = config.Read(o.configName)
	}
	if e, ok := errors.AsType[*config.Error](err); ok {
		e.File = report.Text{Dir: o.dir}.Name(e.File)
	}
	return err
}

// mergeSettings takes from the settings what no flag has said.
func (o *options) mergeSettings() (err error) {
	if o.tags == nil {
		o.tags = o.settings.Tags
	}
	if o.writeBaseline == "" {
		o.baseline = cmp.Or(o.baseline, o.settings.Baseline)
	}
	if o.level, err = rule.ParseLevel(cmp.Or(o.levelName, o.settings.Level.String())); err != nil {
		return err
	}
	return o.resolve(o.settings)
}
