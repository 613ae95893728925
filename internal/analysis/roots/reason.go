package roots

import "github.com/rootfix/rootfix/internal/analysis/rule"

// A Reason is why a root has its verdict. A greater reason changes less of the program's behaviour.
type Reason uint8

const (
	NoReason Reason = iota // the root is not known
	StrangersTree
	StrangersLinks
	StrangersNames
	Written
	Tested
	Strict
	Declared
	Chosen
	UntracedLinks
	OnlyRead
	Remote
	LinkOption
	ReadsLinks
	MakesLinks
	OwnersLinks
	Settings
	Operator
	Constants // of one use, not of its root
)

var reasons = [...]struct {
	verdict    rule.Verdict
	code, text string
}{
	NoReason:       {verdict: rule.NamesOnly},
	StrangersTree:  {rule.Confine, "strangers-tree", "a directive says that a stranger supplies its files"},
	StrangersLinks: {rule.Confine, "strangers-links", "a stranger chooses the targets of links in it"},
	StrangersNames: {rule.Confine, "strangers-names", "a stranger chooses names in it"},
	Written:        {rule.Confine, "written", "it is written, and nothing shows that links in it are meant"},
	Tested:         {rule.Confine, "tested", "the code already tries to keep names inside it"},
	Strict:         {rule.Confine, "strict", "rootstrict takes its files to be a stranger's"},
	Declared:       {rule.Confine, "declared", "a directive says to confine it"},
	Chosen:         {rule.Confine, "chosen", "the confine setting names it"},
	UntracedLinks:  {rule.Confine, "untraced-links", "it gets links from an unknown source, so writes are confined and reads may follow them"},
	OnlyRead:       {rule.NamesOnly, "only-read", "it is only read, and no stranger's name reaches it"},
	Remote:         {rule.NamesOnly, "remote", "it may not be on this disk"},
	LinkOption:     {rule.NamesOnly, "link-option", "the program has an option about links in it"},
	ReadsLinks:     {rule.NamesOnly, "reads-links", "the program reads links in it, so they are meant"},
	MakesLinks:     {rule.NamesOnly, "makes-links", "the program makes links of its own in it"},
	OwnersLinks:    {rule.NamesOnly, "owners-links", "a directive says that its links are meant"},
	Settings:       {rule.Leave, "settings", "its names come from a settings file beside it"},
	Operator:       {rule.Leave, "operator", "only the operator chooses its names"},
	Constants:      {rule.Leave, "constants", "the names come from a table of constants, which the owner may link"},
}

// String returns the reason as a clause about the root.
func (r Reason) String() string { return reasons[r].text }

// Code returns a word for the reason that programs can rely on.
func (r Reason) Code() string { return reasons[r].code }

// IsDeclared reports whether the reason is a directive.
func (r Reason) IsDeclared() bool { return r == StrangersTree || r == Declared || r == OwnersLinks }

// Verdict returns what a batch does about a call that writes, or else only reads.
func (r Reason) Verdict(writes bool) rule.Verdict {
	if r == UntracedLinks && !writes {
		return rule.NamesOnly
	}
	return reasons[r].verdict
}

// declared returns what the user has said of a root, or NoReason.
func (t Traits) declared() Reason {
	switch {
	case t&declaredOwnersLinks != 0:
		return OwnersLinks
	case t&declaredStrangersTree != 0:
		return StrangersTree
	case t&declaredConfined != 0:
		return Declared
	case t&chosen != 0:
		return Chosen
	}
	return NoReason
}

// reason is the table of verdicts. The first row that applies decides.
func (t Traits) reason() Reason {
	has := func(any Traits) bool { return t&any != 0 }
	// A file's names are the operator's only if they refer to something beside it.
	othersNames := has(strangersNames|untracedNames) || has(filesNames) && !has(isFile)
	// Once another party makes links here, reading one or choosing how to treat one shows nothing of the owner's.
	othersLinks := has(strangersLinks | untracedLinks)
	switch {
	case t.declared() != NoReason:
		return t.declared()
	case has(filesNames) && !othersNames:
		return Settings
	case has(operatorsNames) && !othersNames:
		return Operator
	case has(makesOwnLinks):
		return MakesLinks
	case has(readsLinks) && !othersLinks:
		return ReadsLinks
	case has(linkOption) && !has(strangersLinks):
		return LinkOption
	case has(untracedLinks) && !has(strangersLinks):
		return UntracedLinks
	case has(mayBeRemote):
		return Remote
	case has(strangersLinks):
		return StrangersLinks
	case has(strangersNames):
		return StrangersNames
	case has(written):
		return Written
	case has(tested):
		return Tested
	}
	return OnlyRead
}
