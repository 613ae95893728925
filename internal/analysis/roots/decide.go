package roots

import (
	"math/bits"
	"path"
	"regexp"
	"slices"
	"strings"
)

// All, in a list of roots to confine, stands for every root.
const All = "all"

// A Decision is what holds for one root.
type Decision struct {
	Why Reason
	// StrangersLinks means that a stranger chooses the targets of links in it, whichever directory it is given, so its constant names are not safe.
	StrangersLinks bool
	// GetsLinks means that links may be made under it whose targets the code does not choose.
	GetsLinks bool
}

// Decisions holds the decision for every root.
type Decisions struct {
	*graph
	origins  []origins
	traits   []Traits // of the directory that starts at each node
	outcomes []outcomes
	alike    []Traits        // see [Decisions.HasLinkedNamesake]
	names    map[Node]string // where [Node.Name] is ambiguous
}

// outcomes is the set of reasons of all the directories that a node may hold, with two more bits.
type outcomes uint32

const (
	someGetLinks outcomes = 1 << (len(reasons) + iota)
	someLackStrangersLinks
	anyReason = someGetLinks - 1
)

// Decide joins evidence. confine names the roots to confine whatever the code shows.
//
// A directory starts in one node, such as a flag, and is handed on to others. All that is
// known of those is known of the directory, and gives it a reason. A node that can hold
// several directories, as a helper's parameter does, takes the mildest of their reasons.
func Decide(all []Evidence, confine []string) *Decisions {
	d := &Decisions{graph: newGraph(all)}
	d.traceOrigins()
	own := d.ownTraits(all, confine)
	d.traits = d.gather(own)
	d.handOn(own)
	d.matchFolders(own)
	d.tellApart(all)
	return d
}

func (d *Decisions) traceOrigins() {
	d.origins = make([]origins, len(d.nodes))
	for id, n := range d.nodes {
		d.origins[id] = startingPoints[n]
	}
	spread(d.out, d.origins, ^origins(0), text, same, fixedName, varName)
	for id, n := range d.nodes {
		// Code that is out of sight fills what nothing here does.
		if d.origins[id] == 0 && !strings.HasPrefix(string(n), abstractPrefix) {
			d.origins[id] = fromUntraced
		}
	}
	spread(d.out, d.origins, fromUntraced, text, same, fixedName, varName)
}

func (d *Decisions) originsOf(names []Node) (all origins) {
	for _, n := range names {
		if id, ok := d.number[n]; ok {
			all |= d.origins[id]
		}
	}
	return all
}

// asNames returns the traits of a root that gets one name from these origins.
func (o origins) asNames() (t Traits) {
	// A parser of settings is often exported, or passes its text through code that is not traced.
	// The name is still known to come from a file, where ".." may be meant.
	if o&fromFile != 0 {
		o &^= fromUntraced
	}
	for from, names := range [...]Traits{0, operatorsNames, filesNames, strangersNames, untracedNames} {
		if o&(1<<from) != 0 {
			t |= names
		}
	}
	return t
}

// traits says whose link it is, given who supplies its target.
func (l Link) traits(target origins) Traits {
	switch {
	case l.Composed && l.Fixed:
		return makesOwnLinks // as "current" is, whoever names the version
	case target&fromStranger != 0:
		return strangersLinks | strangersTop | untracedLinks
	case target&(fromUntraced|fromFile) != 0 && !l.Composed:
		return untracedLinks
	}
	return makesOwnLinks
}

// ownTraits returns what is known of each node itself.
func (d *Decisions) ownTraits(all []Evidence, confine []string) []Traits {
	own := make([]Traits, len(d.nodes))
	for _, e := range all {
		for _, f := range e.Facts {
			own[d.number[f.Root]] |= f.Has
		}
		for _, u := range e.Uses {
			own[d.number[u.Root]] |= d.originsOf(u.Names).asNames()
		}
		for _, l := range e.Links {
			own[d.number[l.Root]] |= l.traits(d.originsOf(l.Names))
		}
	}
	for id, n := range d.nodes {
		if slices.Contains(confine, All) || n.IsAmong(confine) {
			own[id] |= chosen
		}
	}
	return own
}

const (
	// ofTree holds the traits that concern a whole tree, and so pass between a directory and those below it.
	ofTree = makesOwnLinks | readsLinks | linkOption | strangersLinks | untracedLinks
	// ofNames holds those that say too little of a constant folder in the root, or of a root of which it is one.
	ofNames = strangersTop | mayBeRemote
	// ofWish holds those that say what the user wants for one root, and nothing of where it came from.
	ofWish = declaredConfined | chosen
)

var settingsFile = regexp.MustCompile(`(?i)config|settings|(\.(toml|ya?ml|ini|conf|cfg)|rc)$`)

