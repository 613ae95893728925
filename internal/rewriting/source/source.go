// Package source gives the text of a file as it was saved, so that edits can
// keep its indentation and line endings. It ignores //line directives.
package source

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// IsSymlink reports whether an edit of a file would go through a link. An unsaved file is not on the disk, and is none.
func IsSymlink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// A File is a parsed file with its text.
type File struct {
	*ast.File
	Token *token.File
	text  []byte
}

// Read returns the text of a file of the pass. It fails if that is not the text that was parsed.
func Read(pass *analysis.Pass, file *ast.File) (*File, error) {
	tf := pass.Fset.File(file.FileStart)
	if tf == nil || pass.ReadFile == nil {
		return nil, fmt.Errorf("no text for package %s", file.Name.Name)
	}
	text, err := pass.ReadFile(tf.Name())
	if err != nil {
		return nil, err
	}
	if len(text) != tf.Size() {
		return nil, fmt.Errorf("%s has changed since it was parsed", tf.Name())
	}
	return &File{file, tf, text}, nil
}

// Bytes returns the whole text.
func (f *File) Bytes() []byte { return f.text }

// Raw returns the bytes from pos up to end.
func (f *File) Raw(pos, end token.Pos) []byte { return f.text[f.Token.Offset(pos):f.Token.Offset(end)] }

// Between returns the text from pos up to end, with "\n" for line endings.
func (f *File) Between(pos, end token.Pos) string {
	return strings.ReplaceAll(string(f.Raw(pos, end)), "\r\n", "\n")
}

// Text returns the text of a node, with "\n" for line endings.
func (f *File) Text(n ast.Node) string { return f.Between(n.Pos(), f.End(n)) }

// End is n.End, except that it allows for the carriage returns that the parser drops from raw strings.
func (f *File) End(n ast.Node) token.Pos {
	last := n
	for {
		sum, ok := last.(*ast.BinaryExpr)
		if !ok {
			break
		}
		last = sum.Y
	}
	if lit, ok := last.(*ast.BasicLit); ok && strings.HasPrefix(lit.Value, "`") {
		return lit.Pos() + 2 + token.Pos(bytes.IndexByte(f.text[f.Token.Offset(lit.Pos())+1:], '`'))
	}
	return n.End()
}

// Line returns the number of the line that holds pos.
func (f *File) Line(pos token.Pos) int { return f.Token.PositionFor(pos, false).Line }

// OneLine reports whether a node starts and ends on the same line.
func (f *File) OneLine(n ast.Node) bool { return f.Line(n.Pos()) == f.Line(n.End()) }

// LineStart returns the start of the line that holds pos.
func (f *File) LineStart(pos token.Pos) token.Pos { return f.Token.LineStart(f.Line(pos)) }

// NextLine returns the start of the line after pos, or the end of the file.
func (f *File) NextLine(pos token.Pos) token.Pos {
	if line := f.Line(pos); line < f.Token.LineCount() {
		return f.Token.LineStart(line + 1)
	}
	return f.EOF()
}

// EOF returns the end of the file.
func (f *File) EOF() token.Pos { return f.Token.Pos(len(f.text)) }

// Indent returns the white space that starts the line of pos.
func (f *File) Indent(pos token.Pos) string {
	line := f.text[f.Token.Offset(f.LineStart(pos)):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// StartsLine reports whether only white space comes before pos on its line.
func (f *File) StartsLine(pos token.Pos) bool {
	return f.LineStart(pos)+token.Pos(len(f.Indent(pos))) == pos
}

// EndsLine reports whether at most a line comment comes after pos on its line.
func (f *File) EndsLine(pos token.Pos) bool {
	rest := strings.TrimSpace(f.Between(pos, f.NextLine(pos)))
	return rest == "" || strings.HasPrefix(rest, "//")
}

// Encode gives new text the file's line endings.
func (f *File) Encode(text string) []byte {
	if i := bytes.IndexByte(f.text, '\n'); i > 0 && f.text[i-1] == '\r' {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

// Start returns where a declaration starts, its comment included.
func Start(decl ast.Decl) token.Pos {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Doc != nil {
			return decl.Doc.Pos()
		}
	case *ast.GenDecl:
		if decl.Doc != nil {
			return decl.Doc.Pos()
		}
	}
	return decl.Pos()
}
