package golangci

import (
	"strings"
	"testing"

	"github.com/golangci/plugin-module-register/register"
)

func load(t *testing.T, settings any) (register.LinterPlugin, error) {
	t.Helper()
	constructor, err := register.GetPlugin("rootfix")
	if err != nil {
		t.Fatal(err)
	}
	return constructor(settings)
}

func TestSettingsChooseAnalyzers(t *testing.T) {
	for want, settings := range map[string]any{
		"rootwrite rootread rootslip":  nil,
		"rootwrite rootslip rootguard": map[string]any{"enable": []any{"rootguard"}, "disable": []any{"rootread"}},
	} {
		p, err := load(t, settings)
		if err != nil {
			t.Fatal(err)
		}
		analyzers, err := p.BuildAnalyzers()
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, a := range analyzers {
			names = append(names, a.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("settings %v give %s, want %s", settings, got, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for want, settings := range map[string]map[string]any{
		`unknown analyzer "rootwirte" (valid: rootwrite,`: {"enable": []any{"rootwirte"}},
		`unknown strategy "fast"`:                         {"strategy": "fast"},
		`unknown field "analysers"`:                       {"analysers": []any{"rootread"}},
		"settings.enable":                                 {"enable": "rootguard"},
		"every analyzer is disabled":                      {"disable": []any{"rootwrite", "rootread", "rootslip"}},
	} {
		if _, err := load(t, settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("settings %v: got %v, want an error with %s", settings, err, want)
		}
	}
}
