package relay

import "example.com/m/write/facts/disk"

func Path(t disk.Tree, name string) string { return t.Path(name) + ".json" }

func Touch(file string) error { return disk.Put(file, nil) }
