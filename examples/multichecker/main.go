// Multichecker is a linter that runs rootfix's default analyzers beside one from go vet.
//
//	multichecker ./...
//	multichecker -fix ./...
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/passes/printf"

	"github.com/rootfix/rootfix/analyzer"
)

func main() {
	multichecker.Main(analyzer.RootWrite, analyzer.RootRead, analyzer.RootSlip, printf.Analyzer)
}
