// Gopls-rootfix is gopls with rootfix's analyzers linked in. It takes the same
// commands and settings as gopls, and neither records nor uploads telemetry.
//
// This is the build for Go 1.26. The module in go1.27 builds a newer gopls.
package main

import (
	"context"
	"log"
	"os"

	"golang.org/x/tools/gopls/gopls-rootfix/internal/link"
	"golang.org/x/tools/gopls/internal/cmd"
	"golang.org/x/tools/gopls/internal/filecache"
	"golang.org/x/tools/gopls/internal/tool"
)

func main() {
	if err := link.Rootfix(); err != nil {
		log.Fatalf("gopls-rootfix: %v", err)
	}
	// The cache is keyed on the executable, so open it before an upgrade can replace that file.
	if _, err := filecache.Get("rootfix", [32]byte{}, filecache.Bytes); err != nil && err != filecache.ErrNotFound {
		log.Fatalf("gopls-rootfix: cannot open the gopls cache: %v", err)
	}
	tool.Main(context.Background(), cmd.New(), os.Args[1:])
}
