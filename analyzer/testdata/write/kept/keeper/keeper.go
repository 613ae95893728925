package keeper

import (
	"context"
	"os"
	"path/filepath"
	"sync"
)

type job struct{ file string }

type Log struct {
	file, label, own string
	byID             sync.Map
	jobs             []job
}

func (l *Log) SetFile(p string)      { l.setFile(p) }
func (l *Log) setFile(p string)      { l.file = p }
func (l *Log) SetLabel(p string)     { l.label = p }
func (l *Log) Clear() error          { return os.Remove(l.file) }
func (l *Log) Add(id int, p string)  { l.byID.Store(id, p) }
func (l *Log) Queue(p string)        { l.jobs = append(l.jobs, job{file: p}) }
func (l *Log) Next() error           { return os.Remove(l.jobs[0].file) }
func (l *Log) setOwn(p string)       { l.own = p }
func (l *Log) Pick(dir, name string) { l.setOwn(filepath.Join(dir, name)) }

func (l *Log) ClearOwn() error { return os.Remove(l.own) } // want write

func (l *Log) Drop(id int) {
	if p, ok := l.byID.Load(id); ok {
		os.Remove(p.(string))
	}
}

type key string

func WithFile(ctx context.Context, p string) context.Context {
	return context.WithValue(ctx, key("file"), p)
}

func WithTitle(ctx context.Context, p string) context.Context {
	return context.WithValue(ctx, key("title"), p)
}

func fileOf(ctx context.Context) string {
	p, _ := ctx.Value(key("file")).(string)
	return p
}

func Load(ctx context.Context) ([]byte, error) { return os.ReadFile(fileOf(ctx)) }
