package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// A Kind sets apart the calls that need more than the table's columns.
type Kind uint8

const (
	Plain   Kind = iota
	Open         // access depends on the flags, which follow the path
	Temp         // creates a random name inside the path
	Tree         // follows links anywhere below the path
	Walk         // hands the names below the path to a callback
	Serve        // answers an HTTP request
	InFS         // the path is a name inside the file system in argument Holder
	Entry        // the path names an archive entry
	Header       // the path is the Name field of an archive header
	Root         // the path becomes the root of further names
	Glob         // the path is a pattern
	Virtual      // like InFS, but a file system of unknown origin is taken to be the machine's
)

// An Arg is one path argument. A method's receiver counts as argument 0.
type Arg struct {
	Index  int
	Write  bool
	Follow bool // the call follows a link in the last element
	Rest   bool // so is every argument after it
}

// An Op is one function or method that takes a path.
type Op struct {
	Name   string // as [Name] spells it, without a major version unless versions differ
	Kind   Kind
	Args   []Arg
	Method string // the equivalent method of os.Root, if any
	Since  int    // the first minor Go version with an os.Root fix, or 0
	Perm   int    // the argument that os.Root wants free of mode bits, or 0

	Holder    int  // for InFS and Virtual
	Unless    int  // an argument that, if it is not nil, takes the place of the file
	OnDir     bool // does harm to a directory, so that a name of just ".." matters
	MakesDirs bool // creates no file at the end of a dangling link
	Inspects  bool // only looks at the entry, as a guard does
	Symlink   bool // makes a link whose target is the argument before the path
	Resolved  bool // a file system that resolves links does so for this call; see [Call.ResolvesSince]
	HasFlags  bool // open flags follow the path, as for Kind Open

	// These calls reach other files than the one that their argument names.
	Decodes   bool // takes the path for a URL's, so "..%2F" climbs
	Globs     bool // takes the path for a pattern
	AddsNames bool // opens a file whose name it adds, such as a directory's index.html or a compressed copy
}

// ReachesOthers reports whether a check of the path that the call is given leaves the files that it opens unchecked.
func (op *Op) ReachesOthers() bool { return op.Decodes || op.Globs || op.AddsNames }

func write(index int) Arg     { return Arg{Index: index, Write: true, Follow: true} }
func writeLeaf(index int) Arg { return Arg{Index: index, Write: true} }
func read(index int) Arg      { return Arg{Index: index, Follow: true} }
func readLeaf(index int) Arg  { return Arg{Index: index} }
func readRest(index int) Arg  { return Arg{Index: index, Follow: true, Rest: true} }
func args(list ...Arg) []Arg  { return list }

