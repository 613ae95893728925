package model

import (
	"go/types"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/analysis/catalog"
	"github.com/rootfix/rootfix/internal/analysis/flow"
)

// fieldSource returns request or archive if a stranger fills the field.
func fieldSource(holder types.Type, field string) Traits {
	if holder == nil {
		return 0
	}
	switch catalog.TypeName(holder) {
	case "net/http.Request":
		if slices.Contains([]string{"URL", "RequestURI", "Header", "Trailer", "Form", "PostForm", "MultipartForm"}, field) {
			return request
		}
	case "archive/tar.Header", "archive/zip.File", "archive/zip.FileHeader":
		if field == "Name" || field == "Linkname" {
			return archive
		}
	}
	return 0
}

// readsRequest reports whether a call returns text that the client chose.
func (ev *evaluator) readsRequest(name string, v *flow.Value) bool {
	if method, ok := strings.CutPrefix(name, "net/http.Request."); ok {
		return slices.Contains([]string{"FormValue", "PostFormValue", "FormFile", "PathValue", "Cookie", "Cookies",
			"CookiesNamed", "Referer", "UserAgent", "BasicAuth", "MultipartReader"}, method)
	}
	// Routers keep path values in the request's context, out of a summary's sight.
	if name := v.Func.Name(); name == "Vars" || name == "URLParam" {
		return slices.ContainsFunc(v.Args, func(arg *flow.Value) bool { return arg.Type != nil && catalog.TypeName(arg.Type) == "net/http.Request" })
	}
	return false
}
