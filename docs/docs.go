// Package docs holds the page of the manual that rootfix prints.
package docs

import _ "embed"

// Analyzers is the text of analyzers.md.
//
//go:embed analyzers.md
var Analyzers string