// In these tables a Name may list further names of the same package or type.
var standardOps = []Op{
	{Name: "os.WriteFile", Args: args(write(0)), Since: 25, Perm: 2},
	{Name: "os.Create", Args: args(write(0)), Since: 24},
	{Name: "os.OpenFile", Kind: Open, Args: args(write(0)), Since: 24, Perm: 2},
	{Name: "os.Mkdir", Args: args(writeLeaf(0)), Since: 24, Perm: 1},
	{Name: "os.MkdirAll", Args: args(write(0)), MakesDirs: true, Since: 25, Perm: 1},
	{Name: "os.Remove", Args: args(writeLeaf(0)), Since: 24},
	{Name: "os.RemoveAll Lchown", Args: args(writeLeaf(0)), Since: 25, OnDir: true},
	{Name: "os.Chmod Chown Chtimes", Args: args(write(0)), Since: 25, OnDir: true},
	{Name: "os.Truncate", Args: args(write(0))},
	{Name: "os.CopyFS", Kind: Tree, Args: args(write(0)), OnDir: true, AddsNames: true},
	{Name: "os.CreateTemp MkdirTemp", Kind: Temp, Args: args(write(0)), OnDir: true},
	{Name: "os.Rename", Args: args(writeLeaf(0), writeLeaf(1)), Since: 25},
	{Name: "os.Link", Args: args(readLeaf(0), writeLeaf(1)), Since: 25},
	{Name: "os.Symlink", Args: args(writeLeaf(1)), Since: 25, Symlink: true},
	{Name: "os.OpenRoot", Kind: Root, Args: args(write(0)), Since: 24, OnDir: true},
	{Name: "io/ioutil.WriteFile", Args: args(write(0)), Since: 25, Perm: 2},
	{Name: "io/ioutil.TempFile TempDir", Kind: Temp, Args: args(write(0)), OnDir: true},

	{Name: "os.Open", Args: args(read(0)), Since: 24},
	{Name: "os.ReadFile", Args: args(read(0)), Since: 25},
	{Name: "os.ReadDir", Args: args(read(0)), Method: "FS", Since: 24, OnDir: true},
	{Name: "os.Stat", Args: args(read(0)), Since: 24, Inspects: true},
	{Name: "os.Lstat", Args: args(readLeaf(0)), Since: 24, Inspects: true},
	{Name: "os.Readlink", Args: args(readLeaf(0)), Since: 25, Inspects: true},
	{Name: "os.Chdir", Args: args(read(0)), OnDir: true},
	{Name: "os.OpenInRoot DirFS", Kind: Root, Args: args(read(0)), OnDir: true},
	{Name: "net/http.Dir", Kind: Root, Args: args(read(0)), OnDir: true}, // a conversion
	{Name: "io/ioutil.ReadFile", Args: args(read(0)), Since: 25},
	{Name: "io/ioutil.ReadDir", Args: args(read(0)), OnDir: true},
	{Name: "path/filepath.Walk WalkDir", Kind: Walk, Args: args(readLeaf(0)), OnDir: true},
	{Name: "path/filepath.Glob", Kind: Glob, Args: args(read(0)), Globs: true},
	{Name: "net/http.ServeFile", Kind: Serve, Args: args(read(2)), Since: 24, AddsNames: true},

	{Name: "archive/zip.OpenReader", Args: args(read(0))},
	{Name: "crypto/tls.LoadX509KeyPair", Args: args(read(0), read(1))},
	{Name: "debug/buildinfo.ReadFile", Args: args(read(0))},
	{Name: "debug/elf.Open", Args: args(read(0))},
	{Name: "debug/macho.Open OpenFat", Args: args(read(0))},
	{Name: "debug/pe.Open", Args: args(read(0))},
	{Name: "debug/plan9obj.Open", Args: args(read(0))},
	{Name: "go/build.ImportDir", Args: args(read(0)), OnDir: true, AddsNames: true},
	{Name: "go/build.Context.ImportDir", Args: args(read(1)), OnDir: true, AddsNames: true},
	{Name: "go/parser.ParseFile", Args: args(read(1)), Unless: 2},
	{Name: "go/parser.ParseDir", Args: args(read(1)), OnDir: true, AddsNames: true},
	{Name: "html/template.ParseFiles", Args: args(readRest(0))},
	{Name: "html/template.ParseGlob", Args: args(read(0)), Globs: true},
	{Name: "html/template.Template.ParseFiles", Args: args(readRest(1))},
	{Name: "html/template.Template.ParseGlob", Args: args(read(1)), Globs: true},
	{Name: "text/template.ParseFiles", Args: args(readRest(0))},
	{Name: "text/template.ParseGlob", Args: args(read(0)), Globs: true},
	{Name: "text/template.Template.ParseFiles", Args: args(readRest(1))},
	{Name: "text/template.Template.ParseGlob", Args: args(read(1)), Globs: true},
	{Name: "net/http.ListenAndServeTLS", Args: args(read(1), read(2))},
	{Name: "net/http.ServeTLS", Args: args(read(2), read(3))},
	{Name: "net/http.Server.ListenAndServeTLS", Args: args(read(1), read(2))},
	{Name: "net/http.Server.ServeTLS", Args: args(read(2), read(3))},
	{Name: "plugin.Open", Args: args(read(0))},

	{Name: "io/fs.ReadFile ReadDir Stat WalkDir FS.Open", Kind: InFS, Args: args(read(1)), Since: 24},
	{Name: "io/fs.ReadFileFS.ReadFile", Kind: InFS, Args: args(read(1)), Since: 24},
	{Name: "io/fs.ReadDirFS.ReadDir", Kind: InFS, Args: args(read(1)), Since: 24},
	{Name: "io/fs.StatFS.Stat", Kind: InFS, Args: args(read(1)), Since: 24},
	{Name: "io/fs.Glob GlobFS.Glob", Kind: InFS, Args: args(read(1)), Since: 24, Globs: true},
	{Name: "io/fs.Lstat ReadLink ReadLinkFS.Lstat ReadLinkFS.ReadLink", Kind: InFS, Args: args(readLeaf(1)), Since: 25},
	{Name: "net/http.Dir.Open", Kind: InFS, Args: args(read(1)), Since: 24},
	{Name: "net/http.FileSystem.Open", Kind: InFS, Args: args(read(1)), Since: 24},
	{Name: "net/http.ServeFileFS", Kind: InFS, Holder: 2, Args: args(read(3)), Since: 24, AddsNames: true},
	{Name: "net/http.FileServer FileServerFS", Kind: InFS, Args: args(read(0)), Since: 24, AddsNames: true},
	{Name: "html/template.ParseFS", Kind: InFS, Args: args(readRest(1)), Since: 24, Globs: true},
	{Name: "html/template.Template.ParseFS", Kind: InFS, Holder: 1, Args: args(readRest(2)), Since: 24, Globs: true},
	{Name: "text/template.ParseFS", Kind: InFS, Args: args(readRest(1)), Since: 24, Globs: true},
	{Name: "text/template.Template.ParseFS", Kind: InFS, Holder: 1, Args: args(readRest(2)), Since: 24, Globs: true},

	{Name: "archive/zip.Writer.Create", Kind: Entry, Args: args(writeLeaf(1))},
	{Name: "archive/zip.Writer.CreateHeader CreateRaw", Kind: Header, Args: args(writeLeaf(1))},
	{Name: "archive/tar.Writer.WriteHeader", Kind: Header, Args: args(writeLeaf(1))},
}

