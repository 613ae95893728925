package drive

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// mentions is what the code behind a function looks at, and so what a drive must supply.
type mentions struct {
	seen      map[*decl]bool
	objects   map[types.Object]bool
	variables []*decl // of packages
	constants []*types.Const
	imports   map[string]bool // by the last element of the path
	words     Words
	env       []string
	outward   bool

	methods   []string // of HTTP
	keys      []key
	router    string // the import path of the one whose path values the code reads
	multipart bool
	decoded   []types.Type // from JSON
}

// maxWords bounds each list of words, since each word is tried in each slot.
const maxWords = 6

func (m *Module) mentionsOf(d *decl) *mentions {
	all := &mentions{seen: map[*decl]bool{}, objects: map[types.Object]bool{}, imports: map[string]bool{}}
	all.add(m, d)
	return all
}

func (m *mentions) add(module *Module, from *decl) {
	for _, d := range module.reach(from) {
		if m.seen[d] {
			continue
		}
		if m.seen[d] = true; d.function() == nil {
			m.variables = append(m.variables, d)
		}
		info := d.pkg.Info
		for n := range ast.Preorder(d.node) {
			switch n := n.(type) {
			case *ast.Ident:
				m.object(info.Uses[n])
			case *ast.SelectorExpr:
				m.embedded(info.Selections[n])
			case *ast.BinaryExpr:
				if n.Op == token.EQL || n.Op == token.NEQ {
					m.compared(info, n.X, n.Y)
				}
			case *ast.CaseClause:
				m.compared(info, n.List...)
			case *ast.IndexExpr:
				// As in mux.Vars(r)["id"].
				call, isCall := n.X.(*ast.CallExpr)
				if name := textOf(info, n.Index); name != "" && (m.router == gorillaMux || isCall && calleeName(info, call) == gorillaMux+".Vars") {
					m.keys = appendNew(m.keys, key{pathValue, name})
				}
			case *ast.CallExpr:
				m.call(info, n)
			}
		}
	}
}

func (m *mentions) object(obj types.Object) {
	if obj == nil || obj.Pkg() == nil || m.objects[obj] {
		return
	}
	m.objects[obj], m.imports[path.Base(obj.Pkg().Path())] = true, true
	if c, ok := obj.(*types.Const); ok {
		m.constants = append(m.constants, c)
	}
}

// embedded adds the fields that a selector passes through without naming them.
func (m *mentions) embedded(selection *types.Selection) {
	if selection == nil {
		return
	}
	t, indexes := selection.Recv(), selection.Index()
	for _, index := range indexes[:len(indexes)-1] {
		if s, ok := deref(t).Underlying().(*types.Struct); ok {
			m.objects[s.Field(index)], t = true, s.Field(index).Type()
		}
	}
}

var httpMethods = []string{
	http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodPatch, http.MethodHead,
	"MKCOL", "COPY", "MOVE", "PROPFIND",
}

func (m *mentions) compared(info *types.Info, operands ...ast.Expr) {
	for _, e := range operands {
		switch text := textOf(info, e); {
		case slices.Contains(httpMethods, text):
			m.methods = appendNew(m.methods, text)
		case strings.HasPrefix(text, ".") && strings.Trim(text, "./") != "":
			addWord(&m.words.Suffix, text)
		default:
			addWord(&m.words.Equal, text)
		}
	}
}

func (m *mentions) call(info *types.Info, call *ast.CallExpr) {
	var last string
	if len(call.Args) > 0 {
		last = textOf(info, call.Args[len(call.Args)-1])
	}
	switch name := calleeName(info, call); name {
	case "strings.HasPrefix", "strings.TrimPrefix", "strings.CutPrefix":
		addWord(&m.words.Prefix, last)
	case "strings.HasSuffix", "strings.TrimSuffix", "strings.CutSuffix":
		addWord(&m.words.Suffix, last)
	case "strings.EqualFold":
		m.compared(info, call.Args...)
	case "regexp.MustCompile":
		if pattern, err := regexp.Compile(strings.TrimPrefix(last, "^")); err == nil {
			prefix, _ := pattern.LiteralPrefix()
			addWord(&m.words.Prefix, prefix)
		}
	case "os.Getenv", "os.LookupEnv":
		if last != "" && last != "HOME" {
			m.env = appendNew(m.env, last)
		}
	default:
		m.outward = m.outward || outwardCall.MatchString(name)
		m.requestCall(info, call, name)
	}
}

var outwardCall = regexp.MustCompile(`^(os/exec\.|os\.StartProcess|syscall\.(Exec|Kill)|net\.(Dial|Listen)|net/http\.(Get$|Head$|Post|Client\.|NewRequest|ListenAnd))`)

func calleeName(info *types.Info, call *ast.CallExpr) string {
	fn, _ := typeutil.Callee(info, call).(*types.Func)
	return catalog.Name(fn)
}

func textOf(info *types.Info, e ast.Expr) string {
	if value := info.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}

// addWord leaves out what would make an honest name hostile.
func addWord(words *[]string, word string) {
	if strings.Trim(word, "./") != "" && !strings.Contains(word, "..") && !strings.ContainsAny(word, "\x00\\") && len(*words) < maxWords {
		*words = appendNew(*words, word)
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// formats returns the archive formats that the code may read, as file extensions.
func (m *mentions) formats() (formats []string) {
	for obj := range m.objects {
		switch name := obj.Name(); path.Base(obj.Pkg().Path()) {
		case "zip":
			if strings.Contains(name, "Reader") || name == "File" {
				formats = appendNew(formats, ".zip")
			}
		case "tar":
			if strings.Contains(name, "Reader") || name == "Next" {
				if formats = appendNew(formats, ".tar"); m.imports["gzip"] || m.imports["pgzip"] {
					formats = appendNew(formats, ".tar.gz")
				}
			}
		}
	}
	slices.SortFunc(formats, func(a, b string) int { return strings.Compare(b, a) })
	return formats
}
