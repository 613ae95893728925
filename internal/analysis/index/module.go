package index

import (
	"go/types"
	"slices"
	"strings"
)

func (p *Package) modulePath() string {
	if p.Pass.Module == nil {
		return ""
	}
	return p.Pass.Module.Path
}

// IsDependency reports whether the package is of a required module, whose findings nobody is shown.
func (p *Package) IsDependency() bool {
	return p.Pass.Module != nil && p.Pass.Module.Version != ""
}

// InModule reports whether another package is of this one's module.
func (p *Package) InModule(other *types.Package) bool {
	module := p.modulePath()
	if module == "" {
		return !InStandardTree(other.Path())
	}
	return other == p.Pass.Pkg || strings.HasPrefix(other.Path()+"/", module+"/")
}

// IsStandard reports whether a function is of the standard library.
func (p *Package) IsStandard(fn *types.Func) bool {
	return fn != nil && (fn.Pkg() == nil || !p.InModule(fn.Pkg()) && InStandardTree(fn.Pkg().Path()))
}

var standardTrees = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed
	encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
	reflect regexp runtime slices sort strconv strings structs sync syscall testing text time unicode unique unsafe
	uuid vendor weak`)

// InStandardTree reports whether an import path starts like one of the standard
// library. A module may be named like that too, so ask for the module first.
func InStandardTree(importPath string) bool {
	top, _, _ := strings.Cut(importPath, "/")
	return slices.Contains(standardTrees, top)
}

// IsOfStandardLibrary reports whether the package itself is. Every host names the module of any other code, unless there is none.
func (p *Package) IsOfStandardLibrary() bool {
	return p.modulePath() == "" && InStandardTree(p.Pass.Pkg.Path())
}