// systemOps are in both syscall and golang.org/x/sys/unix, on the systems that have them.
var systemOps = []Op{
	{Name: "Open", Kind: Open, Args: args(write(0))},
	{Name: "Openat", Kind: Open, Args: args(write(1))},
	{Name: "Creat Truncate", Args: args(write(0))},
	{Name: "Chmod Chown Utime Utimes UtimesNano Setxattr Removexattr Chflags Chroot Unmount", Args: args(write(0)), OnDir: true},
	{Name: "Unlink Rmdir Mkdir Mkfifo Mknod", Args: args(writeLeaf(0))},
	{Name: "Lchown Lutimes Lsetxattr Lremovexattr", Args: args(writeLeaf(0)), OnDir: true},
	{Name: "Unlinkat Mkdirat Mkfifoat Mknodat", Args: args(writeLeaf(1))},
	{Name: "Fchmodat Fchownat UtimesNanoAt Futimesat Mount", Args: args(write(1)), OnDir: true},
	{Name: "Rename", Args: args(writeLeaf(0), writeLeaf(1))},
	{Name: "Renameat Renameat2", Args: args(writeLeaf(1), writeLeaf(3))},
	{Name: "Link", Args: args(readLeaf(0), writeLeaf(1))},
	{Name: "Linkat", Args: args(readLeaf(1), writeLeaf(3))},
	{Name: "Symlink", Args: args(writeLeaf(1)), Symlink: true},
	{Name: "Symlinkat", Args: args(writeLeaf(2))},
	{Name: "Chdir", Args: args(read(0)), OnDir: true},
	{Name: "Getxattr Listxattr Exec", Args: args(read(0))},
	{Name: "Lgetxattr Llistxattr", Args: args(readLeaf(0))},
	{Name: "Stat Statfs Access", Args: args(read(0)), Inspects: true},
	{Name: "Fstatat Statx Faccessat", Args: args(read(1)), Inspects: true},
	{Name: "Lstat Readlink", Args: args(readLeaf(0)), Inspects: true},
	{Name: "Readlinkat", Args: args(readLeaf(1)), Inspects: true},
}

const (
	afero  = "github.com/spf13/afero."
	beego  = "github.com/beego/beego/server/web"
	billy  = "github.com/go-git/go-billy"
	echo   = "github.com/labstack/echo."
	fiber  = "github.com/gofiber/fiber."
	fiber3 = "github.com/gofiber/fiber/v3."
	gin    = "github.com/gin-gonic/gin."
)

