package generator

// The forms are templates. ROOT and NAME are the ends of a path, and a boundary
// says what lies between. PATH is the path, CALL is the sink, FAIL leaves the
// function with err, BODY is what a statement wraps, and # is a number that is
// unique in the function.

// A boundary is the directory below the root that every name of a module is joined to.
type boundary struct {
	dir     string
	dirs    string // DIRS, as arguments of Join
	slashes string // SLASHES, as operands of +
}

var boundaries = []boundary{
	{"", ``, `"/"`},
	{"", ``, `"/"`},
	{"public", `"public", `, `"/public/"`},
	{"{ann}", `user, `, `"/" + user + "/"`},
	{"users/{ann}", `"users", user, `, `"/users/" + user + "/"`},
}

// A pathForm is an expression and the statements that it needs.
type pathForm struct{ setup, expr string }

var pathForms = []pathForm{
	{"", `filepath.Join(ROOT, DIRS NAME)`},
	{"", `path.Join(ROOT, DIRS NAME)`},
	{"", `ROOT + SLASHES + NAME`},
	{"", `fmt.Sprintf("%s/%s.%d", filepath.Join(ROOT, DIRS), NAME, n)`},
	{"", `filepath.Join(filepath.Join(ROOT, DIRS NAME), "file")`},
	{"", `filepath.Join(filepath.Join(ROOT, DIRS), NAME)`},
	{"", `filepath.Join(append([]string{filepath.Join(ROOT, DIRS)}, parts...)...)`},
	{"", `filepath.Join(ROOT, DIRS next(NAME))`},
	{"", `filepath.Clean(filepath.Join(ROOT, DIRS filepath.FromSlash(NAME)))`},
	{"", "filepath.Join(\nROOT, // root #\nDIRS NAME,\n)"},
	{`p# := filepath.Join(ROOT, DIRS NAME)`, `p#`},
	{`p# := filepath.Join(ROOT, DIRS NAME, "file")`, `filepath.Dir(p#)`},
	{`p# := filepath.Join(ROOT, DIRS NAME)`, `p# + ".tmp"`},
	{`var p# = filepath.Join(ROOT, DIRS) + string(os.PathSeparator) + NAME`, `p#`},
	{"p# := filepath.Join(ROOT, DIRS NAME) // kept #\nnote(p#)", `p#`},
	{"d# := filepath.Join(ROOT, DIRS NAME)\np# := filepath.Join(d#, \"file\")", `p#`},
	{"d# := filepath.Join(ROOT, DIRS)\np# := filepath.Join(d#, NAME)", `p#`},
	{"p# := filepath.Join(ROOT, DIRS NAME)\nif n > 1 {\np# = filepath.Join(ROOT, DIRS NAME+\".old\")\n}", `p#`},
	{"p# := filepath.Join(ROOT, DIRS NAME)\nif n > 1 {\np# += \".old\"\n}", `p#`},
	{`d# := ROOT + SLASHES`, `d# + NAME`},
	{"p# := filepath.Join(ROOT, DIRS) + \"/\"\np# += NAME", `p#`},
	{"p# := filepath.Join(ROOT, DIRS NAME)\nNAME = next(NAME)", `p#`},
	{"p# := filepath.Join(ROOT, DIRS NAME)\nROOT = next(ROOT)", `p#`},
	{"p# := filepath.Join(ROOT, DIRS NAME)\nkept# := ROOT\nROOT = \"gone\"\ndefer func() { ROOT = kept# }()", `p#`},
	{"p# := filepath.Join(ROOT, DIRS \"file\")\nif n > 1 {\np# = filepath.Join(ROOT, DIRS NAME)\n}", `p#`},
	{`k#, p# := n, filepath.Join(ROOT, DIRS NAME)` + "\nnote(k#)", `p#`},
	{"", `under(ROOT, user, NAME)`},
	{"p#, err# := checkedUnder(ROOT, user, NAME)\nif err := err#; err != nil {\nFAIL\n}", `p#`},
	{"at# := func(leaf string) string { return filepath.Join(ROOT, DIRS leaf) }", `at#(NAME)`},
	{"c# := &cache{ROOT}", `c#.file(user, NAME)`},
	{"c# := &cache{ROOT}", `filepath.Join(c#.home(user), NAME)`},
	{"h# := newHandle(ROOT, user, NAME)", `h#.data`},
	{"h# := newHandle(ROOT, user, NAME)", `h#.lockFile()`},
}

// A carrier takes a path to its call by a way that the analysis may not know, or shows what has become of it.
// Its setup puts PATH in, and its expression takes it out.
var carriers = []pathForm{
	{"queue# := make(chan string, 1)\nqueue# <- PATH\ngot# := <-queue#", `got#`},
	{"var kept# sync.Map\nkept#.Store(0, PATH)\ngot#, _ := kept#.Load(0)", `got#.(string)`},
	{`ctx# := context.WithValue(context.Background(), count, PATH)` + "\ngot# := ctx#.Value(count).(string)", `got#`},
	{`list# := slices.Collect(slices.Values([]string{PATH}))`, `list#[0]`},
	{`text# := bytes.NewBufferString(PATH)`, `text#.String()`},
	{`value# := reflect.ValueOf(PATH)`, `value#.String()`},
	{`get# := sync.OnceValue(func() string { return PATH })` + "\nget#()", `get#()`},
	{"", `strings.TrimPrefix(PATH, "file:")`},
	{"", `same(PATH)`},
	{"job# := parcel{n, PATH}\nnote(job# == parcel{n, strings.Clone(job#.File)})", `job#.File`},
	{"job# := parcel{n, PATH}\nnote(fmt.Sprintf(\"%+v\", job#))", `job#.File`},
	{"job# := reloaded(parcel{n, PATH})", `job#.File`},
}

