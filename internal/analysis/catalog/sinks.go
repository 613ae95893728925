// Package catalog describes the standard library calls that take a file path.
// Detection, fixes and the manual all read this one table.
package catalog

import "go/types"

// A Kind sets apart the calls that need more than the table's columns.
type Kind uint8

const (
	Plain  Kind = iota
	Open        // access depends on the flags, which follow the path
	Temp        // creates a random name inside the path
	Tree        // follows links anywhere below the path
	Walk        // hands the names below the path to a callback
	Serve       // answers an HTTP request
	InFS        // the path is a name inside the file system in argument 0
	Entry       // the path names an archive entry
	Header      // the path is the Name field of an archive header
)

// An Arg is one path argument. A method's receiver counts as argument 0.
type Arg struct {
	Index  int
	Write  bool
	Follow bool // the call follows a link in the last element
}

// An Op is one function or method.
type Op struct {
	Name   string // as [Name] spells it
	Kind   Kind
	Args   []Arg
	Method string // the equivalent method of os.Root, if any
	Since  int    // the first minor Go version with an os.Root fix, or 0
	Perm   int    // the argument that os.Root wants free of mode bits, or 0
}

var (
	writes     = []Arg{{Write: true, Follow: true}}
	writesLeaf = []Arg{{Write: true}}
	reads      = []Arg{{Follow: true}}
	readsLeaf  = []Arg{{}}
	moves      = []Arg{{}, {Index: 1, Write: true}}
	readsName  = []Arg{{Index: 1, Follow: true}}
	addsEntry  = []Arg{{Index: 1, Write: true}}
)

// All lists every operation.
var All = []*Op{
	{Name: "os.WriteFile", Args: writes, Method: "WriteFile", Since: 25, Perm: 2},
	{Name: "os.Create", Args: writes, Method: "Create", Since: 24},
	{Name: "os.OpenFile", Kind: Open, Args: writes, Method: "OpenFile", Since: 24, Perm: 2},
	{Name: "os.Mkdir", Args: writesLeaf, Method: "Mkdir", Since: 24, Perm: 1},
	{Name: "os.MkdirAll", Args: writes, Method: "MkdirAll", Since: 25, Perm: 1},
	{Name: "os.Remove", Args: writesLeaf, Method: "Remove", Since: 24},
	{Name: "os.RemoveAll", Args: writesLeaf, Method: "RemoveAll", Since: 25},
	{Name: "os.Chmod", Args: writes, Method: "Chmod", Since: 25},
	{Name: "os.Chown", Args: writes, Method: "Chown", Since: 25},
	{Name: "os.Lchown", Args: writesLeaf, Method: "Lchown", Since: 25},
	{Name: "os.Chtimes", Args: writes, Method: "Chtimes", Since: 25},
	{Name: "os.Truncate", Args: writes},
	{Name: "os.CopyFS", Kind: Tree, Args: writes},
	{Name: "os.CreateTemp", Kind: Temp, Args: writes},
	{Name: "os.MkdirTemp", Kind: Temp, Args: writes},
	{Name: "os.Rename", Args: moves, Method: "Rename", Since: 25},
	{Name: "os.Link", Args: moves, Method: "Link", Since: 25},
	{Name: "os.Symlink", Args: []Arg{{Index: 1, Write: true}}, Method: "Symlink", Since: 25},
	{Name: "io/ioutil.WriteFile", Args: writes, Method: "WriteFile", Since: 25, Perm: 2},
	{Name: "io/ioutil.TempFile", Kind: Temp, Args: writes},
	{Name: "io/ioutil.TempDir", Kind: Temp, Args: writes},

	{Name: "os.Open", Args: reads, Method: "Open", Since: 24},
	{Name: "os.ReadFile", Args: reads, Method: "ReadFile", Since: 25},
	{Name: "os.ReadDir", Args: reads, Method: "FS", Since: 24},
	{Name: "os.Stat", Args: reads, Method: "Stat", Since: 24},
	{Name: "os.Lstat", Args: readsLeaf, Method: "Lstat", Since: 24},
	{Name: "os.Readlink", Args: readsLeaf, Method: "Readlink", Since: 25},
	{Name: "io/ioutil.ReadFile", Args: reads, Method: "ReadFile", Since: 25},
	{Name: "io/ioutil.ReadDir", Args: reads},
	{Name: "path/filepath.Walk", Kind: Walk, Args: readsLeaf},
	{Name: "path/filepath.WalkDir", Kind: Walk, Args: readsLeaf},
	{Name: "net/http.ServeFile", Kind: Serve, Args: []Arg{{Index: 2, Follow: true}}, Since: 24},

	{Name: "io/fs.ReadFile", Kind: InFS, Args: readsName, Since: 24},
	{Name: "io/fs.ReadDir", Kind: InFS, Args: readsName, Since: 24},
	{Name: "io/fs.Stat", Kind: InFS, Args: readsName, Since: 24},
	{Name: "io/fs.WalkDir", Kind: InFS, Args: readsName, Since: 24},
	{Name: "io/fs.FS.Open", Kind: InFS, Args: readsName, Since: 24},
	{Name: "net/http.Dir.Open", Kind: InFS, Args: readsName, Since: 24},
	{Name: "net/http.FileSystem.Open", Kind: InFS, Args: readsName, Since: 24},
	{Name: "net/http.ServeFileFS", Kind: InFS, Args: []Arg{{Index: 3, Follow: true}}, Since: 24},
	{Name: "net/http.FileServer", Kind: InFS, Args: reads, Since: 24},
	{Name: "net/http.FileServerFS", Kind: InFS, Args: reads, Since: 24},

	{Name: "archive/zip.Writer.Create", Kind: Entry, Args: addsEntry},
	{Name: "archive/zip.Writer.CreateHeader", Kind: Header, Args: addsEntry},
	{Name: "archive/zip.Writer.CreateRaw", Kind: Header, Args: addsEntry},
	{Name: "archive/tar.Writer.WriteHeader", Kind: Header, Args: addsEntry},
}

var byName = func() map[string]*Op {
	m := map[string]*Op{}
	for _, op := range All {
		m[op.Name] = op
	}
	return m
}()

// Lookup returns the operation with the given [Name], or nil.
func Lookup(name string) *Op { return byName[name] }

// Name returns "import/path.Func" or "import/path.Type.Method", and "" for nil.
func Name(fn *types.Func) string {
	if fn == nil || fn.Pkg() == nil {
		return ""
	}
	if recv := fn.Signature().Recv(); recv != nil {
		return TypeName(recv.Type()) + "." + fn.Name()
	}
	return fn.Pkg().Path() + "." + fn.Name()
}

// TypeName returns "import/path.Type" for a named type or a pointer to one.
func TypeName(t types.Type) string {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	if n, ok := types.Unalias(t).(*types.Named); ok && n.Obj().Pkg() != nil {
		return n.Obj().Pkg().Path() + "." + n.Obj().Name()
	}
	return ""
}

// IsArchive reports whether the operation adds an archive entry.
func (op *Op) IsArchive() bool { return op.Kind == Entry || op.Kind == Header }