var moduleOps = []Op{
	{Name: gin + "Context.File FileAttachment", Kind: Serve, Args: args(read(1)), AddsNames: true},
	{Name: gin + "Context.SaveUploadedFile", Args: args(write(2))},
	{Name: gin + "Context.FileFromFS", Kind: InFS, Holder: 2, Args: args(read(1)), AddsNames: true},
	{Name: echo + "Context.File Attachment Inline", Args: args(read(1)), AddsNames: true},
	{Name: fiber + "Ctx.SendFile Download", Args: args(read(1)), Decodes: true, AddsNames: true},
	{Name: fiber3 + "Ctx.SendFile Download", Args: args(read(1)), AddsNames: true},
	{Name: fiber + "DefaultRes.SendFile Download", Args: args(read(1)), AddsNames: true},
	{Name: fiber + "DefaultCtx.SaveFile", Args: args(write(2))},
	{Name: fiber + "Ctx.SaveFile", Args: args(write(2))},
	{Name: fiber + "Res.SendFile Download", Args: args(read(1)), AddsNames: true},
	{Name: beego + ".Controller.SaveToFile SaveToFileWithBuffer", Args: args(write(2))},
	{Name: beego + "/context.BeegoOutput.Download", Kind: Serve, Args: args(read(1)), AddsNames: true},
	{Name: oldBeego + ".Controller.SaveToFile", Args: args(write(2))},
	{Name: oldBeego + "/context.BeegoOutput.Download", Kind: Serve, Args: args(read(1)), AddsNames: true},
	{Name: "github.com/BurntSushi/toml.DecodeFile", Args: args(read(0))},
	{Name: fasthttp + "ServeFile ServeFileUncompressed ServeFileBytes ServeFileBytesUncompressed", Args: args(read(1)), Decodes: true, AddsNames: true},
	{Name: fasthttp + "RequestCtx.SendFile SendFileBytes", Args: args(read(1)), Decodes: true, AddsNames: true},
	{Name: fasthttp + "ServeFileLiteral RequestCtx.SendFileLiteral", Args: args(read(1)), AddsNames: true},
	{Name: fasthttp + "Response.SendFile", Args: args(read(1))},
	{Name: fasthttp + "SaveMultipartFile", Args: args(write(1))},

	{Name: afero + "WriteFile WriteReader SafeWriteReader Fs.Create Fs.MkdirAll Afero.WriteFile Afero.WriteReader", Kind: Virtual, Args: args(write(1))},
	{Name: afero + "TempFile TempDir Afero.TempFile Afero.TempDir Fs.Chmod Fs.Chown Fs.Chtimes", Kind: Virtual, Args: args(write(1)), OnDir: true},
	{Name: afero + "Fs.OpenFile", Kind: Virtual, Args: args(write(1)), HasFlags: true},
	{Name: afero + "Fs.Mkdir Remove", Kind: Virtual, Args: args(writeLeaf(1))},
	{Name: afero + "Fs.RemoveAll", Kind: Virtual, Args: args(writeLeaf(1)), OnDir: true},
	{Name: afero + "Fs.Rename", Kind: Virtual, Args: args(writeLeaf(1), writeLeaf(2))},
	{Name: afero + "Linker.SymlinkIfPossible", Kind: Virtual, Args: args(writeLeaf(2)), Symlink: true},
	{Name: afero + "ReadFile FileContainsBytes Fs.Open Afero.ReadFile", Kind: Virtual, Args: args(read(1))},
	{Name: afero + "Glob", Kind: Virtual, Args: args(read(1)), Globs: true},
	{Name: afero + "ReadDir Walk Afero.ReadDir Afero.Walk", Kind: Virtual, Args: args(read(1)), OnDir: true},
	{Name: afero + "Exists DirExists IsDir Fs.Stat Afero.Exists", Kind: Virtual, Args: args(read(1)), Inspects: true},
	{Name: afero + "Lstater.LstatIfPossible", Kind: Virtual, Args: args(readLeaf(1)), Inspects: true},
	{Name: afero + "NewBasePathFs", Kind: Root, Args: args(write(1)), OnDir: true},

	{Name: billy + ".Basic.Create", Kind: Virtual, Args: args(write(1)), Resolved: true},
	{Name: billy + ".Dir.MkdirAll", Kind: Virtual, Args: args(write(1))},
	{Name: billy + ".Change.Chmod Chown Chtimes", Kind: Virtual, Args: args(write(1)), OnDir: true},
	{Name: billy + ".Chmod.Chmod", Kind: Virtual, Args: args(write(1)), OnDir: true},
	{Name: billy + ".Change.Lchown", Kind: Virtual, Args: args(writeLeaf(1)), OnDir: true},
	{Name: billy + ".Basic.OpenFile", Kind: Virtual, Args: args(write(1)), Resolved: true, HasFlags: true},
	{Name: billy + ".Basic.Remove", Kind: Virtual, Args: args(writeLeaf(1))},
	{Name: billy + ".Basic.Rename", Kind: Virtual, Args: args(writeLeaf(1), writeLeaf(2))},
	{Name: billy + ".Symlink.Symlink", Kind: Virtual, Args: args(writeLeaf(2)), Symlink: true},
	{Name: billy + ".Basic.Open Stat", Kind: Virtual, Args: args(read(1)), Resolved: true},
	{Name: billy + ".Dir.ReadDir", Kind: Virtual, Args: args(read(1)), Resolved: true},
	{Name: billy + "/util.WriteFile", Kind: Virtual, Args: args(write(1)), Resolved: true},
	{Name: billy + "/util.TempFile TempDir", Kind: Virtual, Args: args(write(1))},
	{Name: billy + "/util.RemoveAll", Kind: Virtual, Args: args(writeLeaf(1))},
	{Name: billy + ".Symlink.Lstat Readlink", Kind: Virtual, Args: args(readLeaf(1))},
	{Name: billy + ".TempFile.TempFile", Kind: Virtual, Args: args(write(1))},
	{Name: billy + "/util.ReadFile", Kind: Virtual, Args: args(read(1)), Resolved: true},
	{Name: billy + "/util.Walk", Kind: Virtual, Args: args(read(1))},
	{Name: billy + "/util.Glob", Kind: Virtual, Args: args(read(1)), Globs: true},
	{Name: billy + "/osfs.New", Kind: Root, Args: args(write(0)), OnDir: true},
}

