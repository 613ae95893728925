package kept

import (
	"context"
	"os"
	"path/filepath"

	"example.com/m/write/kept/keeper"
	"example.com/m/write/kept/relay"
)

func HandedOver(ctx context.Context, l *keeper.Log, dir, name string) {
	p := filepath.Join(dir, name)
	l.SetFile(p)            // want write later os.Remove @p
	l.Add(1, p)             // want write later os.Remove @p
	l.Queue(p)              // want write later os.Remove @p
	relay.Use(l, p)         // want write later os.Remove @p
	keeper.WithFile(ctx, p) // want read later os.ReadFile @p
}

func NeverUsedAsAFile(ctx context.Context, l *keeper.Log, dir, name string) {
	l.SetLabel(filepath.Join(dir, name))
	keeper.WithTitle(ctx, filepath.Join(dir, name))
}

func NotBuiltOfAName(l *keeper.Log, dir, name string) {
	l.SetFile(filepath.Join(dir, "log"))
	l.SetFile(name)
	l.Pick(dir, name)
}

type journal struct{ opened, given, fixed *os.File }

func newJournal(f *os.File) *journal { return &journal{given: f} }

func (j *journal) Open(dir, name string) (err error) {
	j.fixed, _ = os.Create(filepath.Join(dir, "journal"))
	j.opened, err = os.Create(filepath.Join(dir, name)) // want write
	return err
}

func InRoot(dir, name string) *journal {
	f, _ := os.OpenInRoot(dir, name)
	return newJournal(f)
}

func (j *journal) Rotate() {
	os.Remove(j.opened.Name())
	os.Create(j.fixed.Name() + ".old")
	os.Create(j.opened.Name() + ".old") // want write
	os.Create(j.given.Name() + ".old")  // want write
}
