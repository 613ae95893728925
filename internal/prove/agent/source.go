package agent

import "embed"

// Source holds the files that are copied into the user's module.
//
//go:embed agent.go results.go
var Source embed.FS