// All lists every operation.
var All = slices.Concat(ops("", standardOps), ops("syscall.", systemOps), ops("golang.org/x/sys/unix.", systemOps), ops("", moduleOps))

func ops(prefix string, rows []Op) (all []*Op) {
	for _, row := range rows {
		for _, name := range expand(prefix + row.Name) {
			op := row
			op.Name, op.HasFlags = name, row.HasFlags || row.Kind == Open
			// os.Root names its methods after the functions that they replace.
			if pkg, function, _ := strings.Cut(name, "."); op.Since != 0 && op.Method == "" && (pkg == "os" || pkg == "io/ioutil") {
				op.Method = function
			}
			all = append(all, &op)
		}
	}
	return all
}

var byName = func() map[string]*Op {
	m := map[string]*Op{}
	for _, op := range All {
		m[op.Name] = op
	}
	return m
}()

// Lookup returns the operation with the given [Name], or nil.
func Lookup(name string) *Op { return cmp.Or(byName[name], byName[unversioned(name)]) }

// InRoot returns what the function with the given [Name] does to a name inside an os.Root,
// or nil. The name comes one argument later than the operation's path.
func InRoot(name string) *Op {
	if name == "os.OpenInRoot" {
		return byName["os.Open"]
	}
	if method, ok := strings.CutPrefix(name, "os.Root."); ok {
		return byName["os."+method]
	}
	return nil
}

// IsArchive reports whether the operation adds an archive entry.
func (op *Op) IsArchive() bool { return op.Kind == Entry || op.Kind == Header }

// IsFileSystem reports whether the interface with the given [TypeName] can stand for a directory.
func IsFileSystem(typeName string) bool {
	return slices.Contains([]string{"io/fs.FS", "net/http.FileSystem", afero + "Fs", billy + ".Filesystem", billy + ".Basic"}, unversioned(typeName))
}
