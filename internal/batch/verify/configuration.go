package verify

import (
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/load"
)

// A configuration is what selects the files of a package.
type configuration struct {
	platform
	cgo  bool
	tags string // sorted, and separated by commas
}

type platform struct{ os, arch string }

// platforms has every GOOS and every GOARCH at least once, the common ones first.
var platforms = []platform{
	{"linux", "amd64"}, {"windows", "amd64"}, {"darwin", "arm64"}, {"freebsd", "amd64"},
	{"linux", "arm64"}, {"windows", "arm64"}, {"darwin", "amd64"}, {"linux", "386"}, {"windows", "386"}, {"linux", "arm"},
	{"netbsd", "amd64"}, {"openbsd", "amd64"}, {"dragonfly", "amd64"}, {"solaris", "amd64"}, {"illumos", "amd64"},
	{"aix", "ppc64"}, {"plan9", "amd64"}, {"js", "wasm"}, {"wasip1", "wasm"}, {"android", "arm64"}, {"ios", "arm64"},
	{"linux", "loong64"}, {"linux", "mips"}, {"linux", "mipsle"}, {"linux", "mips64"}, {"linux", "mips64le"},
	{"linux", "ppc64"}, {"linux", "ppc64le"}, {"linux", "riscv64"}, {"linux", "s390x"},
}

func currentConfiguration(cfg load.Config, env load.Env) configuration {
	tags := cfg.Tags
	if list, ok := env.Flag("tags"); ok && tags == nil {
		tags = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	}
	return configuration{platform{env.GOOS, env.GOARCH}, env.CgoEnabled == "1", joinTags(tags)}
}

func joinTags(tags []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), ",")
}

// tagList is never nil, so that it overrides GOFLAGS.
func (c configuration) tagList() []string {
	return append([]string{}, strings.FieldsFunc(c.tags, func(r rune) bool { return r == ',' })...)
}

func (c configuration) environment() []string {
	cgo := "0"
	if c.cgo {
		cgo = "1"
	}
	return []string{"GOOS=" + c.os, "GOARCH=" + c.arch, "CGO_ENABLED=" + cgo}
}

// differenceFrom returns words such as " with GOOS=windows", or "" for base itself.
func (c configuration) differenceFrom(base configuration) string {
	settings := slices.DeleteFunc(c.environment(), func(s string) bool { return slices.Contains(base.environment(), s) })
	if c.tags != base.tags {
		tags := c.tagList()
		if len(tags) > 8 {
			tags = append(tags[:8], "...")
		}
		settings = append(settings, "-tags="+strings.Join(tags, ","))
	}
	if len(settings) == 0 {
		return ""
	}
	return " with " + strings.Join(settings, " ")
}
