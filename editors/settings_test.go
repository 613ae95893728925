package editors_test

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// analyzerSwitch matches a name and its value in JSON, Lua, TOML and Emacs Lisp.
var analyzerSwitch = regexp.MustCompile(`\b(root[a-z]+)[":= ]+(true|t|false|json-false)\b`)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// gopls accepts unknown analyzer names in silence, so no editor would show a typo.
func TestSettingsListEachAnalyzerWithItsDefault(t *testing.T) {
	want := map[string]bool{}
	for _, r := range rule.All {
		want[r.Name] = r.Default
	}
	// Neither value is its default: true adds the races, and false hides the guards that do not hold.
	delete(want, rule.Guard)
	for _, name := range []string{"vscode/settings.json", "neovim/init.lua", "neovim/lspconfig.lua", "helix/languages.toml", "emacs/init.el", "zed/settings.json"} {
		text := read(t, name)
		got := map[string]bool{}
		for _, m := range analyzerSwitch.FindAllStringSubmatch(text, -1) {
			got[m[1]] = !strings.HasSuffix(m[2], "false")
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s sets %v, want %v", name, got, want)
		}
	}
}

func TestSettingsAreJSON(t *testing.T) {
	for _, name := range []string{"vscode/settings.json", "zed/settings.json", "goland/template.json"} {
		if !json.Valid([]byte(read(t, name))) {
			t.Errorf("%s is not JSON", name)
		}
	}
}
