package catalog

import (
	"reflect"
	"slices"
	"strings"
)

const (
	connect  = "connectrpc.com/connect."
	fasthttp = "github.com/valyala/fasthttp."
	mcpGo    = "github.com/mark3labs/mcp-go/mcp."
	mcpSDK   = "github.com/modelcontextprotocol/go-sdk/mcp."
	oldBeego = "github.com/astaxie/beego"

	ginRoutes  = "Group Handle Any Match GET POST PUT PATCH DELETE HEAD OPTIONS"
	fiberReads = "Hostname Host Subdomains BaseURL Params AllParams Query Queries FormValue FormFile MultipartForm Get GetReqHeaders GetHeaders Cookies Body BodyRaw Path OriginalURL"
)

var sourceCalls = []Call{
	{Name: "net/http.Request.FormValue PostFormValue FormFile PathValue Cookie Cookies CookiesNamed Referer UserAgent BasicAuth MultipartReader", Source: Request},
	{Name: "net/http.Header.Get Values", Transfer: Yields},
	{Name: "net/http.MaxBytesReader", Transfer: Yields},
	{Name: "mime/multipart.Part.FileName", Source: Request, Transfer: LastElement},
	{Name: "archive/tar.Header.FileInfo", Source: Archive},
	{Name: "archive/zip.FileHeader.FileInfo", Source: Archive},
	{Name: "archive/zip.File.Open", Source: Archive},
	{Name: "archive/zip.Reader.Open", Source: Archive},
	{Name: "github.com/klauspost/compress/zip.File.Open", Source: Archive},
	{Name: "github.com/sassoftware/go-rpmutils/cpio.Cpio_newc_header.Filename", Source: Archive},

	{Name: "os/exec.Cmd.Output CombinedOutput StdoutPipe", Source: Program},
	{Name: "database/sql.Row.Scan", Source: Database, Fills: Rest},
	{Name: "database/sql.Rows.Scan", Source: Database, Fills: Rest},
	{Name: "github.com/jackc/pgx.Row.Scan", Source: Database, Fills: Rest},
	{Name: "github.com/jackc/pgx.Rows.Scan", Source: Database, Fills: Rest},
	{Name: "github.com/jmoiron/sqlx.DB.Get Select", Source: Database, Fills: 2},
	{Name: "github.com/jmoiron/sqlx.DB.GetContext SelectContext", Source: Database, Fills: 3},
	{Name: "gorm.io/gorm.DB.First Last Take Find Scan", Source: Database, Fills: 2},

	{Name: gin + "Context.Param", Source: Request, Router: Gin},
	{Name: gin + "RouterGroup." + ginRoutes, Role: AddsRoute, Router: Gin},
	{Name: gin + "IRoutes." + ginRoutes, Role: AddsRoute, Router: Gin},
	{Name: gin + "IRouter.Group", Role: AddsRoute, Router: Gin},
	{Name: gin + "Context.Query DefaultQuery GetQuery QueryArray GetQueryArray QueryMap GetQueryMap GetHeader Cookie GetRawData", Source: Request},
	{Name: gin + "Context.PostForm DefaultPostForm GetPostForm PostFormArray GetPostFormArray PostFormMap GetPostFormMap FormFile MultipartForm", Source: Request},
	{Name: gin + "Context.Bind BindJSON BindXML BindYAML BindTOML BindQuery BindUri BindHeader BindPlain BindWith MustBindWith", Source: Request, Fills: 2},
	{Name: gin + "Context.ShouldBind ShouldBindJSON ShouldBindXML ShouldBindYAML ShouldBindTOML ShouldBindQuery ShouldBindUri ShouldBindHeader ShouldBindPlain", Source: Request, Fills: 2},
	{Name: gin + "Context.ShouldBindWith ShouldBindBodyWith ShouldBindBodyWithJSON ShouldBindBodyWithXML ShouldBindBodyWithYAML ShouldBindBodyWithTOML", Source: Request, Fills: 2},

	{Name: echo + "Context.Param ParamOr ParamValues QueryParam QueryParamOr QueryParams QueryString FormValue FormValueOr FormValues FormParams FormFile MultipartForm Cookie Cookies", Source: Request},
	{Name: echo + "PathParam PathParamOr QueryParam QueryParamOr QueryParams QueryParamsOr FormParam FormParamOr FormParams FormParamsOr FormValue FormValueOr", Source: Request},
	{Name: echo + "Context.Bind", Source: Request, Fills: 2},
	{Name: echo + "BindBody BindQueryParams BindPathParams BindPathValues BindHeaders", Source: Request, Fills: Last},
	{Name: echo + "DefaultBinder.BindBody BindQueryParams BindPathParams BindHeaders", Source: Request, Fills: Last},

	{Name: fiber + "Ctx." + fiberReads, Source: Request},
	{Name: fiber + "Req." + fiberReads, Source: Request},
	{Name: fiber + "DefaultCtx." + fiberReads, Source: Request},
	{Name: fiber + "DefaultReq." + fiberReads, Source: Request},
	{Name: fiber + "Params Query GetReqHeader", Source: Request},
	{Name: fiber + "Ctx.BodyParser QueryParser ParamsParser ReqHeaderParser CookieParser", Source: Request, Fills: 2},
	{Name: fiber + "Bind.Body JSON XML Form Query URI Header Cookie CBOR MsgPack All", Source: Request, Fills: 2},
	{Name: fasthttp + "RequestCtx.FormValue PostBody RequestURI UserValue QueryArgs PostArgs FormFile MultipartForm Host Referer UserAgent RequestBodyStream", Source: Request},
	{Name: fasthttp + "RequestCtx.Path", Source: Request, Transfer: CleansPath},
	{Name: fasthttp + "RequestHeader.Peek PeekBytes PeekAll Cookie CookieBytes Host Referer UserAgent RequestURI", Source: Request},
	{Name: fasthttp + "URI.PathOriginal QueryArgs QueryString", Source: Request},

	{Name: "github.com/go-chi/chi.URLParam URLParamFromCtx Context.URLParam", Source: Request, Router: Chi},
	{Name: "github.com/go-chi/render.Bind", Source: Request, Fills: Last},
	{Name: "github.com/go-chi/render.DecodeJSON DecodeXML DecodeForm", Fills: Last},
	{Name: "github.com/gorilla/mux.Vars", Source: Request, Router: Gorilla},
	{Name: "github.com/gorilla/mux.Router.Handle HandleFunc Path PathPrefix", Role: AddsRoute, Router: Gorilla},
	{Name: "github.com/gorilla/mux.Route.Path PathPrefix", Role: AddsRoute, Router: Gorilla},
	{Name: "github.com/gorilla/mux.Router.SkipClean Queries Host", Role: LoosensRoutes, Router: Gorilla},
	{Name: "github.com/gorilla/mux.Route.Queries Host", Role: LoosensRoutes, Router: Gorilla},
	{Name: "github.com/gorilla/websocket.Conn.ReadMessage NextReader", Source: Request},
	{Name: "github.com/gorilla/websocket.Conn.ReadJSON", Source: Request, Fills: 2},

	{Name: beego + ".Controller.GetString GetStrings Input GetFile GetFiles", Source: Request},
	{Name: beego + ".Controller.ParseForm Bind BindJSON BindForm BindXML BindYAML", Source: Request, Fills: 2},
	{Name: beego + "/context.BeegoInput.Param Params Query Header Cookie URL URI", Source: Request},
	{Name: beego + "/context.BeegoInput.Bind", Source: Request, Fills: 2},
	{Name: oldBeego + ".Controller.GetString GetStrings Input GetFile GetFiles", Source: Request},
	{Name: oldBeego + ".Controller.ParseForm", Source: Request, Fills: 2},
	{Name: oldBeego + "/context.BeegoInput.Param Params Query Header Cookie URL URI", Source: Request},
	{Name: oldBeego + "/context.BeegoInput.Bind", Source: Request, Fills: 2},

	{Name: "github.com/emicklei/go-restful.Request.PathParameter PathParameters QueryParameter QueryParameters BodyParameter HeaderParameter", Source: Request},
	{Name: "github.com/emicklei/go-restful.Request.ReadEntity", Source: Request, Fills: 2},
	{Name: "github.com/vektah/gqlparser/ast.Field.ArgumentMap", Source: Request},
	{Name: "github.com/go-resty/resty.Response.Body String RawBody", Source: Download},
	{Name: "github.com/theupdateframework/go-tuf/client.Client.Update Targets", Source: Download},

	{Name: "github.com/go-git/go-git/plumbing/object.Blob.Reader", Source: Download},
	{Name: "github.com/go-git/go-git/plumbing/object.File.Contents Lines", Source: Download},
	{Name: "github.com/gliderlabs/ssh.Session.Command RawCommand User", Source: Request},
	{Name: "github.com/charmbracelet/ssh.Session.Command RawCommand User", Source: Request},

	{Name: "google.golang.org/grpc.ServerStream.RecvMsg", Source: RPC, Fills: 2},
	{Name: "google.golang.org/grpc/metadata.FromIncomingContext ValueFromIncomingContext", Source: RPC},
	{Name: connect + "Request.Header", Source: RPC},
	{Name: connect + "ClientStream.Msg", Source: RPC},
	{Name: connect + "BidiStream.Receive", Source: RPC},

	{Name: mcpGo + "CallToolRequest.GetString RequireString GetStringSlice RequireStringSlice GetArguments GetRawArguments", Source: Arguments},
	{Name: mcpGo + "CallToolRequest.BindArguments", Source: Arguments, Fills: 2},
	{Name: mcpGo + "ParseString ParseArgument ParseStringMap", Source: Arguments},
}

