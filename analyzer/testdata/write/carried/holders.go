package carried

import (
	linked "container/list"
	"context"
	"os"
	"path/filepath"
	"sync"

	"example.com/m/write/carried/lib"
)

type request struct{ dir, file string }

func (r request) Named(name string) request { r.file = filepath.Join(r.dir, name); return r }
func (r request) As(ext string) request     { r.file += "." + ext; return r }
func (r request) Save()                     { os.Create(r.file) } // want write r.dir name

type session struct {
	target, log string
	temps       []string
	queue       chan string
	byKey       sync.Map
	recent      linked.List
}

func (s *session) setTarget(p string) { s.target = p }
func (s *session) track(p string)     { s.temps = append(s.temps, p) }
func (s *session) setLog(p string)    { s.log = p }

type pathKey struct{}

type otherKey struct{}

func (s *session) Add(ctx context.Context, dir, name string) context.Context {
	p := filepath.Join(dir, name)
	s.setTarget(p)
	s.setLog(filepath.Join(dir, "log"))
	s.track(p)
	s.queue <- p
	s.byKey.Store(name, p)
	s.recent.PushBack(p)
	return context.WithValue(ctx, pathKey{}, p)
}

func (s *session) Close(ctx context.Context, key string) {
	os.Remove(s.target) // want write dir name
	os.Remove(s.log)
	os.Remove(s.temps[0]) // want write dir name
	os.Remove(<-s.queue)  // want write dir name
	if p, ok := s.byKey.Load(key); ok {
		os.Remove(p.(string)) // want write dir name
	}
	s.byKey.Range(func(_, p any) bool { return os.Remove(p.(string)) == nil }) // want write dir name
	for e := s.recent.Front(); e != nil; e = e.Next() {
		os.Remove(e.Value.(string)) // want write dir name
	}
	os.Remove(ctx.Value(pathKey{}).(string)) // want write dir name
	os.Remove(ctx.Value(otherKey{}).(string))
}

func collect(dir, name string, list *[]string, byName map[string]string) {
	*list = append(*list, filepath.Join(dir, name))
	byName[name] = filepath.Join(dir, name)
}

func Outlets(dir, name string) {
	ch, byName := make(chan string), map[string]string{}
	var list []string
	go lib.Send(dir, name, ch)
	collect(dir, name, &list, byName)
	os.Remove(<-ch)         // want write dir name
	os.Remove(list[0])      // want write dir name
	os.Remove(byName[name]) // want write dir name
}
