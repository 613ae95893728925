package built

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
)

const slash = "/"

func Builders(top, name string, parts []string) {
	os.Remove(filepath.Join(top, name))                           // want write top name
	os.Remove(path.Join(top, name))                               // want write top name
	os.Remove(filepath.Join(top, "a", name, "b"))                 // want write top name
	os.Remove(filepath.Join(filepath.Join(top, "a"), name))       // want write top name
	os.Remove(filepath.Join(top, filepath.Join(parts...)))        // want write top parts
	os.Remove(filepath.Join(append([]string{top}, parts...)...))  // want write top parts
	os.Remove(top + "/" + name)                                   // want write top name
	os.Remove(top + "/logs/" + name + ".txt")                     // want write top name
	os.Remove(top + slash + name)                                 // want write top name
	os.Remove(top + string(filepath.Separator) + name)            // want write top name
	os.Remove(top + string(os.PathSeparator) + name)              // want write top name
	os.Remove(fmt.Sprintf("%s/%s", top, name))                    // want write top name
	os.Remove(fmt.Sprintf("%v/old-%v.txt", top, name))            // want write top name
	os.Remove(fmt.Sprintf("%s%c%s", top, os.PathSeparator, name)) // want write top name
	os.Remove(fmt.Sprintf("%[2]s/%[1]s", name, top))              // want write top name
}

func BareConcatenation(root, dir, folder, home, cacheDir, name string) {
	os.Remove(root + name)                    // want write root name
	os.Remove(dir + name)                     // want write dir name
	os.Remove(folder + name)                  // want write folder name
	os.Remove(home + name)                    // want write home name
	os.Remove(cacheDir + name)                // want write cacheDir name
	os.Remove(fmt.Sprintf("%s%s", dir, name)) // want write dir name
}

func EndsInSeparator(top, name string) {
	prefix := top + "/"
	os.Remove(prefix + name) // want write name
}

func Siblings(logPath, file, suffix string) {
	os.Remove(logPath + suffix)
	os.Remove(file + "." + suffix)
	os.Remove(fmt.Sprintf("%s.%s", logPath, suffix))
}

func NotBuilt(dir string) {
	os.Remove(dir)
	os.Remove(filepath.Join(dir))
	os.Remove(filepath.Clean(dir))
}
