package roots_test

import (
	"errors"
	"fmt"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rootfix/rootfix/internal/analysis/roots"
	"github.com/rootfix/rootfix/internal/analysis/rule"
	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

var standard = strings.Fields("archive/tar archive/zip encoding/json flag fmt io/fs net/http os os/exec path/filepath strings")

// load adds to each file of an archive its package clause, unless it has one, and its imports.
func load(t *testing.T, archive string) *analyzertest.Program {
	t.Helper()
	if !strings.Contains(archive, "\n-- ") {
		archive = "-- p/a.go --\n" + archive
	}
	files := analyzertest.Parse(archive)
	importable := slices.Clone(standard)
	for name := range files {
		importable = append(importable, "m/"+path.Dir(name))
	}
	for name, text := range files {
		clause := "package " + path.Base(path.Dir(name))
		if strings.HasPrefix(text, "package ") {
			clause, text, _ = strings.Cut(text, "\n")
		}
		code := regexp.MustCompile(`//.*|".*?"`).ReplaceAllString(text, "")
		for _, imported := range importable {
			if regexp.MustCompile(`\b` + path.Base(imported) + `\.[A-Z]`).MatchString(code) {
				clause += fmt.Sprintf("; import %q", imported)
			}
		}
		files[name] = clause + "\n" + text
	}
	files["go.mod"] = "module m\n\ngo 1.25\n"
	program, err := analyzertest.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// decide joins the packages as the command does.
func decide(t *testing.T, program *analyzertest.Program, confine ...string) ([]*driver.Finding, *driver.Module) {
	t.Helper()
	var wanted []string
	var findings []*driver.Finding
	var shares []driver.Share
	// Each round carries what is wanted one importer further.
	for known := -1; known < len(wanted); {
		known, findings, shares = len(wanted), nil, nil
		results, err := program.Results(driver.Config{Analyzers: rule.Defaults(), NoEdits: true, Latent: true, Wanted: among(wanted...)})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range results {
			findings, shares = append(findings, r.Findings...), append(shares, r.Share)
			wanted = slices.Compact(slices.Sorted(slices.Values(append(wanted, r.Share.Roots.Wants()...))))
		}
	}
	module := driver.NewModule(shares, confine, func(string) *token.File { return nil })
	for _, f := range findings {
		module.Apply(f)
	}
	return slices.DeleteFunc(findings, (*driver.Finding).IsDormant), module
}

// expect requires that each line with a finding ends in "// want ROOT REASON", and that no other does.
// The words "low" and "mild" follow for a low finding, and for one whose verdict is milder than that of a write,
// and "constants" if a stranger's links make constant names unsafe.
func expect(t *testing.T, program *analyzertest.Program, findings []*driver.Finding) {
	t.Helper()
	got := map[string]string{}
	for _, f := range findings {
		at := program.Fset.Position(f.Pos)
		words := f.Root + " " + f.Why.Code()
		if f.Level == rule.Low {
			words += " low"
		}
		if f.Threats.StrangersLinks {
			words += " constants"
		}
		if f.Verdict != f.Why.Verdict(true) {
			words += " mild"
		}
		got[fmt.Sprint(at.Filename, ":", at.Line)] = words
	}
	for name, text := range program.Files {
		for i, line := range strings.Split(text, "\n") {
			_, want, _ := strings.Cut(line, "// want ")
			if got := got[fmt.Sprint(name, ":", i+1)]; got != want {
				t.Errorf("%s: got %q in\n%s", name, got, line)
			}
		}
	}
}

var programs = map[string]string{
	"names of roots": `
type Store struct{ dir string; opts struct{ root string } }
type Dir string
var dataDir string
const uploads = "/srv/up"
func (s *Store) at(key string) string { return filepath.Join(s.dir, "blobs", key) }
func (s *Store) Drop(key string) { os.Remove(s.at(key)) } // want p.Store.dir written
func (s *Store) Inner(key string) { os.Remove(s.opts.root + "/" + key) } // want p.Store.opts.root written
func (d Dir) Drop(key string) { os.Remove(filepath.Join(string(d), key)) } // want p.Dir written
func (d Dir) Get(key string) { os.ReadFile(filepath.Join(string(d), key)) } // want p.Dir written
func Unpack(dest, name string) { os.Create(filepath.Join(dest, name)) } // want p.Unpack.dest written
func A(r *http.Request) { os.Remove(filepath.Join(dataDir, r.FormValue("f"))) } // want p.dataDir strangers-names
func B(r *http.Request) { os.Remove(filepath.Join(uploads, r.FormValue("f"))) } // want p.uploads strangers-names
func C(r *http.Request) { os.Remove("my files, old/" + r.FormValue("f")) } // want const:my_files__old strangers-names
func D(r *http.Request) { os.Remove(filepath.Join(os.TempDir(), "app", r.FormValue("f"))) } // want os.TempDir/app strangers-names
func E(r *http.Request) { os.Remove(r.FormValue("f")) } // want p.E:no-root strangers-names
func F(r *http.Request) {
	tmp, _ := os.MkdirTemp("", "")
	os.Remove(filepath.Join(tmp, r.FormValue("f"))) // want p.F.tmp strangers-names
}
func G(z *zip.Writer, prefix, name string) { z.Create(prefix + "/" + name) } // want p.G:archive written`,

	"a name in two packages": `
-- cmd/a/main.go --
package main
func drop(dir string, r *http.Request) { os.Remove(filepath.Join(dir, r.FormValue("f"))) } // want a.drop.dir strangers-names
-- cmd/b/main.go --
package main
func drop(dir string, r *http.Request) { os.Remove(filepath.Join(dir, r.FormValue("f"))) } // want b.drop.dir strangers-names`,

	"directives": `
type S struct {
	dir string //rootfix:owners-links
	//rootfix:confine
	base string
}
func drop(dir, name string) { os.Remove(filepath.Join(dir, name)) } // want p.drop.dir owners-links
func (s S) Drop(name string) { drop(s.dir, name) }
func (s S) Get(name string) { os.ReadFile(filepath.Join(s.base, name)) } // want p.S.base declared
//rootfix:strangers-tree dir
func Read(dir string) { os.ReadFile(filepath.Join(dir, "notes")) } // want p.Read.dir strangers-tree`,

	"the operator's names": `
var name = flag.String("name", "", "")
type options struct{ file string }
func a(dir, file string) { os.Remove(filepath.Join(dir, file+".txt")) } // want p.a.dir operator low
func b(dir string) { os.Remove(filepath.Join(dir, *name)) } // want p.b.dir operator low
func c(dir string, o *options) { os.Remove(fmt.Sprintf("%s/%s", dir, o.file)) } // want p.c.dir operator low
func d(dir, file string) { os.Remove(filepath.Join(dir, file)) } // want p.d.dir written
func Exported(dir, file string) { os.Remove(filepath.Join(dir, file)) } // want p.Exported.dir written
func asValue(dir, file string) { os.Remove(filepath.Join(dir, file)) } // want p.asValue.dir written
func Main(other string, run func(func(string, string))) {
	var o options
	flag.StringVar(&o.file, "file", "", "")
	for _, arg := range os.Args[1:] { a("a", strings.TrimSpace(arg)) }
	a("a", os.Getenv("FILE"))
	b("b")
	c("c", &o)
	d("d", os.Args[1])
	d("d", other)
	Exported("e", os.Args[1])
	asValue("f", os.Args[1])
	run(asValue)
}`,

	"the operator's names across packages": `
-- internal/disk/a.go --
func Drop(dir, name string) { os.Remove(filepath.Join(dir, name)) } // want disk.Drop.dir operator low
func Mixed(dir, name string) { os.Remove(filepath.Join(dir, name)) } // want disk.Mixed.dir written
func Shown(dir, name string) { os.Remove(filepath.Join(dir, name)) } // want disk.Shown.dir written
-- internal/app/a.go --
func Run(name string) { disk.Drop("a", name) }
-- api/a.go --
func Call(name string) { disk.Mixed("b", name) }
-- cmd/tool/main.go --
package main
func main() { app.Run(os.Args[1]); disk.Mixed("b", os.Args[1]) }
-- examples/tool/main.go --
package main
func main() { disk.Shown("c", os.Args[1]) }`,

	"settings": `
type settings struct{ Source string }
func Beside(file string) {
	var s settings
	text, _ := os.ReadFile(file)
	json.Unmarshal(text, &s)
	os.RemoveAll(filepath.Join(filepath.Dir(file), s.Source)) // want p.Beside.file settings low
}
func InDir(dir string) {
	text, _ := os.ReadFile(filepath.Join(dir, "site.conf"))
	Set(dir, string(text))
}
func Set(dir, line string) { os.RemoveAll(filepath.Join(dir, line)) } // want p.Set.dir settings low
func Elsewhere(dir, file string) {
	text, _ := os.ReadFile(file)
	os.RemoveAll(filepath.Join(dir, string(text))) // want p.Elsewhere.dir written
}
func Ledger(dir string) {
	text, _ := os.ReadFile(filepath.Join(dir, "index"))
	os.RemoveAll(filepath.Join(dir, string(text))) // want p.Ledger.dir written
}`,

	"links": `
func link(target, at string) { os.Symlink(target, at) }
func Own(dir, name string) { link(os.Getenv("ASSET"), filepath.Join(dir, name)) } // want p.Own.dir makes-links
func Unpack(dir string, h *tar.Header) {
	link(h.Linkname, filepath.Join(dir, h.Name)) // want p.Unpack.dir strangers-links constants
	os.Readlink(filepath.Join(dir, h.Name)) // want p.Unpack.dir strangers-links constants
}
func Below(dir string, h *tar.Header) { os.Symlink(h.Linkname, filepath.Join(dir, "tree", h.Name)) } // want p.Below.dir strangers-links
func Reads(dir, name string) {
	os.Readlink(filepath.Join(dir, name)) // want p.Reads.dir reads-links
	os.Remove(filepath.Join(dir, name)) // want p.Reads.dir reads-links
}
func Untraced(dir, name, target string) {
	os.Symlink(target, filepath.Join(dir, name)) // want p.Untraced.dir untraced-links
	os.ReadFile(filepath.Join(dir, name+".x")) // want p.Untraced.dir untraced-links mild
}
func Relative(dir, name, file string) {
	target, _ := filepath.Rel(dir, file)
	os.Symlink(target, filepath.Join(dir, name)) // want p.Relative.dir makes-links
}
type Server struct{ dir string; FollowSymlinks, isSymlink bool }
func (s Server) Drop(name string) {
	if p := filepath.Join(s.dir, name); s.FollowSymlinks {
		os.Remove(p) // want p.Server.dir link-option
	}
}
func (s Server) NoOption(dir, name string) {
	if s.isSymlink {
		os.Remove(filepath.Join(dir, name)) // want p.Server.NoOption.dir written
	}
}`,

	"links reach parents and not siblings": `
type T struct{ home, binDir, cacheDir string }
func New(home string) *T { return &T{home, filepath.Join(home, "bin"), filepath.Join(home, "cache")} }
func (t *T) Use(name string) { os.Symlink("/opt/tool", filepath.Join(t.binDir, name)) } // want p.T.binDir makes-links
func (t *T) Any(name string) { os.Remove(filepath.Join(t.home, name)) } // want p.T.home makes-links
func (t *T) Drop(name string) { os.Remove(filepath.Join(t.cacheDir, name)) } // want p.T.cacheDir written`,

	"folders of one name may be one directory": `
type T struct{ dir string }
func New(home string) *T { return &T{filepath.Join(home, "ui/addons")} }
func Link(home, name string) { os.Symlink("/opt/addon", filepath.Join(home, "ui", "addons", name)) } // want p.Link.home makes-links
func (t *T) Put(name string) { os.Create(filepath.Join(t.dir, name)) } // want p.T.dir makes-links
func Put(home, name string) {
	os.Create(filepath.Join(home, "addons", name)) // want p.Put.home makes-links
	os.Create(filepath.Join(home, "ui", name)) // want p.Put.home written
}
func Unpack(home string, h *tar.Header) { os.Symlink(h.Linkname, filepath.Join(home, "addons", h.Name)) } // want p.Unpack.home strangers-links
//rootfix:confine home
func Declared(home, name string) { os.Create(filepath.Join(home, "addons", name)) } // want p.Declared.home declared`,

	"links across packages": `
-- serve/a.go --
func Get(dir string, r *http.Request) { os.ReadFile(filepath.Join(dir, r.FormValue("f"))) } // want serve.Get.dir makes-links
-- site/a.go --
type Site struct{ Out string }
func (s Site) Link() { os.Symlink("../assets", filepath.Join(s.Out, "assets")) }
func (s Site) Show(r *http.Request) { serve.Get(s.Out, r) }`,

	"a helper takes the mildest verdict, and its callers stay apart": `
func clean(dir string) string { return filepath.Clean(dir) }
func get(dir, name string) { os.ReadFile(filepath.Join(dir, name)) } // want p.get.dir only-read
func Written(dir, name string) {
	get(clean(dir), name)
	os.Remove(filepath.Join(dir, name)) // want p.Written.dir written
}
func Read(dir, name string) {
	get(clean(dir), name)
	os.Stat(filepath.Join(dir, name)) // want p.Read.dir only-read
}`,

	"one source of several directories": `
-- conf/a.go --
var values map[string]string
func Get(key string) string { return values[key] }
func Expand(dir string) string { return os.ExpandEnv(dir) }
-- p/a.go --
func put(dir, name string) { os.Remove(filepath.Join(dir, name)) } // want p.put.dir written
func get(dir, name string) { os.Stat(filepath.Join(dir, name)) } // want p.get.dir only-read
func has(dir, name string) { os.Stat(filepath.Join(dir, name)) } // want p.has.dir only-read
func stat(dir, name string) { os.Stat(filepath.Join(dir, name)) } // want p.stat.dir written
func setting(key string) string { return os.Getenv(key) }
func Main(dir, name string) {
	args := os.Args
	put(args[1], name)
	get(args[2], name)
	put(setting("OUT"), name)
	get(setting("IN"), name)
	put(conf.Get("out"), name)
	has(conf.Get("in"), name)
	put(dir, name)
	stat(conf.Expand(dir), name)
}`,

	"a table of constants": `
-- internal/disk/a.go --
type Tool struct{ Dir string; Parts []string }
var tools = []Tool{{".vim", []string{".config", "vim"}}, {".emacs.d", []string{"emacs"}}}
func Install(home string) {
	for _, tool := range tools {
		os.Mkdir(filepath.Join(home, tool.Dir), 0o700) // want disk.Install.home constants
		os.Remove(filepath.Join(append([]string{home}, tool.Parts...)...)) // want disk.Install.home constants
	}
	Save(home, "notes")
}
func Save(dir, name string) { os.Create(filepath.Join(dir, name)) } // want disk.Save.dir written`,

	"another disk": `
type Driver interface{ Put(path string) }
type disk struct{}
func (disk) Put(path string) { os.WriteFile(path, nil, 0o600) }
func Keep(d Driver, dir, name string) { d.Put(filepath.Join(dir, name)) } // want p.Keep.dir remote`,

	"another argument is on disk": `
type Unpacker interface{ Unpack(archive, dest, name string) }
type plain struct{}
func (plain) Unpack(archive, dest, name string) {
	os.Stat(archive)
	os.WriteFile(filepath.Join(dest, name), nil, 0o600) // want p.plain.Unpack.dest written
}
func Any(u Unpacker, archive, dest, name string) { u.Unpack(archive, dest, name) }`,

	"only read": `
func Plain(dir, name string) { os.ReadFile(filepath.Join(dir, name)) } // want p.Plain.dir only-read
func Printed(dir string) {
	name, _ := exec.Command("pick").Output()
	os.ReadFile(filepath.Join(dir, string(name))) // want p.Printed.dir only-read
}
func Served(dir string) { http.FileServer(http.Dir(dir)) } // want p.Served.dir strangers-names
func Local(dir, name string) {
	if filepath.IsLocal(name) {
		os.ReadFile(filepath.Join(dir, name)) // want p.Local.dir tested
	}
}
func inside(dir, path string) bool { return strings.HasPrefix(path, dir+"/") }
func Prefix(dir, name string) {
	if p := filepath.Join(dir, name); inside(dir, p) {
		os.ReadFile(p) // want p.Prefix.dir tested
	}
}
func Rel(dir, name string) {
	p := filepath.Join(dir, name)
	if rel, _ := filepath.Rel(dir, p); !strings.HasPrefix(rel, "..") {
		os.ReadFile(p) // want p.Rel.dir tested
	}
}
func Filter(dir, name, prefix string) {
	if strings.HasPrefix(name, prefix) {
		os.ReadFile(filepath.Join(dir, name)) // want p.Filter.dir only-read
	}
}`,

	"a second run decides as the first": `
func NamesOnly(dir, name string) {
	if filepath.IsLocal(filepath.Join(".", name)) {
		os.ReadFile(filepath.Join(dir, name)) // want p.NamesOnly.dir only-read
	}
}
func Opened(dir, name string) {
	root, _ := os.OpenRoot(filepath.Clean(dir))
	root.Remove(name)
	os.ReadFile(filepath.Join(dir, name)) // want p.Opened.dir tested
}
func Linked(dir, name, target string) {
	root, _ := os.OpenRoot(filepath.Clean(dir))
	root.Symlink(target, name)
	os.ReadFile(filepath.Join(dir, name)) // want p.Linked.dir untraced-links mild
}`,

	"a circle": `
type hook struct{ run func(string) }
func (h *hook) take(other *hook) { h.run = other.run; h.run("") }
func even(dir, name string) { odd(dir, name); os.Remove(filepath.Join(dir, name)) } // want p.even.dir written
func odd(dir, name string) { even(dir, name); os.Stat(filepath.Join(dir, name)) } // want p.odd.dir written`,
}

func TestVerdicts(t *testing.T) {
	for name, source := range programs {
		t.Run(name, func(t *testing.T) {
			program := load(t, source)
			findings, _ := decide(t, program)
			expect(t, program, findings)
		})
	}
}

func TestWhoMayMeanDots(t *testing.T) {
	program := load(t, `
-- internal/config/a.go --
type Hook struct{ Script string `+"`toml:\"script\"`"+` }
-- internal/disk/a.go --
package disk
func Hook(dir string, hook config.Hook) { os.Remove(filepath.Join(dir, hook.Script)) } // meant
type Job struct{ Script string `+"`yaml:\"script\"`"+`; Key string `+"`json:\"key\"`"+` }
func Run(dir string, job Job) {
	os.Chmod(filepath.Join(dir, job.Script), 0o700) // meant
	os.Remove(filepath.Join(dir, job.Key))
}
func Own(dir, name string) { os.ReadFile(filepath.Join(dir, name)) } // meant
func Asked(dir, name string) { os.ReadFile(filepath.Join(dir, name)) }
-- p/a.go --
func Ask(dir, name string) { disk.Asked(dir, name) }
func Parse(dir, main string) { os.ReadFile(filepath.Join(dir, main)) } // meant
func Drop(dir, name string) { os.Remove(filepath.Join(dir, name)) }
type Options struct{ To string; Env string `+"`env:\"TO\"`"+` }
func (o *Options) Bind() { flag.StringVar(&o.To, "to", "", "") }
func (o *Options) Make(dir string) {
	os.Mkdir(filepath.Join(dir, o.To), 0o700) // meant
	os.Mkdir(filepath.Join(dir, o.Env), 0o700) // meant
}
func Serve(dir string, r *http.Request) { os.ReadFile(filepath.Join(dir, r.FormValue("f")+flag.Arg(0))) }
func Main() { Parse("src", flag.Arg(0)); Drop("versions", flag.Arg(0)) }`)
	findings, _ := decide(t, program)
	if len(findings) != 10 {
		t.Errorf("got %d findings, want 10", len(findings))
	}
	for _, f := range findings {
		at := program.Fset.Position(f.Pos)
		if line := strings.Split(program.Files[at.Filename], "\n")[at.Line-1]; f.Threats.DotsMeant != strings.HasSuffix(line, "// meant") {
			t.Errorf("DotsMeant is %t in\n%s", f.Threats.DotsMeant, line)
		}
	}
}

func TestOnePackageDoesNotTraceExportedNames(t *testing.T) {
	program := load(t, `
-- internal/disk/a.go --
func Drop(dir, name string) { os.Remove(filepath.Join(dir, name)) } // want disk.Drop.dir written
func Main() { Drop("a", os.Args[1]) }`)
	findings, err := program.Check(driver.Config{Analyzers: rule.Defaults()})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, program, findings)
}

func TestConfine(t *testing.T) {
	const source = `
type Store struct{ dir string }
func (s Store) Get(name string) { get(s.dir, name) }
func get(dir, name string) { os.ReadFile(filepath.Join(dir, name)) } // want p.get.dir chosen
func (s Store) Has(name string) { os.Stat(filepath.Join(s.dir, name)) } // want p.Store.dir chosen
func Other(dir, name string) { os.Stat(filepath.Join(dir, name)) } // want p.Other.dir OTHER
//rootfix:owners-links dir
func Declared(dir, name string) { os.Stat(filepath.Join(dir, name)) } // want p.Declared.dir owners-links`
	for name, other := range map[string]string{"p.Store.dir": "only-read", "m/p.Store.dir": "only-read", roots.All: "chosen"} {
		program := load(t, strings.Replace(source, "OTHER", other, 1))
		findings, _ := decide(t, program, name)
		expect(t, program, findings)
	}
}

func TestUnknownRoot(t *testing.T) {
	findings, module := decide(t, load(t, `
type Store struct{ dir, fixedDir string }
func (s Store) Drop(name string) { os.Remove(filepath.Join(s.dir, name)) }
func (s Store) Fixed(name string) { os.OpenInRoot(s.fixedDir, name) }
func Unpack(dest, name string) { os.Remove(filepath.Join(dest, name)) }`))
	var reported []roots.Node
	for _, f := range findings {
		reported = append(reported, f.Own.Use.Root)
	}
	for name, want := range map[string]string{
		"p.Store.dir": "", "p.Store.fixedDir": "", "p.store.Dir": "p.Store.dir", "dest": "p.Unpack.dest", "p.Unpak.dst": "p.Unpack.dest",
	} {
		err := module.Check([]string{name}, reported)
		if unknown, ok := errors.AsType[*roots.UnknownError](err); ok != (want != "") || ok && unknown.Nearest != want {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestIdlePackageYieldsNothing(t *testing.T) {
	results, err := load(t, `
type T struct{ Name string }
func New(name string) T { return T{strings.ToLower(name)} }`).Results(driver.Config{Wanted: among(roots.Evidence{Open: []roots.Node{"m/q q.Open.dir"}}.Wants()...)})
	if err != nil || len(results[0].Share.Roots.Edges) != 0 {
		t.Errorf("got %v, %v", results[0].Share.Roots, err)
	}
}

func among(keys ...string) roots.Wanted {
	return func(key string) bool { return slices.Contains(keys, key) }
}
