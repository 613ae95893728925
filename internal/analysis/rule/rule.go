// Package rule names the five analyzers and holds their documentation.
package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/docs"
)

// The analyzers' names.
const (
	Write  = "rootwrite"
	Read   = "rootread"
	Slip   = "rootslip"
	Guard  = "rootguard"
	Strict = "rootstrict"
)

// A Rule describes one analyzer.
type Rule struct {
	Name    string
	Summary string
	Default bool // runs unless switched off
	Info    bool // shown as information, not as a warning
}

// All lists the rules in order of precedence: a path gets the first that applies.
var All = []Rule{
	{Name: Write, Default: true, Summary: "report writes under a root that a symlink or .. can lead out of"},
	{Name: Read, Default: true, Info: true, Summary: "report reads under a root that a symlink or .. can lead out of"},
	{Name: Slip, Default: true, Summary: "report a stranger's names that can get out, under any root"},
	{Name: Guard, Summary: "report symlink guards that do not hold"},
	{Name: Strict, Summary: "report the roots and names that the default analyzers exempt"},
}

// Lookup finds a rule. Its error lists the valid names.
func Lookup(name string) (Rule, error) {
	if i := slices.IndexFunc(All, func(r Rule) bool { return r.Name == name }); i >= 0 {
		return All[i], nil
	}
	return Rule{}, fmt.Errorf("unknown analyzer %q (valid: %s)", name, strings.Join(Names(), ", "))
}

// Names returns the name of every rule.
func Names() []string {
	var names []string
	for _, r := range All {
		names = append(names, r.Name)
	}
	return names
}

// Defaults returns the names of the rules that are on by default.
func Defaults() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return !IsDefault(name) })
}

// IsDefault reports whether the named rule is on by default.
func IsDefault(name string) bool {
	return slices.ContainsFunc(All, func(r Rule) bool { return r.Name == name && r.Default })
}

// Select returns the defaults plus enable, less disable, in order of precedence.
func Select(enable, disable []string) ([]string, error) {
	for _, name := range slices.Concat(enable, disable) {
		if _, err := Lookup(name); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(Names(), func(name string) bool {
		return slices.Contains(disable, name) || !IsDefault(name) && !slices.Contains(enable, name)
	}), nil
}

// Doc returns the summary line followed by the rule's section of the manual.
func (r Rule) Doc() string {
	_, section, _ := strings.Cut(strings.ReplaceAll(docs.Analyzers, "\r\n", "\n"), "\n## "+r.Name+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	return r.Summary + "\n\n" + strings.TrimSpace(section)
}
