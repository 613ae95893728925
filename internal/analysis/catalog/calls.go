package catalog

import "cmp"

// A Transfer says how a call's result is made from its operands.
// A method's receiver counts as the first operand.
type Transfer uint8

const (
	NoTransfer Transfer = iota

	// These make a path from the path that is their first operand.
	JoinsPath
	CleansPath
	TakesDir
	SplitsPath // the directory, then the last element
	MakesAbs
	ResolvesLinks
	KeepsPath
	OpensFS // the text operand becomes the root of a file system
	EntersFS
	Matches   // the paths that match a pattern
	NamesFile // the path that a file was opened with

	// These compose or rewrite text, which may be a path.
	Formats
	JoinsText
	Prints     // the operands, one after another
	PicksOne   // any one of the operands
	Concats    // the elements of every operand, in order
	TrimsEnd   // drops text at the end
	TrimsStart // drops text at the start
	Rewrites   // keeps dots and separators where they are
	Respells   // drops characters of the call's choosing
	Replaces   // the second operand by the third
	MapsText   // the second operand, by the function of a character that is the first
	BuiltText  // what was written to a buffer
	WritesText // adds to a buffer
	WritesFormat

	// These make a name.
	Fixed       // a number, a digest, a time or random text
	EncodesURL  // fixed, if the encoding is the one for URLs
	LastElement // of the operand
	Extension
	Escapes   // separators, but not dots
	Localizes // fails unless the name stays local
	Decodes   // undoes every check of the operand
	Relates   // the second operand, relative to the first
	EntryName // the name of a directory entry
	Groups    // the groups of a regular expression
	Carries   // text made of the operands
	Yields    // some text that is read out of the operands
)

// Edits reports whether the result is its text with some characters changed, which can undo a test.
func (t Transfer) Edits() bool {
	return t == Respells || t == Replaces || t == TrimsStart || t == MapsText
}

// Normalises reports whether text that equals the result is thereby known to have some form.
func (t Transfer) Normalises() bool {
	return t == LastElement || t == CleansPath || t == Escapes || t == EncodesURL
}

// A Test says what a call proves of a name by its result.
type Test uint8

const (
	NoTest      Test = iota
	IsLocal          // the last operand cannot leave a directory
	IsAbs            // the operand is absolute
	Contains         // the first operand holds the second
	ContainsAny      // it holds a character of the second
	Index            // like Contains, by a result that is not negative
	IndexAny         // like ContainsAny, in that way
	HasPrefix
	IsMember    // the last operand is in the list that is the first
	MatchesText // the last operand matches the regular expression that is the first
	Parses      // its text is a number, a digest or the like

	// The tests from here on are not of a name.
	IsNotLink  // the entry is a directory or a regular file
	IsNotExist // the error says that a file is missing
	IsError    // the first operand is the second
	SameFile
)

// IsOfName reports whether the test can prove something of a name.
func (t Test) IsOfName() bool { return NoTest < t && t < IsNotLink }

// A Role is what else the analysis asks of a call.
type Role uint8

const (
	NoRole         Role = iota
	Halts               // never returns
	Lstats              // describes an entry without following it
	Stats               // describes a file
	ReadsLink           // returns a link's target
	DescribesEntry      // returns more of the entry that is its receiver
	ListsFile           // lists the open directory that is its receiver
	Compiles            // returns the regular expression or replacer that its operands spell
	Splits              // returns the parts of its first operand
	MakesError          // never returns nil
	HandsOut            // gives its text to a program, a driver or the kernel, which may take it for a path
	Keeps               // stores its operands, for other code to load
	Publishes           // serves the methods of its last operand
	SetsContext         // returns a context that holds the last operand under the key before it
	ReadsContext        // returns what a context holds under the last operand
	AddsRoute           // gives its Router a pattern
	LoosensRoutes       // lets the parameters of its Router be anything
	BindsFS             // is the option that makes a file system keep links inside its root
)

// A Source says where a stranger's text comes from, in the words of a message.
type Source string

