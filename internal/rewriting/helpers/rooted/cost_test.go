//go:build !resolve

package rooted

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkCost reports the time of a helper over that of the same call on an os.Root
// that is opened by hand. The target is 1.2. These helpers have every feature, so copies cost no more.
func BenchmarkCost(b *testing.B) {
	calls := []struct {
		name   string
		helper func(dir, path string) error
		byHand func(root *os.Root, name string) error
	}{
		{
			"Stat",
			func(dir, path string) error { _, err := StatInRoot(dir, path); return err },
			func(root *os.Root, name string) error { _, err := root.Stat(name); return err },
		},
		{
			"ReadFile",
			func(dir, path string) error { _, err := ReadFileInRoot(dir, path); return err },
			func(root *os.Root, name string) error { _, err := root.ReadFile(name); return err },
		},
		{
			"WriteFile",
			func(dir, path string) error { return WriteFileInRoot(dir, path, nil, 0o600) },
			func(root *os.Root, name string) error { return root.WriteFile(name, nil, 0o600) },
		},
		{
			"MkdirAll",
			func(dir, path string) error { return MkdirAllInRoot(dir, path+".d", 0o700) },
			func(root *os.Root, name string) error { return root.MkdirAll(name+".d", 0o700) },
		},
	}
	for _, call := range calls {
		for _, depth := range []int{1, 5, 16} {
			b.Run(fmt.Sprintf("%s/depth=%d", call.name, depth), func(b *testing.B) {
				dir, name := b.TempDir(), strings.Repeat("sub/", depth-1)+"file"
				if err := MkdirParentInRoot(dir, filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
					b.Fatal(err)
				}
				if err := WriteFileInRoot(dir, filepath.Join(dir, name), []byte("text"), 0o600); err != nil {
					b.Fatal(err)
				}
				helper := func() error { return call.helper(dir, filepath.Join(dir, name)) }
				byHand := func() error {
					root, err := os.OpenRoot(filepath.Clean(dir))
					if err != nil {
						return err
					}
					defer root.Close()
					return call.byHand(root, filepath.Join(".", name))
				}
				// The two take turns, so that other work on the machine slows both alike.
				var ratios []float64
				for b.Loop() {
					ratios = append(ratios, timeOf(b, helper)/timeOf(b, byHand))
				}
				slices.Sort(ratios)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(ratios[len(ratios)/2], "helper/hand")
			})
		}
	}
}

func timeOf(b *testing.B, call func() error) float64 {
	start := time.Now()
	for range 10 {
		if err := call(); err != nil {
			b.Fatal(err)
		}
	}
	return time.Since(start).Seconds()
}
