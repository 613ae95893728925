// Package drive works out, from types and calls, how to reach a finding from a test.
//
// It does not decide which argument is the root and which the name. It writes calls with
// a [Slot] for each simple value, and marks the code, so that the harness can find that out by running it.
package drive

import (
	"regexp"
	"strconv"

	"github.com/rootfix/rootfix/internal/prove/agent"
)

// A Plan is the ways into one package.
type Plan struct {
	Sites  []Site // one for each finding, in the order given
	Drives []Drive
	// Calls describes, by mark, each call of the package that takes a path, whether it is a finding or not.
	Calls map[int]Call
}

// A Call is one path argument. Its mark reports the path.
type Call struct {
	Access Access
	Follow bool // it follows a link in the last element
	// Below means that it may add to the path, as a helper or a walk does.
	Below bool
	Role  agent.Role
}

// Access is the set of things that a call can do to a file.
type Access uint8

const (
	Inspects Access = 1 << iota
	Reads
	Writes
	MakesDir
	Removes
	Anything = Reads | Writes | MakesDir | Removes
)

// A Site is the call of a finding.
type Site struct {
	Mark int // 0 if the argument is no string
	// Within holds the marks of the calls inside the helper that gets the
	// argument or, for a file system, of the calls that make one.
	Within []int
	Drives []int  // those that lead here, best first
	Reason string // why there are none
}

// A Drive is a call of one function of the package, with all that it needs.
type Drive struct {
	Function string // "Save" or "Store.Save"
	File     string // that declares it
	// Inner means that the drive goes around code that may refuse some names:
	// the callers of a private function, or a constructor.
	Inner bool
	// Outward means that the code may start a program or use the network.
	Outward bool
	// Direct lists the sites that are in the function itself.
	Direct []int
	Slots  []Slot
	Setup  []Statement
	Call   Code
	// Results has the kind of each result, and Outputs the writers that the call was given.
	Results []Result
	Outputs []Output
	// Shown is the call for a reader, such as Save(slot, ...).
	Shown Code
	Words Words
	// Archive is nil unless the code reads one.
	Archive *Archive
	// Locals are the variables that Setup declares.
	Locals []string
}

// A Statement is a part of the set-up. It is left out if its optional slot is unset.
type Statement struct {
	Code     Code
	Optional int // the slot, or -1
	// Sets is the package's variable that it changes, and Env the environment's.
	Sets Code
	Env  string
}

// A Result is the kind of a result.
type Result uint8

const (
	Value Result = iota
	Error
	Bool
	Reader
)

// An Output is a variable of the set-up that the call writes to.
type Output struct {
	Name     string
	Response bool // it is a ResponseRecorder, rather than a Buffer
}

// Words are the constants that the code compares text with.
type Words struct{ Equal, Prefix, Suffix []string }

// An Archive gives the slots that describe the one entry of an honest archive.
type Archive struct{ Format, Kind, Name, Target int }

// The choices for [Archive.Kind].
const FileEntry, FolderEntry, LinkEntry, HardLinkEntry = "file", "folder", "link", "hard link"

// A Slot is a value that the harness chooses.
type Slot struct {
	Label  string // such as "name", "s.dir" or "the header X-File"
	Kind   Kind
	Origin Origin
	// Folder is a guess from the label, which only orders the search.
	Folder   bool
	Optional bool
	// Routed means that a router, which the drive goes around, lets no ".." and no further "/" into it.
	Routed  bool
	Choices []string // for a Choice or a Number
	Lead    string   // is always in front, as "/" is in a URL's path
	Type    Code     // of a Number
}

// A Kind says what a slot holds.
type Kind uint8

const (
	Text   Kind = iota // a name or a folder
	Data               // what a file or a stream holds
	Choice             // one of some strings
	Flag
	Number
)

// An Origin says how freely a slot's value can be chosen in real use.
type Origin uint8

const (
	// Setting is a private field, a variable of the package or the environment. Code that
	// the drive goes around may vet it, so a hostile name in it proves nothing.
	Setting Origin = iota
	Field          // an exported field of the receiver, or an argument of its constructor
	Argument
	Stranger // a part of a request or an archive
)

// Code is Go source with holes for slots and for the names of packages.
type Code string

// Constants are quoted, so these control characters occur nowhere else.
var hole = regexp.MustCompile("\x01[^\x03]*\x03|\x02[^\x03]*\x03")

func slotHole(slot int) Code       { return Code("\x01" + strconv.Itoa(slot) + "\x03") }
func packageHole(path string) Code { return Code("\x02" + path + "\x03") }

// Fill returns the source, with an expression for each slot and a name for each import path.
func (c Code) Fill(slot func(int) string, pkg func(path string) string) string {
	return hole.ReplaceAllStringFunc(string(c), func(h string) string {
		inner := h[1 : len(h)-1]
		if h[0] == '\x02' {
			return pkg(inner)
		}
		index, _ := strconv.Atoi(inner) // slotHole wrote it
		return slot(index)
	})
}

var stdName = regexp.MustCompile(`@([a-z0-9/]+)\.`)

// Std turns each "@net/http." of some source into a hole for that package.
func Std(source string) Code {
	return Code(stdName.ReplaceAllString(source, string(packageHole("$1"))+"."))
}
