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

const ginContext = "github.com/gin-gonic/gin.Context"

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
	case ofRequest:
		k.part = getters[method]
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
	b.statement(codef("%s.URL.Path = %s", r, b.hole(Slot{Label: "the URL path", Origin: Stranger, Lead: "/"})))
	for _, k := range b.needs.keys {
		format := map[part]string{
			query:     `%s.URL.RawQuery += "&" + @net/url.Values{%q: {%s}}.Encode()`,
			form:      "%s.ParseForm()\n%[1]s.PostForm.Set(%q, %s)",
			header:    "%s.Header.Set(%q, %s)",
			cookie:    "%s.AddCookie(&@net/http.Cookie{Name: %q, Value: %s})",
			pathValue: "%s.SetPathValue(%q, %s)",
		}[k.part]
		if format != "" {
			slot := b.slot(Slot{Label: "the " + string(k.part) + " " + k.name, Origin: Stranger, Optional: true})
			b.Setup = append(b.Setup, Statement{Code: codef(format, r, k.name, slotHole(slot)), Optional: slot})
		}
	}
	return r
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
	var names, values, params []Code
	for _, k := range b.needs.keys {
		if k.part == pathValue {
			name, value := codef("%q", k.name), codef("%s.PathValue(%q)", r, k.name)
			names, values, params = append(names, name), append(values, value), append(params, codef("{Key: %s, Value: %s}", name, value))
		}
	}
	if catalog.TypeName(named) == ginContext {
		b.statement(codef("%s, _ := %s.CreateTestContext(%s)\n%[1]s.Request, %[1]s.Params = %[4]s, %[2]s.Params{%[5]s}", c, pkg, w, r, join(params)))
	} else {
		b.statement(codef("%s := %s.New().NewContext(%s, %s)\n%[1]s.SetParamNames(%[5]s)\n%[1]s.SetParamValues(%s)", c, pkg, r, w, join(names), join(values)))
	}
	return Code(c)
}
