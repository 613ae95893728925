package rule

// A Verdict says what a batch does about the findings under one root.
type Verdict uint8

const (
	Confine   Verdict = iota // refuse ".." and links that lead out
	NamesOnly                // refuse "..", and leave links alone
	Leave                    // change nothing, unless a stranger's ".." arrives
)

func (v Verdict) String() string { return [...]string{"confine", "names only", "leave"}[v] }
