package editing

import "bytes"

// LastLineEnding returns the LF or CRLF with which a text ends, or "".
//
// No edit should start after it. Neovim has no line there, and leaves a blank
// one behind, which gofmt would remove.
func LastLineEnding(text []byte) string {
	for _, ending := range []string{"\r\n", "\n"} {
		if bytes.HasSuffix(text, []byte(ending)) {
			return ending
		}
	}
	return ""
}
