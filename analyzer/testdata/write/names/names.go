package names

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const lockName = "lock"

func Constants(dir string, backup bool) {
	os.Remove(filepath.Join(dir, "a", lockName+".old"))
	os.Remove(dir + "/" + lockName)
	name := "current"
	if backup {
		name = "previous"
	}
	os.Remove(filepath.Join(dir, name))
	for _, each := range [...]string{"in", "out"} {
		os.Remove(filepath.Join(dir, each))
	}
}

var extensions = map[int]string{1: "one.txt", 2: "two.txt"}

func ConstantTable(dir string, kind int) {
	os.Remove(filepath.Join(dir, extensions[kind]))
}

var registered = map[int]string{1: "one.txt"}

func Register(kind int, name string) { registered[kind] = name }

func ChangingTable(dir string, kind int) {
	os.Remove(filepath.Join(dir, registered[kind])) // want write dir
}

func OneValueVaries(dir, custom string) {
	name := "default"
	if custom != "" {
		name = custom
	}
	os.Remove(filepath.Join(dir, name)) // want write dir
}

func AddressTaken(dir string) {
	name := "default"
	fmt.Scan(&name)
	os.Remove(filepath.Join(dir, name)) // want write dir name
}

func Generated(dir string, n int, data []byte, when time.Time) {
	os.Remove(filepath.Join(dir, strconv.Itoa(n)))
	os.Remove(filepath.Join(dir, strconv.FormatUint(uint64(n), 16)))
	os.Remove(filepath.Join(dir, fmt.Sprint(n)))
	os.Remove(fmt.Sprintf("%s/%06d.log", dir, n))
	os.Remove(filepath.Join(dir, hex.EncodeToString(data)))
	os.Remove(filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256(data))))
	os.Remove(filepath.Join(dir, when.Format("2006-01-02")))
	os.Remove(filepath.Join(dir, rand.Text()))
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func GeneratedByHelper(dir string, data []byte) {
	sum := digest(data)
	os.Remove(filepath.Join(dir, sum[:2], sum[2:]))
}

func OnePartVaries(dir, user string, n int, data []byte) {
	os.Remove(filepath.Join(dir, strconv.Itoa(n), user))         // want write dir user
	os.Remove(filepath.Join(dir, fmt.Sprintf("%d-%s", n, user))) // want write dir user
	os.Remove(filepath.Join(dir, string(data)))                  // want write dir data
}

func onlyFixedCallers(dir, name string) { os.Remove(filepath.Join(dir, name)) }

func oneVariableCaller(dir, name string) {
	os.Remove(filepath.Join(dir, name)) // want write dir name
}

func usedAsValue(dir, name string) {
	os.Remove(filepath.Join(dir, name)) // want write dir name
}

func Exported(dir, name string) {
	os.Remove(filepath.Join(dir, name)) // want write dir name
}

func Callers(dir, name string) func(string, string) {
	onlyFixedCallers(dir, "a")
	onlyFixedCallers(dir, lockName)
	oneVariableCaller(dir, "a")
	oneVariableCaller(dir, name)
	usedAsValue(dir, "a")
	Exported(dir, "a")
	return usedAsValue
}
