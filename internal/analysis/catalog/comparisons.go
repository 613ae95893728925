package catalog

import (
	"slices"
	"strings"
)

const testifyComparisons = "Equal Equalf EqualValues EqualValuesf Exactly Exactlyf ElementsMatch ElementsMatchf"

// deepComparisons holds, by import path, the functions that compare values by reflection, unexported fields included.
var deepComparisons = map[string]string{
	"reflect":                             "DeepEqual",
	"github.com/google/go-cmp/cmp":        "Diff Equal",
	"github.com/stretchr/testify/assert":  testifyComparisons,
	"github.com/stretchr/testify/require": testifyComparisons,
	"github.com/onsi/gomega":              "Equal ConsistOf ContainElement ContainElements",
	"gotest.tools/v3/assert":              "DeepEqual",
}

// ComparesDeeply reports whether a package's function or method of this name compares values by reflection.
func ComparesDeeply(importPath, name string) bool {
	return slices.Contains(strings.Fields(deepComparisons[importPath]), name)
}
