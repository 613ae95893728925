package rooted

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// byHand is the method that someone would write for a type that holds dir.
func byHand(dir string, use func(*os.Root) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}

func last[T any](_ T, err error) error { return err }

// BenchmarkCost sets a fixed call beside the original, and beside os.Root written by hand.
func BenchmarkCost(b *testing.B) {
	dir, data := b.TempDir(), make([]byte, 4096)
	const tenant, name, nested = "ann", "ann/file", "ann/new/file"
	if err := errors.Join(os.Mkdir(filepath.Join(dir, tenant), 0o700), os.WriteFile(filepath.Join(dir, name), data, 0o600)); err != nil {
		b.Fatal(err)
	}
	held, err := os.OpenRoot(dir)
	if err != nil {
		b.Fatal(err)
	}
	defer held.Close()
	for _, c := range []struct {
		name                string
		original, hand, fix func() error
	}{
		{"read",
			func() error { return last(os.ReadFile(filepath.Join(dir, name))) },
			func() error { return byHand(dir, func(r *os.Root) error { return last(r.ReadFile(name)) }) },
			func() error { return last(Join(dir, name).ReadFile()) }},
		{"write",
			func() error { return os.WriteFile(filepath.Join(dir, name), data, 0o600) },
			func() error { return byHand(dir, func(r *os.Root) error { return r.WriteFile(name, data, 0o600) }) },
			func() error { return Join(dir, name).WriteFile(data, 0o600) }},
		{"stat-in-tenant",
			func() error { return last(os.Stat(filepath.Join(dir, tenant, "file"))) },
			func() error {
				return byHand(dir, func(r *os.Root) error {
					inner, err := r.OpenRoot(tenant)
					if err != nil {
						return err
					}
					defer inner.Close()
					return last(inner.Stat("file"))
				})
			},
			func() error { return last(Join(dir, tenant, "file").Stat()) }},
		// By hand, an extractor opens the root once for all its entries.
		{"extract",
			func() error {
				path := filepath.Join(dir, nested)
				return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
			},
			func() error {
				return errors.Join(held.MkdirAll(filepath.Dir(nested), 0o700), held.WriteFile(nested, data, 0o600))
			},
			func() error {
				p := Join(dir, nested)
				return errors.Join(p.Dir().MkdirAll(0o700), p.WriteFile(data, 0o600))
			}},
	} {
		for i, do := range []func() error{c.original, c.hand, c.fix} {
			b.Run(c.name+"/"+[]string{"original", "by-hand", "fixed"}[i], func(b *testing.B) {
				for b.Loop() {
					if err := do(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
