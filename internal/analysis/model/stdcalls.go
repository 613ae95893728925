package model

import (
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

func (ev *evaluator) call(v *flow.Value) []Path {
	if flow.IsError(v.Type) {
		return other(v, Taint{Traits: anything})
	}
	if call := catalog.SupportCall(v.Func); call != "" && len(v.Args) > 0 {
		return ev.supportCall(call, v)
	}
	name := ev.fn.pkg.nameOf(v.Func)
	if paths, ok := ev.pathCall(name, v); ok {
		return paths
	}
	if t, ok := ev.nameCall(name, v); ok {
		return other(v, t)
	}
	if c := ev.callTo(v.Call); c != nil {
		if paths := c.result(v); len(paths) > 0 {
			return paths
		}
	}
	return other(v, Taint{Traits: anything})
}

// pathCall evaluates the calls that build or carry a path.
func (ev *evaluator) pathCall(name string, v *flow.Value) ([]Path, bool) {
	switch name {
	case "path/filepath.Join", "path.Join":
		return ev.join(v), true
	case "fmt.Sprintf":
		return ev.sprintf(v), true
	}
	if len(v.Args) == 0 || v.Index != 0 {
		return nil, false
	}
	step := Step{at: v.Call}
	switch name {
	case "path/filepath.FromSlash", "path/filepath.ToSlash", "net/http.FS":
		return ev.paths(v.Args[0]), true
	case "path/filepath.Glob":
		return matches(ev.paths(v.Args[0]), false), true
	case "strings.Replace", "strings.ReplaceAll", "strings.ToLower", "strings.ToUpper", "strings.TrimSpace":
		return ev.rewritten(v, v.Args[0], ev.taintOfAll(v.Args[1:])), true
	case "path/filepath.Clean", "path.Clean":
		step.Op = Clean
		return mapPaths(extended(ev.paths(v.Args[0]), step), anchoredAtTop), true
	case "path/filepath.Dir", "path.Dir", "path/filepath.Split", "path.Split":
		step.Op = Dir
	case "path/filepath.Abs":
		step.Op = Abs
	case "path/filepath.EvalSymlinks":
		step.Op, step.Guard, step.Taint = Resolve, ev.soundness(v.Call), Taint{Traits: resolved}
	case "os.DirFS":
		step.Op, step.base = FS, anchorAt(v.Args[0], v.Call)
	case "io/fs.Sub":
		if len(v.Args) != 2 {
			return nil, false
		}
		step = ev.adding(Join, v.Args[1])
		step.at, step.Taint = v.Call, step.Taint.tamed()
	case "strings.TrimSuffix", "strings.TrimRight":
		return ev.trimmed(v)
	case "strings.Join":
		return ev.joinedWithSlashes(v)
	case "os.File.Name":
		return ev.tempName(v)
	default:
		return nil, false
	}
	return extended(ev.paths(v.Args[0]), step), true
}

// tempName evaluates f.Name() for a file made by os.CreateTemp.
func (ev *evaluator) tempName(v *flow.Value) ([]Path, bool) {
	file := v.Args[0].Plain()
	if op := ev.fn.pkg.opOf(file.Func); op == nil || op.Kind != catalog.Temp || len(file.Args) == 0 {
		return nil, false
	}
	// With an empty directory the file is made elsewhere, so a bare root does not count.
	dirs := ev.paths(file.Args[0])
	if slices.ContainsFunc(dirs, func(p Path) bool { return len(p.Steps) == 0 }) {
		return other(v, Taint{}), true
	}
	return extended(dirs, Step{Op: Temp, Child: true, Text: spell(v), at: v.Call}), true
}

// nameCall evaluates the calls whose result is a name of a known kind.
func (ev *evaluator) nameCall(name string, v *flow.Value) (Taint, bool) {
	if v.Func == nil || v.Func.Pkg() == nil {
		return Taint{}, false
	}
	if ev.readsRequest(name, v) {
		return Taint{Traits: request | climbs | anything}, true
	}
	switch name {
	case "encoding/hex.EncodeToString", "encoding/base32.Encoding.EncodeToString", "time.Time.Format", "time.Time.String",
		"time.Duration.String", "crypto/rand.Text", "runtime.Version", "math/big.Int.String", "math/big.Int.Text",
		"strconv.Itoa", "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatFloat", "strconv.FormatBool":
		return Taint{}, true
	case "encoding/base64.Encoding.EncodeToString":
		if len(v.Args) > 0 && v.Args[0].Plain().Kind == flow.Global && strings.Contains(v.Args[0].Plain().Var.Name(), "URL") {
			return Taint{}, true
		}
	case "path/filepath.Base", "path.Base", "path/filepath.Split", "path.Split", "path/filepath.Ext", "path.Ext",
		"net/url.PathEscape", "net/url.QueryEscape":
		return ev.taintOfAll(v.Args).element(), true
	case "path/filepath.Localize":
		return ev.taintOfAll(v.Args).tamed(), true
	case "net/url.PathUnescape", "net/url.QueryUnescape":
		return ev.taintOfAll(v.Args).decoded(), true
	case "path/filepath.Rel":
		return ev.relative(v), true
	case "io/fs.DirEntry.Name", "io/fs.FileInfo.Name", "os.File.Readdirnames":
		if t := ev.taintOfAll(v.Args); t.has(archive) {
			return t.element(), true
		}
		return Taint{Traits: listed}, true
	case "archive/tar.Header.FileInfo", "archive/zip.FileHeader.FileInfo":
		return Taint{Traits: archive | anything}, true
	}
	switch pkg := v.Func.Pkg().Path(); pkg {
	case "strings", "fmt", "slices", "cmp", "maps", "path", "path/filepath", "net/url", "bytes", "strconv", "regexp":
		if t := ev.taintOfAll(v.Args); v.Func.Signature().Recv() == nil && name != "path/filepath.Glob" {
			return t, true
		} else {
			return t.opaque(), true
		}
	case "net/http", "net/textproto", "mime", "mime/multipart", "encoding/base64":
		return ev.taintOfAll(v.Args).opaque(), true
	default:
		return Taint{}, isRandomID(pkg, v.Func)
	}
}

func isRandomID(pkg string, fn *types.Func) bool {
	if base := path.Base(pkg); len(base) > 1 && base[0] == 'v' && base[1] <= '9' {
		pkg = path.Dir(pkg)
	}
	switch path.Base(pkg) {
	case "uuid", "go.uuid", "ulid", "xid", "ksuid":
		return fn.Name() == "String" || fn.Name() == "NewString"
	}
	return false
}

// relative describes the result of filepath.Rel.
func (ev *evaluator) relative(v *flow.Value) (t Taint) {
	if len(v.Args) != 2 {
		return t.with(anything)
	}
	for _, p := range ev.paths(v.Args[1]) {
		if p.tail().has(listed) {
			t = t.plus(p.tail()).with(anything) // the walk's root is what Rel takes off
		} else {
			t = t.plus(p.taint()).with(nested)
		}
	}
	return t
}