const (
	Request   Source = "a request"
	RPC       Source = "an RPC"
	Arguments Source = "a tool's arguments"
	Archive   Source = "an archive"
	Stream    Source = "an archive or another stream"
	Download  Source = "a download"
	Declared  Source = "a declared source"

	// These are no strangers, but pass on what one may have stored.
	Program    Source = "a program's output"
	Database   Source = "a database or a bucket"
	RootedFile Source = "a file under a root"
	// Route is a parameter that can climb only if its router has been told not to clean paths.
	Route Source = "a route, if its router skips cleaning"
)

// A Router is one that limits what a parameter of a route can be. Those of others, [net/http.ServeMux] among them, can climb.
type Router uint8

const (
	Chi Router = iota + 1
	Gin
	Gorilla
	NumRouters
)

// As a [Call]'s Fills, these stand for its last operand, and for all but its first.
const (
	Last = -1
	Rest = -2
)

// A Call says what a function does with text. The zero Call says nothing.
type Call struct {
	Name     string
	Transfer Transfer
	Test     Test
	Role     Role
	// Source is set if the results, or what the call fills, are a stranger's.
	Source Source
	// Router is set if the call reads a parameter of a route, or sets up routes.
	Router Router
	// Fills is the operand, counted from 1, that the call decodes or reads
	// into. Without a Source the data comes from the other operands.
	Fills int
	// Raw means that it fills a buffer with the bytes of its first operand, which may be any stream.
	Raw bool
	// SlashOnly means that the call knows no backslash, so it confines nothing on Windows.
	SlashOnly bool
	// ResolvesSince is the version of its module from which the file system that it opens keeps links inside; see [Op.Resolved].
	ResolvesSince string
	// WantsClean means that its test also refuses a name such as "a/../b".
	WantsClean bool
}