// gather returns the traits of the directory that starts at each node.
func (d *Decisions) gather(own []Traits) []Traits {
	held := slices.Clone(own)
	spread(d.in, held, ofTree|ofNames, same, varName)
	spread(d.in, held, isFile, same)
	for id, arcs := range d.in {
		for _, a := range arcs {
			if a.kind == fixedName && held[id]&isFile != 0 && settingsFile.MatchString(path.Base(string(d.nodes[id]))) {
				held[a.other] |= isFile
			}
		}
	}
	spread(d.in, held, ^ofWish, same)

	// A link in dir/a is under dir, and one at a variable name in dir may be under dir/b. But the first is not under dir/b.
	below, above := slices.Clone(held), make([]Traits, len(held))
	spread(d.in, below, ofTree, same, varName, fixedName)
	// A constant folder takes a stranger's links above it for untraced ones. Too much is built on a few shared directories to be surer.
	const toFixed = ofTree&^strangersLinks | ofWish | declaredOwnersLinks | declaredStrangersTree
	const toVariable = toFixed | strangersLinks | strangersTop
	for id, arcs := range d.in {
		for _, a := range arcs {
			switch a.kind {
			case fixedName:
				above[id] |= held[a.other] & toFixed
			case varName:
				above[id] |= held[a.other] & toVariable
			}
		}
	}
	spread(d.out, above, toFixed, same, varName, fixedName)
	spread(d.out, above, toVariable, same, varName)
	for id := range below {
		if below[id] |= above[id]; d.origins[id]&fromStranger != 0 {
			below[id] &^= isFile // a file that a stranger names holds no settings
		}
	}
	return below
}

// handOn gives each node the reasons of the directories that reach it.
func (d *Decisions) handOn(own []Traits) {
	d.outcomes = make([]outcomes, len(d.nodes))
	// The user has the last word on a root, wherever its directory comes from.
	isDeclared := func(id int) bool { return own[id].declared() != NoReason }
	arcs := make([][]arc, len(d.out))
	for id, all := range d.out {
		arcs[id] = slices.DeleteFunc(slices.Clone(all), func(a arc) bool { return isDeclared(a.other) })
	}
	// The second pass is for directories that are only handed round in a circle.
	for _, isRest := range []bool{false, true} {
		for id, t := range d.traits {
			if isDeclared(id) && own[id].declared() != Chosen {
				t = t&(ofTree|ofNames) | own[id]
			}
			if d.outcomes[id] == 0 && (isRest || isDeclared(id) || !d.isHandedOn(id)) {
				d.outcomes[id] = t.outcome()
			}
		}
		spread(arcs, d.outcomes, ^outcomes(0), same)
	}
}

// matchFolders marks each constant folder whose name is that of one in which the program makes links of its own.
func (d *Decisions) matchFolders(own []Traits) {
	held := slices.Clone(own)
	spread(d.in, held, makesOwnLinks, same)
	folders, linked := map[int]string{}, map[string]Traits{}
	for id, arcs := range d.in {
		if slices.ContainsFunc(arcs, func(a arc) bool { return a.kind == fixedName }) {
			folders[id] = path.Base(string(d.nodes[id]))
			linked[folders[id]] |= held[id] & makesOwnLinks
		}
	}
	d.alike = make([]Traits, len(d.nodes))
	for id, name := range folders {
		d.alike[id] = linked[name]
	}
	spread(d.out, d.alike, makesOwnLinks, same)
}

func (t Traits) outcome() outcomes {
	o := outcomes(1) << t.reason()
	if t&(strangersLinks|untracedLinks) != 0 {
		o |= someGetLinks
	}
	if t&strangersTop == 0 {
		o |= someLackStrangersLinks
	}
	return o
}

// Of returns the decision for a root.
func (d *Decisions) Of(root Node) Decision {
	id, ok := d.number[root]
	if !ok {
		return Decision{}
	}
	o := d.outcomes[id]
	return Decision{
		Why:            Reason(bits.Len32(uint32(o&anyReason)) - 1),
		StrangersLinks: o&someLackStrangersLinks == 0,
		GetsLinks:      o&someGetLinks != 0,
	}
}

// A Supplier is who chooses the names of one use.
type Supplier uint8

const (
	Code Supplier = iota // the code, or a listing
	TheOperator
	File
	Caller // or anything else that is not traced
	Stranger
)

// SupplierOf returns the least trusted of those who choose a use's names.
func (d *Decisions) SupplierOf(u Use) Supplier {
	switch o := d.originsOf(u.Names); {
	case o&fromStranger != 0:
		return Stranger
	case o&fromFile != 0 && d.Of(u.Root).Why == Settings:
		return TheOperator
	case o&fromUntraced != 0:
		return Caller
	case o&fromFile != 0:
		return File
	case o&fromOperator != 0:
		return TheOperator
	}
	return Code
}

// HasConstantNames reports whether a use takes its names from a table, as in Join(dir, tool.configDir).
// They are as much part of the root as a constant that is written in their place.
func (d *Decisions) HasConstantNames(u Use) bool {
	// With nothing but literals, the name that varies is hidden in the root.
	isVariable := func(n Node) bool { return !strings.HasPrefix(n.Name(), "const:") }
	return d.originsOf(u.Names) == fromConstant && slices.ContainsFunc(u.Names, isVariable)
}

// HasLinkedNamesake reports whether a use's folder has the name of one in which the program makes links. Settings hide
// that Join(a, "addons") and Join(b, "addons") are one directory. This is a guess, and so only makes a fix milder.
func (d *Decisions) HasLinkedNamesake(u Use) bool {
	id, ok := d.number[u.Folder]
	return ok && d.alike[id] != 0
}

// MayMeanDots reports whether ".." in a use's names may be honest, as in "tool -main ../cmd/main.go". It is where the
// operator or a file supplies them, and no stranger or importer does. Less is asked of a read:
// there, only the names that come from an importer alone are taken to be local.
func (d *Decisions) MayMeanDots(u Use, writes bool) bool {
	o := d.originsOf(u.Names)
	isOperators, isImported := o&(fromOperator|fromFile|fromSettings) != 0, o&fromImporter != 0
	if !writes {
		return o&fromStranger == 0 && (isOperators || !isImported)
	}
	return o&fromStranger == 0 && isOperators && !isImported
}
