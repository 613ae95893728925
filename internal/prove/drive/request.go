package drive

import (
	"cmp"
	"go/ast"
	"go/types"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
)

// A key names a part of a request that the code reads.
type key struct {
	part part
	name string
}

type part string

const (
	query     part = "query value"
	form      part = "form value"
	header    part = "header"
	cookie    part = "cookie"
	pathValue part = "path value"
	upload    part = "upload"
)

const (
	ginContext = "github.com/gin-gonic/gin.Context"
	gorillaMux = "github.com/gorilla/mux"
	// framework stands for the router of gin or echo.
	framework = "framework"
)

func isEchoContext(name string) bool {
	return strings.HasPrefix(name, "github.com/labstack/echo") && strings.HasSuffix(name, ".Context")
}

// getters says what a method of a request, or of gin's or echo's context, reads by its first argument.
var getters = map[string]part{
	"FormValue": query, "Query": query, "DefaultQuery": query, "GetQuery": query, "QueryParam": query,
	"PostFormValue": form, "PostForm": form, "DefaultPostForm": form,
	"GetHeader": header, "Cookie": cookie, "PathValue": pathValue, "Param": pathValue, "FormFile": upload,
}

// A body is the sort of a request's body.
type body uint8

const (
	rawBody body = iota
	multipartBody
	jsonBody
)

func (m *mentions) bodies() []body {
	bodies := []body{rawBody}
	if m.multipart {
		bodies = []body{multipartBody, rawBody}
	}
	if len(m.decoded) > 0 && m.imports["http"] {
		bodies = slices.Insert(bodies, 0, jsonBody)
	}
	return bodies
}

func (m *mentions) requestCall(info *types.Info, call *ast.CallExpr, name string) {
	dot := strings.LastIndexByte(name, '.')
	owner, method := name[:max(dot, 0)], name[dot+1:]
	ofRequest := owner == "net/http.Request" || owner == ginContext || isEchoContext(owner)
	m.multipart = m.multipart || ofRequest && (strings.Contains(method, "Multipart") || method == "FormFile")
	if len(call.Args) == 0 {
		return
	}
	k := key{name: textOf(info, call.Args[0])}
	switch {
	case name == "net/url.Values.Get", name == "net/url.Values.Has":
		k.part = query
	case name == "net/http.Header.Get":
		k.part = header
	case name == "encoding/json.Unmarshal", name == "encoding/json.Decoder.Decode", ofRequest && strings.Contains(method, "Bind"):
		if t := info.TypeOf(call.Args[len(call.Args)-1]); t != nil {
			m.decoded = append(m.decoded, deref(t))
		}
	case name == gorillaMux+".Vars":
		m.router = owner
	case strings.HasPrefix(name, "github.com/go-chi/chi") && method == "URLParam":
		m.router, k = owner, key{pathValue, textOf(info, call.Args[len(call.Args)-1])}
	case ofRequest:
		if k.part = getters[method]; method == "Param" {
			m.router = framework
		}
	}
	if k.part != "" && k.name != "" && http.CanonicalHeaderKey(k.name) != "Content-Type" {
		m.keys = appendNew(m.keys, k)
	}
}

// handlerCall returns what follows a value of type t to give it a request.
func handlerCall(t types.Type) (method string, ok bool) {
	if sig, ok := t.Underlying().(*types.Signature); ok {
		return "", sig.Params().Len() == 2 && catalog.TypeName(sig.Params().At(1).Type()) == "net/http.Request"
	}
	return ".ServeHTTP", types.IsInterface(t) && hasMethod(t, "ServeHTTP") || catalog.TypeName(t) == "net/http.ServeMux"
}

func (b *builder) newResponse() string {
	if b.response == "" {
		b.response = b.declare("w", Std("@net/http/httptest.NewRecorder()"))
		b.Outputs = append(b.Outputs, Output{Name: b.response, Response: true})
	}
	return b.response
}

// newRequest declares a request that has every part that the code reads.
func (b *builder) newRequest() string {
	if b.request != "" {
		return b.request
	}
	methods := slices.Clone(b.needs.methods)
	if methods = appendNew(methods, http.MethodGet); b.body != rawBody {
		methods = slices.DeleteFunc(appendNew(methods, http.MethodPost), func(m string) bool { return m == http.MethodGet })
	}
	content, contentType := b.requestBody()
	r := b.declare("r", codef(`@net/http/httptest.NewRequest(%s, "/", %s)`, b.hole(Slot{Label: "the method", Kind: Choice, Choices: methods}), content))
	b.request = r
	if contentType != "" {
		b.statement(codef(`%s.Header.Set("Content-Type", %s)`, r, contentType))
	}
	// A client can spell any path, dots included, with percent signs.
	b.statement(codef("%s.URL.Path = %s", r, b.hole(Slot{Label: "the URL path", Origin: Stranger, Lead: "/", Routed: b.imports(gorillaMux)})))
	for _, k := range b.needs.keys {
		format := map[part]string{
			query:     `%s.URL.RawQuery += "&" + @net/url.Values{%q: {%s}}.Encode()`,
			form:      "%s.ParseForm()\n%[1]s.PostForm.Set(%q, %s)",
			header:    "%s.Header.Set(%q, %s)",
			cookie:    "%s.AddCookie(&@net/http.Cookie{Name: %q, Value: %s})",
			pathValue: "%s.SetPathValue(%q, %s)",
		}[k.part]
		if format != "" {
			slot := b.slot(Slot{Label: "the " + string(k.part) + " " + k.name, Origin: Stranger, Optional: true, Routed: k.part == pathValue && b.isRouted(k.name)})
			b.Setup = append(b.Setup, Statement{Code: codef(format, r, k.name, slotHole(slot)), Optional: slot})
		}
	}
	b.route(r)
	return r
}

