// Package printable makes text from users' code safe to show.
package printable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text escapes what could move a terminal's cursor, start a new line or
// reorder text. It keeps tabs, and leaves its own result as it is.
func Text(s string) string {
	var out strings.Builder
	kept := 0 // s[kept:i] needs no escape, and is not yet in out
	for i := 0; i < len(s); {
		if ' ' <= s[i] && s[i] <= '~' || s[i] == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(s[kept:i])
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[i:i+size]), `"`))
			kept = i + size
		}
		i += size
	}
	if kept == 0 {
		return s
	}
	return out.String() + s[kept:]
}