var standardCalls = []Call{
	{Name: "path/filepath.Join", Transfer: JoinsPath},
	{Name: "path.Join", Transfer: JoinsPath, SlashOnly: true},
	{Name: "net/url.JoinPath", Transfer: JoinsPath, SlashOnly: true},
	{Name: "path/filepath.Clean", Transfer: CleansPath},
	{Name: "path.Clean", Transfer: CleansPath, SlashOnly: true},
	{Name: "path/filepath.Dir", Transfer: TakesDir},
	{Name: "path.Dir", Transfer: TakesDir},
	{Name: "path/filepath.Split", Transfer: SplitsPath},
	{Name: "path.Split", Transfer: SplitsPath, SlashOnly: true},
	{Name: "path/filepath.Base", Transfer: LastElement},
	{Name: "path.Base", Transfer: LastElement, SlashOnly: true},
	{Name: "path/filepath.Ext", Transfer: Extension},
	{Name: "path.Ext", Transfer: Extension},
	{Name: "path/filepath.Abs", Transfer: MakesAbs},
	{Name: "path/filepath.EvalSymlinks", Transfer: ResolvesLinks},
	{Name: "path/filepath.FromSlash ToSlash", Transfer: KeepsPath},
	{Name: "path/filepath.Glob", Transfer: Matches},
	{Name: "path/filepath.Rel", Transfer: Relates},
	{Name: "path/filepath.Localize", Transfer: Localizes, Test: IsLocal, WantsClean: true},
	{Name: "path/filepath.IsLocal", Test: IsLocal},
	{Name: "io/fs.ValidPath", Test: IsLocal, SlashOnly: true, WantsClean: true},
	{Name: "path/filepath.IsAbs", Test: IsAbs},
	{Name: "path.IsAbs", Test: IsAbs},
	{Name: "path/filepath.HasPrefix", Test: HasPrefix},

	{Name: "os.DirFS", Transfer: OpensFS},
	{Name: "io/fs.Sub", Transfer: EntersFS},
	{Name: "net/http.FS", Transfer: KeepsPath},
	{Name: "os.File.Name", Transfer: NamesFile},
	{Name: "os.File.Readdirnames", Transfer: EntryName},
	{Name: "os.File.ReadDir Readdir", Role: ListsFile},
	{Name: "os.Lstat", Role: Lstats},
	{Name: "os.Stat", Role: Stats},
	{Name: "os.Readlink", Role: ReadsLink},
	{Name: "os.SameFile", Test: SameFile},
	{Name: "os.IsNotExist", Test: IsNotExist},
	{Name: "io/fs.DirEntry.Name", Transfer: EntryName},
	{Name: "io/fs.FileInfo.Name", Transfer: EntryName},
	{Name: "io/fs.DirEntry.Info Type", Role: DescribesEntry},
	{Name: "io/fs.FileInfo.Mode", Role: DescribesEntry},
	{Name: "io/fs.FileMode.Type", Role: DescribesEntry},
	{Name: "io/fs.DirEntry.IsDir", Test: IsNotLink},
	{Name: "io/fs.FileInfo.IsDir", Test: IsNotLink},
	{Name: "io/fs.FileMode.IsDir IsRegular", Test: IsNotLink},

	{Name: "fmt.Sprintf", Transfer: Formats},
	{Name: "fmt.Sprint", Transfer: Prints},
	{Name: "fmt.Fprintf", Transfer: WritesFormat},
	{Name: "cmp.Or", Transfer: PicksOne},
	{Name: "slices.Clone Clip Grow Chunk Repeat Compact CompactFunc Delete DeleteFunc Max MaxFunc Min MinFunc", Transfer: KeepsPath},
	{Name: "slices.Sorted SortedFunc SortedStableFunc Collect Values All Backward", Transfer: KeepsPath},
	{Name: "maps.Values All Clone Collect", Transfer: KeepsPath},
	{Name: "slices.Concat", Transfer: Concats},
	{Name: "slices.Insert Replace AppendSeq", Transfer: PicksOne},
	{Name: "slices.Contains", Test: IsMember},
	{Name: "strings.Join", Transfer: JoinsText},
	{Name: "strings.TrimSuffix TrimRight CutSuffix Cut", Transfer: TrimsEnd},
	{Name: "strings.TrimPrefix TrimLeft Trim", Transfer: TrimsStart},
	{Name: "strings.CutPrefix", Transfer: TrimsStart, Test: HasPrefix},
	{Name: "strings.ToLower ToUpper Clone", Transfer: Rewrites},
	{Name: "strings.TrimSpace TrimFunc TrimLeftFunc TrimRightFunc ToValidUTF8", Transfer: Respells},
	{Name: "strings.Replace ReplaceAll Replacer.Replace", Transfer: Replaces},
	{Name: "strings.Map", Transfer: MapsText},
	{Name: "strings.NewReplacer", Role: Compiles},
	{Name: "strings.Split SplitN SplitSeq FieldsFunc FieldsFuncSeq", Transfer: Carries, Role: Splits},
	{Name: "strings.Contains ContainsRune", Test: Contains},
	{Name: "strings.ContainsAny ContainsFunc", Test: ContainsAny},
	{Name: "strings.Index IndexByte IndexRune LastIndex LastIndexByte", Test: Index},
	{Name: "strings.IndexAny IndexFunc", Test: IndexAny},
	{Name: "strings.HasPrefix", Test: HasPrefix},
	{Name: "strings.Builder.String", Transfer: BuiltText},
	{Name: "strings.Builder.Write WriteString WriteByte WriteRune", Transfer: WritesText},
	{Name: "bytes.Buffer.String Bytes", Transfer: BuiltText},
	{Name: "bytes.Buffer.Write WriteString WriteByte WriteRune ReadFrom", Transfer: WritesText},
	{Name: "io.WriteString Copy CopyN", Transfer: WritesText},
	{Name: "regexp.MustCompile Compile", Role: Compiles},
	{Name: "regexp.MatchString Regexp.MatchString Regexp.Match", Test: MatchesText},
	{Name: "regexp.Regexp.FindStringSubmatch", Transfer: Groups},
	{Name: "regexp.Regexp.ReplaceAllString ReplaceAllLiteralString", Transfer: Replaces},

	{Name: "strconv.Itoa FormatInt FormatUint FormatFloat FormatBool", Transfer: Fixed},
	{Name: "strconv.Atoi ParseInt ParseUint ParseFloat ParseBool", Test: Parses},
	{Name: "strconv.Unquote", Transfer: Decodes},
	{Name: "time.Time.Format String", Transfer: Fixed},
	{Name: "time.Duration.String", Transfer: Fixed},
	{Name: "time.Parse", Test: Parses},
	{Name: "net.ParseMAC", Test: Parses},
	{Name: "uuid.Parse", Test: Parses},
	{Name: "math/big.Int.String Text", Transfer: Fixed},
	{Name: "crypto/rand.Text", Transfer: Fixed},
	{Name: "runtime.Version", Transfer: Fixed},
	{Name: "uuid.UUID.String", Transfer: Fixed},
	{Name: "encoding/hex.EncodeToString", Transfer: Fixed},
	{Name: "encoding/hex.DecodeString", Transfer: Decodes, Test: Parses},
	{Name: "encoding/base32.Encoding.EncodeToString", Transfer: Fixed},
	{Name: "encoding/base32.Encoding.DecodeString", Transfer: Decodes},
	{Name: "encoding/base64.Encoding.EncodeToString", Transfer: EncodesURL},
	{Name: "encoding/base64.Encoding.DecodeString", Transfer: Decodes, Test: Parses},
	{Name: "net/url.PathEscape QueryEscape", Transfer: Escapes},
	{Name: "net/url.PathUnescape QueryUnescape Parse ParseRequestURI ParseQuery", Transfer: Decodes},
	{Name: "os.ExpandEnv Expand", Transfer: Rewrites},
	{Name: "html.UnescapeString", Transfer: Decodes},

	{Name: "io.ReadFull ReadAtLeast", Fills: 2, Raw: true},
	{Name: "io.Reader.Read", Fills: 2, Raw: true},
	{Name: "io.ReaderAt.ReadAt", Fills: 2, Raw: true},
	{Name: "net.Conn.Read", Fills: 2, Raw: true},
	{Name: "os.File.Read ReadAt", Fills: 2},
	{Name: "bufio.Reader.Read", Fills: 2, Raw: true},
	{Name: "bytes.Reader.Read", Fills: 2},
	{Name: "bytes.Buffer.Read", Fills: 2},
	{Name: "archive/tar.Reader.Read", Fills: 2},
	{Name: "fmt.Sscan Sscanf Sscanln Fscan Fscanf Fscanln", Fills: Rest},
	{Name: "encoding/binary.Read", Fills: Last},
	{Name: "encoding/json.Unmarshal Decoder.Decode UnmarshalRead", Fills: 2},
	{Name: "encoding/xml.Unmarshal Decoder.Decode Decoder.DecodeElement", Fills: 2},
	{Name: "encoding/gob.Decoder.Decode", Fills: 2},

	{Name: "os/exec.Command CommandContext", Role: HandsOut},
	{Name: "database/sql.Open", Role: HandsOut},
	{Name: "net.Listen ListenPacket Dial DialTimeout", Role: HandsOut},
	{Name: "sync.Map.Store LoadOrStore Swap", Role: Keeps},
	{Name: "sync/atomic.Pointer.Store Swap", Role: Keeps},
	{Name: "sync/atomic.Value.Store Swap", Role: Keeps},
	{Name: "container/list.List.PushBack PushFront", Role: Keeps},
	{Name: "net/rpc.Register RegisterName Server.Register Server.RegisterName", Role: Publishes},
	{Name: "context.WithValue", Role: SetsContext},
	{Name: "context.Context.Value", Role: ReadsContext},
	{Name: "errors.New", Role: MakesError},
	{Name: "errors.Is", Test: IsError},
	{Name: "fmt.Errorf", Role: MakesError},
	{Name: "os.Exit", Role: Halts},
	{Name: "syscall.Exit", Role: Halts},
	{Name: "runtime.Goexit", Role: Halts},
	{Name: "log.Fatal Fatalf Fatalln Panic Panicf Panicln", Role: Halts},
	{Name: "log.Logger.Fatal Fatalf Fatalln Panic Panicf Panicln", Role: Halts},
	{Name: "testing.common.Fatal Fatalf FailNow Skip Skipf SkipNow", Role: Halts},
	{Name: "testing.TB.Fatal Fatalf FailNow Skip Skipf SkipNow", Role: Halts},
}

