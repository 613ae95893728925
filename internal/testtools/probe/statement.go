package probe

import (
	"fmt"
	"slices"
	"strings"
)

// A Statement is what a fixture says of its fixes.
type Statement struct {
	Pins Pins
	// Stays holds the reason for each finding that the main setup leaves, without its advice.
	Stays []string
}

// Check fails unless s says exactly what the fixes did.
func (s Statement) Check(got Statement) error {
	if got.Pins.String() != s.Pins.String() {
		return fmt.Errorf("the outcome is %q, not %q", got.Pins, s.Pins)
	}
	if !slices.Equal(got.Stays, s.Stays) {
		return fmt.Errorf("findings stay because %q, not %q", got.Stays, s.Stays)
	}
	return nil
}

// Restate returns the text of a fixture with s in the place of its statement.
func (s Statement) Restate(text string) string {
	line, source, _ := strings.Cut(text, "\n")
	others := slices.DeleteFunc(strings.Fields(line)[1:], func(setting string) bool {
		key, _, _ := strings.Cut(setting, "=")
		return isSetup(key)
	})
	lines := []string{strings.Join(append([]string{"//probe", s.Pins.String()}, others...), " ")}
	for _, reason := range s.Stays {
		lines = append(lines, "//stays "+reason)
	}
	for strings.HasPrefix(source, "//stays ") {
		_, source, _ = strings.Cut(source, "\n")
	}
	return strings.Join(append(lines, source), "\n")
}

func isSetup(name string) bool {
	return slices.ContainsFunc(setups, func(s setup) bool { return s.name == name })
}
