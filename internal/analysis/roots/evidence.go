// Package roots decides, once for each root, what a batch does about the names under it.
//
// Whether a link or a ".." is an attack depends on who supplies it. A [Collector]
// describes what one package shows of that as plain data, and [Decide] joins the
// evidence of as many packages as the host can see.
//
// All of this only ranks findings and chooses among fixes. It removes no finding,
// so it can afford to ignore the order of statements.
package roots

import "strings"

// A Node is something that holds text, such as a field or a parameter. Every package spells it alike:
//
//	example.com/m/store store.Store.dir    declared in a package
//	 const:/var/data                       the same wherever it is written
//	#…                                     a step between such nodes, with no name for users
type Node string

// Name returns what users call the node, or "".
func (n Node) Name() string {
	if strings.HasPrefix(string(n), "#") {
		return ""
	}
	_, name, _ := strings.Cut(string(n), " ")
	return name
}

// qualified is Name with the import path in place of the package's name.
func (n Node) qualified() string {
	importPath, name, _ := strings.Cut(string(n), " ")
	if i := strings.IndexAny(name, ".:"); importPath != "" && i >= 0 {
		return importPath + name[i:]
	}
	return name
}

// origins is a set of those who supply some text.
type origins uint8

const (
	fromCode     origins = 1 << iota // a digest, the name of a listed entry, or what the code passes to a function
	fromOperator                     // an argument, a flag or the environment
	fromFile                         // the content of a local file
	fromStranger
	fromUntraced
	fromImporter // a caller outside the module, which is untraced too
	fromSettings // a field that is tagged for a format of settings, or an exported option; it is untraced too
	fromConstant
)

// Text starts in these nodes.
const (
	codeText     Node = "#code"
	operatorText Node = "#operator"
	fileText     Node = "#file"
	strangerText Node = "#stranger"
	untracedText Node = "#untraced"
	importerText Node = "#importer"
	settingsText Node = "#settings"
	constantText Node = "#constant"
)

var startingPoints = map[Node]origins{
	codeText: fromCode, operatorText: fromOperator, fileText: fromFile, strangerText: fromStranger, untracedText: fromUntraced,
	importerText: fromUntraced | fromImporter, settingsText: fromUntraced | fromSettings, constantText: fromConstant,
}

// abstractPrefix starts the node of an interface method's parameter, which nothing may ever call.
const abstractPrefix = "#method "

// Traits are what the code shows about a directory.
type Traits uint32

const (
	written Traits = 1 << iota
	tested         // the code tests that a name stays inside, or confines it
	isFile         // its content supplies text, so names under it go beside a file

	operatorsNames
	filesNames
	strangersNames
	untracedNames

	makesOwnLinks
	readsLinks
	linkOption
	strangersLinks
	strangersTop // those links may take the place of any constant name in it
	untracedLinks
	mayBeRemote

	declaredOwnersLinks
	declaredStrangersTree
	declaredConfined
	chosen // named by the confine setting
)

// An EdgeKind says how the text of one node becomes that of another.
type EdgeKind uint8

const (
	text      EdgeKind = iota // it is some part of it
	same                      // it is handed on as the same directory
	fixedName                 // a constant is added: Join(from, "cache")
	varName                   // a variable name is added: Join(from, user)
)

// An Edge says that To is made from From.
type Edge struct {
	From, To Node
	Kind     EdgeKind
}

// A Fact gives a directory traits.
type Fact struct {
	Root Node
	Has  Traits
}

// A Use puts names under a root. In [Evidence.Links] the names are a link's target instead.
type Use struct {
	Root  Node
	Names []Node
	// Folder is the root with the constants before the first name, as in Join(root, "bin", name). It may be empty.
	Folder Node
}

// Strangers returns the evidence that a stranger's names reach the roots.
func Strangers(roots []Node) (e Evidence) {
	for _, root := range roots {
		e.Uses = append(e.Uses, Use{Root: root, Names: []Node{strangerText}})
	}
	return e
}

// A Link is made under a root.
type Link struct {
	Use
	Composed bool // the code builds the target below some directory, and so chooses where it leads
	Fixed    bool // the link's own name is a constant
}

// Evidence is what one package shows. It can be encoded with gob.
type Evidence struct {
	Facts []Fact
	Uses  []Use
	Links []Link
	Edges []Edge
	// Open lists the nodes that this evidence rests on and that an importer can fill.
	Open []Node
}
