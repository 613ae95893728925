package rewrite

// A root is carried into another package in two steps, since packages are planned one at
// a time. The caller's plan asks for a [Parameter]. The host then plans the callee again,
// which may offer a [Variant], and after it the caller, which may use that.

// A Parameter is one that gets a built path from another package of its module.
type Parameter struct {
	Package string
	Func    string // as types.Func.FullName spells it
	Index   int    // counting a receiver
}

// A Variant is an exported function that does what another does, and takes paths for some of its strings.
type Variant struct {
	Name string
	// Support is the import path of the package that declares the path type.
	Support string
	// Operations holds each parameter that is a path, by index, with the calls that it confines.
	Operations map[int][]string
	// Earlier means that an earlier run wrote it. Its calls are then not listed: it has replaced the whole body.
	Earlier bool
}

// Carrying is what a host has arranged between the packages of a module.
type Carrying struct {
	// Asked holds the parameters of this package that are to get a variant.
	Asked []Parameter
	// VariantOf, if set, returns the variant that the plan of another package offers, or nil.
	VariantOf func(Parameter) *Variant
}

// An Offer is a variant, and the change that declares it. That is nil if it is there already.
type Offer struct {
	For     Parameter
	Variant *Variant
	Change  *Change
}