// A Field is a struct field that a stranger fills.
type Field struct {
	Name    string // "import/path.Type.Field"
	Source  Source
	Element bool   // holds no separator, though it may be ".."
	Loosens Router // instead of a source, it is an option that lets "%2F" into that router's parameters
}

var sourceFields = []Field{
	{Name: "net/http.Request.URL RequestURI Header Trailer Form PostForm MultipartForm Body", Source: Request},
	{Name: "net/http.Request.Host", Source: Request}, // the authority of HTTP/2 can hold "../"
	{Name: gin + "Engine.UseRawPath UseEscapedPath", Loosens: Gin},
	{Name: "mime/multipart.FileHeader.Filename", Source: Request, Element: true},
	{Name: "net/http.Response.Body Header", Source: Download},
	{Name: beego + "/context.BeegoInput.RequestBody", Source: Request},
	{Name: oldBeego + "/context.BeegoInput.RequestBody", Source: Request},
	{Name: "github.com/99designs/gqlgen/graphql.FieldContext.Args", Source: Request},
	{Name: "github.com/graphql-go/graphql.ResolveParams.Args", Source: Request},
	{Name: "github.com/opencontainers/image-spec/specs-go.Descriptor.Annotations", Source: Download},
	{Name: "github.com/aws/aws-sdk-go/service/s3.Object.Key", Source: Database},
	{Name: "github.com/aws/aws-sdk-go-v2/service/s3/types.Object.Key", Source: Database},
	{Name: "github.com/minio/minio-go.ObjectInfo.Key", Source: Database},
	{Name: "cloud.google.com/go/storage.ObjectAttrs.Name", Source: Database},
	{Name: "gocloud.dev/blob.ListObject.Key", Source: Database},
	{Name: "github.com/go-git/go-git/plumbing/object.File.Name", Source: Download},
	{Name: "github.com/go-git/go-git/plumbing/object.TreeEntry.Name", Source: Download},
	{Name: connect + "Request.Msg", Source: RPC},
	{Name: "github.com/bufbuild/connect-go.Request.Msg", Source: RPC},

	{Name: "archive/tar.Header.Name Linkname PAXRecords", Source: Archive},
	{Name: "archive/zip.File.Name", Source: Archive},
	{Name: "archive/zip.FileHeader.Name", Source: Archive},
	{Name: "github.com/klauspost/compress/zip.File.Name", Source: Archive},
	{Name: "github.com/klauspost/compress/zip.FileHeader.Name", Source: Archive},
	{Name: "github.com/yeka/zip.File.Name", Source: Archive},
	{Name: "github.com/yeka/zip.FileHeader.Name", Source: Archive},
	{Name: "github.com/alexmullins/zip.File.Name", Source: Archive},
	{Name: "github.com/alexmullins/zip.FileHeader.Name", Source: Archive},
	{Name: "github.com/bodgit/sevenzip.File.Name", Source: Archive},
	{Name: "github.com/bodgit/sevenzip.FileHeader.Name", Source: Archive},
	{Name: "github.com/nwaples/rardecode.File.Name LinkTarget", Source: Archive},
	{Name: "github.com/nwaples/rardecode.FileHeader.Name LinkTarget", Source: Archive},
	{Name: "github.com/mholt/archives.FileInfo.NameInArchive LinkTarget", Source: Archive},
	{Name: "github.com/mholt/archiver.File.NameInArchive LinkTarget", Source: Archive},
	{Name: "github.com/mholt/archiver.FileInfo.NameInArchive LinkTarget", Source: Archive},
	{Name: "github.com/cavaliergopher/cpio.Header.Name Linkname", Source: Archive},
	{Name: "github.com/saracen/go7z/headers.FileInfo.Name", Source: Archive},
	{Name: "github.com/blakesmith/ar.Header.Name", Source: Archive},
}

