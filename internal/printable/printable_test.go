package printable

import "testing"

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"plain\t\"é\" \\ 日本": "plain\t\"é\" \\ 日本",
		"a\x1b[2Jb":          `a\x1b[2Jb`,
		"a\r\n::error::b":    `a\r\n::error::b`,
		"\u202eevil\u009b":   `\u202eevil\u009b`,
		"\xff":               `\xff`,
	} {
		if got := Text(text); got != want || Text(got) != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}