// moduleCalls holds what cannot be learnt from the bodies of other modules' functions.
var moduleCalls = []Call{
	{Name: afero + "NewBasePathFs", Transfer: OpensFS},
	{Name: billy + "/osfs.New", Transfer: OpensFS, ResolvesSince: "v5.9.0"},
	{Name: billy + "/osfs.WithBoundOS", Role: BindsFS},
	{Name: billy + "/v6/osfs.New", Transfer: Fixed}, // it is built on os.Root
	{Name: billy + ".Basic.Join", Transfer: JoinsPath},

	{Name: "github.com/google/uuid.NewString UUID.String", Transfer: Fixed},
	{Name: "github.com/gofrs/uuid.UUID.String", Transfer: Fixed},
	{Name: "github.com/satori/go.uuid.UUID.String", Transfer: Fixed},
	{Name: "github.com/pborman/uuid.UUID.String", Transfer: Fixed},
	{Name: "github.com/oklog/ulid.ULID.String", Transfer: Fixed},
	{Name: "github.com/rs/xid.ID.String", Transfer: Fixed},
	{Name: "github.com/segmentio/ksuid.KSUID.String", Transfer: Fixed},
	{Name: "github.com/google/uuid.Parse Validate", Test: Parses},
	{Name: "github.com/gofrs/uuid.FromString", Test: Parses},
	{Name: "github.com/Masterminds/semver.NewVersion StrictNewVersion", Test: Parses},
	{Name: "golang.org/x/mod/semver.IsValid", Test: Parses},
	{Name: "github.com/opencontainers/go-digest.Parse Digest.Validate", Test: Parses},

	{Name: "gopkg.in/yaml.Unmarshal UnmarshalStrict Decoder.Decode", Fills: 2},
	{Name: "go.yaml.in/yaml.Unmarshal UnmarshalStrict Decoder.Decode", Fills: 2},
	{Name: "sigs.k8s.io/yaml.Unmarshal UnmarshalStrict", Fills: 2},
	{Name: "github.com/ghodss/yaml.Unmarshal UnmarshalStrict", Fills: 2},
	{Name: "github.com/goccy/go-yaml.Unmarshal UnmarshalWithOptions Decoder.Decode", Fills: 2},
	{Name: "github.com/BurntSushi/toml.Unmarshal Decode Decoder.Decode", Fills: 2},
	{Name: "github.com/pelletier/go-toml.Unmarshal Decoder.Decode", Fills: 2},
	{Name: "github.com/goccy/go-json.Unmarshal Decoder.Decode", Fills: 2},
	{Name: "github.com/json-iterator/go.Unmarshal API.Unmarshal Decoder.Decode", Fills: Last},
	{Name: "github.com/mitchellh/mapstructure.Decode", Fills: 2},
	{Name: "github.com/go-viper/mapstructure.Decode", Fills: 2},
	{Name: "github.com/gorilla/schema.Decoder.Decode", Fills: 2},
	{Name: "github.com/oapi-codegen/runtime.BindStyledParameterWithOptions", Fills: 4},
	{Name: "github.com/oapi-codegen/runtime.BindStyledParameter BindStyledParameterWithLocation BindQueryParameter", Fills: Last},
	{Name: "google.golang.org/protobuf/proto.Unmarshal", Fills: 2},
	{Name: "google.golang.org/protobuf/encoding/protojson.Unmarshal", Fills: 2},
	{Name: "gopkg.in/yaml.NewDecoder", Transfer: Yields},
	{Name: "go.yaml.in/yaml.NewDecoder", Transfer: Yields},
	{Name: "github.com/goccy/go-yaml.NewDecoder", Transfer: Yields},
	{Name: "github.com/BurntSushi/toml.NewDecoder", Transfer: Yields},
	{Name: "github.com/pelletier/go-toml.NewDecoder", Transfer: Yields},
	{Name: "github.com/goccy/go-json.NewDecoder", Transfer: Yields},
	{Name: "github.com/json-iterator/go.NewDecoder API.NewDecoder", Transfer: Yields},

	{Name: "github.com/bytedance/sonic.Unmarshal UnmarshalString", Fills: 2},
	{Name: "github.com/spf13/cast.ToString ToStringE ToStringSlice ToStringMap ToStringMapString", Transfer: Yields},
	{Name: "github.com/tidwall/gjson.Get GetBytes Parse ParseBytes", Transfer: Yields},
	{Name: "github.com/klauspost/compress/gzip.NewReader", Transfer: Yields},
	{Name: "github.com/klauspost/compress/zstd.NewReader", Transfer: Yields},
	{Name: "github.com/ulikunitz/xz.NewReader", Transfer: Yields},
	{Name: "golang.org/x/text/transform.NewReader String Bytes", Transfer: Yields},
	{Name: "golang.org/x/text/encoding.Decoder.String Bytes Reader", Transfer: Yields},
	{Name: "golang.org/x/text/unicode/norm.Form.String Bytes", Transfer: Decodes}, // NFKC makes ".." of U+2025

	{Name: "github.com/jmoiron/sqlx.Open Connect MustOpen MustConnect", Role: HandsOut},
	{Name: "gorm.io/driver/sqlite.Open", Role: HandsOut},
	{Name: "gorm.io/gorm.DB.Create Save Updates FirstOrCreate", Role: Keeps},

	{Name: "google.golang.org/grpc/status.Error Errorf", Role: MakesError}, // unless the code is OK
	{Name: "github.com/pkg/errors.New Errorf", Role: MakesError},
	{Name: "golang.org/x/xerrors.New Errorf", Role: MakesError},

	// These exit through a hook, which their bodies do not show.
	{Name: "github.com/sirupsen/logrus.Fatal Fatalf Fatalln Panic Panicf Panicln", Role: Halts},
	{Name: "github.com/sirupsen/logrus.Logger.Fatal Fatalf Fatalln Panic Panicf Panicln", Role: Halts},
	{Name: "github.com/sirupsen/logrus.Entry.Fatal Fatalf Fatalln Panic Panicf Panicln", Role: Halts},
	{Name: "go.uber.org/zap.Logger.Fatal Panic", Role: Halts},
	{Name: "go.uber.org/zap.SugaredLogger.Fatal Fatalf Fatalw Fatalln Panic Panicf Panicw Panicln", Role: Halts},
	{Name: "k8s.io/klog.Fatal Fatalf Fatalln Exit Exitf Exitln", Role: Halts},
	{Name: "github.com/golang/glog.Fatal Fatalf Fatalln Exit Exitf Exitln", Role: Halts},
}

