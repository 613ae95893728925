package lib

import "path/filepath"

func Each(dir string, names []string, visit func(string) error) { each(dir, names, visit) }

func each(dir string, names []string, visit func(string) error) {
	for _, name := range names {
		visit(filepath.Join(dir, name))
	}
}

func Send(dir, name string, out chan<- string) { out <- filepath.Join(dir, name) }
