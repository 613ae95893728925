package rewrite

import (
	"go/build"
	"go/version"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// GoMinor returns the N of the "go 1.N" line of a pass's module.
func GoMinor(pass *analysis.Pass) int {
	v := pass.Pkg.GoVersion()
	if v == "" && pass.Module != nil {
		v = "go" + strings.TrimPrefix(pass.Module.GoVersion, "go")
	}
	return MinorOf(v)
}

// MinorOf returns the N of "go1.N.P". Code without a version is taken to be as new as rootfix.
func MinorOf(v string) int {
	if minor, err := strconv.Atoi(strings.TrimPrefix(version.Lang(v), "go1.")); err == nil {
		return minor
	}
	return len(build.Default.ReleaseTags)
}
