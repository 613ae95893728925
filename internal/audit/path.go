package audit

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// These bound the work for one argument. A path beyond them counts as one opaque value.
const (
	maxSteps = 256 // values that are taken apart
	maxTerms = 32
)

// A path is the terms that a string is put together from, without separators.
// Join(dir, name) and dir + "/" + name are both [dir name]; Dir of either is [dir name ..].
type path []term

// A term is a constant element, or a value that the audit does not take apart.
type term struct {
	text  string
	value *flow.Value // nil for a constant
	id    flow.ID
}

func (t term) equals(u term) bool { return t.text == u.text && t.id == u.id }

// key is equal for equal paths.
func (p path) key() string {
	var key strings.Builder
	for _, t := range p {
		fmt.Fprint(&key, t.id, t.text, "/")
	}
	return key.String()
}

func (p path) startsWith(prefix path) bool {
	return len(p) >= len(prefix) && slices.EqualFunc(p[:len(prefix)], prefix, term.equals)
}

func isVariable(t term) bool { return t.value != nil }

// withoutDir undoes the calls of Dir at the end of a path.
func (p path) withoutDir() path {
	for len(p) > 0 && p[len(p)-1].text == ".." {
		p = p[:len(p)-1]
	}
	return p
}

// below returns the shortest start of p that already depends on a name under dir. Every path with that
// start is in the same danger: for [dir name notes] it is [dir name].
func (p path) below(dir path) path {
	if p.startsWith(dir) {
		if i := slices.IndexFunc(p[len(dir):], isVariable); i >= 0 {
			return p[:len(dir)+i+1]
		}
	}
	// The name is a constant, or is hidden in a term such as s.path(key).
	return p.withoutDir()
}

// A speller takes values apart into paths.
type speller struct {
	*function
	steps int
}

// spell returns the path of a value. A variable with several values is one term.
func (f *function) spell(v *flow.Value) path {
	s := speller{function: f}
	if p := s.terms(v); len(p) <= maxTerms {
		return p
	}
	return path{f.opaque(v)}
}

// spellings returns the path of a value, and those that it has for each value of the variable
// that it starts with. A list, or an element of one, stands for all that was put in it.
func (f *function) spellings(v *flow.Value) []path {
	all, seen := []path{f.spell(v)}, map[*flow.Value]bool{}
	for i := 0; i < len(all); i++ {
		p := all[i]
		if len(p) == 0 || p[0].value == nil || seen[p[0].value] {
			continue
		}
		head := p[0].value
		seen[head] = true
		var values []*flow.Value
		switch head.Kind {
		case flow.Choice, flow.Composite:
			values = head.Args
		case flow.Element, flow.Slice:
			values = head.Args[:1]
		}
		for _, value := range values[:min(len(values), maxTerms-len(all))] {
			all = append(all, slices.Concat(f.spell(value), p[1:]))
		}
	}
	return all
}

func (f *function) opaque(v *flow.Value) term { return term{value: v.Plain(), id: f.ID(v)} }

func (s *speller) terms(v *flow.Value) path {
	if text, ok := v.Text(); ok {
		return constantTerms(text)
	}
	if v, s.steps = v.Plain(), s.steps+1; s.steps > maxSteps {
		return path{s.opaque(v)}
	}
	switch transfer := transferOf(v); {
	case v.Kind == flow.Binary && v.Op == token.ADD, transfer == catalog.JoinsPath:
		var p path
		for _, arg := range v.Args {
			p = append(p, s.terms(arg)...)
		}
		return p
	case transfer == catalog.TakesDir:
		return append(s.terms(v.Args[0]), term{text: ".."})
	case keepsPath(transfer):
		return s.terms(v.Args[0])
	case transfer == catalog.NamesFile:
		if opened := v.Args[0].Plain(); opened.Kind == flow.Call {
			if h, ok := s.index.helperCall(opened.Call); ok && len(h.paths) == 1 {
				return s.terms(s.Value(h.paths[0]))
			}
		}
	case transfer == catalog.Formats:
		if p, ok := s.formatted(v); ok {
			return p
		}
	}
	return path{s.opaque(v)}
}

// formatted spells Sprintf("%s/%s", dir, name). It declines any other verb.
func (s *speller) formatted(v *flow.Value) (p path, ok bool) {
	format, ok := v.Args[0].Text()
	pieces := strings.Split(strings.ReplaceAll(format, "%v", "%s"), "%s")
	if !ok || len(pieces) != len(v.Args) || strings.Count(format, "%") != len(pieces)-1 {
		return nil, false
	}
	for i, piece := range pieces {
		if i > 0 {
			p = append(p, s.terms(v.Args[i])...)
		}
		p = append(p, constantTerms(piece)...)
	}
	return p, true
}

func constantTerms(text string) (p path) {
	for element := range strings.SplitSeq(text, "/") {
		if element != "" && element != "." {
			p = append(p, term{text: element})
		}
	}
	return p
}

// transferOf says how a value is made, if it is the first result of a library call.
func transferOf(v *flow.Value) catalog.Transfer {
	if v.Kind != flow.Call || v.Index != 0 || len(v.Args) == 0 {
		return catalog.NoTransfer
	}
	return catalog.Describe(catalog.Name(v.Func), "").Transfer
}

func keepsPath(t catalog.Transfer) bool {
	return t == catalog.CleansPath || t == catalog.KeepsPath || t == catalog.MakesAbs
}

// isRelativeName reports whether a value can start with Join(".", name) or with a result of Rel,
// which is how a fix makes a name for a root.
func isRelativeName(v *flow.Value) bool {
	queue := []*flow.Value{v}
	for i := 0; i < len(queue) && i < maxTerms; i++ {
		v := queue[i].Plain()
		switch transfer := transferOf(v); {
		case v.Kind == flow.Choice:
			queue = append(queue, v.Args[:min(len(v.Args), maxTerms)]...)
		case transfer == catalog.Relates:
			return true
		case transfer == catalog.JoinsPath, transfer == catalog.TakesDir, keepsPath(transfer), v.Kind == flow.Binary:
			if first, _ := v.Args[0].Text(); first == "." && transfer == catalog.JoinsPath {
				return true
			}
			queue = append(queue, v.Args[0])
		}
	}
	return false
}
