package catalog

import (
	"go/types"
	"slices"
	"strings"
)

// messagePackages are those whose functions and methods print, log or make errors.
var messagePackages = strings.Fields(`errors log log/slog log/syslog
	github.com/charmbracelet/log charm.land/log github.com/fatih/color github.com/golang/glog github.com/go-logr/logr
	github.com/go-kit/log github.com/go-kit/log/level github.com/go-kit/kit/log github.com/go-kit/kit/log/level
	github.com/hashicorp/go-hclog github.com/pkg/errors github.com/rs/zerolog github.com/rs/zerolog/log
	github.com/sirupsen/logrus go.uber.org/zap golang.org/x/xerrors k8s.io/klog`)

// messageCalls are the rest, by name.
var messageCalls = slices.Concat(
	expand("fmt.Print Printf Println Fprint Fprintf Fprintln Errorf"),
	expand("net/http.Error"),
	expand("testing.common.Log Logf Error Errorf Fatal Fatalf Skip Skipf"),
	expand("testing.TB.Log Logf Error Errorf Fatal Fatalf Skip Skipf"),
)

// notMessages are the calls of messagePackages that open a file or a socket.
var notMessages = slices.Concat(
	expand("go.uber.org/zap.Open Config.Build"),
	expand("log/syslog.Dial"),
)

// OnlyMakesMessage reports whether a function does no more with its arguments than to put them in a
// message for people: output, a log record or an error. fmt.Sprintf does not count, since its text may be a path.
// The Fprint family does, so the caller must see whether the writer is a buffer that is read back.
func OnlyMakesMessage(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil {
		return false
	}
	name := unversioned(Name(fn))
	return slices.Contains(messageCalls, name) || slices.Contains(messagePackages, unversioned(fn.Pkg().Path())) && !slices.Contains(notMessages, name)
}
