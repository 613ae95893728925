package facts

import (
	"os"
	"path/filepath"

	"example.com/m/write/facts/disk"
	"example.com/m/write/facts/relay"
)

func Returned(tree disk.Tree, top, key string) {
	os.Remove(tree.Path(key))        // want write os.Remove Root key
	os.Remove(relay.Path(tree, key)) // want write os.Remove Root key
	if p, err := disk.Under(top, key); err == nil {
		os.Remove(p) // want write os.Remove top key
	}
}

func Quiet(tree disk.Tree, key string) {
	os.Remove(relay.Path(tree, "index"))
	if p, err := disk.Under("/srv", key); err == nil {
		os.Remove(p)
	}
}

func Sinks(top, key string) {
	p := filepath.Join(top, key)
	disk.Put(p, nil) // want write Put top key @p built:-1
	relay.Touch(p)   // want write Touch top key
	disk.Get(p)      // want read Get top key
}

func Guarded(top, key string) {
	p := filepath.Join(top, key)
	if disk.Verify(p) == nil {
		os.Remove(p) // want unchecked
	}
}

func Parked(top, key string) {
	os.Remove(string(disk.Locate(top, key)))  // want write top key
	os.Remove(disk.Locate(top, key).String()) // want write top key
	slot := disk.NewSlot(top, key)
	os.Remove(slot.File) // want write os.Remove
}

func FlagsFromTheCaller(top, key string, flag int) {
	p := filepath.Join(top, key)
	disk.OpenWith(p, os.O_RDONLY) // want read OpenWith top key
	disk.OpenWith(p, os.O_RDWR)   // want write OpenWith top key
	disk.OpenWith(p, flag)        // want write OpenWith top key
	disk.Append(p, os.O_RDONLY)   // want write Append top key
}
