package fixed

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
)

func Confined(dir, name string, w http.ResponseWriter, r *http.Request) {
	p := rootedJoin(dir, "files", name)
	p.Dir().MkdirAll(0o700)
	p.Append(".tmp").Rename(p)
	p.Join(r.FormValue("f")).ServeFile(w, r)
	rootedJoin("/srv", r.FormValue("f")).Symlink(name)
	fs.ReadFile(p.FS(), name)
	matches, _ := p.Join("*").Glob()
	for _, match := range matches {
		match.Remove()
	}
	rootedJoin(dir).WalkDir(func(p rootedPath, _ fs.DirEntry, _ error) error {
		p.ReadFile()
		os.ReadFile(p.String()) // want read dir
		return nil
	})
	temp, _ := p.Dir().CreateTemp("")
	rootedUnconfined(temp.Name()).Rename(p)
}

func Unconfined(dir, tenant, name string) {
	rootedJoin(filepath.Join(dir, tenant), name).Remove()               // want write os.Remove dir tenant
	rootedUnconfined(filepath.Join(dir, name)).OpenFile(os.O_RDONLY, 0) // want read dir name
	rootedUnconfined(filepath.Join(dir, name)).Symlink(tenant)          // want write dir name
	os.Remove(rootedJoin(dir, name).String())                           // want write dir name
}

func erase(p rootedPath) error      { return p.Remove() }
func erasePlain(p rootedPath) error { return os.Remove(p.String()) }

func replace(file string) error {
	temp, _ := os.CreateTemp(filepath.Dir(file), "")
	os.Remove(file + ".old")
	return os.Rename(temp.Name(), file)
}

func put(dir, key string) error { return rootedJoin(dir, key).Remove() }

func Helpers(dir, name string) {
	p := rootedJoin(dir, name)
	erase(p)
	erase(rootedUnconfined(filepath.Join(dir, name))) // want write erase
	erasePlain(p)                                     // want write erasePlain
	replace(p.String())                               // want write replace
	put(filepath.Join(dir, name), name)               // want write put dir name
}

type Bucket struct{ dir string }

func (b Bucket) Drop(key string) error { return rootedJoin(b.dir, key).Remove() }

func Checked(dir, name string, unknown func(string)) (Bucket, error) {
	p := rootedJoin(dir, name)
	p.Remove()
	unknown(p.String())         // want write unknown dir name
	_ = Bucket{dir: p.String()} // want write dir name
	if err := p.Append(".old").Check(); err != nil {
		return Bucket{}, err
	}
	os.Remove(p.String())
	replace(p.String())
	unknown(p.String())
	return Bucket{dir: p.String()}, nil
}

func CheckIgnored(dir, name string) {
	p := rootedJoin(dir, name)
	p.Check()
	os.Remove(p.String()) // want write dir name
}

type Job struct{ file rootedPath }

func NewJob(dir, id string) *Job { return &Job{rootedJoin(dir, id)} }

func (j *Job) Cancel() error { return j.file.Remove() }
func (j *Job) Plain() error  { return os.Remove(j.file.String()) } // want write dir id

func (j *Job) CheckedPlain() error {
	if err := j.file.CheckParent(); err != nil {
		return err
	}
	return os.Remove(j.file.String())
}

func locate(dir, name string) rootedPath {
	if name[0] == '@' {
		return rootedUnconfined(name)
	}
	return rootedJoin(dir, name)
}

func PassesThrough(dir, name string) error {
	return locate(dir, name).Remove() // want write name unconfined
}

func CheckedThenPassed(dir, name string) error {
	p := rootedJoin(dir, name)
	if err := p.Check(); err != nil {
		return err
	}
	return fill(p, name)
}

func fill(to rootedPath, name string) error { return put(to.String(), name) }

type Node struct{ dir string }

func (n *Node) save() {
	erase(rootedJoin(n.dir, "peers"))
	erase(rootedUnconfined(filepath.Join(n.dir, "vote"))) // want fixed-name erase
}

func EitherNode(n, spare *Node) {
	if n == nil {
		n = spare
	}
	n.save()
}

var Notify func(file string)

func announce(p rootedPath) error {
	Notify(p.String())
	return p.Remove()
}

func checkAndAnnounce(p rootedPath) error {
	if err := p.Check(); err != nil {
		return err
	}
	Notify(p.String())
	return p.Remove()
}

func HelperHandsOutText(dir, name string) error {
	return announce(rootedJoin(dir, name)) // want write announce dir name
}

func HelperChecksFirst(dir, name string) error { return checkAndAnnounce(rootedJoin(dir, name)) }

func CallerChecksFirst(dir, name string) error {
	p := rootedJoin(dir, name)
	if err := p.Check(); err != nil {
		return err
	}
	return announce(p)
}