// A Type is a type whose values are wholly a stranger's.
type Type struct {
	Name   string
	Source Source
	// Leads means that in a handler the parameter after it holds the same data, decoded.
	Leads bool
}

var sourceTypes = []Type{
	{Name: "archive/tar.Reader", Source: Archive},
	{Name: gin + "Params", Source: Request},
	{Name: "github.com/julienschmidt/httprouter.Params", Source: Request},
	{Name: mcpGo + "CallToolRequest", Source: Arguments, Leads: true},
	{Name: mcpGo + "ReadResourceRequest GetPromptRequest", Source: Arguments},
	{Name: mcpSDK + "ServerRequest", Source: Arguments, Leads: true},
	{Name: mcpSDK + "CallToolParamsFor", Source: Arguments},
}

var (
	fieldsByName = map[string]Field{}
	fieldNames   = map[string]bool{}
	typesByName  = map[string]Type{}
)

func init() {
	for _, row := range sourceFields {
		for _, name := range expand(row.Name) {
			fieldsByName[name], fieldNames[name[strings.LastIndexByte(name, '.')+1:]] = row, true
		}
	}
	for _, row := range sourceTypes {
		for _, name := range expand(row.Name) {
			typesByName[name] = row
		}
	}
}

// SourceField describes a field of the type with the given [TypeName]. Its Source is empty for an ordinary field.
func SourceField(typeName, field string) Field { return fieldsByName[unversioned(typeName)+"."+field] }

// SourceType describes the type with the given [TypeName]. Its Source is empty for an ordinary type.
func SourceType(typeName string) Type { return typesByName[unversioned(typeName)] }

// MayBeSourceField reports whether some type's field of that name is a source. It is quick.
func MayBeSourceField(field string) bool { return fieldNames[field] }

// IsRawArguments reports whether a handler's parameter of the type with the given [TypeName] holds a tool's arguments, not yet decoded.
func IsRawArguments(typeName string) bool {
	return typeName == "encoding/json.RawMessage" || typeName == "encoding/json/jsontext.Value"
}

// IsRequestTag reports whether a struct tag binds its field to a part of a request's URL or form.
func IsRequestTag(tag string) bool {
	return tag != "" && slices.ContainsFunc([]string{"path", "uri", "param", "query", "form"}, func(key string) bool {
		name := reflect.StructTag(tag).Get(key)
		return name != "" && name != "-"
	})
}
