package analyzertest

import (
	"fmt"
	"go/build"
	"go/importer"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"sync"
)

// stdPositions is the room that a program's file set leaves for the positions
// of the standard library, which all programs share.
const stdPositions = 1 << 29

var std = struct {
	sync.Mutex
	importer types.Importer
	packages map[string]*types.Package
}{
	importer: importer.ForCompiler(token.NewFileSet(), "gc", nil),
	packages: map[string]*types.Package{},
}

// importStd reads a standard package's export data, once per process.
func importStd(path string) (*types.Package, error) {
	std.Lock()
	defer std.Unlock()
	if pkg := std.packages[path]; pkg != nil {
		return pkg, nil
	}
	if !isStd(path) {
		return nil, fmt.Errorf("no package %q in the module or the standard library", path)
	}
	pkg, err := std.importer.Import(path)
	if err == nil {
		std.packages[path] = pkg
	}
	return pkg, err
}

// isStd keeps the importer from asking the go command about any other path.
func isStd(path string) bool {
	src, err := os.OpenRoot(filepath.Join(build.Default.GOROOT, "src"))
	if err != nil {
		return false
	}
	defer src.Close()
	_, err = src.Stat(path)
	return err == nil
}
