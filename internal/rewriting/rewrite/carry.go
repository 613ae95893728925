package rewrite

// A root is carried from one package to another in two steps, since packages are planned one at
// a time. The caller's plan asks for a [Parameter]. The host then plans the callee again,
// which may offer a [Variant], and after it the caller, which may use that.

// A Parameter is one that gets a built path from another package of its module, or a result that gives one.
type Parameter struct {
	Package string
	Func    string // as types.Func.FullName spells it
	Index   int    // counting a receiver, or among the results
	Result  bool
}

// A Variant is an exported function that does what another does, with paths for some of its strings.
type Variant struct {
	Name string
	// Support is the import path of the package that declares the path type.
	Support string
	// Operations holds each parameter that is a path, by index, with the calls that it confines.
	Operations map[int][]string
	// Unclean means that the text of the path that it returns can hold "link/..".
	Unclean bool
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

// An Exchange is what the plan of a package wants of others, and has for them.
type Exchange struct {
	Asks   []Parameter // those that its paths go to or come from
	Offers []Offer     // for Carrying.Asked
}

// An Offer is a variant, and the change that declares it. That is nil if it is there already.
type Offer struct {
	For     Parameter
	Variant *Variant
	Change  *Change
	Calls   []Parameter // the variants of further packages that it calls
}
