// Package reason lists why a finding gets no fix, or a lesser one.
package reason

// A Reason says what is in the way, and what the user can do. It ends a message, so it is short.
type Reason string

// The boundary cannot be named.
const (
	NoRoot       Reason = "the path has no root; join the name to a directory"
	KeptPath     Reason = "the path is built elsewhere; keep root and name, and join them here"
	OutOfReach   Reason = "its root is out of reach here; join to a new variable that holds it"
	SeveralRoots Reason = "the path can have several roots; give each its own call"
	Guess        Reason = "the path is reshaped after the join; build it with one Join"
	Sibling      Reason = "no separator follows the root; use filepath.Join if it is inside"
	HiddenDir    Reason = "the name holds a directory of its own; pass the two apart"
	DecodedRoot  Reason = "the root is decoded with the name; join both to a root of yours"
	Setting      Reason = "a setting is part of the path; join it to the root when it is read"
	Reference    Reason = `".." may be meant here; if not, test the name with IsLocal`
)

// A use of the path cannot be covered.
const (
	NoErrorPath  Reason = "the function cannot report a refusal; make it return an error"
	NoPlace      Reason = "no check fits before this use; give it a statement of its own"
	NeedsCleanup Reason = "an early return would skip an unlock or close; defer that"
	PartialList  Reason = "a new return would lose the list built so far; use an os.Root"
	AddsNames    Reason = "the callee adds to the path or decodes it; give it an *os.Root"
	LinkOrTarget Reason = "the path is used both as a link and through it; use an os.Root"
	MayBeRoot    Reason = "other code gets a path that may be the root; test the name"
	StaleCheck   Reason = "the path is used later, after links are made; use an os.Root"
	Uncleaned    Reason = "a check needs a clean path; build it with filepath.Join"
	Tolerated    Reason = "the code goes on if this read fails, and a refusal would stop it"
	EndlessLoop  Reason = "a refusal would not end the loop; handle the other errors"
	LeadsOn      Reason = "a refusal would lead on to a call that has no fix; fix that first"
	OtherFS      Reason = "the file system is made elsewhere; make it from an os.Root"
	NameTested   Reason = `".." is refused already; if links are not meant, use -confine`
	LinksMeant   Reason = "this root gets only a test of its names; -confine changes that"
	OperatorOnly Reason = "only the operator or the code names these files; if not, use -confine"
)

// The fix cannot be written.
const (
	Generated    Reason = "the file is generated; change its generator"
	Cgo          Reason = "the file uses cgo; fix it by hand"
	Unreadable   Reason = "the file changed while it was read; save it and try again"
	SyntaxErrors Reason = "the code does not compile; mend that first"
	Symlink      Reason = "the file is a symlink; fix the file that it leads to"
	OtherFile    Reason = "the fix must edit another file; run rootfix -fix"
	NoHome       Reason = "no file is in every build, to hold helpers; run rootfix -fix"
	Shadowed     Reason = "the package redeclares a builtin that helpers need; rename it"
	EditedHelper Reason = "a helper that must change has been edited; fix this by hand"
	TooOld       Reason = "helpers need Go 1.16; raise the go line"
	Later        Reason = "apply the fixes of the default analyzers first"
	TooMany      Reason = "this fix is large; take it from the first finding, or run rootfix -fix"
	Failed       Reason = "planning the fix failed; please report this code"
)

// A check stands where os.Root would be better.
const (
	OldGo       Reason = "os.Root needs Go 1.25; raise the go line"
	TakesString Reason = "the path goes on as a string; pass an *os.Root instead"
	NoMethod    Reason = "os.Root has no such call"
	TwoRoots    Reason = "its two paths are not under one directory"
	LinkFlags   Reason = "os.Root ignores O_NOFOLLOW, which the flags may hold"
	OnBoundary  Reason = "the name may stand for the root itself"
	Unhandled   Reason = "the code would use a nil result after a refusal; test the error"
	Inspected   Reason = "the code inspects a name or error that os.Root words otherwise"
)

// A test of the name leaves the finding.
const (
	LinksFollowed Reason = "symlinks are still followed"
	NotTestable   Reason = "the name cannot be tested here; test it where it comes in"
	MayBeAbsolute Reason = "honest names may be absolute; compare it with a directory"
)
