package plan

import (
	"go/ast"

	"github.com/rootfix/rootfix/fixes/internal/failure"
)

// A Rewrite is one change to one syntax node. Package emit shows each with a before and after.
type Rewrite interface{ Node() ast.Node }

// At is the node that a rewrite changes.
type At[N ast.Node] struct{ N N }

// Node implements Rewrite.
func (a At[N]) Node() ast.Node { return a.N }

func at[N ast.Node](n N) At[N] { return At[N]{n} }

// A Piece is constant text, or an expression with the verb that formats it.
type Piece struct {
	Text string
	Expr ast.Expr
	Verb string // "" for a string that is used as it is
	// Spelled is the constant that Text comes from, if that is no literal. Its value may differ between systems.
	Spelled ast.Expr
}

// The rewrites that make and derive paths.
type (
	// Join turns a call of Join into one of the support code.
	Join struct {
		At[*ast.CallExpr]
		Root    []ast.Expr // several if they are joined as they were
		Names   []ast.Expr // each stays in the directory before it
		Rest    []ast.Expr // joined to each other, since ".." is meant between them
		Nested  []ast.Expr // those of Names that are paths
		Spread  bool       // the last of Names is a list
		Method  string     // if Root is a path already, the method to call on it
		Slashes bool       // its text keeps forward slashes on Windows
	}
	// Cut makes several arguments of Join from one.
	Cut struct {
		At[ast.Expr]
		Names [][]Piece
	}
	// Concat is Join for a sum or a Sprintf.
	Concat struct {
		At[ast.Expr]
		Root   []Piece
		OnPath bool      // Root is one piece, which is a path already
		Suffix []Piece   // what follows Root with no separator between
		Names  [][]Piece // the elements after that
		Ending []Piece   // the separator after the last of them, if later code relies on it
		// Open means that Suffix holds variable text, which may start a new element.
		Open bool
		// KeepText means that the code looks at the spelling, which Join would clean.
		KeepText bool
		Slashes  bool // as for Join
		Beside   bool // the path lies in the directory of Root, not in Root
	}
	// Under confines a finished path to a root that is named again.
	Under struct {
		At[ast.Expr]
		Root    Root
		OnPath  bool // the root has the path type
		CanFail bool // the path comes with an error
		OfText  bool // the path has the type already, but maybe not this root
	}
	// Fence returns a confined path from the end of a block that has tested it to be inside.
	Fence struct {
		At[ast.Stmt] // the last of the block
		Return       *ast.ReturnStmt
		Path, Root   ast.Expr
	}
	// Derive turns a function of a path into a method.
	Derive struct {
		At[*ast.CallExpr]
		Method string // "" if the call does nothing to the path
		Passed bool   // the method takes the function
	}
	// Copy holds a rewritten copy of a path to that path's boundary.
	Copy struct {
		At[ast.Expr]
		Of ast.Expr
	}
	// Grow turns "p += text" into an assignment.
	Grow struct {
		At[*ast.AssignStmt]
		By Concat // whose Root is the left side
	}
)

// A Root spells a directory: Expr, Global or Const, then Fields, then Dirs.
type Root struct {
	Expr           ast.Expr
	Import, Global string
	Fields         string // each with its dot; the last may be a call
	Const          string
	Convert        bool // its type is not plain string
	Parent         bool // the directory is the parent of what the above spell
	Dirs           []Piece
	MayBePath      bool // Expr is a variable that holds a built path
	IsClean        bool // the path below it needs no cleaning
}

// The rewrites where strings and paths meet.
type (
	// AsText gives a path to code that takes a string.
	AsText struct{ At[ast.Expr] }
	// AsTextIfInside is AsText for code that only reads the file. It gives "" for a path that leads outside.
	AsTextIfInside struct{ At[ast.Expr] }
	// AllowDot lets a path's last name stand for the directory that it is joined to.
	AllowDot struct{ At[ast.Expr] }
	// AsPath gives a string to code that takes a path.
	AsPath struct {
		At[ast.Expr]
		IsRoot bool // it is a root, rather than a path that is left unconfined
		Empty  bool // it is "", for which the zero value stands
	}
	// InDir makes a path of a name that was used inside an opened Dir.
	InDir struct {
		At[ast.Expr]
		Dir ast.Expr
	}
	// Unwrap undoes an earlier AsText or AsPath.
	Unwrap struct {
		At[ast.Expr]
		Inner ast.Expr
	}
	// CleanName takes the "./" off the name of a file that was opened under ".".
	CleanName struct{ At[*ast.CallExpr] }
)

// Operation turns a call that takes a path into a method of the path.
type Operation struct {
	At[*ast.CallExpr]
	Method string
	Path   int // the argument that becomes the receiver
	First  int // the arguments before this one go
}

