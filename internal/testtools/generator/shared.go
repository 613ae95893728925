package generator

import (
	"regexp"
	"strings"
)

// always is in every module. Its note makes a value observable, and uses it up.
const always = `
type Store[T any] struct{ baseDir string }

var (
	errs         chan error
	ready        chan bool
	tw           *tar.Writer
	count, tries int
)

func reset() {
	errs, ready, tw, count, tries = make(chan error, 1), make(chan bool), tar.NewWriter(io.Discard), 0, 0
	close(ready)
}

func note(values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case func() error:
			value = v()
		case fs.FileInfo:
			if value = v.Mode(); !v.IsDir() {
				value = v.Size()
			}
		case *os.File:
			value, _ = io.ReadAll(v)
			v.Close()
		}
		trace.Note(value)
	}
}
`

// A helper is declared only where its name is used, so that it adds no finding of its own.
// It comes after the helpers that use it.
type helper struct{ name, source string }

var helpers = []helper{
	{"next", `
func next(s string) string {
	count++
	return s
}
`},
	{"same", `
func same[T any](v T) T { return any(v).(T) }
`},
	{"reloaded", `
func reloaded(p parcel) (again parcel) {
	saved, _ := json.Marshal(p)
	json.Unmarshal(saved, &again)
	return again
}
`},
	{"parcel", `
type parcel struct {
	ID   int
	File string
}
`},
	{"settle", `
func settle(running int) {
	for runtime.NumGoroutine() > running {
		runtime.Gosched()
	}
}
`},
	{"under", `
func under(dir, user, name string) string { return filepath.Join(dir, DIRS name) }
`},
	{"checkedUnder", `
func checkedUnder(dir, user, name string) (string, error) {
	if name == "" {
		return "", os.ErrInvalid
	}
	return filepath.Join(dir, DIRS name), nil
}
`},
	{"cache", `
type cache struct{ dir string }

func (c *cache) home(user string) string { return filepath.Join(c.dir, DIRS) }

func (c *cache) file(user, key string) string { return filepath.Join(c.home(user), key) }
`},
	{"newHandle", `
type handle struct{ id, data string }

func newHandle(dir, user, id string) *handle { return &handle{id: id, data: filepath.Join(dir, DIRS id)} }

func (h *handle) lockFile() string { return h.data + ".lock" }
`},
	{"newTicket", `
type ticket struct{ file string }

func newTicket(file string) ticket { return ticket{file} }

func (t ticket) cancel() error { return os.Remove(t.file) }
`},
	{"record", `
func record(file string, mode os.FileMode) error {
	if err := prepare(file); err != nil {
		return fmt.Errorf("recording %s: %w", filepath.Base(file), err)
	}
	return os.Chmod(file, mode)
}

func prepare(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return store(file)
}
`},
	{"store", `
func store(file string) error { return os.WriteFile(file, nil, 0o600) }
`},
	{"load", `
func load(file string) ([]byte, error) { return os.ReadFile(file) }
`},
	{"replace", `
func replace(file string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	if err := ioutil.WriteFile(file+".tmp", nil, mode); err != nil {
		return err
	}
	return os.Rename(file+".tmp", file)
}
`},
	{"commit", `
func commit(file string) error {
	f, err := os.CreateTemp(filepath.Dir(file), "part")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	f.Close()
	return os.Rename(f.Name(), file)
}
`},
	{"Publish", `
func Publish(file string) error { return os.Chmod(file, 0o700) }
`},
	{"erase", `
func erase[T ~string](file T) error { return os.Remove(string(file)) }
`},
	{"disk", `
type disk struct{}

func (disk) wipe(file string) error {
	defer func() { note(os.Remove(file + ".lock")) }()
	return os.RemoveAll(file)
}
`},
	{"duplicate", `
func duplicate(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
`},
	{"show", `
func show(file string, _ fs.DirEntry, err error) error {
	if err == nil {
		note(filepath.Base(file))
	}
	return err
}
`},
}

// sharedBy returns the declarations that some functions need.
func sharedBy(functions string) string {
	var shared strings.Builder
	shared.WriteString(always)
	for _, h := range helpers {
		if regexp.MustCompile(`\b` + h.name + `[(){]`).MatchString(functions + shared.String()) {
			shared.WriteString(h.source)
		}
	}
	return shared.String()
}
