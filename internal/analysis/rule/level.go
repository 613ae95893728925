package rule

import (
	"fmt"
	"slices"
)

// A Level ranks a finding by who chooses the name and how far it gets.
type Level int

const (
	Low    Level = iota // only a link planted in the directory gets out
	Medium              // a caller chooses the name, or a stranger's is confined only lexically
	High                // a stranger's name arrives able to climb
)

var levelNames = []string{Low: "low", Medium: "medium", High: "high"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel reads the name of a level. Its error lists the valid names.
func ParseLevel(name string) (Level, error) {
	if i := slices.Index(levelNames, name); i >= 0 {
		return Level(i), nil
	}
	return Low, fmt.Errorf("unknown level %q (valid: high, medium, low)", name)
}
