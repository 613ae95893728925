package version

import (
	"runtime/debug"
	"testing"
)

func TestChoose(t *testing.T) {
	released := debug.Module{Path: modulePath, Version: "v1.2.0"}
	replaced := debug.Module{Path: modulePath, Version: "v0.0.0", Replace: &debug.Module{Path: "../"}}
	host := debug.Module{Path: "example.com/host", Version: "v9.0.0"}
	for _, tt := range []struct {
		name, stamp string
		info        *debug.BuildInfo
		want        string
	}{
		{"the linker wins", "v2.0.0", &debug.BuildInfo{Main: released}, "v2.0.0"},
		{"main module", "", &debug.BuildInfo{Main: released}, "v1.2.0"},
		{"dependency", "", &debug.BuildInfo{Main: host, Deps: []*debug.Module{&released}}, "v1.2.0"},
		{"replaced dependency", "", &debug.BuildInfo{Main: host, Deps: []*debug.Module{&replaced}}, "devel"},
		{"no version control", "", &debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "(devel)"}}, "devel"},
		{"no build information", "", nil, "devel"},
	} {
		if got := choose(tt.stamp, tt.info); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}
