package drive

import (
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// libraryValues gives a working value for some types of the standard library, as for [Std].
var libraryValues = map[string]string{
	"context.Context":  "@context.Background()",
	"time.Time":        "@time.Now()",
	"*log.Logger":      `@log.New(@os.Stderr, "", 0)`,
	"*log/slog.Logger": "@log/slog.Default()",
	"*net/http.Client": "@net/http.DefaultClient",
	"*testing.T":       "new(@testing.T)",
	"net/http.Handler": "@net/http.NotFoundHandler()",
	"*os.File":         "nil",
	"*regexp.Regexp":   `@regexp.MustCompile("")`,
	"io/fs.FileInfo":   `(&@archive/tar.Header{Name: "file", Mode: 0644}).FileInfo()`,
}

// libraryValue returns a value of a well-known type, or "".
func (b *builder) libraryValue(t types.Type, at place) Code {
	name := catalog.TypeName(t)
	if _, ok := types.Unalias(t).(*types.Pointer); ok {
		name = "*" + name
	}
	reader := func() Code { return codef("@strings.NewReader(%s)", b.data(at)) }
	switch {
	case libraryValues[name] != "":
		return Std(libraryValues[name])
	case name == "*net/http.Request":
		return Code(b.newRequest())
	case name == "net/http.ResponseWriter":
		return Code(b.newResponse())
	case name == "*"+ginContext, isEchoContext(strings.TrimPrefix(name, "*")):
		return b.frameworkContext(t)
	case name == "github.com/spf13/afero.Fs":
		return packageHole("github.com/spf13/afero") + ".NewOsFs()"
	case name == "*archive/tar.Reader":
		return codef("@archive/tar.NewReader(%s)", reader())
	case name == "*archive/zip.Reader", name == "*archive/zip.File":
		data, archive := b.declare("data", b.data(at)), b.fresh("archive")
		b.statement(codef("%s, _ := @archive/zip.NewReader(@strings.NewReader(%s), int64(len(%[2]s)))", archive, data))
		if name == "*archive/zip.File" {
			return Code(archive) + ".File[0]"
		}
		return Code(archive)
	case name == "*bufio.Reader":
		return codef("@bufio.NewReader(%s)", reader())
	case name == "*bytes.Buffer":
		return codef("@bytes.NewBufferString(%s)", b.data(at))
	case onlyMethods(t, "Read", "ReadAt", "Seek", "ReadByte"):
		return reader()
	case onlyMethods(t, "Read", "ReadAt", "Seek", "Close") && hasMethod(t, "Read"):
		return codef("struct {\n*@strings.Reader\n@io.Closer\n}{%s, @io.NopCloser(nil)}", reader())
	case onlyMethods(t, "Write") && at.origin == Argument:
		out := b.declare("out", Std("new(@bytes.Buffer)"))
		b.Outputs = append(b.Outputs, Output{Name: out})
		return Code(out)
	case onlyMethods(t, "Write"):
		return Std("@io.Discard")
	}
	return ""
}

// onlyMethods reports whether t is an interface of package io's kind, with some of these methods and no other.
func onlyMethods(t types.Type, names ...string) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.NumMethods() > 0 && !slices.ContainsFunc(slices.Collect(iface.Methods()), func(m *types.Func) bool {
		return m.Pkg() == nil || m.Pkg().Path() != "io" || !slices.Contains(names, m.Name())
	})
}
