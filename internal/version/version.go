// Package version says which rootfix this is.
package version

import "runtime/debug"

const modulePath = "github.com/rootfix/rootfix"

// stamp is set with -ldflags=-X=github.com/rootfix/rootfix/internal/version.stamp=VERSION.
var stamp string

// String returns the version given to the linker, else the one that the go
// command recorded, else "devel".
func String() string {
	info, _ := debug.ReadBuildInfo()
	return choose(stamp, info)
}

func choose(stamp string, info *debug.BuildInfo) string {
	if stamp != "" {
		return stamp
	}
	if info != nil {
		// In gopls and golangci-lint, rootfix is a dependency.
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == modulePath && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}