func (b *builder) imports(path string) bool {
	return slices.ContainsFunc(b.pkg.Imports(), func(p *types.Package) bool { return p.Path() == path })
}

// isRouted reports whether a path value is one element, as far as the package's routes show.
// ServeMux decodes a %2F in any value. Other routers give more only to a wildcard.
func (b *builder) isRouted(name string) bool {
	if b.needs.router == "" || name == "*" {
		return false
	}
	for _, d := range b.module.byPkg[b.pkg] {
		for n := range ast.Preorder(d.node) {
			if route, ok := n.(*ast.BasicLit); ok && (strings.Contains(route.Value, "/*"+name) || strings.Contains(route.Value, "{"+name+":.")) {
				return false
			}
		}
	}
	return true
}

// pathValues returns, for each path value of the request r, a format filled with its name and its value.
func (b *builder) pathValues(r, format string) (all []Code) {
	for _, k := range b.needs.keys {
		if k.part == pathValue {
			all = append(all, codef(format, k.name, codef("%s.PathValue(%q)", r, k.name)))
		}
	}
	return all
}

// route gives the path values to gorilla/mux or chi too.
func (b *builder) route(r string) {
	switch router := packageHole(b.needs.router); b.needs.router {
	case "", framework:
	case gorillaMux:
		b.statement(codef("%s = %s.SetURLVars(%[1]s, map[string]string{%[3]s})", r, router, join(b.pathValues(r, "%q: %s"))))
	default:
		route := b.declare("route", router+".NewRouteContext()")
		for _, add := range b.pathValues(r, route+".URLParams.Add(%q, %s)") {
			b.statement(add)
		}
		b.statement(codef("%s = %[1]s.WithContext(@context.WithValue(%[1]s.Context(), %s.RouteCtxKey, %s))", r, router, route))
	}
}

func (b *builder) requestBody() (content, contentType Code) {
	switch b.body {
	case multipartBody:
		body := b.declare("body", Std("new(@bytes.Buffer)"))
		writer := b.declare("form", codef("@mime/multipart.NewWriter(%s)", body))
		field := "file"
		if i := slices.IndexFunc(b.needs.keys, func(k key) bool { return k.part == upload }); i >= 0 {
			field = b.needs.keys[i].name
		}
		file := b.fresh("part")
		b.statement(codef("%s, _ := %s.CreateFormFile(%q, %s)\n@io.WriteString(%[1]s, %[5]s)\n%[2]s.Close()",
			file, writer, field, b.hole(Slot{Label: "the upload's name", Origin: Stranger}), b.data(place{label: "the upload"})))
		return Code(body), codef("%s.FormDataContentType()", writer)
	case jsonBody:
		body := b.fresh("body")
		b.statement(codef("%s, _ := @encoding/json.Marshal(%s)", body, b.jsonObject(b.needs.decoded, 0)))
		return codef("@bytes.NewReader(%s)", body), `"application/json"`
	}
	return codef("@strings.NewReader(%s)", b.data(place{label: "the body"})), ""
}

// jsonObject returns a map with the text fields of some structs.
func (b *builder) jsonObject(structs []types.Type, depth int) Code {
	var names []string
	var members []Code
	for _, t := range structs {
		s, ok := t.Underlying().(*types.Struct)
		for i := 0; ok && i < s.NumFields(); i++ {
			tag, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ",")
			if name := cmp.Or(tag, s.Field(i).Name()); b.needs.objects[s.Field(i)] && !slices.Contains(names, name) {
				if value := b.jsonValue(s.Field(i).Type(), name, depth); value != "" {
					names, members = append(names, name), append(members, codef("%q: %s", name, value))
				}
			}
		}
	}
	return codef("map[string]interface{}{%s}", join(members))
}

func (b *builder) jsonValue(t types.Type, name string, depth int) Code {
	switch u := deref(t).Underlying().(type) {
	case *types.Basic:
		if isString(u) && len(b.Slots) < maxSlots {
			return b.hole(Slot{Label: "the JSON field " + name, Origin: Stranger})
		}
	case *types.Slice:
		if item := b.jsonValue(u.Elem(), name, depth+1); item != "" && isString(u.Elem()) {
			return codef("[]string{%s, %s}", item, b.jsonValue(u.Elem(), name, depth+1))
		} else if item != "" {
			return codef("[]interface{}{%s}", item)
		}
	case *types.Struct:
		if depth < 2 && !hasMethod(t, "UnmarshalJSON") {
			return b.jsonObject([]types.Type{u}, depth+1)
		}
	}
	return ""
}

// frameworkContext wraps the request in gin's or echo's context.
func (b *builder) frameworkContext(t types.Type) Code {
	named := types.Unalias(deref(t)).(*types.Named)
	pkg := packageHole(named.Obj().Pkg().Path())
	w, r, c := b.newResponse(), b.newRequest(), b.fresh("c")
	names, values, params := b.pathValues(r, "%[1]q"), b.pathValues(r, "%[2]s"), b.pathValues(r, "{Key: %q, Value: %s}")
	if catalog.TypeName(named) == ginContext {
		b.statement(codef("%s, _ := %s.CreateTestContext(%s)\n%[1]s.Request, %[1]s.Params = %[4]s, %[2]s.Params{%[5]s}", c, pkg, w, r, join(params)))
	} else {
		b.statement(codef("%s := %s.New().NewContext(%s, %s)\n%[1]s.SetParamNames(%[5]s)\n%[1]s.SetParamValues(%[6]s)", c, pkg, r, w, join(names), join(values)))
	}
	return Code(c)
}
