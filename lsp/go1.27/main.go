// Gopls-rootfix is gopls with rootfix's analyzers linked in. It takes the same
// commands and settings as gopls, and neither records nor uploads telemetry.
//
// This is the build for Go 1.27 and later.
package main

import (
	"log"

	"golang.org/x/tools/gopls/gopls-rootfix/internal/link"
	"golang.org/x/tools/gopls/internal/cmd"
)

func main() {
	if err := link.Rootfix(); err != nil {
		log.Fatalf("gopls-rootfix: %v", err)
	}
	cmd.Main()
}