// The rewrites of declarations.
type (
	// Retype changes the type of some names of an *ast.Field or an *ast.ValueSpec.
	Retype struct {
		At[ast.Node]
		Which []bool
	}
	// PathType puts the path type in the place of the "string" in a list's type.
	PathType struct{ At[ast.Expr] }
	// Rename gives one mention another name.
	Rename struct {
		At[*ast.Ident]
		Name string
	}
	// Declare introduces a variable for a path that the code kept in the variable of its name.
	Declare struct {
		At[ast.Stmt]
		Name    string
		From    string // the old variable, if the new one starts with its value
		InPlace bool   // the statement is the assignment, and only needs ":="
	}
	// Split keeps a function's signature for its other callers, and moves its body to one called Name.
	Split struct {
		At[*ast.FuncDecl]
		Name      string
		TakesPath bool
		Exported  bool // so it needs a comment
	}
	// Twin adds a field for the path after one that must stay a string.
	Twin struct {
		At[*ast.Field]
		Of, Name string
	}
	// TwinMethod declares the method through which a much-used twin is read.
	TwinMethod struct {
		At[*ast.GenDecl]
		Receiver, Type, Name string
		Of, Twin             string
	}
	// StoreTwin makes an assignment, or an element of a literal, set the twin too.
	StoreTwin struct {
		At[ast.Node]
		Path   ast.Expr
		Twin   string
		Hoist  string // a new variable for Path, declared before a statement
		Before ast.Stmt
	}
	// AddKey names the field that an element of a literal fills.
	AddKey struct {
		At[ast.Expr]
		Key string
	}
	// ReadTwin takes a field's path from its twin.
	ReadTwin struct {
		At[*ast.SelectorExpr]
		Twin   string
		Method string // its TwinMethod, if that is called
	}
	// Uncomment removes one line of a function's comment.
	Uncomment struct {
		At[*ast.Ident]
		Line *ast.Comment
	}
	// DeclareError leaves of an assignment only the declaration of its error.
	DeclareError struct{ At[*ast.AssignStmt] }
	// Delete removes a statement or a declaration.
	Delete struct{ At[ast.Node] }
)

// The rewrites that add a test before a statement.
type (
	// Checks holds those before one statement that share a handler, in the order of their paths.
	Checks struct {
		At[ast.Stmt]
		All      []Check
		Together bool // the file has cmp.Or, so one if statement can hold them all
	}
	// Lexical refuses names that are not local.
	Lexical struct {
		At[ast.Stmt]
		Name    ast.Expr
		Fields  string
		Hoist   string
		Joined  bool   // the name is joined to a root, so "" and a leading slash are harmless
		NotRoot bool   // it must not stand for that root either
		Folder  string // if the name starts with this, the rest must be local too
		OldGo   bool   // there is no filepath.IsLocal
		Handler failure.Handler
	}
	// Entry refuses the name of an archive entry that is not local.
	Entry struct {
		At[ast.Stmt]
		Name    ast.Expr
		Fields  string
		Hoist   string
		Format  string // "archive/zip" or "archive/tar"
		OldGo   bool
		Handler failure.Handler
	}
)

// A Check makes sure that Path leads nowhere else, for a call in Before that takes it as a string.
type Check struct {
	Before  ast.Stmt
	Path    ast.Expr
	Hoist   string // a new variable for Path, unless it reads well twice
	AsText  bool   // the call takes a string
	Clean   bool   // the text must be cleaned, as the check does
	Tests   []Test
	Handler failure.Handler
}

// A Test is one checking method, on the path with a suffix.
type Test struct{ Suffix, Method string }

// The rewrites of an opened root.
type (
	// Open opens Dir as the variable Root before a statement.
	Open struct {
		At[ast.Stmt]
		Root    string
		Dir     ast.Expr
		Handler failure.Handler
		// Inner, if set, is a directory in Dir that is opened as Root, while Dir is opened as Outer.
		Inner        ast.Expr
		Outer        string
		Make         ast.Expr // if set, Dir is made first, with this mode
		MayBeMissing bool     // then there is nothing to do
	}
	// Assign turns ":=" into "=", since Open has declared the variable.
	Assign struct{ At[*ast.AssignStmt] }
	// Relative takes the root out of a call of Join.
	Relative struct {
		At[*ast.CallExpr]
		Parts int // how many arguments the root takes
	}
	// Absolute puts it back: Dir if that can be read again, or else the name of Root.
	Absolute struct {
		At[ast.Expr]
		Root string
		Dir  ast.Expr
	}
	// InRoot turns a call of package os into one of Root.
	InRoot struct {
		At[*ast.CallExpr]
		Root, Method string
		Perm         ast.Expr // a mode that may have bits which os.Root refuses
	}
	// TakeRoot gives a function a parameter for the root, before the one at Index.
	TakeRoot struct {
		At[*ast.Field]
		Index int
		Root  string
	}
	// PassRoot passes the root before an argument.
	PassRoot struct {
		At[ast.Expr]
		Root string
	}
)
