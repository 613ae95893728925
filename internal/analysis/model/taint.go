package model

import "math/bits"

// A ParamSet holds indices into flow.Func.Params.
type ParamSet uint64

// maxParams is how many parameters of a declaration are told apart.
// A name made from a later one counts as variable, whatever callers pass.
const maxParams = 64

func paramBit(index int) ParamSet {
	if index >= maxParams {
		return 0
	}
	return 1 << index
}

func (s ParamSet) all(yield func(int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
	}
}

// Traits are what is known of a piece of text.
type Traits uint16

const (
	variable   Traits = 1 << iota // not one of the fixed kinds of name
	nested                        // may hold separators
	listed                        // the name of a directory entry
	request                       // comes from an HTTP request
	archive                       // comes from an archive header
	climbs                        // comes from either, and may still hold ".."
	fromCaller                    // a string parameter that callers can fill with ".."
	resolved                      // comes from filepath.EvalSymlinks

	anything  = variable | nested
	untrusted = request | archive
)

// A Taint describes text in terms of the parameters it is made from.
// The zero Taint is a fixed name.
type Taint struct {
	Traits Traits
	Params ParamSet // the text is fixed if these are
	Raw    ParamSet // a ".." in these, or in a field of them, reaches the text
}

func (t Taint) has(traits Traits) bool { return t.Traits&traits != 0 }

func (t Taint) plus(u Taint) Taint {
	return Taint{t.Traits | u.Traits, t.Params | u.Params, t.Raw | u.Raw}
}

func (t Taint) with(traits Traits) Taint { return t.plus(Taint{Traits: traits}) }

func (t Taint) varies() bool { return t.has(variable|listed) || t.Params != 0 }

func (t Taint) nests() bool { return t.has(nested) || t.Params != 0 }

// tamed is t once ".." is ruled out.
func (t Taint) tamed() Taint { return t.limitedTo(Taint{}) }

// limitedTo keeps only the ways of climbing that open has too.
func (t Taint) limitedTo(open Taint) Taint {
	return Taint{t.Traits &^ (climbs &^ open.Traits), t.Params, t.Raw & open.Raw}
}

// decoded is t after a step that can bring ".." back, such as unescaping.
func (t Taint) decoded() Taint {
	if t.has(untrusted) {
		t.Traits |= climbs
	}
	t.Raw |= t.Params
	return t
}

// element is the last element of t.
func (t Taint) element() Taint {
	if t.Params != 0 {
		t.Traits |= variable
	}
	return Taint{Traits: t.Traits &^ (nested | climbs)}
}

// opaque is some unknown text read out of t, such as a field.
func (t Taint) opaque() Taint {
	return Taint{Traits: t.Traits&(untrusted|climbs) | anything, Raw: t.Raw}
}

// detached is t as seen from outside its function, where the parameters mean nothing.
func (t Taint) detached() Taint {
	if t.Params != 0 {
		t.Traits |= anything
	}
	return Taint{Traits: t.Traits &^ fromCaller}
}
