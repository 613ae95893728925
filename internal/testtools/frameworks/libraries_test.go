package frameworks

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/go-git/go-billy/v5/osfs"
	osfs6 "github.com/go-git/go-billy/v6/osfs"
	fiber2 "github.com/gofiber/fiber/v2"
	adaptor2 "github.com/gofiber/fiber/v2/middleware/adaptor"
	fiber3 "github.com/gofiber/fiber/v3"
	adaptor3 "github.com/gofiber/fiber/v3/middleware/adaptor"
	"github.com/gorilla/mux"
	"github.com/labstack/echo/v4"
	"github.com/valyala/fasthttp"
)

// These tests run the libraries themselves, and hold what the catalog says of them.

// makeShelf enters a directory that holds shelf and, outside that, a diary. shelf/up links to the directory.
func makeShelf(t *testing.T) (shelf string) {
	t.Chdir(t.TempDir())
	files := fstest.MapFS{"shelf/poems/index.html": {Data: []byte("index")}, "diary": {Data: []byte("diary")}}
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("..", "shelf/up"); err != nil {
		t.Fatal(err)
	}
	shelf, err := filepath.Abs("shelf")
	if err != nil {
		t.Fatal(err)
	}
	return shelf
}

func get(handler http.Handler, target string) string {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
	return response.Body.String()
}

func TestWhatSendsAFile(t *testing.T) {
	shelf := makeShelf(t)
	gin.SetMode(gin.TestMode)
	onFasthttp := func(serve func(*fasthttp.RequestCtx, string)) func(string) string {
		return func(file string) string {
			var ctx fasthttp.RequestCtx
			ctx.Init(new(fasthttp.Request), nil, nil)
			serve(&ctx, file)
			return string(ctx.Response.Body())
		}
	}
	for name, test := range map[string]struct {
		send               func(file string) string
		decodes, addsIndex bool
	}{
		"fasthttp.ServeFile":        {onFasthttp(fasthttp.ServeFile), true, false},
		"fasthttp.ServeFileLiteral": {onFasthttp(fasthttp.ServeFileLiteral), false, false},
		"fiber v2": {func(file string) string {
			app := fiber2.New()
			app.Get("/", func(c *fiber2.Ctx) error { return c.SendFile(file) })
			return get(adaptor2.FiberApp(app), "/")
		}, true, true},
		"fiber v3": {func(file string) string {
			app := fiber3.New()
			app.Get("/", func(c fiber3.Ctx) error { return c.SendFile(file) })
			return get(adaptor3.FiberApp(app), "/")
		}, false, true},
		"gin": {func(file string) string {
			engine := gin.New()
			engine.GET("/", func(c *gin.Context) { c.File(file) })
			return get(engine, "/")
		}, false, true},
		"echo": {func(file string) string {
			e := echo.New()
			e.GET("/", func(c echo.Context) error { return c.File(file) })
			return get(e, "/")
		}, false, true},
	} {
		if got := test.send(filepath.Join(shelf, "..%2Fdiary")); (got == "diary") != test.decodes {
			t.Errorf("%s: ..%%2Fdiary gives %q", name, got)
		}
		// fasthttp answers with a list of the folder.
		if got := test.send(filepath.Join(shelf, "poems") + "/"); (got == "index") != test.addsIndex {
			t.Errorf("%s: a folder gives %q", name, got)
		}
	}
}

func TestWhatAParameterCanBe(t *testing.T) {
	gin.SetMode(gin.TestMode)
	onGin := func(pattern string, raw bool) http.Handler {
		engine := gin.New()
		engine.UseRawPath = raw
		engine.GET(pattern, func(c *gin.Context) { io.WriteString(c.Writer, "="+c.Param("book")) })
		return engine
	}
	onGorilla := func(pattern string, raw bool) http.Handler {
		router := mux.NewRouter().SkipClean(raw)
		router.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, "="+mux.Vars(r)["book"]) })
		return router
	}
	onChi, standard := chi.NewRouter(), http.NewServeMux()
	onChi.Get("/{book}", func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, "="+chi.URLParam(r, "book")) })
	standard.HandleFunc("/{book}", func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, "="+r.PathValue("book")) })

	for name, test := range map[string]struct {
		router http.Handler
		climbs bool
	}{
		"gin :book":          {onGin("/:book", false), false},
		"gin *book":          {onGin("/*book", false), true},
		"gin UseRawPath":     {onGin("/:book", true), true},
		"gorilla {book}":     {onGorilla("/{book}", false), false},
		"gorilla {book:.*}":  {onGorilla("/{book:.*}", false), false},
		"gorilla SkipClean":  {onGorilla("/{book:.*}", true), true},
		"chi {book}":         {onChi, false},
		"ServeMux PathValue": {standard, true},
	} {
		if got := get(test.router, "/poems"); !strings.HasSuffix(got, "poems") {
			t.Errorf("%s: an honest request gives %q", name, got)
		}
		climbs := false
		for _, target := range []string{"/../diary", "/..%2Fdiary", "/%2E%2E%2Fdiary"} {
			got := get(test.router, target)
			climbs = climbs || strings.HasPrefix(got, "=") && strings.Contains(got, "../diary")
		}
		if climbs != test.climbs {
			t.Errorf("%s: climbs is %v", name, climbs)
		}
	}
}

func TestAHostCanClimb(t *testing.T) {
	app := fiber2.New()
	app.Get("/", func(c *fiber2.Ctx) error { return c.SendString(c.Hostname()) })
	request, response := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	request.Header.Set("X-Forwarded-Host", "../diary")
	if adaptor2.FiberApp(app)(response, request); response.Body.String() != "../diary" {
		t.Errorf("the host is %q", response.Body)
	}
}

func TestWhatBillyConfines(t *testing.T) {
	for name, test := range map[string]struct {
		use     func(shelf string) error
		escapes bool
	}{
		"v5 Stat":         {func(shelf string) error { _, err := osfs.New(shelf).Stat("up/diary"); return err }, false},
		"v5 Open":         {func(shelf string) error { _, err := osfs.New(shelf).Open("up/diary"); return err }, false},
		"v5 Create":       {func(shelf string) error { _, err := osfs.New(shelf).Create("up/new"); return err }, false},
		"v5 ReadDir":      {func(shelf string) error { _, err := osfs.New(shelf).ReadDir("up"); return err }, false},
		"v5 Remove":       {func(shelf string) error { return osfs.New(shelf).Remove("up/diary") }, true},
		"v5 bound Remove": {func(shelf string) error { return osfs.New(shelf, osfs.WithBoundOS()).Remove("up/diary") }, false},
		"v6 Remove":       {func(shelf string) error { return osfs6.New(shelf).Remove("up/diary") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			if err := test.use(makeShelf(t)); (err == nil) != test.escapes {
				t.Errorf("through a link that leads out, the error is %v", err)
			}
		})
	}
}
