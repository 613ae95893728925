// Host is golangci-lint with the rootfix plug-in linked in.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/golangci/golangci-lint/v2/pkg/commands"
	"github.com/golangci/golangci-lint/v2/pkg/exitcodes"

	_ "github.com/rootfix/rootfix/golangci"
)

func main() {
	// This version keys the cache on the executable, so a new rootfix gives new results.
	err := commands.Execute(commands.BuildInfo{GoVersion: runtime.Version(), Version: "(devel)"})
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "golangci-lint:", err)
	if exit, ok := errors.AsType[*exitcodes.ExitError](err); ok {
		os.Exit(exit.Code)
	}
	os.Exit(exitcodes.Failure)
}
