package report

import (
	"io"
	"os"

	"golang.org/x/term"
)

// A Style says what an output can show. The zero value is plain text.
type Style struct {
	Terminal bool // a person is watching
	Color    bool
}

// StyleOf returns the style that suits w, honouring NO_COLOR and TERM=dumb.
func StyleOf(w io.Writer) Style {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return Style{}
	}
	return Style{Terminal: true, Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColor(f)}
}

// Parameters of the ANSI sequence that selects a graphic rendition.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func (s Style) paint(color, text string) string {
	if !s.Color || color == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}