// Sinks that return only an error.
var plainSinks = []string{
	`os.WriteFile(PATH, nil, 0o600)`,
	`os.WriteFile(PATH, []byte(next("")), mode)`,
	`ioutil.WriteFile(PATH, nil, 0o600)`,
	`os.Mkdir(PATH, mode)`,
	`os.MkdirAll(PATH, 0o755)`,
	`os.Remove(PATH)`,
	`os.RemoveAll(PATH)`,
	`os.Chmod(PATH, mode)`,
	`os.Chtimes(PATH, time.Time{}, time.Now())`,
	`os.Truncate(PATH, 0)`,
	`os.Symlink("target", PATH)`,
	`os.Rename("staged", PATH)`,
	`os.Rename(filepath.Join(ROOT, DIRS "file"), PATH)`,
	`os.Rename(PATH, filepath.Join(backup, DIRS "moved"))`,
	`os.Link(filepath.Join(ROOT, DIRS "file"), PATH)`,
	`store(PATH)`,
	`replace(PATH, mode)`,
	`Publish(PATH)`,
	`erase(PATH)`,
	`new(disk).wipe(PATH)`,
	`duplicate(filepath.Join(backup, DIRS NAME), PATH)`,
	`record(PATH, mode)`,
	`commit(PATH)`,
	`newTicket(PATH).cancel()`,
	`filepath.WalkDir(PATH, show)`,
	`tw.WriteHeader(&tar.Header{Name: "pkg/" + NAME, Linkname: PATH})`,
}

// Sinks that return a value and an error.
var valueSinks = []string{
	`os.Create(PATH)`,
	`os.Open(PATH)`,
	`os.OpenFile(PATH, os.O_WRONLY|os.O_CREATE, mode)`,
	`os.ReadFile(PATH)`,
	`os.ReadDir(PATH)`,
	`os.Stat(PATH)`,
	`os.Lstat(PATH)`,
	`os.Readlink(PATH)`,
	`load(PATH)`,
	`os.CreateTemp(PATH, "part")`,
}

var plainHandlers = []string{
	"CALL",
	"_ = CALL // ignored #",
	"note(CALL)",
	"defer CALL",
	"{\nrunning := runtime.NumGoroutine()\ngo CALL\nsettle(running)\n}",
	"if err := CALL; err != nil {\nFAIL\n}",
	"if err := CALL; err != nil {\nFAIL\n}",
	"// logged #\nif err := CALL; err != nil {\nnote(err)\n}",
	"if err := CALL; err != nil && !os.IsNotExist(err) {\nFAIL\n}",
	"if n > 0 && CALL == nil {\ncount++\n}",
	"if n > 1 {\ncount--\n} else if err := CALL; err != nil {\nFAIL\n}",
	"failure# := CALL\nif failure# != nil {\nerr := failure#\nFAIL\n}",
	"switch err := CALL; {\ncase err != nil:\nFAIL\n}",
	"select {\ncase errs <- CALL:\ndefault:\n}",
	"for i := 0; i < 2 && CALL != nil; i++ {\ncount++\n}",
	"note(func() error {\nreturn CALL\n})",
}

var valueHandlers = []string{
	"CALL",
	"note(CALL)",
	"v#, _ := CALL\nnote(v#)",
	"v#, err := CALL\nif err != nil {\nFAIL\n}\nnote(v#)",
	"v#, err := CALL\nif err != nil {\nFAIL\n}\nnote(v#)",
	"var v#, failure# = CALL\nnote(v#, failure#)",
	"if v#, err := CALL; err == nil {\nnote(v#)\n}",
	"if _, err := CALL; os.IsNotExist(err) {\ncount++\n} else if err != nil {\nFAIL\n}",
}

// A wrapper is control flow around a sink. If fail is set, it replaces FAIL inside.
type wrapper struct{ text, fail string }

var wrappers = []wrapper{
	{"if n > 1 {\nBODY\n}", ""},
	{"if n > 1 {\ncount--\n} else {\nBODY\n}", ""},
	{"for range n {\nBODY\n}", ""},
	{"for _, name := range parts {\nnote(name)\nBODY\n}", "note(err)\ncontinue"},
	{"loop#:\nfor range n {\nif n > 9 {\nbreak loop#\n}\nBODY\n}", ""},
	{"switch n {\ncase 1:\nBODY\nfallthrough\ndefault:\n}", ""},
	{"select {\ncase <-ready:\nBODY\ndefault:\n}", ""},
	{"if n > 1 {\ngoto skip#\n}\n{\nBODY\n}\nskip#:\ncount++", ""},
	{"again#:\n{\nBODY\n}\nif tries++; tries < 2 {\ngoto again#\n}", ""},
	{"defer func() {\nBODY\n}()", "note(err)\nreturn"},
	{"{\nrunning := runtime.NumGoroutine()\ngo func() {\nBODY\n}()\nsettle(running)\n}", "note(err)\nreturn"},
	{"note(func() error {\nBODY\nreturn nil\n})", "return err"},
	{"{\nroot, rel := 1, 2\nBODY\nnote(root, rel)\n}", ""},
}

// A signature is a function's results, how it fails, and how it ends.
type signature struct{ results, fail, end string }

var signatures = []signature{
	{"", "note(err)\nreturn", ""},
	{"error", "return err", "return nil"},
	{"error", `return fmt.Errorf("failed: %w", err)`, "return nil"},
	{"bool", "return err == nil", "return true"},
	{"(T, error)", "return *new(T), err", "return *new(T), nil"},
	{"(total int, err error)", "return count, err", "return"},
}