// packageCalls says what the calls of a package do, if they have no row.
var packageCalls = map[string]*Call{}

var callsByName = map[string]*Call{}

func init() {
	for _, table := range [][]Call{standardCalls, moduleCalls, sourceCalls} {
		for _, row := range table {
			for _, name := range expand(row.Name) {
				call := row
				call.Name, callsByName[name] = name, &call
			}
		}
	}
	for _, pkg := range []string{"bytes", "cmp", "fmt", "maps", "net/url", "path", "path/filepath", "regexp", "slices", "strconv", "strings"} {
		packageCalls[pkg] = &Call{Transfer: Carries}
	}
	for _, pkg := range []string{"bufio", "compress/bzip2", "compress/flate", "compress/gzip", "compress/zlib", "encoding/base64",
		"encoding/csv", "encoding/gob", "encoding/json", "encoding/xml", "io", "io/ioutil", "mime", "mime/multipart", "net", "net/textproto"} {
		packageCalls[pkg] = &Call{Transfer: Yields}
	}
}

var silent = new(Call)

// Describe returns what is known of the function with the given [Name] and package. It is never nil.
func Describe(name, pkgPath string) *Call {
	if call := cmp.Or(callsByName[name], callsByName[unversioned(name)]); call != nil {
		return call
	}
	if call := packageCalls[pkgPath]; call != nil && Lookup(name) == nil {
		return call
	}
	return silent
}
