package catalog

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// operatorPackages parse a program's arguments, flags, environment or settings.
var operatorPackages = strings.Fields(`flag github.com/spf13/pflag github.com/spf13/cobra github.com/spf13/viper
	github.com/urfave/cli github.com/codegangsta/cli gopkg.in/urfave/cli github.com/alecthomas/kingpin gopkg.in/alecthomas/kingpin
	github.com/alecthomas/kong github.com/jessevdk/go-flags github.com/alexflint/go-arg github.com/docopt/docopt-go
	github.com/peterbourgon/ff github.com/kelseyhightower/envconfig github.com/caarlos0/env`)

var operatorNames = expand("os.Args Getenv LookupEnv Environ")

// surroundings return a directory that is the same wherever they are called.
var surroundings = expand("os.Getwd UserHomeDir UserCacheDir UserConfigDir TempDir Executable")

// IsOperators reports whether a function, variable or type yields what the person who runs the program has chosen.
func IsOperators(object types.Object) bool {
	if object == nil || object.Pkg() == nil {
		return false
	}
	if importPath := object.Pkg().Path(); importPath != "os" {
		return slices.Contains(operatorPackages, unversioned(importPath))
	}
	return slices.Contains(operatorNames, "os."+object.Name())
}

// IsOperatorsTag reports whether a struct tag binds its field to an argument, a flag or the environment.
func IsOperatorsTag(tag string) bool {
	return hasKey(tag, "arg", "flag", "long", "short", "help", "positional-arg-name", "env", "envconfig")
}

// IsSettingsTag reports whether a struct tag binds its field to a format that people write their settings in.
func IsSettingsTag(tag string) bool {
	return hasKey(tag, "yaml", "toml", "ini", "hcl", "mapstructure", "koanf")
}

func hasKey(tag string, keys ...string) bool {
	return tag != "" && slices.ContainsFunc(keys, func(key string) bool {
		_, ok := reflect.StructTag(tag).Lookup(key)
		return ok
	})
}

// IsSurrounding reports whether the function with the given [Name] returns a directory of the process, such as its home.
func IsSurrounding(name string) bool { return slices.Contains(surroundings, name) }

// ReadsContent reports whether the function with the given [Name] returns the content of the file in its first argument, or a reader of it.
func ReadsContent(name string) bool {
	return slices.Contains([]string{"os.ReadFile", "os.Open", "os.OpenFile", "io/ioutil.ReadFile", "github.com/BurntSushi/toml.DecodeFile"}, name)
}

// ServesTree reports whether the call takes only a file system, and opens in it whatever a request names.
func (op *Op) ServesTree() bool { return strings.HasPrefix(op.Name, "net/http.FileServer") }
