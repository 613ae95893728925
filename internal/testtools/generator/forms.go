package generator

// The forms are templates. ROOT and NAME are the parts of a path, PATH is the
// path, CALL is the sink, FAIL leaves the function with err, BODY is what a
// statement wraps, and # is a number that is unique in the function.

// A pathForm is an expression and the statements that it needs.
type pathForm struct{ setup, expr string }

var pathForms = []pathForm{
	{"", `filepath.Join(ROOT, NAME)`},
	{"", `path.Join(ROOT, "sub", NAME)`},
	{"", `ROOT + "/" + NAME`},
	{"", `fmt.Sprintf("%s/%s.%d", ROOT, NAME, n)`},
	{"", `filepath.Join(filepath.Join(ROOT, NAME), "data")`},
	{"", `filepath.Join(append([]string{ROOT}, parts...)...)`},
	{"", `filepath.Join(ROOT, next(NAME))`},
	{"", `under(ROOT, NAME)`},
	{"", "filepath.Join(\nROOT, // root #\nNAME,\n)"},
	{`p# := filepath.Join(ROOT, NAME)`, `p#`},
	{`p# := filepath.Join(ROOT, NAME)`, `filepath.Dir(p#)`},
	{`p# := filepath.Join(ROOT, NAME)`, `p# + ".tmp"`},
	{`var p# = ROOT + string(os.PathSeparator) + NAME`, `p#`},
	{"p# := filepath.Join(ROOT, NAME) // kept #\nnote(p#)", `p#`},
	{"d# := filepath.Join(ROOT, NAME)\np# := filepath.Join(d#, \"data\")", `p#`},
	{"p# := filepath.Join(ROOT, NAME)\nif n > 1 {\np# = filepath.Join(ROOT, \"old\", NAME)\n}", `p#`},
	{"p# := filepath.Join(ROOT, NAME)\nNAME = next(NAME)", `p#`},
	{"p# := filepath.Join(ROOT, NAME)\nROOT = next(ROOT)", `p#`},
	{"p# := ROOT\nif n > 1 {\np# = filepath.Join(ROOT, NAME)\n}", `p#`},
	{`k#, p# := n, filepath.Join(ROOT, NAME)` + "\nnote(k#)", `p#`},
	{"p#, err# := checkedUnder(ROOT, NAME)\nif err := err#; err != nil {\nFAIL\n}", `p#`},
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
	`os.Rename(filepath.Join(ROOT, NAME+".new"), PATH)`,
	`store(PATH)`,
	`replace(PATH, mode)`,
	`Publish(PATH)`,
	`erase(PATH)`,
	`new(disk).wipe(PATH)`,
	`duplicate(filepath.Join(backup, NAME), PATH)`,
	`tw.WriteHeader(&tar.Header{Name: NAME + "/data", Linkname: PATH})`,
}

// Sinks that return a value and an error.
var valueSinks = []string{
	`os.Create(PATH)`,
	`os.Open(PATH)`,
	`os.OpenFile(PATH, os.O_WRONLY|os.O_CREATE, mode)`,
	`os.ReadFile(PATH)`,
	`os.ReadDir(PATH)`,
	`os.Stat(PATH)`,
	`os.Readlink(PATH)`,
	`os.CreateTemp(PATH, "part")`,
}

var plainHandlers = []string{
	"CALL",
	"_ = CALL // ignored #",
	"note(CALL)",
	"defer CALL",
	"go CALL",
	"if err := CALL; err != nil {\nFAIL\n}",
	"if err := CALL; err != nil {\nFAIL\n}",
	"// logged #\nif err := CALL; err != nil {\nnote(err)\n}",
	"if err := CALL; err != nil && !os.IsNotExist(err) {\nFAIL\n}",
	"if n > 0 && CALL == nil {\nn++\n}",
	"if n > 0 {\nn--\n} else if err := CALL; err != nil {\nFAIL\n}",
	"failure# := CALL\nif failure# != nil {\nerr := failure#\nFAIL\n}",
	"switch err := CALL; {\ncase err != nil:\nFAIL\n}",
	"select {\ncase errs <- CALL:\ndefault:\n}",
	"for CALL != nil {\nn++\n}",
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
	"if _, err := CALL; os.IsNotExist(err) {\nn++\n} else if err != nil {\nFAIL\n}",
}

// A wrapper is control flow around a sink. If fail is set, it replaces FAIL inside.
type wrapper struct{ text, fail string }

var wrappers = []wrapper{
	{"if n > 2 {\nBODY\n}", ""},
	{"if n > 2 {\nn--\n} else {\nBODY\n}", ""},
	{"for range n {\nBODY\n}", ""},
	{"for _, name := range parts {\nnote(name)\nBODY\n}", "note(err)\ncontinue"},
	{"loop#:\nfor range n {\nif n > 9 {\nbreak loop#\n}\nBODY\n}", ""},
	{"switch n {\ncase 1:\nBODY\nfallthrough\ndefault:\n}", ""},
	{"select {\ncase <-errs:\nBODY\ndefault:\n}", ""},
	{"if n > 3 {\ngoto skip#\n}\n{\nBODY\n}\nskip#:\nn++", ""},
	{"again#:\n{\nBODY\n}\nif n--; n > 0 {\ngoto again#\n}", ""},
	{"defer func() {\nBODY\n}()", "note(err)\nreturn"},
	{"go func() {\nBODY\n}()", "note(err)\nreturn"},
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
	{"(total int, err error)", "return n, err", "return"},
}

// shared is what the forms call.
const shared = `
type Store[T any] struct{ baseDir string }

var (
	note  func(...any)
	errs  chan error
	tw    *tar.Writer
	count int
)

func next(s string) string {
	count++
	return s
}

func under(dir, name string) string { return filepath.Join(dir, name) }

func checkedUnder(dir, name string) (string, error) {
	if name == "" {
		return "", os.ErrInvalid
	}
	return filepath.Join(dir, name), nil
}

func store(file string) error { return os.WriteFile(file, nil, 0o600) }

func replace(file string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	if err := ioutil.WriteFile(file+".tmp", nil, mode); err != nil {
		return err
	}
	return os.Rename(file+".tmp", file)
}

func Publish(file string) error { return os.Chmod(file, 0o644) }

func erase[T ~string](file T) error { return os.Remove(string(file)) }

type disk struct{}

func (disk) wipe(file string) error {
	defer func() { note(os.Remove(file + ".lock")) }()
	return os.RemoveAll(file)
}

func duplicate(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
`
